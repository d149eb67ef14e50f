"""The numbers by which `timed` chooses its delay, averages noise and looks ahead."""

import numpy as np

from support.measures import rms_jerk, unevenness
from support.motion import along_x, run

SPEED = 0.2


def steady(hz, seconds, lateness=lambda stamp: 0, noise=0, **settings):
    """A stream at `SPEED` whose targets take `lateness(stamp)` to arrive."""
    random = np.random.default_rng(0)
    events = [
        along_x(t + lateness(t), SPEED * t + random.normal(0, noise), stamp=t)
        for t in np.arange(1, hz * seconds) / hz
    ]
    return run(events, seconds - 0.1, hz=200, mode="timed", **settings)


def test_the_delay_allows_for_a_hitch_that_keeps_coming():
    assert unevenness(steady(20, 5, lambda t: 0.045 * (t % 1 < 0.09)), 2.5, 4.9, SPEED) < 0.005


def test_the_delay_is_given_back_gently_once_the_network_recovers():
    trace = steady(20, 8, lambda t: np.interp(t, (0.5, 0.7), (0.15, 0)))
    assert trace.smoother.status().delay < 0.24
    assert unevenness(trace, 2.5, 7.9, SPEED) < 0.1


def test_slight_jitter_does_not_keep_changing_the_delay():
    random = np.random.default_rng(0)
    assert unevenness(steady(30, 15, lambda t: random.uniform(0, 0.003)), 4, 14.9, SPEED) < 1e-3


def test_soft_limits_do_not_make_the_delay_long():
    assert steady(20, 1, max_linear_acceleration=0.5).smoother.status().delay < 0.4


def test_heavy_noise_does_not_make_the_delay_long():
    assert steady(100, 2, noise=0.02).smoother.status().delay < 0.21


def test_even_faint_noise_in_a_fast_stream_is_averaged():
    assert rms_jerk(steady(200, 2, noise=3e-6), 1, 1.9) < 2.3


def test_a_waypoint_far_ahead_does_not_let_the_output_pass_a_near_stop():
    times = np.arange(1, 161) / 20
    x = np.interp(times, (0, 0.6, 2, 5, 8), (0, 0.6, 0.6, 0.3, 2))
    events = [along_x(t, place, stamp=t) for t, place in zip(times, x, strict=True)]
    assert run(events, 8, hz=100, mode="timed", delay=6).positions[:, 0].max() < 0.601


def test_a_dropout_does_not_raise_the_delay():
    events = [along_x(t, SPEED * t, stamp=t) for t in np.arange(1, 75) / 30 if not 1 < t < 1.4]
    assert run(events, 2.4, hz=100, mode="timed").smoother.status().delay < 0.25


def test_a_late_target_beside_a_waypoint_does_not_bend_the_curve():
    events = [along_x(t, SPEED * t, stamp=t) for t in np.arange(1, 40) / 20]
    events.append(along_x(1.06, SPEED * 1.001 + 0.0005, stamp=1.001))
    assert unevenness(run(events, 1.9, hz=200, mode="timed", delay=0.3), 1, 1.8, SPEED) < 0.01
