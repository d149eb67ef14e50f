"""The four promises of docs/guarantees.md, as another process sees the node keep them."""

import math

import numpy as np
import pytest
from nav_msgs.msg import Path
from std_msgs.msg import Bool

from quat_interp.settings import Settings
from support import promises
from support.recorded import shared_recording
from support.ros_motion import assert_safe, headed, is_at, parts, pose, stamp_ns, turns, yaw
from support.ros_rig import LATCHED
from support.ros_simulation import Simulation

RATE, TICK = 200, 0.005
FASTEST_STRETCH = slice(600, 700)
DEFAULTS = Settings()
LIMITS = promises.limits_of(DEFAULTS)


def columns(messages):
    return tuple(np.array(column) for column in zip(*map(parts, messages), strict=True))


def check_inside(mode, times, targets, messages):
    """Along each axis of the position, and of the turn from the first pose."""
    stamps = np.array([stamp_ns(message) for message in messages]) * 1e-9
    newest = np.maximum(np.searchsorted(times, stamps + 1e-9) - 1, 0)
    quats, positions = columns(messages)
    first = targets[0, 3:]
    channels = (turns(first, targets[:, 3:]), turns(first, quats)), (targets[:, :3], positions)
    for kind, (given, output), limits in zip(promises.KINDS, channels, LIMITS, strict=True):
        for asked, along in zip(given.T, output.T, strict=True):
            stride, gap = abs(np.diff(asked)).max(), np.diff(times).min()
            lead = promises.greatest_lead(stride, gap, DEFAULTS.timeout, limits)
            lowest, highest = np.minimum.accumulate(asked), np.maximum.accumulate(asked)
            lead = lead if mode == "predict" else 0.0
            promises.check_inside(kind, along, lowest[newest], highest[newest], lead)


def time_to_arrive(messages, goal):
    """What "Arrives" allows from the last of these outputs, beyond the mode's own lag."""
    before, last = map(parts, messages[-2:])
    needed = 0.0
    for step, distance, limits in zip(
        promises.distances(before, last), promises.distances(last, goal), LIMITS, strict=True
    ):
        braking = promises.braking_time(speed := step / TICK, limits)
        needed = max(needed, braking + promises.move_time(distance + speed * braking / 2, limits))
    return promises.ARRIVAL_FACTOR * needed


@pytest.mark.parametrize("mode", ["slerp", "predict", "timed"])
def test_a_policys_targets(start, mode, stretch=FASTEST_STRETCH):
    rows = np.loadtxt(shared_recording("franka_policy_targets.txt"))[stretch]
    simulation = Simulation(rig := start(use_sim_time=True, rate=RATE, mode=mode))
    poses, settled = simulation.poses, rig.record(Bool, "settled", LATCHED)
    simulation.targets.publish(pose(rows[0, 4:], rows[0, 1:4]))
    simulation.begin(10.0)
    simulation.run(1.0, TICK)
    times = simulation.now + rows[:, 0] - rows[0, 0]
    for time, row in zip(times, rows, strict=True):
        simulation.run(time - simulation.now, TICK)
        simulation.targets.publish(pose(row[4:], row[1:4], at=time))
    goal = tuple(row[4:] / np.linalg.norm(row[4:])), tuple(row[1:4])
    simulation.run(DEFAULTS.timeout, TICK)
    simulation.run(time_to_arrive(poses.messages, goal) + TICK, TICK)
    assert is_at(poses.last, *goal)
    rig.until(lambda: settled.last.data)
    assert_safe(poses.messages, rate=RATE)
    check_inside(mode, times, rows[:, 1:], poses.messages)
    assert "Refused" not in rig.log


def test_a_path_that_is_held_and_resumed(start):
    corners = np.array(((0, 0, 0, 0), (0, 0, 0.2, 0), (0.3, 0, 0.2, 60), (0.3, 0, 0, 60)))

    def over_a_wall(count):
        shares = np.linspace(0, 3, count)
        *position, degrees = (np.interp(shares, range(4), column) for column in corners.T)
        return np.array([yaw(each) for each in degrees]), np.transpose(position)

    simulation = Simulation(rig := start(use_sim_time=True, rate=RATE))
    poses, paths = simulation.poses, rig.publisher(Path, "target_path")
    simulation.send(0)
    simulation.begin(10.0)
    rows = enumerate(zip(*over_a_wall(31), strict=True))
    paths.publish(headed(Path(poses=[pose(*row, at=index / 10) for index, row in rows])))
    rig.until(lambda: parts(poses.last)[1][2] > 0.1, meanwhile=lambda: simulation.run(TICK, TICK))
    rig.call("hold")
    simulation.run(0.3, TICK)
    held = parts(poses.last)
    simulation.run(3.0, TICK)  # Past the path's own end.
    assert {parts(message) for message in poses.messages[-3 * RATE :]} == {held}
    rig.call("resume")
    left = 3.0 - held[1][2] / 0.2
    # Each of the three legs starts and ends at rest, which its stamps leave no time for.
    ramp = max(map(promises.braking_time, (math.radians(60), 0.3), LIMITS))
    simulation.run(left + promises.ARRIVAL_FACTOR * 3 * ramp, TICK)
    assert is_at(poses.last, yaw(60), (0.3, 0, 0))
    assert_safe(poses.messages, rate=RATE)
    quats, positions = columns(poses.messages)
    promises.check_on_curve(quats, positions, *over_a_wall(3001))
    promises.check_inside("angular", turns(quats[0], quats)[:, 2], 0, math.radians(60))
    promises.check_inside("linear", positions[:, 2], 0, 0.2)
