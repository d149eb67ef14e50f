"""Parameters and services while moving."""

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, QuaternionStamped, TwistStamped
from rcl_interfaces.srv import DescribeParameters

from quat_interp.settings import SETTINGS
from support.ros_motion import assert_safe, is_at, parts, pose, stamp_ns, yaw, yaw_of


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
        rig.until_count(poses, 75)
        assert rig.set(**change).successful
    rig.until_count(poses, 60)
    assert_safe(poses.messages)
    assert rig.set(precision="float32").successful
    rig.until_count(poses, 40)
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


def test_the_log_says_when_the_output_begins_without_waiting_for_a_report(start):
    code = (
        "from quat_interp.ros import main; from quat_interp.ros.health import reporter;"
        "reporter.Reporter.report = lambda self: None; raise SystemExit(main.main())"
    )
    rig = start(program=("-c", code))
    rig.publisher(PoseStamped, "target_pose").publish(pose(yaw(10)))
    rig.until_logged("Publishing 'smoothed' in 'world'")
    rig.call("resume")
    rig.until_logged("Following targets again")
    rig.call("reset")
    rig.call("resume")
    rig.until_logged("No longer holding, and waiting for a target")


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
    rig.diagnosis()
    assert not len(poses)
    targets.publish(pose(yaw(-90), frame="map"))
    first = rig.until(lambda: poses.messages)[0]
    assert is_at(first, yaw(-90)) and first.header.frame_id == "map"


def test_parameters_describe_their_ranges(start):
    request = DescribeParameters.Request(names=list(SETTINGS))
    described = start().request(DescribeParameters, "describe_parameters", request).descriptors
    rules = {each.name: each.additional_constraints for each in described}
    assert all(rules[name] for name in SETTINGS)
    assert rules["rate"] == "a number from 0.1 to 20000"
    assert rules["delay"] == "a number from 0 to 3600, or auto"
