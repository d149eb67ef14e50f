"""The numbers of `predict`. Most were fitted for least error at a given jerk.

Each test plays a motion on which one of them counts, and its bound lies between what the output
does with that number and without it.
"""

import numpy as np
import pytest

from support.measures import rms, rms_jerk, unevenness
from support.motion import IDENTITY, along_x, run, target


def still(t):
    return np.zeros((len(t), 3))


def sweep(t):
    return np.outer(np.sin(2 * t), (0.2, 0.1, 0)) + np.outer(np.sin(3.1 * t), (0, 0.05, 0.1))


def tremor(t):
    return np.outer(0.05 * np.sin(2 * t) + 0.001 * np.sin(50 * t), (1, 0, 0))


def reaches(t):
    """Made-up hand motion: overlapping minimum-jerk moves of random size, heading and length."""
    random, places, end = np.random.default_rng(7), still(t), np.zeros(3)
    for start in np.cumsum(random.uniform(0.3, 1.2, 24)):
        u = np.clip((t - start) / random.uniform(0.5, 1.5), 0, 1)
        move = random.normal(0, 0.1, 3) - 0.3 * end
        places, end = places + np.outer(u**3 * (10 - 15 * u + 6 * u * u), move), end + move
    return places


def followed(motion, hz, span, noise=0, given=None, ticks_hz=200, **settings):
    """The RMS error and jerk over `span`.

    `noise` may be a function of time. With `given`, velocities times `given(time)` are sent too.
    """
    times = np.arange(1, span[1] * hz) / hz
    sizes = noise(times)[:, None] if callable(noise) else noise
    places = motion(times) + sizes * np.random.default_rng(0).normal(0, 1, (len(times), 3))
    velocities = (motion(times + 1e-4) - motion(times - 1e-4)) / 2e-4
    events = [
        target(t, IDENTITY, p, stamp=t, linear_velocity=v * given(t) if given else None)
        for t, p, v in zip(times, places, velocities, strict=True)
    ]
    trace = run(events, span[1], hz=ticks_hz, mode="predict", **settings).between(*span)
    return rms(np.linalg.norm(trace.positions - motion(trace.times), axis=1)), rms_jerk(
        trace, *span
    )


def error(*given, **more):
    return followed(*given, **more)[0]


def jerk(*given, **more):
    return followed(*given, **more)[1]


def test_a_very_fast_stream_is_forecast_from_far_enough_back():
    assert error(sweep, 1000, (1, 2), noise=1e-4) < 1e-3


def test_noise_on_a_still_hand_is_followed_softly():
    assert jerk(still, 30, (3, 6), noise=3e-4) < 4.8


def test_no_smoothness_still_leaves_what_the_jerk_limit_needs():
    assert jerk(still, 100, (1, 3), noise=3e-4, smoothness=0) < 98


def test_a_flawless_stream_is_still_followed_softly():
    assert jerk(sweep, 100, (2, 3), smoothness=5, ticks_hz=1000) < 4.5


def test_a_predictable_stream_is_forecast_round_its_bends():
    assert error(sweep, 100, (2, 3), smoothness=5) < 2.9e-4


def test_noise_is_not_taken_for_a_bend():
    assert jerk(still, 100, (1, 3), noise=3e-4) < 52


def test_the_forecast_heads_for_the_step_after_next():
    assert jerk(sweep, 30, (2, 4)) < 52


def test_reliable_velocities_are_followed_more_tightly():
    assert error(reaches, 30, (2, 6), given=lambda t: 1, smoothness=5) < 1.33e-3


def test_velocities_that_go_wrong_lose_their_trust():
    assert error(reaches, 30, (6, 8), noise=1e-5, given=lambda t: t < 4) < 5e-3


def test_without_limits_each_forecast_is_blended_in():
    assert jerk(reaches, 30, (1, 6), noise=1e-4, limits=False, smoothness=0) < 11e3


def test_the_forecast_may_outrun_the_last_steps():
    assert error(tremor, 60, (2, 4), noise=1e-5) < 8e-4


def test_a_swing_that_stops_is_not_carried_on():
    def swing(t):
        return np.outer(0.01 * np.sin(20 * np.minimum(t, 2)) + 1e-5 * t, (1, 0, 0))

    assert error(swing, 30, (2.15, 2.6)) < 2e-4


def test_many_targets_are_averaged_against_noise():
    assert error(still, 30, (3, 10), noise=3e-4) < 2.1e-4


def test_noise_that_has_faded_is_forgotten():
    assert error(sweep, 30, (10, 14), noise=lambda t: 1e-3 * np.exp(-t / 2)) < 6.5e-5


def test_a_hand_that_comes_to_rest_soon_gives_a_calm_output():
    assert jerk(lambda t: reaches(np.minimum(t, 3)), 30, (5, 8), noise=3e-4) < 30


def test_a_tremor_that_sets_in_late_is_learnt():
    def tiring(t):
        return np.outer(np.sin(2 * t), (0.02, 0.01, 0)) + np.outer(
            np.sin(40 * t) * (t > 20), (1e-3, 0, 0)
        )

    assert error(tiring, 60, (23, 26), noise=1e-6) < 2.35e-4


def test_a_new_stream_is_taken_to_keep_its_velocity():
    assert error(lambda t: np.outer(t, (0.3, 0.1, 0)), 10, (0.4, 1), noise=1e-3) < 0.011


def test_equal_steps_in_a_fast_stream_are_no_key_presses():
    assert error(lambda t: np.outer(t, (0.3, 0, 0)), 30, (1, 2)) < 1e-3


def test_a_clock_offset_is_not_made_up_for_as_if_it_were_latency():
    events = [along_x(1 + k / 30, k / 100, stamp=0.2 + k / 30) for k in range(60)]
    assert run(events, 4, hz=200, mode="predict").positions[:, 0].max() - 0.59 < 0.15


@pytest.mark.parametrize(("hz", "most"), [(10, 0.006), (30, 0.008), (90, 0.003)])
def test_a_quick_reach_after_a_noisy_rest_is_barely_passed(hz, most):
    times = np.arange(3.5 * hz) / hz
    u = np.clip((times - 2) / 0.6, 0, 1)
    places = np.outer(0.3 * u**3 * (10 - 15 * u + 6 * u * u), (1, 0, 0))
    places += np.random.default_rng(0).normal(0, 3e-4, places.shape)
    events = [target(t, IDENTITY, p) for t, p in zip(times, places, strict=True)]
    assert run(events, 3.5, mode="predict").positions[:, 0].max() < 0.3 + most


def test_one_lost_target_of_a_slow_stream_is_bridged():
    events = [along_x(t, 0.2 * t, stamp=t) for t in np.arange(1, 50) / 10 if t != 3]
    assert unevenness(run(events, 4, hz=200, mode="predict"), 2.5, 3.8, 0.2) < 0.1


def test_arrivals_that_jitter_by_a_whole_interval_are_still_evened_out():
    random, times = np.random.default_rng(0), np.arange(1, 150) / 30
    arrivals = np.maximum.accumulate(times + random.uniform(0, 0.04, len(times)))
    places = 0.002 * times + random.normal(0, 1e-4, len(times))
    events = list(map(along_x, arrivals, places))
    assert rms_jerk(run(events, 4.8, hz=200, mode="predict"), 2, 4.8) < 4.8
