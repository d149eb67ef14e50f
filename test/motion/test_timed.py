"""`timed` streams, and paths."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from quat_interp import TargetRefused
from support.motion import (
    GENTLE,
    IDENTITY,
    ORIGIN,
    angle,
    ns,
    path,
    run,
    stream,
    sway,
    target,
    turned,
    z,
)


def worst_error(trace, delay):
    truth = Rotation.from_rotvec([sway(t - delay) for t in trace.times])
    return (trace.rotations * truth.inv()).magnitude().max()


@pytest.mark.parametrize("limits", [True, False])
@pytest.mark.parametrize("hz", [100, 1000])
def test_poses_are_played_exactly_delay_late_whatever_the_arrival(limits, hz):
    random = np.random.default_rng(0)
    stamps = np.arange(0.1, 5, 0.1)
    arrivals = stamps + random.uniform(0, 0.15, len(stamps))  # Some overtake others.
    events = [target(a, turned(sway(t)), stamp=t) for a, t in zip(arrivals, stamps, strict=True)]
    trace = run(events, 6, hz=hz, mode="timed", delay=0.4, limits=limits)
    assert worst_error(trace.between(1.5, 5), 0.4) < 1e-4
    for stamp in stamps[10:-3]:
        assert angle(trace.quats[trace.index(stamp + 0.4)], turned(sway(stamp))) < 3e-5
    assert trace.smoother.status().refused == {}
    assert trace.settled[-1]


@pytest.mark.parametrize("jitter", [0, 0.05])
def test_the_automatic_delay_is_just_enough(jitter):
    random = np.random.default_rng(1)
    events = [
        target(t + random.uniform(0, jitter), turned(sway(t)), stamp=t)
        for t in np.arange(1, 90) / 10
    ]
    trace = run(events, 8, mode="timed").between(6, 8)
    delay = min(np.arange(0.1, 0.4, 0.002), key=lambda d: worst_error(trace.between(7, 7.2), d))
    assert delay < 1.1 * (0.2 + jitter)
    assert worst_error(trace, delay) < 2e-3


@pytest.mark.parametrize("delay", [None, 0, 0.05, 0.1, 0.15, 1.0])
@pytest.mark.parametrize("limits", [True, False])
def test_a_stream_at_any_delay_goes_steadily_on_and_ends_at_rest(delay, limits):
    trace = run(stream(lambda t: (0, 0, t), 10, 3), 5, mode="timed", delay=delay, limits=limits)
    assert np.diff(trace.between(0, 3).yaw).min() > -1e-3
    assert trace.sizes()[0].max() < 3.6
    assert math.radians(trace.yaw[-1]) == pytest.approx(3)
    assert trace.settled[-1]
    if delay in (None, 0, 1.0):
        assert math.radians(trace.yaw.max()) < 3 + 1e-5


def test_shortening_the_delay_while_playing_does_not_zigzag():
    events = [*stream(lambda t: (0, 0, 0.3 * t), 10, 7), (2, lambda s: s.configure(delay=0.25))]
    trace = run(events, 8, mode="timed", delay=1)
    assert np.diff(trace.yaw).min() > -1e-6
    assert math.radians(trace.yaw[6500]) == pytest.approx(0.3 * 6.25, abs=1e-4)


def test_a_lone_target_stamped_ahead_is_reached_at_its_stamp():
    trace = run([target(0, z(40), stamp=2)], 3, mode="timed", start_orientation=IDENTITY)
    assert trace.yaw[1000] == pytest.approx(20, abs=0.01)
    assert trace.arrival == pytest.approx(2, abs=0.02)


@pytest.mark.parametrize("mode", ["slerp", "predict", "timed"])
@pytest.mark.parametrize("limits", [True, False])
def test_a_path_is_met_at_its_stamps_and_outlasts_the_timeout(mode, limits):
    stamps = [1, 1.7, 3, 4.5]
    quats = [turned(v) for v in ((0.5, 0, 0), (0.7, 0.3, 0), (0, 1.2, 0.4), (-0.5, 1.5, 1.5))]
    positions = [(0.2, 0, 0), (0.4, 0.1, 0), (0.4, 0.5, 0.1), (0, 0.6, 0.3)]
    start = {"start_orientation": IDENTITY, "start_position": ORIGIN}
    trace = run([path(0, stamps, quats, positions)], 4, mode=mode, limits=limits, **start)
    for stamp, q, p in list(zip(stamps, quats, positions, strict=True))[:3]:
        assert angle(trace.quats[trace.index(stamp)], q) < 1e-5
        assert trace.positions[trace.index(stamp)] == pytest.approx(p, abs=1e-5)
    trace.assert_within_limits()
    assert not trace.settled.any() and not trace.smoother.status().stale
    rest = run([], ticks=np.arange(4.001, 4.6, 0.001), smoother=trace.smoother)
    assert rest.arrival == pytest.approx(4.5, abs=0.02)


@pytest.mark.parametrize("seed", range(20))
def test_the_curve_does_not_swing_out(seed):
    random = np.random.default_rng(seed)
    stamps = np.cumsum(random.choice((0.15, 0.3, 1.5), 10))
    yaws = np.cumsum(random.choice((0, 0, 0.5, 8, -8, 25), 10))
    events = [path(0, stamps, [z(yaw) for yaw in yaws])]
    trace = run(events, stamps[-1] + 0.1, hz=200, limits=False, start_orientation=IDENTITY)
    stamps, yaws = np.r_[0, stamps], np.r_[0, yaws]
    for k in range(10):
        part = trace.yaw[trace.index(stamps[k]) : trace.index(stamps[k + 1])]
        assert (
            min(yaws[k : k + 2]) - 1e-9 <= part.min() <= part.max() <= max(yaws[k : k + 2]) + 1e-9
        )


def test_a_square_is_not_rounded_outwards():
    corners = [(0.3, 0, 0), (0.3, 0.3, 0), (0, 0.3, 0), ORIGIN]
    start = {"start_orientation": IDENTITY, "start_position": ORIGIN}
    trace = run([path(0, [1, 2, 3, 4], [IDENTITY] * 4, corners)], 4.1, **start)
    assert trace.positions.min() > -1e-3 and trace.positions.max() < 0.301


@pytest.mark.parametrize("hz", [10, 200])
def test_a_path_that_stops_dead_is_braked_for_in_time(hz):
    stamps = np.arange(1, 3 * hz + 1) / hz
    yaws = np.interp(stamps, (0, 1, 2, 3), (0, 110, 110, 0))
    trace = run([path(0, stamps, [z(yaw) for yaw in yaws])], 4, start_orientation=IDENTITY)
    assert trace.yaw.min() > -1e-3 and trace.yaw.max() < 110.001
    assert trace.settled[-1]


CHUNK_A = path(0, [0, 0.1, 0.2, 0.3, 0.4], [z(yaw) for yaw in (0, 5, 10, 15, 20)])
CHUNK_B = path(0.25, [0.1, 0.2, 0.3, 0.4, 0.5], [z(yaw) for yaw in (3, 8, 13, 18, 23)])


@pytest.mark.parametrize("settings", [{}, GENTLE, {"limits": False}])
def test_a_chunk_seam_has_no_step_and_no_trip_back(settings):
    trace = run([CHUNK_A, CHUNK_B], 1.5, mode="timed", **settings)
    assert np.diff(trace.yaw).min() > -1e-9
    assert trace.sizes()[1].max() < 80
    assert trace.yaw[-1] == pytest.approx(23)
    assert trace.settled[-1]


@pytest.mark.parametrize("limits", [True, False])
@pytest.mark.parametrize("period", [0.13, 0.3, 0.37])
@pytest.mark.parametrize("lead", [0, 0.3])
def test_noisy_overlapping_chunks_keep_moving_onwards(limits, period, lead):
    random = np.random.default_rng(3)
    events = []
    for start in np.arange(0, 4, period):
        stamps = start + lead + np.arange(8) / 10 + 1e-9
        yaws = 40 * stamps + random.uniform(-3, 3)
        events.append(path(start + random.uniform(0.05, 0.15), stamps, [z(yaw) for yaw in yaws]))
    trace = run(events, 5.5, mode="timed", limits=limits)
    assert np.diff(trace.yaw).min() > -1e-6
    assert abs(trace.yaw - 40 * trace.times)[1000:4000].max() < 3.5
    assert trace.sizes()[0].max() < 2.5


@pytest.mark.parametrize("latency", [0.05, 0.13, 0.252, 0.31, 0.45])
@pytest.mark.parametrize("speed", [0.05, 0.16, 0.8])
def test_chunks_that_start_ahead_of_the_robot_are_caught_up_with_and_no_trip_back(latency, speed):
    events = []
    for count in range(round(2.5 / latency)):
        stamps = count * latency + np.arange(12) / 10 + 1e-9
        positions = [(0, speed * stamp, 0) for stamp in stamps]
        events.append(path((count + 1) * latency, stamps, [IDENTITY] * 12, positions))
    trace = run(events, 2.5, hz=500, start_orientation=IDENTITY, start_position=ORIGIN)
    assert trace.rates("linear")[0][:, 1].min() > -1e-3
    assert (trace.positions[:, 1] - speed * trace.times).max() < 0.01 * speed, "over 10 ms ahead"
    assert trace.positions[-1, 1] == pytest.approx(speed * 2.5, abs=1e-4)


def test_a_sudden_slowing_beyond_the_limits_is_braked_for_with_no_trip_back():
    stamps = np.arange(1, 301) / 100
    yaws = np.interp(stamps, (0, 1, 3), (0, 110, 120))
    trace = run([path(0, stamps, [z(yaw) for yaw in yaws])], 3.6, start_orientation=IDENTITY)
    assert trace.rates()[0][:, 2].min() > -0.01
    assert trace.settled[-1]


def test_a_later_path_keeps_the_waypoints_before_its_first():
    events = [path(0, [1, 2, 3], [z(10), z(30), z(90)]), path(0.5, [2.5, 3.5], [z(20), z(0)])]
    trace = run(events, 4, start_orientation=IDENTITY)
    assert trace.yaw[[1000, 2000, 2500, 3500]] == pytest.approx([10, 30, 20, 0], abs=0.01)


def test_a_target_replaces_a_path():
    events = [path(0, [1, 5], [z(-20), z(30)]), target(0.2, z(30))]
    assert run(events, 1, start_orientation=IDENTITY).arrival < 1


@pytest.mark.parametrize(
    ("stamps", "quats", "cause"),
    [
        ([0.3, 0.5, 0.4], [z(90)] * 3, "unordered_path"),
        ([0.3, 0.3], [z(90)] * 2, "unordered_path"),
        ([0.3, 0.4], [z(90), (0, 0, 0, 0)], "zero"),
        ([0.3, 0.4, 0.5], [z(90), (0, math.nan, 0, 1), z(9)], "not_finite"),
        ([0.3, 0.4], [z(90)], "malformed"),
        ([0.3, 0.4], [z(90), (0, 1)], "malformed"),
        ([], [], "empty_path"),
        ([0.01, 0.02], [z(90)] * 2, "expired_path"),
        (range(10_001), [z(90)] * 10_001, "path_too_long"),
    ],
)
def test_a_bad_path_is_refused_whole_and_the_motion_goes_on(stamps, quats, cause):
    def refused(smoother):
        with pytest.raises(TargetRefused) as refusal:
            smoother.set_path(ns(0.25), [ns(t) for t in stamps], quats)
        assert refusal.value.cause == cause

    trace = run([CHUNK_A, (0.25, refused)], 1)
    assert trace.samples == run([CHUNK_A], 1).samples
    assert trace.smoother.status().refused == {cause: 1}


@pytest.mark.parametrize(("now", "origin"), [(1.5, 0), (100, 0), (1e5, 40), (100, 1.7e9)])
def test_a_path_from_zero_or_on_another_clock_begins_on_arrival(now, origin):
    events = [path(now, origin + np.arange(3), [z(0), z(10), z(30)])]
    trace = run(events, ticks=now + np.arange(2100) / 1000)
    assert trace.yaw[[1000, 2000]] == pytest.approx([10, 30], abs=0.01)
    assert trace.smoother.status().clock_offset == (origin - now if origin else None)
