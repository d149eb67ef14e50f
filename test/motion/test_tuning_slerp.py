"""The numbers by which `slerp` times a move and keeps pace with a stream."""

import numpy as np
import pytest

from support.measures import rms_jerk, unevenness
from support.motion import AT_HOME, along_x, limits, run, stream, sway, target, turned, z


def test_position_keeps_step_with_orientation_if_that_costs_little_time():
    trace = run([target(0, z(57), (0.55, 0, 0))], settle=2, hz=100, **AT_HOME)
    assert abs(trace.yaw / 57 - trace.positions[:, 0] / 0.55).max() < 1e-6


def test_a_stream_is_paced_so_that_steering_need_not_brake_between_targets():
    events = [along_x(k / 100, k / 100, stamp=k / 100) for k in range(201)]
    assert unevenness(run(events, 2, hz=500, max_linear_jerk=5), 1.6, 2, 1) < 0.045


def test_a_slow_stream_changes_pace_gently():
    assert rms_jerk(run(stream(sway, 3, 3), 3), 1, 3, "angular") < 160


def test_a_swerving_stream_changes_pace_gently():
    assert rms_jerk(run(stream(sway, 60, 2), 2), 1, 2, "angular") < 250


def test_easing_does_not_leave_a_very_noisy_stream_far_behind():
    random = np.random.default_rng(0)
    events = [along_x(k / 100, 0.5 * k / 100 + random.normal(0, 1e-3)) for k in range(200)]
    trace = run(events, 2).between(1, 2)
    assert np.mean(0.5 * trace.times - trace.positions[:, 0]) < 0.09


def test_noise_in_a_still_stream_is_eased_through():
    random = np.random.default_rng(0)
    events = [along_x(k / 90, random.normal(0, 1e-4)) for k in range(180)]
    assert rms_jerk(run(events, 2), 1, 2) < 35


@pytest.mark.parametrize(
    ("speed", "jerk", "most_jerk"), [(0, 60, 0.35), (0, 120, 0.4), (0.5, 60, 0.9), (0.5, 120, 0.7)]
)
def test_a_noisy_stream_neither_sways_nor_surges_under_soft_limits(speed, jerk, most_jerk):
    times = np.arange(600) / 100
    turns = np.random.default_rng(0).normal(0, 0.003, (600, 3)) + np.outer(times, (0, 0, speed))
    events = [target(t, turned(turn), stamp=t) for t, turn in zip(times, turns, strict=True)]
    trace = run(events, 5.9, hz=200, **limits((2, 6, jerk))).between(2, 5.9)
    assert np.std(trace.yaw - np.degrees(speed * trace.times)) < 0.045  # A quarter of the noise.
    assert rms_jerk(trace, 2, 5.9, "angular") < most_jerk * jerk
