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
    parser.addoption(
        "--shared-memory", action="store_true", help="let nodes use Fast DDS's shared memory too"
    )
    parser.addoption(
        "--allowed-skips", metavar="FILE", help="fail a skip whose reason has no line of FILE in it"
    )


def fail_unless_allowed(report, config):
    listed = config.getoption("--allowed-skips")
    if listed and report.skipped and not hasattr(report, "wasxfail"):
        lines = (config.invocation_params.dir / listed).read_text("utf-8").splitlines()
        reason = report.longrepr[-1]
        if not any(line in reason for line in lines if line and not line.startswith("#")):
            report.outcome, report.longrepr = "failed", f"{reason}\nThat is not in {listed}."


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    fail_unless_allowed((yield).get_result(), item.config)


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector):
    fail_unless_allowed((yield).get_result(), collector.config)


@pytest.fixture(scope="session")
def downloads(request):
    if not request.config.getoption("--with-downloads"):
        pytest.skip("installs from PyPI: pass --with-downloads")


@pytest.fixture(scope="session")
def network(request):
    pytest.importorskip("rclpy")
    from support.ros_rig import Network

    with closing(Network(udp=not request.config.getoption("--shared-memory"))) as network:
        yield network
