"""Jogging, the engage button, feed-forward, watchdogs and AMCL, through the node."""

import numpy as np
import pytest
from geometry_msgs.msg import PoseWithCovarianceStamped, TwistStamped
from std_msgs.msg import Bool
from trajectory_msgs.msg import MultiDOFJointTrajectory

from quat_interp.ros.holds import Holds
from support import ros_motion as m
from support.ros_motion import assert_safe, is_at, parts, pose, positions_in, stamp_ns, twist, yaw
from support.ros_rig import LATCHED, ROOT
from support.ros_simulation import Simulation
from tf2_msgs.msg import TFMessage


def test_jogging_in_either_axes_stops_on_release_and_at_a_wall(start):
    box = {"workspace_min": [-1, -1, -1], "workspace_max": [1.0, 0.1, 1.0]}
    simulation = Simulation(rig := start(use_sim_time=True, **box))
    poses, stick = simulation.poses, rig.publisher(TwistStamped, "target_twist")
    simulation.send(90)
    simulation.begin(1.0)

    def jog(linear, seconds, frame="world"):
        for _ in range(round(seconds / 0.02)):
            stick.publish(twist(linear, frame=frame))
            simulation.run(0.02)
        return np.array(parts(poses.last)[1])

    jog((0, 0, 0), 0.1)
    rig.diagnosis()  # By then the node reads the new topic at every tick.
    released = jog((0.3, 0, 0), 0.5)
    assert released == pytest.approx((0.14, 0, 0), abs=0.015)
    rest = jog((0, 0, 0), 0.3)
    assert 0 < rest[0] - released[0] < 0.015 and rest[0] == positions_in(poses)[:, 0].max()
    assert jog((0.3, 0, 0), 1.0, "smoothed") == pytest.approx((rest[0], 0.1, 0), abs=1e-3)
    assert positions_in(poses)[:, 1].max() <= 0.1
    assert jog((0, -0.3, 0), 0.2)[1] < 0.06  # It did not wind up behind the wall.
    simulation.run(0.4)  # The joystick falls silent.
    rest = parts(poses.last)[1]
    assert tuple(jog((0.3, 0, 0), 0.2, "camera")) == rest
    rig.until_logged("'camera' is neither the parent 'world' nor the output 'smoothed'")
    assert_safe(poses.messages, rate=100)


def test_engage_is_a_deadman_that_no_service_overrides(start):
    simulation = Simulation(rig := start(use_sim_time=True, max_angular_velocity=0.2))
    poses, button = simulation.poses, rig.publisher(Bool, "engage")
    button.publish(Bool(data=True))
    simulation.send(0)
    simulation.begin(1.0)

    def moves_while(pressed):
        for _ in range(8):
            if pressed is not None:
                button.publish(Bool(data=pressed))
            before = m.yaw_of(poses.last)
            simulation.run(0.1)
        return m.yaw_of(poses.last) != before

    button.publish(Bool(data=True))
    rig.diagnosis()
    simulation.send(170)
    assert moves_while(True)
    assert not moves_while(False)
    rig.call("resume")
    rig.until_logged("Still holding")
    assert not moves_while(None)
    rig.call("hold")
    assert not moves_while(True)
    rig.call("resume")
    assert moves_while(True)
    assert not moves_while(None)
    rig.diagnosis(lambda report: "engage stopped" in report["message"])
    assert_safe(poses.messages, angular=(0.2, 17, 500), rate=100)


def test_a_button_sent_only_when_it_changes_stays_pressed_and_a_dead_one_can_be_overruled():
    holds = Holds()
    for tenth, is_pressed in enumerate((True, False, True, False, True, True)):
        holds.hear_button(tenth * 10**8, is_pressed, 0.5)
    assert not (holds.button_is_streamed or holds.holding)
    holds.hear_button(6 * 10**8, True, 0.5)
    assert holds.button_is_streamed
    holds.check_button(12 * 10**8, 0.5)
    assert holds.holding
    holds.resume(button_has_sender=False)
    assert not (holds.holding or holds.button_timed_out)


def test_the_setpoint_is_the_pose_and_its_differences(start):
    simulation = Simulation(rig := start(use_sim_time=True, rate=500))
    setpoints = rig.record(MultiDOFJointTrajectory, "smoothed_setpoint")
    simulation.send(0)
    simulation.begin(1.0)
    simulation.run_until(lambda: len(setpoints))
    simulation.targets.publish(pose(yaw(30), (0.2, -0.1, 0)))
    simulation.run(0.5, step=0.002)
    rig.until(lambda: stamp_ns(setpoints.last) == stamp_ns(simulation.poses.last))
    assert (setpoints.last.header.frame_id, setpoints.last.joint_names) == ("world", ["smoothed"])
    points = [message.points[0] for message in setpoints.messages[-240:]]
    poses = simulation.poses.messages[-240:]
    sent = [point.transforms[0] for point in points]
    assert [(m.numbers(t.rotation), m.numbers(t.translation)) for t in sent] == [*map(parts, poses)]
    values = np.array([(*parts(each)[1], 0, 0, np.radians(m.yaw_of(each))) for each in poses])
    for field, tolerance in (("velocities", 0.001), ("accelerations", 0.5)):  # Set by the jerk.
        twists = [getattr(point, field)[0] for point in points]
        rates = np.array([m.numbers(each.linear) + m.numbers(each.angular) for each in twists])
        assert abs(rates).max() > 1
        assert rates[1:-1] == pytest.approx((values[2:] - values[:-2]) / 0.004, abs=tolerance)
        values = rates


def test_stop_when_stale_ends_the_commands_but_not_tf(start):
    simulation = Simulation(rig := start(use_sim_time=True, stop_when_stale=True))
    poses, transforms = simulation.poses, rig.record(TFMessage, "tf")
    settled = rig.record(Bool, "settled", LATCHED)
    simulation.send(0)
    simulation.begin(1.0)
    simulation.run(0.7)  # A lone goal is no stream.
    for degrees in range(1, 6):
        simulation.send(degrees)
        simulation.run(0.05)
    simulation.drift(1.5)
    rig.until(lambda: stamp_ns(transforms.last.transforms[0]) == round(simulation.now * 1e9))
    assert stamp_ns(poses.last) * 1e-9 < simulation.now - 0.9 and settled.last.data
    assert is_at(poses.last, yaw(5)) and is_at(transforms.last.transforms[0], yaw(5))
    simulation.send(20)
    simulation.run_until(lambda: is_at(poses.last, yaw(20)))
    assert_safe(poses.messages, rate=100)


def test_a_dropout_is_logged_and_still_counted_when_the_stream_is_back(start):
    simulation = Simulation(rig := start(use_sim_time=True))
    simulation.send(0)
    simulation.begin(1.0)
    for degrees in range(1, 6):
        simulation.send(degrees)
        simulation.run(0.05)
    simulation.run(1.0)
    topic = f"{rig.namespace}/target_pose"
    rig.until_logged(f"has stopped on {topic}: none for 0.5 s (dropouts so far: 1)")
    assert "arriving again" not in rig.log
    simulation.send(6)
    simulation.run(0.05)
    assert rig.diagnosis(lambda report: report["stale"] == "false")["dropouts"] == "1"
    rig.until_logged(f"Targets are arriving again on {topic}")
    assert rig.log.count("The stream of targets") == rig.log.count("arriving again") == 1


def test_the_mobile_base_preset_hears_amcl(start):
    arguments = "--params-file", ROOT / "config/mobile_base.yaml"
    rig = start(*arguments, "-r", "target_pose_with_covariance:=amcl_pose")
    transforms = rig.record(TFMessage, "tf")
    fix = m.headed(PoseWithCovarianceStamped(), "map")
    fix.pose.pose, fix.pose.covariance[0] = pose(yaw(40), (3, 4, 0)).pose, 0.25
    rig.publisher(PoseWithCovarianceStamped, "amcl_pose", LATCHED).publish(fix)
    (sent,) = rig.until(lambda: transforms.last).transforms
    assert sent.header.frame_id == "map" and is_at(sent, yaw(40), (3, 4, 0))
