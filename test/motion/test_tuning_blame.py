"""A limit is named only when it keeps the output well behind, for long."""

import numpy as np

from support.motion import AT_HOME, along_x, run


def blamed(events, until, **settings):
    """Whether a limit was named, at each tenth of a second."""
    seen = []
    looks = [(t, lambda s: seen.append(s.status())) for t in np.arange(10 * until) / 10]
    run(events + looks, until, hz=100, **AT_HOME, **settings)
    return [status.held_back_by is not None for status in seen]


def test_no_limit_is_blamed_for_a_short_lag():
    assert not any(blamed([along_x(k / 10, 1.5) for k in range(9)], 2))


def test_no_limit_is_blamed_for_a_far_goal():
    assert not any(blamed([along_x(0, 6)], 5))


def test_no_limit_is_blamed_for_leaving_room_to_brake():
    pan = [along_x(k / 100, 0.005 * k) for k in range(500)]
    assert not any(blamed(pan, 5, max_linear_acceleration=6, max_linear_jerk=60))


def test_no_limit_is_blamed_for_trailing_a_slow_stream():
    assert not any(blamed([along_x(0.45 * k, 0.45 * k) for k in range(20)], 8))


def test_no_limit_is_blamed_for_a_little_lag():
    assert not any(blamed([along_x(k / 50, 1.2 * k / 50) for k in range(200)], 4))


def test_the_blame_outlasts_the_lag_for_long_enough_to_be_read():
    assert blamed([along_x(k / 10, 6) for k in range(9)], 7)[44]  # It arrives at 4.2 s.
