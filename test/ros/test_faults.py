"""Faults around the node, with its output judged throughout."""

import itertools
import random
import signal
import struct

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rclpy.serialization import serialize_message
from rosgraph_msgs.msg import Clock

from support import ros_motion as m
from support.ros_motion import assert_safe, is_at, pose, stamp_ns, yaw, yaw_of
from support.ros_simulation import Simulation

SWING = ("-m", "support.ros_actor", "swing")


@pytest.fixture
def rig(start):
    rig = start(rate=500)
    rig.poses = rig.record(PoseStamped, "smoothed_pose")
    return rig


def until_moving(rig):
    rig.until(lambda: rig.poses.last)
    was = yaw_of(rig.poses.last)
    rig.until(lambda: abs(yaw_of(rig.poses.last) - was) > 10, "motion")


def gaps(messages):
    return np.diff([stamp_ns(message) for message in messages]) * 1e-9


def test_publisher_dies_and_returns_and_the_node_is_suspended(rig):
    publisher = rig.spawn(*SWING, 30)
    until_moving(rig)
    publisher.stop(signal.SIGKILL)
    rig.until(lambda: len({m.parts(message) for message in rig.poses.messages[-50:]}) == 1)
    rig.spawn(*SWING, 30)
    until_moving(rig)

    rig.process.signal(signal.SIGSTOP)
    rig.sleep(2.0)
    rig.process.signal(signal.SIGCONT)
    rig.until_count(rig.poses, 50)
    until_moving(rig)
    messages = rig.poses.messages
    resumed = gaps(messages).argmax()
    assert gaps(messages)[resumed] > 1.9
    assert abs(yaw_of(messages[resumed + 1]) - yaw_of(messages[resumed])) < 0.5
    assert gaps(messages).min() > 0.0004  # No burst.
    assert_safe(messages)
    assert int(rig.diagnosis()["missed_ticks"]) > 900
    rig.until_logged("The control loop stalled")


def test_stalled_reliable_subscriber_does_not_hold_up_the_tick(rig):
    rig.spawn(*SWING, 30)
    listener = rig.spawn("-m", "support.ros_actor", "listen")
    rig.until(lambda: "heard" in listener.log)
    assert rig.set(rate=2000).successful  # Fills every queue on the way sooner.
    listener.signal(signal.SIGSTOP)
    rig.until_count(rig.poses, 4000)  # Were each publish to block, this would take 400 s.
    assert_safe(rig.poses.messages)


def test_flood_stops_neither_the_tick_nor_the_newest_target_and_takes_no_memory(rig):
    targets = rig.publisher(PoseStamped, "target_pose")
    flood = rig.spawn(*SWING, 10_000)
    until_moving(rig)
    rig.until_count(rig.poses, 250)
    before = rig.process.memory_mb()
    rig.until_count(rig.poses, 750)
    assert rig.process.memory_mb() - before < 1.0
    flood.stop()
    rig.until_count(rig.poses, 50)
    targets.publish(pose(yaw(50)))
    rig.until(lambda: is_at(rig.poses.last, yaw(50)))
    assert_safe(rig.poses.messages)


def test_late_doubled_and_shuffled_targets_never_turn_the_output_back(start):
    simulation, rng, sent = Simulation(start(use_sim_time=True)), random.Random(3), []
    simulation.send(0)
    simulation.begin(10.0)
    for degrees in range(30):
        sent.append(pose(yaw(degrees), at=simulation.now))
        for message in (sent[-1], sent[-1], rng.choice(sent[-5:])):
            simulation.targets.publish(message)
        simulation.run(0.02)
    simulation.run_until(lambda: is_at(simulation.poses.last, yaw(29)))
    assert np.diff([yaw_of(message) for message in simulation.poses.messages]).min() > -1e-3
    assert_safe(simulation.poses.messages)


def test_garbage_is_refused_and_the_motion_goes_on(rig):
    targets, paths = rig.publisher(PoseStamped, "target_pose"), rig.publisher(Path, "target_path")
    targets.publish(pose(yaw(0), frame="smoothed"))
    targets.publish(pose(yaw(0)))
    rig.until(lambda: rig.poses.last)
    targets.publish(pose(yaw(120), (0.5, 0, 0)))
    good = serialize_message(pose(yaw(0)))
    garbage = [
        pose(yaw(0), (1e300, 0, 0)),
        pose(yaw(0), (1e4, 0, 0)),
        pose(yaw(0), (np.nan, 0, 0)),
        pose(yaw(0), frame="x" * 5000),
        pose(yaw(0), frame="two\nlines"),
        good.replace(b"world", b"\xff\xfe\xfd\xfc\xfb"),
        good[:40],
    ]
    for message in garbage:
        targets.publish(message)
    paths.publish(Path())
    paths.publish(m.path([(0, 5), (0, 6)]))
    rig.until(lambda: is_at(rig.poses.last, yaw(120), (0.5, 0, 0)))
    assert rig.diagnosis(lambda r: int(r["refused"]) >= len(garbage) + 3)["refused"] == "10"
    assert_safe(rig.poses.messages)


def test_path_of_megabytes_is_refused_and_the_motion_goes_on(rig):
    rig.spawn(*SWING, 30)
    paths = rig.publisher(Path, "target_path")
    two = serialize_message(m.headed(Path(poses=[pose(yaw(0), frame="map")] * 2), "map"))
    head, first, other = two[:20], two[24:100], two[100:172]
    until_moving(rig)
    paths.publish(head + struct.pack("<I", 10**5) + first + other * (10**5 - 1))
    rig.diagnosis(lambda report: report["refused"] == "1")
    until_moving(rig)
    assert_safe(rig.poses.messages)
    assert "it has 100000 poses; the limit is 10000" in rig.log


def test_impossible_clock_messages_kill_nothing(start):
    rig = start(use_sim_time=True, may_fail=True)
    rig.publisher(PoseStamped, "target_pose").publish(pose(yaw(0)))
    poses, clock = rig.record(PoseStamped, "smoothed_pose"), rig.publisher(Clock, "clock")
    beyond = Clock()
    beyond.clock.sec, beyond.clock.nanosec = 2**31 - 1, 2**32 - 1
    for message in (m.clock(-5), beyond):
        for _ in range(5):
            clock.publish(message)
            rig.sleep(0.02)
    # The clock moves on, since the node may tick before it has discovered our subscription.
    seconds = itertools.count(7)
    rig.until(lambda: poses.last, meanwhile=lambda: clock.publish(m.clock(next(seconds))))
    sent = {second * 10**9 for second in range(7, next(seconds))}
    assert {stamp_ns(message) for message in poses.messages} <= sent
    assert rig.process.stop() == 0


def test_a_glitch_as_first_target_is_an_error_until_the_reset(rig):
    targets = rig.publisher(PoseStamped, "target_pose")
    targets.publish(pose(yaw(0), (0, -40_000, 0)))
    rig.until(lambda: rig.poses.last)
    good = pose(yaw(0), (0.4, 0, 0))
    report = rig.diagnosis(
        lambda report: report["level"] == DiagnosticStatus.ERROR,
        meanwhile=lambda: targets.publish(good),
    )
    assert "call ~/reset" in report["message"]
    rig.call("reset")
    rig.until(
        lambda: is_at(rig.poses.last, yaw(0), (0.4, 0, 0)), meanwhile=lambda: targets.publish(good)
    )
    rig.diagnosis(lambda report: report["level"] != DiagnosticStatus.ERROR)
