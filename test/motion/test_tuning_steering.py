"""The numbers by which the limiter brakes, lands and picks its way."""

import numpy as np
import pytest

from quat_interp import Smoother
from support.motion import AT_HOME, IDENTITY, along_x, limits, run, target, turned, z


def stopping_dead(hz):
    """A stream at 1 m/s that ends at x = 1, after a second."""
    return run([along_x(k / 30, k / 30, stamp=k / 30) for k in range(31)], settle=2, hz=hz)


def test_braking_allows_for_shedding_the_acceleration():
    assert stopping_dead(1000).positions[:, 0].max() - 1 < 1e-6


def test_a_move_lands_without_a_long_tail():
    assert stopping_dead(100).arrival < 1.315


def test_braking_leaves_room_for_corrections():
    random, passed = np.random.default_rng(0), []
    for _ in range(8):
        first = random.normal(0, 0.3, 3)
        goal = 0.8 * first + random.normal(0, 0.05, 3)
        events = [target(0, IDENTITY, first), target(random.uniform(0.03, 0.15), IDENTITY, goal)]
        trace = run(events, settle=5, hz=500, timeout=0.02, max_linear_jerk=5, **AT_HOME)
        passed.append(((trace.positions - goal) @ goal).max() / np.linalg.norm(goal))
    assert max(passed) < 1e-4


def test_a_slow_loop_is_steered_as_finely_as_a_fast_one():
    events = [along_x(0, 0.5), along_x(0.2001, 0.3)]
    stiff = limits(linear=(3, 40, 1e4))
    slow, fast = (run(events, 1, hz=hz, **AT_HOME, **stiff) for hz in (10, 100))
    assert abs(slow.positions - fast.positions[::10]).max() < 1e-3


def test_stiff_limits_brake_in_pieces_fine_enough_to_stop_on_the_last_target():
    random, passed = np.random.default_rng(0), []
    for _ in range(12):
        count, step = random.integers(3, 20), random.uniform(0.2, 3) / 50
        events = [along_x(k / 50, step * k, stamp=k / 50) for k in range(1, count + 1)]
        trace = run(events, 1, hz=100, **limits(linear=(3, 100, 1e5)))
        passed.append(trace.positions[:, 0].max() - step * count)
    assert max(passed) < 5e-6


def test_a_gap_to_a_swerving_stream_closes_without_overshooting():
    def circle(t):
        return np.array((0.1 * np.cos(8 * t), 0.1 * np.sin(8 * t), 0))

    times = np.arange(1, 120) / 50
    events = [
        target(t, IDENTITY, circle(t) + np.array((0.1 * (t > 1), 0, 0)), stamp=t) for t in times
    ]
    trace = run(events, 2.3, hz=200, mode="timed", delay=0.1).between(1.5, 2.3)
    assert (
        abs(trace.positions - (0.1, 0, 0) - [circle(t - 0.1) for t in trace.times]).max() < 0.0087
    )


def test_an_output_that_can_stop_at_once_does_not_rock_at_a_half_turn():
    events = [target(k / 100, z(180 + 4 * (-1) ** k)) for k in range(100)]
    assert abs(run(events, 1, hz=100, **AT_HOME, **limits((0.5, 500, 1e5))).yaw[-1]) > 25


@pytest.mark.parametrize(("goal", "reached"), [(-130, 230), (-100, -100)])
def test_a_turn_under_way_carries_on_only_if_the_detour_is_short(goal, reached):
    events = [target(0, z(170)), target(0.6, z(goal))]
    trace = run(events, settle=9, hz=100, **AT_HOME, **limits((6, 2, 500)))
    assert trace.yaw[-1] == pytest.approx(reached)


def test_a_move_to_a_wall_can_be_cut_short_without_passing_it():
    events = [target(0, IDENTITY, (0, 0, 0.1)), (0.35, Smoother.hold)]
    above = {"start_orientation": IDENTITY, "start_position": (0, 0, 0.5)}
    assert run(events, 1, workspace_min=(-1, -1, 0.1), **above).positions[:, 2].min() >= 0.1


def test_a_start_pose_rolled_by_mere_rounding_does_not_slow_a_level_move():
    level, rounded = (
        run([target(0, z(90))], settle=5, hz=100, keep_level=True, start_orientation=start).arrival
        for start in (IDENTITY, turned((1e-6, 0, 0)))
    )
    assert rounded == pytest.approx(level, abs=0.02)
