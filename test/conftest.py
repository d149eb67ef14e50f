"""Gives every test, and every process it starts, this checkout and no way off the machine."""

import os
import runpy
import sys
from contextlib import closing
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[1]

# pytest's own `pythonpath` option is newer than the pytest of Humble.
sys.path[:0] = [str(CHECKOUT), str(CHECKOUT / "test")]

# `colcon test` does not come through scripts/env.
scripts_env = runpy.run_path(str(CHECKOUT / "scripts/environment/enter.py"))
scripts_env["prepend"]("PYTHONPATH", CHECKOUT)
scripts_env["keep_dds_on_loopback"]()

# Without this, an int in a float field aborts the process at publish instead of raising.
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"


def pytest_addoption(parser):
    parser.addoption(
        "--with-downloads", action="store_true", help="also run the tests that install from PyPI"
    )


@pytest.fixture(scope="session")
def downloads(request):
    if not request.config.getoption("--with-downloads"):
        pytest.skip("installs from PyPI: pass --with-downloads")


@pytest.fixture(scope="session")
def network():
    pytest.importorskip("rclpy")
    from support.ros_rig import Network

    with closing(Network()) as network:
        yield network
