"""Other frames, the start frame and the cross-check: with tf2_ros, and without it."""

import importlib.util
import time

import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path

from support.ros_motion import assert_safe, is_at, path, pose, tf, transform, yaw
from support.ros_rig import LATCHED
from support.ros_simulation import Simulation
from tf2_msgs.msg import TFMessage

needs_tf2 = pytest.mark.skipif(
    not importlib.util.find_spec("tf2_ros"), reason="tf2_ros is not installed"
)
AT_ORIGIN = {"start_orientation": [0, 0, 0, 1], "start_position": [0, 0, 0]}


def test_without_tf2_other_frames_are_refused_and_the_check_is_unavailable(start):
    hidden = (
        "import sys; sys.modules['tf2_ros'] = None;"
        "from quat_interp.ros.main import main; sys.exit(main())"
    )
    rig = start(program=("-c", hidden))
    poses, targets = (
        rig.record(PoseStamped, "smoothed_pose"),
        rig.publisher(PoseStamped, "target_pose"),
    )
    targets.publish(pose(yaw(0), frame="map"))
    targets.publish(pose(yaw(90), frame="camera"))
    report = rig.diagnosis(lambda report: report.get("refused_frame") == "1")
    assert report["tf2_check"] == "unavailable"
    assert "'camera' to parent_frame 'map': tf2_ros is not installed" in rig.log
    assert is_at(poses.last, yaw(0))


@needs_tf2
@pytest.mark.parametrize("precision", ["float64", "float32"])
def test_cross_check_passes_and_can_fail(start, precision):
    rig = start(tf2_check_period=0.05, precision=precision, duration=0.02, limits=False)
    poses, targets = (
        rig.record(PoseStamped, "smoothed_pose"),
        rig.publisher(PoseStamped, "target_pose"),
    )
    targets.publish(pose(yaw(0), (1, 2, 3)))
    rig.until(lambda: poses.last)
    targets.publish(pose(yaw(60), (1, 2, 3)))
    report = rig.diagnosis(lambda report: int(report["tf2_checks"]) > 3)
    assert (report["tf2_check"], report["tf2_check_failures"]) == ("passed", "0")
    assert not rig.node.count_subscribers(f"{rig.namespace}/tf")

    rig.call("reset")
    assert rig.set(nlerp_threshold=0.5).successful
    targets.publish(pose(yaw(10)))
    rig.until(lambda: is_at(poses.last, yaw(10), within=1e-6))
    targets.publish(pose(yaw(70)))
    report = rig.diagnosis(lambda report: report["tf2_check"] == "failed")
    assert report["level"] == DiagnosticStatus.ERROR
    assert "tf2's slerp of a segment of 60 deg" in report["message"]
    (line,) = (line for line in rig.log.splitlines() if "tf2 cross-check failed" in line)
    assert "[ERROR]" in line
    assert rig.set(nlerp_threshold="auto").successful
    rig.diagnosis(lambda r: r["tf2_check"] == "passed" and r["level"] != DiagnosticStatus.ERROR)


@needs_tf2
def test_targets_in_other_frames_are_transformed_or_refused(start):
    rig = start(
        rate=200, parent_frame="map", start_orientation=[0, 0, 0, 1], start_position=[0, 0, 0]
    )
    poses, targets = (
        rig.record(PoseStamped, "smoothed_pose"),
        rig.publisher(PoseStamped, "target_pose"),
    )
    static = rig.publisher(TFMessage, "tf_static", LATCHED, wait=False)
    static.publish(tf(transform("camera", yaw(90), (0.1, 0, 0), frame="map")))
    # One message, which has to wait for the listener that it brings into being.
    targets.publish(pose(yaw(-80), (0.2, 0, 0), frame="camera", at=time.time()))
    rig.until(lambda: is_at(poses.last, yaw(10), (0.1, 0.2, 0)))

    # A moving frame counts as it was at the target's stamp, even if tf comes later.
    moving, now = rig.publisher(TFMessage, "tf"), time.time()
    rig.until(lambda: moving.get_subscription_count())
    targets.publish(pose(yaw(0), frame="hand", at=now))
    rig.sleep(0.1)
    moving.publish(
        tf(*(transform("hand", yaw(20 + 10 * t), frame="map", at=now + t) for t in (-1, 1)))
    )
    rig.until(lambda: is_at(poses.last, yaw(20), (0, 0, 0), within=1e-6))

    rig.publisher(Path, "target_path").publish(path([(0, -70), (0.5, -60)], "camera"))
    rig.until(lambda: is_at(poses.last, yaw(30), (0.1, 0, 0)))

    targets.publish(pose(yaw(0), frame="nowhere"))
    rig.until_logged("no transform from its frame 'nowhere' to parent_frame 'map'")
    assert is_at(poses.last, yaw(30))
    assert {message.header.frame_id for message in poses.messages} == {"map"}
    assert_safe(poses.messages)


@needs_tf2
def test_slow_tf_and_stamps_from_another_clock_use_the_newest_transform(start):
    simulation = Simulation(rig := start(use_sim_time=True, parent_frame="map", **AT_ORIGIN))
    poses, moving = simulation.poses, rig.publisher(TFMessage, "tf", wait=False)
    broken = transform("orphan", yaw(0), frame=""), transform("zero", (0, 0, 0, 0))
    simulation.targets.publish(pose(yaw(0), frame="map"))
    simulation.begin(200.0)
    simulation.targets.publish(pose(yaw(0), frame="camera"))
    rig.diagnosis(lambda report: "waiting for tf from 'camera' to 'map'" in report["message"])

    for degrees, offset in ((5, 0), (10, -100), (15, 5)):

        def send(degrees=degrees, offset=offset):
            now = simulation.now  # tf never catches up with the stamps.
            moving.publish(tf(*broken, transform("camera", yaw(20), frame="map", at=now - 0.8)))
            simulation.targets.publish(pose(yaw(degrees), frame="camera", at=now + offset))
            simulation.run(0.03)

        rig.until(lambda d=degrees: is_at(poses.last, yaw(20 + d)), meanwhile=send, every=0.001)
    rig.until_logged("from this node's clock", meanwhile=send)
    rig.until_logged("tf from 'camera' to 'map' is 0.8 s behind")
    assert "TF_" not in rig.log
    assert_safe(poses.messages)


@needs_tf2
def test_starts_from_the_real_pose_and_waits_for_it_again_after_a_reset(start):
    rig = start(rate=200, start_frame="tool", max_tracking_distance=0, max_tracking_angle=0)
    poses, targets = (
        rig.record(PoseStamped, "smoothed_pose"),
        rig.publisher(PoseStamped, "target_pose"),
    )
    robot = rig.publisher(TFMessage, "tf", wait=False)

    def comes_from(degrees):
        def report_pose():
            robot.publish(
                tf(transform("tool", yaw(degrees), (0, 0, 1), frame="base", at=time.time()))
            )

        targets.publish(pose(yaw(10), (0, 0, 1.1), frame="base"))
        rig.diagnosis(lambda report: "start_frame 'tool' in 'base'" in report["message"])
        assert not len(poses)
        rig.until(lambda: is_at(poses.last, yaw(10), (0, 0, 1.1)), meanwhile=report_pose)
        assert is_at(poses.messages[0], yaw(degrees), (0, 0, 1))
        assert_safe(poses.messages)

    comes_from(30)
    rig.call("reset")
    rig.diagnosis(lambda report: "Waiting for a target" in report["message"])
    poses.clear()
    comes_from(-10)


@needs_tf2
@pytest.mark.parametrize("stamped", [True, False])
def test_tf_that_stops_is_not_steered_by_and_static_tf_outlasts_a_reset(start, stamped):
    simulation = Simulation(rig := start(use_sim_time=True, parent_frame="map", **AT_ORIGIN))
    poses, moving = simulation.poses, rig.publisher(TFMessage, "tf", wait=False)
    static = rig.publisher(TFMessage, "tf_static", LATCHED, wait=False)
    static.publish(tf(transform("table", yaw(0), (0, 0.1, 0), frame="map")))
    simulation.targets.publish(pose(yaw(0), frame="map"))
    simulation.begin(50.0)

    def look(tf_lives=True):
        """A camera drives at 0.5 m/s past a mark that stays at x = 0.05."""
        now = simulation.now
        x = 0.5 * (now - 50)
        if tf_lives:
            moving.publish(tf(transform("camera", yaw(0), (x, 0, 0), frame="map", at=now)))
        seen = pose(yaw(0), (0.05 - x, 0, 0), frame="camera", at=now * stamped)
        simulation.targets.publish(seen)
        simulation.run(0.02)

    rig.until(lambda: is_at(poses.last, yaw(0), (0.05, 0, 0), within=0.002), meanwhile=look)
    for _ in range(75):
        look(tf_lives=False)
    # A target with no stamp cannot be matched, and takes the newest tf until its grace ends.
    assert is_at(poses.last, yaw(0), (0.05, 0, 0), within=0.002 if stamped else 0.1)
    rig.diagnosis(lambda report: "tf for 'camera' stopped" in report["message"])

    rig.call("reset")
    simulation.targets.publish(pose(yaw(0), frame="table"))
    rig.until(
        lambda: is_at(poses.last, yaw(0), (0, 0.1, 0)), meanwhile=lambda: simulation.creep(0.01)
    )


@needs_tf2
def test_a_frame_that_rides_on_the_output_is_refused(start):
    rig = start(parent_frame="map", **AT_ORIGIN)
    poses = rig.record(PoseStamped, "smoothed_pose")
    static = rig.publisher(TFMessage, "tf_static", LATCHED, wait=False)
    static.publish(tf(transform("camera", yaw(0), (0.1, 0, 0), frame="smoothed")))
    rig.publisher(PoseStamped, "target_pose").publish(pose(yaw(0), (0.2, 0, 0), frame="camera"))
    rig.until_logged("'camera' moves with the output 'smoothed'")
    rig.diagnosis(lambda report: "Waiting for a target" in report["message"])
    assert not len(poses)
