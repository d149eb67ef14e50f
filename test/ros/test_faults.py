"""Faults around the node, with its output judged throughout."""

import itertools
import random
import signal
import struct
import time

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rclpy.serialization import serialize_message
from rosgraph_msgs.msg import Clock

from support import ros_motion as m
from support.ros_motion import assert_safe, is_at, pose, stamp_ns, yaw, yaw_of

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
    rig.sleep(0.1)
    until_moving(rig)
    messages = rig.poses.messages
    resumed = gaps(messages).argmax()
    assert gaps(messages)[resumed] > 1.9
    assert abs(yaw_of(messages[resumed + 1]) - yaw_of(messages[resumed])) < 0.5
    assert gaps(messages).min() > 0.0004  # No burst.
    assert_safe(messages)
    assert int(rig.diagnosis()["missed_ticks"]) > 900
    rig.until_logged("The tick stalled")


def test_stalled_reliable_subscriber_does_not_hold_up_the_tick(rig):
    rig.spawn(*SWING, 30)
    listener = rig.spawn("-m", "support.ros_actor", "listen")
    rig.until(lambda: "heard" in listener.log)
    assert rig.set(rate=2000).successful  # Fills every queue on the way sooner.
    listener.signal(signal.SIGSTOP)
    rig.poses.clear()
    rig.sleep(2.0)
    assert np.percentile(gaps(rig.poses.messages), 75) < 0.002
    assert gaps(rig.poses.messages).max() < 0.5
    assert_safe(rig.poses.messages)


def test_flood_keeps_the_rate_and_the_memory_and_the_newest_wins(rig):
    targets = rig.publisher(PoseStamped, "target_pose")
    flood = rig.spawn(*SWING, 10_000)
    until_moving(rig)
    rig.sleep(0.5)
    before = rig.process.memory_mb()
    rig.sleep(1.5)
    assert rig.process.memory_mb() - before < 1.0
    assert np.median(gaps(rig.poses.messages)) == pytest.approx(0.002, rel=0.2)
    flood.stop()
    rig.sleep(0.1)
    targets.publish(pose(yaw(50)))
    rig.until(lambda: is_at(rig.poses.last, yaw(50)))
    assert_safe(rig.poses.messages)


def test_late_doubled_and_shuffled_targets_never_turn_the_output_back(rig):
    targets, rng, sent = rig.publisher(PoseStamped, "target_pose"), random.Random(3), []
    for degrees in range(30):
        sent.append(pose(yaw(degrees), at=time.time()))
        for message in (sent[-1], sent[-1], rng.choice(sent[-5:])):
            targets.publish(message)
        rig.sleep(0.02)
    rig.until(lambda: is_at(rig.poses.last, yaw(29)))
    assert np.diff([yaw_of(message) for message in rig.poses.messages]).min() > -1e-3
    assert_safe(rig.poses.messages)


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
    assert rig.diagnosis()["refused"] == str(len(garbage) + 3)
    assert_safe(rig.poses.messages)


def test_path_of_a_million_poses_is_refused_while_the_tick_goes_on(rig):
    rig.spawn(*SWING, 30)
    paths = rig.publisher(Path, "target_path")
    two = serialize_message(m.headed(Path(poses=[pose(yaw(0), frame="map")] * 2), "map"))
    head, first, other = two[:20], two[24:100], two[100:172]
    until_moving(rig)
    huge = head + struct.pack("<I", 10**6) + first + other * (10**6 - 1)
    # Copying it under the GIL would cost 0.1 s every time; a busy machine does so only at times.
    for attempt in range(1, 11):
        rig.poses.clear()
        paths.publish(huge)
        rig.diagnosis(lambda report: report["refused"] == str(attempt))  # noqa: B023
        assert_safe(rig.poses.messages)
        if gaps(rig.poses.messages).max() < 0.05:
            break
    else:
        pytest.fail("the tick stopped for every one of ten paths")
    assert "it has 1000000 poses; the limit is 10000" in rig.log


def test_impossible_clock_messages_kill_nothing(start):
    rig = start(
        use_sim_time=True, start_orientation=[0, 0, 0, 1], start_position=[0, 0, 0], may_fail=True
    )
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
