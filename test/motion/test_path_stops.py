"""A path stops where it means to, and does so without a surge."""

import numpy as np
import pytest

from quat_interp.motion.planning.grips import Grips
from support.motion import AT_HOME, IDENTITY, ns, path, run, z

LIFT = 1, 2, 3.2, 4.2  # When a pick rises, crosses, descends and rests.


def along(times, xs):
    event = path(0, times, [IDENTITY] * len(xs), np.outer(xs, (1, 0, 0)))
    trace = run([event], settle=10, **AT_HOME)
    trace.assert_within_limits()
    return trace


@pytest.mark.parametrize(("repeats", "stops"), [(1, False), (4, True)])
def test_a_repeated_pose_is_a_pause_only_if_it_lasts(repeats, stops):
    xs = 0.01 * np.r_[np.arange(20), [19] * repeats, np.arange(20, 40)]
    speeds = along(np.arange(len(xs)) / 20, xs).between(0.5, 1.6).sizes("linear")[0]
    assert (speeds.min() < 0.01) == stops


def test_an_even_path_speeds_up_once_and_slows_once():
    times = np.arange(41) / 20
    speeds = along(times, 0.2 * times).sizes("linear")[0]
    before, after = np.maximum.accumulate(speeds), np.maximum.accumulate(speeds[::-1])[::-1]
    assert (np.minimum(before, after) - speeds).max() < 0.01


@pytest.mark.parametrize("noise", [0.01, 0.015])
@pytest.mark.parametrize("seed", range(5))
def test_chunks_that_disagree_by_a_centimetre_are_joined_without_a_stop(seed, noise):
    random, events = np.random.default_rng(seed), []
    for start in np.arange(0, 2, 0.23):
        times = start + np.arange(1, 51) / 50
        places = np.outer(times, (0.5, 0, 0)) + random.normal(0, noise, 3)
        events.append(path(start, times, [IDENTITY] * 50, places))
    trace = run(events, 2, hz=100, **AT_HOME)
    trace.assert_within_limits()
    assert trace.between(0.5, 2).sizes("linear")[0].min() > 0.15


@pytest.mark.parametrize("period", np.arange(0.25, 0.33, 0.004))
def test_a_late_chunk_that_comes_during_the_last_stop_causes_no_reversal(period):
    events = []
    for observed in np.arange(0, 2.5, period):
        times = observed + np.arange(8) / 10
        events.append(path(observed + period, times, [z(min(30 * t, 60)) for t in times]))
    yaw = run(events, 3, hz=200, **AT_HOME).yaw
    assert (np.maximum.accumulate(yaw) - yaw).max() < 0.06
    assert yaw[-1] == pytest.approx(60)


def chunked(period, latency, places, grips, until):
    """Chunks of 16 poses at 10 Hz, from a policy that goes by the wall clock."""
    events = []
    for seen in np.arange(0, until, period):
        times, at = seen + np.arange(16) / 10, seen + latency
        chunk = ns(at), list(map(ns, times)), [IDENTITY] * 16, places(times)
        values = [[value] for value in grips(times)]
        events.append((at, lambda s, c=chunk, v=values: s.set_path(*c, grippers=v)))
    return events


def test_a_slowed_output_does_not_blend_one_part_of_the_motion_with_another():
    def places(t):
        return np.c_[0 * t, np.interp(t, (2, 3.2), (0, 0.3)), np.interp(t, LIFT, (0, 0.2, 0.2, 0))]

    events = chunked(0.4, 0.2, places, lambda times: times > 4.45, 8)
    trace = run(events, 8, hz=100, path_speed=0.3, path_blend=1, **AT_HOME)
    release = next(sample for sample in trace.samples if sample.gripper == (1,))
    assert release.position == pytest.approx((0, 0.3, 0), abs=0.003)
    assert trace.positions[:, 2].max() > 0.195


@pytest.mark.parametrize("is_out", [False, True])
@pytest.mark.parametrize(("opens", "closes", "lets_go"), [(0, 0.2, 0), (0.2, 0.4, 0), (0, 0.5, 1)])
def test_a_chunk_that_grips_a_little_later_does_not_let_go_first(opens, closes, lets_go, is_out):
    grips = Grips()
    grips.replace(-1, np.array([-1, -0.001]), np.array([[0.0], [1.0]]))
    grips.reach(0 if is_out else -0.002)
    grips.replace(0, np.array([opens, closes]), np.array([[0.0], [1.0]]))
    assert ((0,) in map(grips.reach, np.arange(60) / 100)) == lets_go


def test_a_noisy_path_that_has_begun_is_taken_up_without_going_back():
    places = np.c_[0.02 * np.arange(8) - 0.012, np.full(8, 0.003), np.zeros(8)]
    turns = [z(0.2 * (-1) ** (k // 3)) for k in range(8)]
    trace = run([path(1, 0.95 + np.arange(8) / 10, turns, places)], settle=3, hz=200, **AT_HOME)
    assert trace.positions[:, 0].min() > -1e-4
