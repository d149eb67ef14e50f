"""Streams as they really arrive: in bunches, with jitter, noise and the odd bad stamp."""

import numpy as np
import pytest

from support.motion import IDENTITY, run, stream, target, z

MODES = pytest.mark.parametrize("mode", ["slerp", "predict", "timed"])


def along_x(time, x, **more):
    return target(time, IDENTITY, (x, 0, 0), **more)


@MODES
@pytest.mark.parametrize("stamps", ["none", "true", "arrival"])
@pytest.mark.parametrize("apart", [0, 1e-7, 5e-5])
@pytest.mark.parametrize(("hz", "per_tick"), [(100, 2), (100, 5), (30, 2), (500, 2)])
def test_a_loop_that_drains_a_queue_each_tick_is_followed(mode, stamps, apart, hz, per_tick):
    events = []
    for tick in range(1, 2 * hz + 1):
        for index in range(per_tick):
            early = per_tick - 1 - index
            arrival, made = tick / hz - early * apart, (tick - early / per_tick) / hz
            stamp = {"none": None, "true": made, "arrival": arrival}[stamps]
            events.append(along_x(arrival, 0.1 * made, stamp=stamp))
    trace = run(events, 2, hz=hz, mode=mode)
    lead = trace.positions[:, 0] - 0.1 * trace.times
    # `timed` allows for braking, and for averaging what looks like noise.
    assert lead.min() > (-0.019 if mode == "timed" else -0.015) and lead.max() < 0.004
    assert trace.smoother.status().refused == {}


def wild_stream(seed, count=300):
    """Motion within 0.2 m of the origin, sampled in a repeating pattern of very uneven gaps."""
    random = np.random.default_rng(seed)
    gaps = 10 ** random.uniform(-7, -1, random.integers(1, 5))
    gaps[0] = 10 ** random.uniform(-2.5, -1)
    times = np.cumsum(np.resize(gaps, count))
    made = times if seed % 2 else np.linspace(times[0], times[-1], count)
    positions = 0.2 * np.sin(1.5 * made) + random.normal(0, random.choice((0, 1e-4, 2e-3)), count)
    stamps = times if seed % 4 < 3 else [None] * count
    events = [along_x(t, x, stamp=s) for t, x, s in zip(times, positions, stamps, strict=True)]
    return events, times[-1] + 1.5


@MODES
@pytest.mark.parametrize("seed", range(16))
def test_no_pattern_of_gaps_carries_the_output_away(mode, seed):
    trace = run(*wild_stream(seed), hz=100, mode=mode)
    assert abs(trace.positions).max() < 0.24
    assert trace.settled[-1]


@pytest.mark.parametrize("mode", ["slerp", "timed"])
@pytest.mark.parametrize("hz", [100, 1000])
@pytest.mark.parametrize(("input_hz", "noise"), [(10, 5e-3), (30, 5e-4), (30, 5e-3), (300, 5e-4)])
def test_noise_is_not_amplified(mode, hz, input_hz, noise):
    positions = np.random.default_rng(1).normal(0, noise, (3 * input_hz, 3))
    times = (1 + np.arange(len(positions))) / input_hz
    events = [target(t, IDENTITY, p, stamp=t) for t, p in zip(times, positions, strict=True)]
    trace = run(events, 3, hz=hz, mode=mode)
    assert trace.positions.std() < 1.1 * noise
    assert abs(trace.positions).max() < 1.25 * abs(positions).max()


@MODES
@pytest.mark.parametrize(("input_hz", "jitter"), [(100, 0.003), (30, 0.01), (10, 0.02)])
def test_jitter_in_an_unstamped_stream_hardly_shows(mode, input_hz, jitter):
    random = np.random.default_rng(0)
    times = np.arange(6 * input_hz) / input_hz
    events = [along_x(t + random.uniform(0, jitter), 0.3 * t) for t in times]
    speeds = run(events, 5.8, mode=mode).between(3, 5.8).rates("linear")[0][:, 0]
    assert speeds.min() > 0.15 and speeds.std() < 0.04


@pytest.mark.parametrize("mode", ["slerp", "predict"])
def test_one_stamp_from_the_future_does_not_shut_out_the_rest(mode):
    events = [along_x(k / 30, k / 300, stamp=k / 30 + 0.5 * (k == 45)) for k in range(1, 90)]
    speeds = run(events, 2.9, mode=mode).between(1, 2.9).rates("linear")[0][:, 0]
    assert speeds == pytest.approx(0.1, abs=0.005)


@MODES
def test_a_first_pose_and_then_a_goal_are_no_stream_to_extrapolate(mode):
    trace = run([along_x(0, 0), target(0.2, z(90), (0.29, 0, 0))], 2, mode=mode)
    assert trace.positions[:, 0].max() < 0.29 + 1e-5 and trace.yaw.max() < 90.001


@MODES
def test_a_repeated_goal_settles_and_a_later_move_is_followed(mode):
    yaws = [0, 10] + [20] * 20 + [22, 24, 26]
    trace = run([target(k / 10, z(yaw)) for k, yaw in enumerate(yaws)], 3.5, mode=mode)
    assert trace.between(1.2, 2.19).settled.all()
    assert trace.yaw[-1] == pytest.approx(26)


def test_timed_keeps_a_pause_as_long_as_it_was():
    yaws = np.array([0, 1, 2, 3, 3, 3, 3, 4, 5, 6, 6, 7, 8]) / 4  # Small enough for the limits.
    events = [target(k / 10, z(yaw), stamp=k / 10) for k, yaw in enumerate(yaws, 1)]
    trace = run(events, 2.5, mode="timed", delay=0.55)
    assert trace.yaw[550:1751:100] == pytest.approx(yaws, abs=0.01)


@pytest.mark.parametrize("easing", ["smoothstep", "min_jerk"])
@pytest.mark.parametrize("limits", [True, False])
def test_easing_does_not_stall_a_stream_faster_than_the_duration(easing, limits):
    events = stream(lambda t: (0, 0, 0.5 * t), 30, 4)
    trace = run(events, 4, duration=1, easing=easing, limits=limits)
    assert np.radians(trace.yaw[-1]) == pytest.approx(0.5 * 3, abs=0.03)


def test_slow_positions_amid_fast_orientations_come_out_even():
    events = [target(k / 50, z(k / 2), None if k % 5 else (k / 250, 0, 0)) for k in range(200)]
    steady = run(events, 3.9).between(2, 3.9)
    assert steady.sizes("linear")[0] == pytest.approx(0.2, rel=0.025)
