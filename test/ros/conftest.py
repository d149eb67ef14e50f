import importlib.util
from contextlib import ExitStack

import pytest

if not all(importlib.util.find_spec(name) for name in ("rclpy", "tf2_msgs")):
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture
def start(network):
    """Starts nodes, and afterwards requires that none of them met an unexpected error."""
    from support.ros_rig import Rig

    rigs = []

    def start_node(*arguments, may_fail=False, **settings):
        rig = stack.enter_context(Rig(network, *arguments, **settings))
        if not may_fail:
            rigs.append(rig)
        return rig

    with ExitStack() as stack:
        yield start_node
        for rig in rigs:
            assert rig.process.stop() == 0, rig.log
            assert "Traceback" not in rig.log, rig.log
