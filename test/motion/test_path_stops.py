"""A path stops where it means to, and does so without a surge."""

import numpy as np
import pytest

from support.motion import AT_HOME, IDENTITY, path, run, z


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
