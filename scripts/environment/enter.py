"""Run a command with ROS 2, this checkout and the development tools.

The first run sets them up under .venv/. Later runs start at once and need no network.

environment variables:
  QUAT_INTERP_ROS     jazzy or kilted (wheels from PyPI), or sourced.
                      Default: the sourced ROS 2 if there is one, otherwise jazzy.
  QUAT_INTERP_PYTHON  the interpreter to build on. Default: python3.

example:
  scripts/env quat-interp node --ros-args -p rate:=500
"""

from __future__ import annotations

import argparse
import fcntl
import hashlib
import os
import shutil
import signal
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[1]
STORE = CHECKOUT / ".venv"
ROS_CHOICES = ("jazzy", "kilted", "sourced")


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="scripts/env", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "--network", action="store_true", help="let DDS reach other machines (default: loopback)"
    )
    parser.add_argument("command", nargs=argparse.REMAINDER, help="without one, only sets up")
    args = parser.parse_args()

    is_sourced = os.environ.get("ROS_VERSION") == "2"
    ros = os.environ.get("QUAT_INTERP_ROS") or ("sourced" if is_sourced else "jazzy")
    if ros not in ROS_CHOICES:
        parser.error(f"QUAT_INTERP_ROS must be one of {', '.join(ROS_CHOICES)}, got {ros!r}")
    if os.pathsep in str(CHECKOUT):
        parser.error(f"PATH cannot hold a folder with {os.pathsep!r} in it: move {CHECKOUT}")

    prefix = STORE / environment_name(ros)
    hold_and_build(prefix, ros)
    if args.command:
        activate(prefix, ros)
        if not args.network:
            keep_dds_on_loopback()
        replace_process(args.command)


def environment_name(ros: str) -> str:
    """Name it after all it is made from: a change builds a new one beside the one in use."""
    distro = os.environ.get("ROS_DISTRO", "") if ros == "sourced" else ""
    digest = hashlib.sha256(f"{CHECKOUT} {sys.base_prefix} {sys.version}".encode())
    inputs = [HERE / name for name in ("provision.py", "tools.txt", f"{ros}.txt")]
    for path in inputs + sorted(HERE.glob("tf2_msgs/**/*")):
        if path.is_file():
            digest.update(path.read_bytes())
    python = "py{}.{}".format(*sys.version_info)
    return "-".join(filter(None, [ros, distro, python, digest.hexdigest()[:8]]))


def open_lock(prefix: Path) -> int:
    return os.open(f"{prefix}.lock", os.O_RDONLY | os.O_CREAT, 0o666)


def hold_and_build(prefix: Path, ros: str) -> None:
    """Mark the environment as in use until the command ends, and build it if it is not whole."""
    STORE.mkdir(exist_ok=True)
    in_use = open_lock(prefix)
    fcntl.flock(in_use, fcntl.LOCK_SH)
    os.set_inheritable(in_use, True)
    ready = prefix / "ready"
    if ready.exists():
        return

    from provision import SetupError, provision

    building = open_lock(STORE / "building")
    if not try_exclusive(building):
        print("scripts/env: waiting for another run to finish setting up", file=sys.stderr)
        fcntl.flock(building, fcntl.LOCK_EX)
    if not ready.exists():
        if ros != "sourced":
            forget_other_ros()
        shutil.rmtree(prefix, ignore_errors=True)  # what an interrupted run left
        try:
            provision(prefix, ros, building)
        except SetupError as error:
            print(f"scripts/env: {error}", file=sys.stderr)
            sys.exit(2)
        ready.touch()
        remove_unused_predecessors(prefix)
    os.close(building)


def try_exclusive(lock: int) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def remove_unused_predecessors(prefix: Path) -> None:
    for old in STORE.glob(prefix.name.rpartition("-")[0] + "-*"):
        if old.is_dir() and old != prefix:
            lock = open_lock(old)
            if try_exclusive(lock):
                (old / "ready").unlink(missing_ok=True)
                shutil.rmtree(old, ignore_errors=True)
            os.close(lock)


def search_path(variable: str) -> list[str]:
    return [entry for entry in os.environ.get(variable, "").split(os.pathsep) if entry]


def prepend(variable: str, *folders: Path) -> None:
    os.environ[variable] = os.pathsep.join([*map(str, folders), *search_path(variable)])


def forget_other_ros() -> None:
    """Two distros in one process crash, so the wheels run without whatever was sourced."""
    others = tuple(prefix + os.sep for prefix in search_path("AMENT_PREFIX_PATH"))
    for variable in ("PYTHONPATH", "LD_LIBRARY_PATH"):
        kept = [entry for entry in search_path(variable) if not entry.startswith(others)]
        os.environ[variable] = os.pathsep.join(kept)
    for variable in ("AMENT_PREFIX_PATH", "CMAKE_PREFIX_PATH", "RMW_IMPLEMENTATION"):
        os.environ.pop(variable, None)
    os.environ.pop("_ROS_WHEELS_BOOTSTRAP_COMPLETE", None)


def activate(prefix: Path, ros: str) -> None:
    if ros != "sourced":
        forget_other_ros()
        os.environ.update(ROS_DISTRO=ros, AMENT_PREFIX_PATH=str(prefix))
        # Left to themselves, the wheels set the library path by starting every Python twice.
        prepend("LD_LIBRARY_PATH", prefix / "lib", *prefix.glob("lib/*/site-packages/ros_*.libs"))
        os.environ["_ROS_WHEELS_BOOTSTRAP_COMPLETE"] = "1"
    os.environ.update(VIRTUAL_ENV=str(prefix), QUAT_INTERP_ROS=ros)
    prepend("PATH", prefix / "bin")
    prepend("PYTHONPATH", CHECKOUT)


def keep_dds_on_loopback() -> None:
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    for variable in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
        os.environ.pop(variable, None)


def replace_process(command: list[str]) -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would keep that
    try:
        os.execvp(command[0], command)
    except OSError as error:
        print(f"scripts/env: cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        sys.exit(127)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
