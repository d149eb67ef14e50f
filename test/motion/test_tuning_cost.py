"""The numbers that bound work and memory. Work is counted in calls, which no load can change."""

import cProfile
import pickle

import numpy as np
import pytest

from quat_interp import Smoother, TargetRefused
from support.motion import AT_HOME, IDENTITY, along_x, ns, path, z


def calls_in_a_move(events, rate):
    """For half a second, in ticks of 10 ms whatever the rate is said to be."""
    smoother, profile = Smoother(rate=rate, **AT_HOME), cProfile.Profile()
    for tick in range(50):
        for time, action in events:
            if ns(time) == ns(tick / 100):
                action(smoother)
        profile.runcall(smoother.step, ns(tick / 100))
    return sum(entry.callcount for entry in profile.getstats())


def size_with(stamps):
    smoother = Smoother(**AT_HOME)
    smoother.set_path(0, [ns(t) for t in stamps], [z(k) for k in range(len(stamps))])
    return len(pickle.dumps(smoother))


def test_a_very_high_rate_does_not_multiply_the_work_of_steering():
    events = [along_x(0, 1), along_x(0.05, -1)]
    assert calls_in_a_move(events, 4000) / calls_in_a_move(events, 1000) < 1.5


def test_a_high_rate_does_not_multiply_the_work_of_following_a_path():
    events = [path(0, [0.5, 1], [IDENTITY, z(30)], [(0.1, 0, 0), (0.2, 0.1, 0)])]
    assert calls_in_a_move(events, 1000) / calls_in_a_move(events, 200) < 1.5


def test_waypoints_far_apart_in_time_take_no_more_memory():
    assert size_with([100, 200]) / size_with([1, 2]) < 1.5


def test_a_long_path_takes_little_memory_beyond_its_waypoints():
    assert size_with(np.arange(1, 3001) / 10) / 3000 < 400


def test_paths_that_keep_following_on_are_refused_in_the_end():
    smoother, count = Smoother(**AT_HOME), 10_000
    with pytest.raises(TargetRefused, match="would be pending"):
        for block in range(8):
            stamps = (1 + block * count + np.arange(count)) * 5 * 10**7
            smoother.set_path(0, stamps, np.resize([z(0), z(1)], (count, 4)))
