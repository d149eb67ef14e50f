"""scripts/env, on a copy of it in a folder with a space in its name."""

import os
import platform
import shutil
import signal
import subprocess
import sys
import time

import pytest

from support.installing import CHECKOUT, environment, run

pytestmark = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64") or sys.version_info >= (3, 14),
    reason="the ROS 2 wheels are for Linux x86_64 and Python up to 3.13",
)

WHEELS = {"QUAT_INTERP_ROS": "jazzy", "QUAT_INTERP_PYTHON": sys._base_executable}
USE_ROS = "import rclpy, tf2_msgs.msg as m; rclpy.init(); m.TFMessage.__import_type_support__()"


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "my robot"
    shutil.copytree(CHECKOUT / "scripts", folder / "scripts")
    (folder / "scripts/environment/tools.txt").write_text("numpy\n")
    return folder


def start(checkout, *command):
    return subprocess.Popen(
        ["scripts/env", *command],
        cwd=checkout,
        env=environment(**WHEELS),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
    )


def environments(checkout):
    return {ready.parent for ready in checkout.glob(".venv/*/ready")}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"CXX": "no-such-compiler"}, "apt install g++"),
        ({"QUAT_INTERP_PYTHON": "no-such-python"}, "Install Python 3.10"),
        ({"QUAT_INTERP_ROS": "foxy"}, "one of jazzy, kilted, sourced"),
        ({"QUAT_INTERP_ROS": None, "ROS_VERSION": "2", "PYTHONPATH": None}, "cannot import rclpy"),
    ],
)
def test_what_the_machine_lacks_is_named(checkout, changes, message):
    assert message in run("scripts/env", "true", cwd=checkout, status=2, **WHEELS | changes)
    assert not environments(checkout)


@pytest.mark.skipif(not shutil.which("setarch"), reason="needs setarch")
def test_another_processor_is_told_to_install_ros(checkout):
    output = run("setarch", "i686", "scripts/env", cwd=checkout, status=2, **WHEELS)
    assert "this is Linux i686" in output and "install ROS 2" in output


def test_it_survives_a_kill_a_race_and_new_requirements(downloads, checkout):
    with start(checkout) as killed:
        while not list(checkout.glob(".venv/*/lib/*/site-packages/ros_*")):
            assert killed.poll() is None
            time.sleep(0.05)
        os.killpg(killed.pid, signal.SIGKILL)
    assert not environments(checkout)

    with (
        start(checkout, "python", "-c", f"print(flush=True); input(); {USE_ROS}") as long_running,
        start(checkout, "python", "-c", USE_ROS) as second,
    ):
        assert second.wait() == 0 and long_running.stdout.readline()
        (first,) = environments(checkout)

        offline = WHEELS | {"PIP_NO_INDEX": 1, "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}
        show = ("printenv", "ROS_AUTOMATIC_DISCOVERY_RANGE")
        assert run("scripts/env", *show, cwd=checkout, **offline) == "LOCALHOST\n"
        assert run("scripts/env", "--network", *show, cwd=checkout, **offline) == "SUBNET\n"

        abandoned = first.with_name(first.name[:-8] + "00000000")
        abandoned.mkdir()
        (checkout / "scripts/environment/tools.txt").write_text("numpy\nmpmath\n")
        run("scripts/env", "python", "-c", "import mpmath", cwd=checkout, **WHEELS)
        assert first in environments(checkout) and not abandoned.exists()
        long_running.communicate(b"\n")
        assert long_running.returncode == 0
