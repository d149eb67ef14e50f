"""Build one virtual environment: the tools and, unless ROS 2 is sourced, ROS 2 from wheels."""

from __future__ import annotations

import importlib.util
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
PYTHON_HEADERS = sysconfig.get_config_var("INCLUDEPY")
USE_REAL_ROS = "or install ROS 2 (https://docs.ros.org) and source its setup.bash"
COMMAND_LINE_STUB = """#!/usr/bin/env python3
from quat_interp.cli.main import main

raise SystemExit(main())
"""


class SetupError(Exception):
    """The environment cannot be built; the message says what to do."""


class Steps:
    """Runs commands into one log, whose end is shown if one fails."""

    def __init__(self, log: Path, lock: int) -> None:
        self.log = log
        self.lock = lock
        log.write_text("")

    def run(self, purpose: str, *command: str | Path, **variables: str) -> None:
        print(f"  {purpose}", file=sys.stderr)
        with self.log.open("a") as log:
            # Children hold the lock too: if we are killed, the next run waits until they end.
            failed = subprocess.call(
                command,
                env={**os.environ, **variables},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[self.lock],
            )
        if failed:
            ending = "\n".join(self.log.read_text(errors="replace").splitlines()[-15:])
            raise SetupError(f"{purpose} failed. The end of {self.log}:\n{ending}")


def provision(prefix: Path, ros: str, lock: int) -> None:
    problems = "\n".join(unmet_needs(ros))
    if problems:
        raise SetupError(problems)
    print(f"scripts/env: setting up {prefix} (once, about a minute)", file=sys.stderr)
    steps = Steps(prefix.parent / "setup.log", lock)
    create = [sys.executable, "-m", "venv", str(prefix)]
    install = [str(prefix / "bin/python"), "-m", "pip", "install", "-r", str(HERE / "tools.txt")]
    if ros == "sourced":
        import numpy

        steps.run("creating the environment", *create, "--system-site-packages")
        # ROS's messages were compiled against the NumPy that came with them.
        steps.run("installing the tools", *install, f"numpy=={numpy.__version__}")
    else:
        steps.run("creating the environment", *create)
        steps.run(f"installing ROS 2 {ros} and the tools", *install, "-r", HERE / f"{ros}.txt")
        build_tf2_msgs(prefix, steps)
    stub = prefix / "bin/quat-interp"
    stub.write_text(COMMAND_LINE_STUB)
    stub.chmod(0o755)


def unmet_needs(ros: str) -> Iterator[str]:
    """Everything this machine lacks, each with its remedy."""
    python = f"{sys.executable} (Python {platform.python_version()})"
    system = f"{platform.system()} {platform.machine()}"
    if not importlib.util.find_spec("ensurepip"):
        yield f"{python} cannot create environments. Install venv: apt install python3-venv"
    if ros == "sourced":
        if subprocess.call([sys.executable, "-c", "import rclpy.node"], stderr=subprocess.DEVNULL):
            yield (
                f"{python} cannot import rclpy. Source ROS 2 Humble or later, and name the Python "
                "it was built for in QUAT_INTERP_PYTHON."
            )
    elif system != "Linux x86_64" or platform.libc_ver()[0] != "glibc":
        yield (
            f"the ROS 2 wheels need Linux x86_64 with glibc, and this is {system}. "
            f"Use such a machine or container, {USE_REAL_ROS}."
        )
    elif not (3, 10) <= sys.version_info[:2] <= (3, 13):
        yield (
            f"the ROS 2 wheels need Python 3.10 to 3.13, not {python}. "
            f"Name one in QUAT_INTERP_PYTHON, {USE_REAL_ROS}."
        )
    else:
        if not shutil.which((os.environ.get("CXX") or "c++").split()[0]):
            yield "no C++ compiler found. Install one: apt install g++"
        if not Path(PYTHON_HEADERS, "Python.h").exists():
            yield f"{python} has no headers. Install them: apt install python3-dev"


def build_tf2_msgs(prefix: Path, steps: Steps) -> None:
    with tempfile.TemporaryDirectory(prefix="tf2_msgs-") as scratch:
        # ROS's CMake breaks on spaces, so it sees the environment through a link without any.
        alias = Path(scratch, "prefix")
        alias.symlink_to(prefix)
        source = shutil.copytree(HERE / "tf2_msgs", Path(scratch, "source"))
        build = Path(scratch, "build")
        point_cmake_at_our_headers(prefix)
        variables = {
            "PATH": f"{alias / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "AMENT_PREFIX_PATH": str(alias),
        }
        options = [
            "-GNinja",
            "-DBUILD_TESTING=OFF",
            "-DCMAKE_BUILD_TYPE=Release",
            f"-DCMAKE_PREFIX_PATH={alias}",
            f"-DCMAKE_INSTALL_PREFIX={alias}",
            f"-DPython3_EXECUTABLE={alias / 'bin/python'}",
        ]
        steps.run("configuring tf2_msgs", "cmake", "-S", source, "-B", build, *options, **variables)
        steps.run("compiling tf2_msgs", "cmake", "--build", build, "-t", "install", **variables)


def point_cmake_at_our_headers(prefix: Path) -> None:
    """The wheels' CMake files name the Python and NumPy headers of the machine that built them."""
    for path in prefix.glob("share/*/cmake/*.cmake"):
        text = path.read_text()
        if "/opt/python/" in text:
            text = re.sub(r"/opt/python/[\w-]+/include/python[\d.]+", PYTHON_HEADERS, text)
            path.write_text(re.sub(r"/opt/python/[\w-]+(?=/lib/)", "${_IMPORT_PREFIX}", text))
