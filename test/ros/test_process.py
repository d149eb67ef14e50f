"""Starting and stopping."""

import signal
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from geometry_msgs.msg import PoseStamped

from support.ros_motion import pose, yaw
from support.ros_rig import NODE, PATIENCE, Process

AT_ONCE = 5  # Without multicast, as on loopback, Cyclone DDS allows ten processes on a domain.


def test_bad_arguments_stop_it_with_one_line_naming_them(network):
    cases = {
        "-p rate:=0": "rate must be a number",
        "-p rate:=fast": "got 'fast'",
        "-p max_angular_velocty:=1": "did you mean max_angular_velocity?",
        "-p parent_frame:=smoothed": "child_frame must differ",
        "--params-file /no/such.yaml": "/no/such.yaml",
        "-p start_position:=[1e9,0,0]": "from the origin",
        "-p start_frame:=smoothed": "child_frame must differ from start_frame",
        "-r smoothed_pose:=target_pose": "would follow its own output",
        "-r smoothed_orientation:=/x -r target_orientation:=x": "both remapped to /x",
        "-p qos_overrides./target_pose.subscription.depth:=1": "target_reliability",
        "-p qos_overrides./tf.publisher.history:=keep_all": "depth, reliability and durability",
        "-p qos_overrides./tf.publisher.reliability:=often": "/tf with its qos_overrides",
        "rate=5": "rate=5",
        "-- rate:=5": "-p rate:=5",
    }
    texts = list(cases)
    for first in range(0, len(texts), AT_ONCE):
        with ExitStack() as stack:
            processes = {
                text: stack.enter_context(
                    closing(Process(network, *NODE, "--ros-args", *text.split()))
                )
                for text in texts[first : first + AT_ONCE]
            }
            for text, process in processes.items():
                assert process.popen.wait(PATIENCE) == 2, process.log
                (line,) = (
                    each for each in process.log.splitlines() if each.startswith("quat_interp:")
                )
                assert cases[text] in line
                assert "Traceback" not in process.log


def test_says_what_it_waits_for_and_exits_cleanly_on_ctrl_c(start):
    # The `start` fixture requires the same of SIGTERM after every test.
    rig = start(rate=1000, robot_name="r2", model="r2.urdf")
    rig.until_logged("Ignoring parameters that are not settings of quat_interp: ")
    rig.until_logged(f"Waiting for a target on {rig.namespace}/target_pose")
    poses = rig.record(PoseStamped, "smoothed_pose")
    rig.publisher(PoseStamped, "target_pose").publish(pose(yaw(30)))
    rig.until(lambda: poses.last)
    assert rig.process.stop(signal.SIGINT) == 0
    assert "ERROR" not in rig.log


def test_exits_non_zero_if_the_tick_dies(start):
    sabotaged = (
        "import sys; from quat_interp import motion; from quat_interp.ros.main import main;"
        "motion.Smoother.step = lambda self, now: 1 / 0; sys.exit(main())"
    )
    rig = start(program=("-c", sabotaged), may_fail=True)
    assert rig.process.popen.wait(PATIENCE) == 1
    assert "The control loop failed" in rig.log and "ZeroDivisionError" in rig.log


@pytest.mark.parametrize("missing", ["Publisher.publish_raw", "WaitSet.add_subscription"])
def test_an_rclpy_that_lacks_what_the_tick_uses_is_named_at_the_start(start, missing):
    without = (
        "import sys; from rclpy.impl.implementation_singleton import rclpy_implementation as rcl;"
        f"del rcl.{missing}; from quat_interp.ros.main import main; sys.exit(main())"
    )
    rig = start(program=("-c", without), may_fail=True)
    assert rig.process.popen.wait(PATIENCE) == 2
    assert f"rclpy is not supported: it has no {missing}" in rig.log


def test_nodes_under_test_keep_to_loopback_and_to_the_chosen_transport(start, network):
    rig = start()
    rig.diagnosis()
    process = Path(f"/proc/{rig.process.popen.pid}")
    if network.has_udp_profile:
        assert "/dev/shm/fast" not in (process / "maps").read_text()
        sockets = {str(each.readlink()) for each in (process / "fd").iterdir()}
        rows = [line.split() for line in (process / "net/udp").read_text().splitlines()[1:]]
        assert {row[1][:8] for row in rows if f"socket:[{row[9]}]" in sockets} == {"0100007F"}
    else:
        assert b"ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST" in (process / "environ").read_bytes()
