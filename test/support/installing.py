"""Running commands as a user would: outside the checkout and without it on the path."""

import os
import shutil
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]


def copy_checkout(destination):
    """So that builds leave nothing in the real one."""
    made = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "install", "log")
    return shutil.copytree(CHECKOUT, destination, ignore=made)


def environment(**changes):
    """Ours without the checkout. A change to None removes a variable."""
    entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    kept = [entry for entry in entries if entry and Path(entry) != CHECKOUT]
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(kept)} | changes
    return {name: str(value) for name, value in variables.items() if value is not None}


def run(*command, cwd, status=0, **changes):
    """All that the command prints, once it has ended with `status`."""
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=environment(**changes),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )
    assert done.returncode == status, done.stdout
    return done.stdout


def sourced(workspace, *command):
    """The command as run after `source install/setup.bash`."""
    setup = Path(workspace, "install/local_setup.bash")
    return ["bash", "-c", 'source "$0" && exec "$@"', str(setup), *command]
