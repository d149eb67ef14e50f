"""Parameters and services while moving, and competing sources."""

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, QuaternionStamped, TwistStamped

from support.ros_motion import assert_safe, is_at, parts, pose, quaternion, stamp_ns, yaw, yaw_of
from support.ros_rig import NODE
from tf2_msgs.msg import TFMessage


def test_settings_change_mid_motion_with_no_step(start):
    rig = start(rate=500)
    poses = rig.record(PoseStamped, "smoothed_pose")
    rig.spawn("-m", "support.ros_actor", "swing", 30)
    rig.until(lambda: poses.last)
    for change in (
        {"mode": "predict"},
        {"mode": "timed", "delay": 0.1},
        {"mode": "slerp", "delay": "auto", "easing": "min_jerk"},
        {"nlerp_threshold": "0.9995", "renormalize_period": 5, "tf2_check_period": 0},
        {"rate": 200},
    ):
        rig.sleep(0.15)
        assert rig.set(**change).successful
    rig.sleep(0.3)
    assert_safe(poses.messages)
    assert np.median(np.diff([stamp_ns(p) for p in poses.messages[-20:]])) == pytest.approx(
        5e6, 0.1
    )
    assert rig.set(precision="float32").successful
    rig.sleep(0.2)
    assert_safe(poses.messages, angular=(2.51,), linear=(1.51,), unit=1e-6)


def test_lowered_limit_slows_without_stopping_and_bad_values_change_nothing(start):
    rig = start(rate=500, max_angular_velocity=0.5, start_orientation=[0, 0, 0, 1])
    orientations = rig.record(QuaternionStamped, "smoothed_orientation")
    twists = rig.record(TwistStamped, "smoothed_twist")

    def speed_is(value):
        return twists.last and twists.last.twist.angular.z == pytest.approx(value, rel=1e-3)

    for change, reason in (
        ({"max_angular_velocity": 0.1, "rate": -5}, "rate must be a number"),
        ({"mode": "fast"}, "slerp, predict, timed"),
        ({"limits": False}, "read-only"),
        ({"max_angular_jerk": None}, "needs a value"),
    ):
        result = rig.set(**change)
        assert not result.successful and reason in result.reason
    rig.publisher(PoseStamped, "target_pose").publish(pose(yaw(170)))
    rig.until(lambda: speed_is(0.5))
    twists.clear()
    assert rig.set(max_angular_velocity=0.2).successful
    rig.until(lambda: speed_is(0.2))
    if np.diff([stamp_ns(t) for t in twists.messages]).max() < 1e8:  # A stall does stop it.
        assert min(t.twist.angular.z for t in twists.messages) > 0.19
    assert_safe(orientations.messages, angular=(0.5, 17, 500))


def test_hold_resume_and_reset(start):
    rig = start(rate=500, max_angular_velocity=1)
    poses, targets = (
        rig.record(PoseStamped, "smoothed_pose"),
        rig.publisher(PoseStamped, "target_pose"),
    )
    rig.call("resume")
    rig.call("hold")
    rig.call("resume")
    targets.publish(pose(yaw(0)))
    rig.until(lambda: poses.last)
    targets.publish(pose(yaw(170)))
    rig.until(lambda: yaw_of(poses.last) > 5)
    rig.call("hold")
    rig.until(lambda: len({parts(message) for message in poses.messages[-20:]}) == 1)
    held = parts(poses.last)
    assert yaw_of(poses.last) < 160
    targets.publish(pose(yaw(0)))
    assert rig.diagnosis()["holding"] == "true"
    assert is_at(poses.last, *held, within=1e-12)
    rig.call("resume")
    rig.until(lambda: is_at(poses.last, yaw(0)))
    assert_safe(poses.messages, angular=(1, 17, 500))

    rig.call("reset")
    rig.diagnosis(lambda report: "Waiting for a target" in report["message"])
    poses.clear()
    rig.sleep(0.1)
    assert not len(poses)
    targets.publish(pose(yaw(-90), frame="map"))
    first = rig.until(lambda: poses.messages)[0]
    assert is_at(first, yaw(-90)) and first.header.frame_id == "map"


def test_tf_can_be_slower_or_off(start):
    rig = start(rate=1000, tf_rate=50, start_orientation=[0, 0, 0, 1], start_position=[0, 0, 0])
    poses, transforms = rig.record(PoseStamped, "smoothed_pose"), rig.record(TFMessage, "tf")
    rig.until(lambda: len(transforms) > 20 and len(poses) > 100)
    gaps = np.diff([stamp_ns(message.transforms[0]) for message in transforms.messages])
    assert np.median(gaps) == pytest.approx(20e6, rel=0.1)
    assert np.median(np.diff([stamp_ns(p) for p in poses.messages])) == pytest.approx(1e6, rel=0.1)
    assert rig.set(tf_rate=0).successful
    off_ns = rig.node.get_clock().now().nanoseconds
    rig.until(lambda: stamp_ns(poses.last) > off_ns + 2e8)
    assert stamp_ns(transforms.last.transforms[0]) < off_ns


@pytest.mark.parametrize("same_topic", [True, False])
def test_competing_sources_are_named(start, same_topic):
    rig = start()
    first = rig.publisher(PoseStamped, "target_pose")
    kind, topic, make = (
        (PoseStamped, "target_pose", pose)
        if same_topic
        else (QuaternionStamped, "target_orientation", quaternion)
    )
    second = rig.publisher(kind, topic)

    def fight():
        first.publish(pose(yaw(0)))
        second.publish(make(yaw(1)))

    report = rig.diagnosis(lambda report: "Several sources" in report["message"], meanwhile=fight)
    assert f"tester on {rig.namespace}/{topic}" in report["message"]
    assert rig.log.count("Several sources") == 1


def test_second_node_on_the_same_output_is_reported(start):
    rig = start(start_orientation=[0, 0, 0, 1])
    twin = rig.spawn(
        *NODE, "--ros-args", "-r", "__node:=twin", "-p", "start_orientation:=[1,0,0,0]"
    )
    rig.until_logged(f"Another node also publishes {rig.namespace}/smoothed_orientation")
    twin.stop()
    rig.diagnosis(lambda report: "Another node" not in report["message"])
