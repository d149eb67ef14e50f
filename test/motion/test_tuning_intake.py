"""The numbers by which the timing of targets, paths and ticks is read."""

import numpy as np
import pytest

from support.measures import unevenness
from support.motion import AT_HOME, IDENTITY, along_x, path, run


def played(times, places, until, **settings):
    events = [along_x(time, x) for time, x in zip(times, places, strict=True)]
    return run(events, until, hz=200, **settings)


def test_an_unstamped_stream_keeps_its_beat_through_jitter():
    times = np.arange(120) / 30 + np.random.default_rng(0).uniform(0, 0.01, 120)
    assert unevenness(played(times, np.arange(120) / 100, 3.9, mode="timed"), 2, 3.9, 0.3) < 0.09


def test_an_unstamped_stream_that_slows_is_not_taken_to_be_ever_later():
    times, places = np.r_[np.arange(50) / 50, 1 + 0.4 * np.arange(8)], 0.02 * np.arange(58)
    trace = played(times, places, 3.8, mode="predict").between(1.5, 3.8)
    assert abs(trace.positions[:, 0] - np.interp(trace.times, times, places)).mean() < 0.029


def test_stamps_are_believed_again_once_a_stream_stops_repeating_itself():
    index = np.arange(1, 240)
    stamps, places = index / 30, 0.01 * np.where(index < 60, index // 3 * 3, index)
    arrivals = stamps + np.random.default_rng(0).uniform(0, 0.025, 239) * (stamps > 2.5)
    events = [along_x(t, x, stamp=s) for t, x, s in zip(arrivals, places, stamps, strict=True)]
    assert unevenness(run(events, 7.9, hz=100, mode="timed"), 7, 7.9, 0.3) < 0.01


def test_a_republished_stream_that_pauses_is_followed_as_closely_afterwards():
    times = np.arange(300) / 100
    made = np.arange(300) // 5 / 20
    places = 0.3 * (made - np.clip(made - 1.5, 0, 0.35))
    trace = played(times, places, 3).between(1.5, 3)
    assert (np.interp(trace.times, times, places) - trace.positions[:, 0]).max() < 0.045


def test_the_usual_repeats_of_a_republished_stream_are_no_pause():
    trace = played(np.arange(300) / 100, 0.03 * (np.arange(300) // 10), 3, mode="timed")
    assert unevenness(trace, 1.5, 2.9, 0.3) < 0.05


def test_a_slow_loop_that_misses_a_tick_loses_no_time():
    ticks = np.arange(20) / 50
    every, missing = (
        run([along_x(0, 1)], ticks=times, rate=50, **AT_HOME)
        for times in (ticks, np.delete(ticks, 10))
    )
    assert missing.positions[-1] == pytest.approx(every.positions[-1])


def test_a_path_that_ended_a_moment_ago_is_still_gone_to():
    events = [path(1, [0.9, 0.95], [IDENTITY] * 2, [(0.01, 0, 0), (0.02, 0, 0)])]
    assert run(events, 1.5, hz=100, **AT_HOME).samples[-1].position == (0.02, 0, 0)
