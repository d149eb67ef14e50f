"""Each kind of target in, each kind of output out."""

import math

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped, QuaternionStamped, TwistStamped
from nav_msgs.msg import Odometry, Path
from sensor_msgs.msg import Imu
from std_msgs.msg import Bool

from quat_interp.ros.topics import INPUTS, OUTPUTS
from support import ros_motion as m
from support.ros_motion import assert_safe, is_at, parts, pose, quaternion, stamp_ns, yaw
from support.ros_rig import LATCHED
from support.ros_simulation import Simulation
from tf2_msgs.msg import TFMessage

_FIRST_STEP = 500 * 0.02**3 / 6  # The most that the jerk limit allows in one late tick.


def test_goal_is_followed_on_every_output(start):
    rig = start("--log-level", "debug", rate=500)
    poses = rig.record(PoseStamped, "smoothed_pose")
    orientations = rig.record(QuaternionStamped, "smoothed_orientation")
    twists = rig.record(TwistStamped, "smoothed_twist")
    transforms = rig.record(TFMessage, "tf")
    settled = rig.record(Bool, "settled", LATCHED)
    rig.until(lambda: len(settled))
    targets = rig.publisher(PoseStamped, "target_pose")
    outputs = (poses, orientations, twists, transforms)
    rig.sleep(0.1)
    assert not any(map(len, outputs))

    targets.publish(pose((1, 0, 0, 0), (1, 2, 3), frame="/map"))
    rig.until(lambda: all(map(len, outputs)) and len(settled) == 2)
    assert parts(poses.messages[0]) == ((1, 0, 0, 0), (1, 2, 3))
    goal = (math.cos(0.3), math.sin(0.3), 0, 0), (1.2, 2, 3)  # 0.6 rad about the parent's z.
    targets.publish(pose(*goal, frame="map"))
    rig.until(lambda: len(settled) >= 4 and is_at(poses.last, *goal))

    assert [message.data for message in settled.messages] == [False, True, False, True]
    assert_safe(poses.messages)
    by_stamp = {stamp_ns(message): parts(message) for message in poses.messages}
    sent = m.frames_in(transforms, "smoothed")
    shared = [t for t in sent if stamp_ns(t) in by_stamp]
    assert shared and all(parts(t) == by_stamp[stamp_ns(t)] for t in shared)
    rig.until(lambda: is_at(orientations.last, goal[0]))
    assert {x.header.frame_id for x in (poses.last, orientations.last, twists.last, *sent)} == {
        "map"
    }
    assert "Segment of 34.377 deg" in rig.log
    late = rig.record(Bool, "settled", LATCHED)
    assert rig.until(lambda: late.last).data
    assert all(rig.node.count_subscribers(f"{rig.namespace}/{topic}") for topic in INPUTS)
    assert all(rig.node.count_publishers(f"{rig.namespace}/{topic}") for topic in OUTPUTS)


def test_orientation_alone_gives_no_pose_and_bad_targets_change_nothing(start):
    rig = start(rate=200)
    poses = rig.record(PoseStamped, "smoothed_pose")
    orientations = rig.record(QuaternionStamped, "smoothed_orientation")
    transforms = rig.record(TFMessage, "tf")
    targets = rig.publisher(QuaternionStamped, "target_orientation")
    targets.publish(quaternion((0, 0, 0, 0), frame="must_not_become_the_parent"))
    targets.publish(quaternion(yaw(30), frame=""))
    for bad in ((math.nan, 0, 0, 1), (math.inf, 0, 0, 1), (0, 0, 0, 2), (0, 0, 0, 0)):
        targets.publish(quaternion(bad))
    report = rig.diagnosis(lambda report: report["refused"] == "5")
    assert "was refused: orientation is all zeros" in rig.diagnosis()["message"]
    assert sum(int(report[key]) for key in report if key.startswith("refused_")) == 5
    assert 1 <= rig.log.count("Refused a target on") < 5
    assert all(is_at(message, yaw(30)) for message in orientations.messages)

    targets.publish(quaternion(yaw(45)))
    targets.publish(quaternion(yaw(60)))
    rig.until(lambda: is_at(orientations.last, yaw(60)))
    assert_safe(orientations.messages)
    assert not len(poses)
    (sent,) = transforms.last.transforms
    assert (sent.header.frame_id, parts(sent)[1]) == ("world", (0, 0, 0))
    assert "smoothed_pose waits for a position" in rig.log


def test_a_start_pose_is_no_command_and_integers_serve_for_floats(start):
    rig = start(
        rate=200, max_angular_velocity=1, start_orientation=[0, 0, 0, 1], start_position=[0, 0, 1.0]
    )
    poses = rig.record(PoseStamped, "smoothed_pose")
    rig.until_count(rig.record(TFMessage, "tf"), 20)
    rig.diagnosis(lambda report: "Waiting for a target" in report["message"])
    assert not len(poses)
    rig.publisher(PoseStamped, "target_pose").publish(pose(yaw(20), (0, 0, 1.1)))
    rig.until(lambda: is_at(poses.last, yaw(20), (0, 0, 1.1)))
    assert is_at(poses.messages[0], yaw(0), (0, 0, 1), within=_FIRST_STEP)
    assert_safe(poses.messages, angular=(1, 17, 500))
    rig.diagnosis(
        lambda report: report["stale"] == "true" and report["level"] == DiagnosticStatus.OK
    )


def test_the_twist_in_the_parents_axes_adds_up_to_the_move(start):
    simulation = Simulation(rig := start(use_sim_time=True))
    twists = rig.record(TwistStamped, "smoothed_twist")
    simulation.targets.publish(pose((1, 0, 0, 0), (1, 2, 3)))
    simulation.begin(1.0)
    simulation.run_until(lambda: len(twists))
    goal = (math.cos(0.3), math.sin(0.3), 0, 0), (1.2, 2, 3)
    simulation.targets.publish(pose(*goal))
    simulation.run_until(lambda: is_at(simulation.poses.last, *goal))
    rates = [m.numbers(t.twist.linear) + m.numbers(t.twist.angular) for t in twists.messages]
    assert 0.01 * np.sum(rates, axis=0) == pytest.approx([0.2, 0, 0, 0, 0, 0.6], abs=0.005)


@pytest.mark.parametrize("signs_off", [False, True])
def test_a_stream_that_stops_holds_is_reported_and_resumes(start, signs_off):
    simulation = Simulation(rig := start(use_sim_time=True, mode="predict"))
    settled = rig.record(Bool, "settled", LATCHED)
    simulation.send(0)
    simulation.begin(1.0)
    for degrees in range(0, 31, 3):
        simulation.send(degrees, at=simulation.now)
        simulation.run(0.04)
    if signs_off:
        simulation.send(30)
    simulation.run_until(lambda: simulation.now > 2.2 and settled.last and settled.last.data)
    assert is_at(simulation.poses.last, yaw(30))
    report = rig.diagnosis(lambda r: r["stale"] == r["settled"] == "true")
    assert float(report["target_age"]) > 0.5
    assert ("The stream of targets has stopped" in report["message"]) != signs_off
    simulation.send(90)
    simulation.run_until(lambda: is_at(simulation.poses.last, yaw(90)))
    assert_safe(simulation.poses.messages)


def test_imu_then_odometry_then_path(start):
    simulation = Simulation(rig := start(use_sim_time=True, parent_frame="odom"))
    poses, orientations = simulation.poses, rig.record(QuaternionStamped, "smoothed_orientation")
    simulation.ticks = orientations
    imu = m.headed(Imu(), "imu_link")
    m.fill(imu.orientation, yaw(10))
    rig.publisher(Imu, "target_imu").publish(imu)
    simulation.begin(20.0)
    assert is_at(orientations.last, yaw(10)) and orientations.last.header.frame_id == "odom"

    odometry = m.headed(Odometry(child_frame_id="base_link"), "odom")
    m.fill(odometry.pose.pose.position, (0.05, 0, 0))
    rig.publisher(Odometry, "target_odom").publish(odometry)
    simulation.run_until(lambda: is_at(poses.last, yaw(0), (0.05, 0, 0)))

    now = simulation.now
    good = m.path([(now + 0.6, 20), (now + 1.2, 5)], "odom")
    unordered = m.path([(now + 0.3, -50), (now + 0.5, -60), (now + 0.4, -70)], "odom")
    paths = rig.publisher(Path, "target_path")
    paths.publish(good)
    paths.publish(unordered)
    rig.until_logged(f"Refused a target on {rig.namespace}/target_path")
    simulation.run(1.2)
    simulation.run_until(lambda: is_at(poses.last, yaw(5), (0, 0, 0)))
    assert min(map(m.yaw_of, poses.messages)) > -1
    assert_safe(orientations.messages)
    assert_safe(poses.messages)


def test_held_back_output_names_the_setting_once(start):
    rig = start(max_angular_velocity=0.05)
    rig.spawn("-m", "support.ros_actor", "swing", 30)
    report = rig.diagnosis(lambda report: report["held_back_by"] != "none")
    assert report["held_back_by"] == "max_angular_velocity"
    assert "raise max_angular_velocity" in report["message"]
    rig.diagnosis()
    assert rig.log.count("raise max_angular_velocity") == 1
