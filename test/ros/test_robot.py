"""Beside a robot: starting, being blocked, being moved, and losing sight of it."""

import pytest
from diagnostic_msgs.msg import DiagnosticStatus

from support.ros_motion import assert_safe, is_at, parts, pose, positions_in, tf, transform, yaw
from support.ros_rig import LATCHED
from support.ros_simulation import Simulation
from tf2_msgs.msg import TFMessage


class Arm(Simulation):
    """Slides along x to each command unless `is_stuck`, and says on tf where it is."""

    def __init__(self, rig):
        super().__init__(rig)
        self.tf = rig.publisher(TFMessage, "tf", wait=False)
        self.now, self.x, self.is_stuck, self.tf_lives, self._obeyed = 100.0, 0.0, False, True, 0
        self.until(self.tf.get_subscription_count)
        self.until_said("Waiting for a target")

    def move(self, seconds=0.01):
        self.drift(seconds, self._obey_and_report)

    def until(self, condition):
        self.rig.until(condition, meanwhile=self.move, every=0)

    def until_at(self, x):
        self.until(lambda: is_at(self.poses.last, yaw(0), (x, 0, 0)))

    def until_said(self, text):
        return self.rig.diagnosis(lambda r: text in r["message"], meanwhile=self.move, every=0)

    def send_goal(self, x):
        self.targets.publish(pose(yaw(0), (x, 0, 0), frame="base"))

    def forget_commands(self):
        self.poses.clear()
        self._obeyed = 0

    def _obey_and_report(self):
        if len(self.poses) > self._obeyed and not self.is_stuck:
            self.x = parts(self.poses.last)[1][0]
        self._obeyed = len(self.poses)
        if self.tf_lives:
            place = transform("tool", yaw(0), (self.x, 0, 0), frame="base", at=self.now)
            self.tf.publish(tf(place))


@pytest.fixture
def arm(start):
    pytest.importorskip("tf2_ros")
    frames = {"parent_frame": "base", "start_frame": "tool"}
    return Arm(start(use_sim_time=True, max_linear_velocity=0.5, **frames))


def test_a_robot_that_is_guided_by_hand_is_never_pulled_back(arm):
    arm.x = 0.25
    arm.move(0.3)
    assert not len(arm.poses)
    arm.send_goal(0.3)
    arm.until_at(0.3)
    assert is_at(arm.poses.messages[0], yaw(0), (0.25, 0, 0))
    assert_safe(arm.poses.messages, rate=100)

    arm.rig.call("hold")
    arm.is_stuck, arm.x = True, 0.55
    assert arm.until_said("was moved away")["displacements"] == "1"
    arm.forget_commands()
    arm.rig.call("resume")
    arm.is_stuck = False
    arm.move(0.3)
    assert not len(arm.poses)
    arm.send_goal(0.6)
    arm.until_at(0.6)
    assert is_at(arm.poses.messages[0], yaw(0), (0.55, 0, 0))
    arm.until_said("Following")


def test_the_output_waits_for_a_blocked_robot(arm):
    arm.is_stuck = True
    arm.send_goal(0.8)
    arm.until(lambda: len(arm.poses) > 100)
    report = arm.until_said("waits for the robot")
    assert (report["level"], report["settled"]) == (DiagnosticStatus.WARN, "false")
    assert positions_in(arm.poses)[:, 0].max() < 0.1 + 0.04  # And the distance to brake.
    arm.is_stuck = False
    arm.until_at(0.8)
    assert_safe(arm.poses.messages, rate=100)


def test_the_output_stops_when_the_robots_tf_does(arm):
    arm.rig.set(max_tracking_distance=10.0)  # So that it is not the distance that stops it.
    arm.send_goal(1.0)
    arm.until(lambda: arm.x > 0.1)
    arm.tf_lives, last_seen = False, arm.x
    assert arm.until_said("tf for 'tool' stopped")["level"] == DiagnosticStatus.ERROR
    arm.move(0.5)
    assert arm.x < last_seen + 0.1
    arm.tf_lives = True
    arm.until_at(1.0)
    assert_safe(arm.poses.messages, rate=100)


def test_a_static_start_frame_is_only_a_start(start):
    pytest.importorskip("tf2_ros")
    simulation = Simulation(rig := start(use_sim_time=True, start_frame="home"))
    static = rig.publisher(TFMessage, "tf_static", LATCHED, wait=False)
    static.publish(tf(transform("home", yaw(0), (0.5, 0, 0))))
    simulation.send(60)
    simulation.begin(1.0)
    simulation.run_until(lambda: is_at(simulation.poses.last, yaw(60), (0, 0, 0)))
    rig.until(lambda: not static.get_subscription_count(), "the listener go")


def test_nothing_comes_out_on_hold_after_a_reset(start):
    simulation = Simulation(rig := start(use_sim_time=True))
    transforms, bodies = rig.record(TFMessage, "tf"), rig.publisher(TFMessage, "target_tf")
    simulation.send(0)
    simulation.begin(1.0)
    rig.call("hold")
    rig.call("reset")
    rig.diagnosis(lambda report: "Waiting for a target" in report["message"])
    simulation.poses.clear()
    transforms.clear()
    simulation.targets.publish(pose(yaw(0), (1, 0, 0)))
    rig.diagnosis(lambda r: "hold to end" in r["message"], meanwhile=simulation.creep)
    bodies.publish(tf(transform("cup", yaw(0))))
    rig.diagnosis(lambda report: report["bodies"] == "1", meanwhile=simulation.creep)
    assert not len(simulation.poses) and not len(transforms)
    rig.call("resume")
    rig.until(lambda: simulation.poses.last, meanwhile=simulation.creep)
