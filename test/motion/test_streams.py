"""Streams that repeat, stall, lie about their time, glitch, or are no motion at all."""

import math
import pickle

import numpy as np
import pytest

from quat_interp import Smoother, TargetRefused
from support.motion import AT_HOME, IDENTITY, ORIGIN, along_x, angle, ns, run, target, turned, z

MODES = pytest.mark.parametrize("mode", ["slerp", "predict", "timed"])


def speeds_of(trace, start, end):
    return trace.between(start, end).rates("linear")[0][:, 0]


def tolerating(event):
    def action(smoother):
        try:
            event[1](smoother)
        except TargetRefused as refusal:
            assert refusal.cause in ("outlier", "out_of_order")

    return event[0], action


@MODES
@pytest.mark.parametrize("stamped", [True, False])
@pytest.mark.parametrize(
    ("source_hz", "timer_hz"), [(72, 100), (10, 100), (90, 100), (30, 50), (25, 250), (13, 20)]
)
def test_a_timer_that_republishes_the_newest_pose_comes_out_steady(
    mode, source_hz, timer_hz, stamped
):
    times = np.arange(4 * timer_hz) / timer_hz
    made = np.floor(times * source_hz + 1e-9) / source_hz
    events = [along_x(t, 0.3 * m, stamp=t * stamped) for t, m in zip(times, made, strict=True)]
    assert speeds_of(run(events, 4, mode=mode), 1.5, 3.9) == pytest.approx(0.3, rel=0.25)


@MODES
@pytest.mark.parametrize(("hz", "every"), [(60, 10), (50, 7), (120, 40)])
def test_a_frame_that_is_sent_twice_in_place_of_the_next_hardly_shows(mode, hz, every):
    events = [
        along_x(k / hz, 0.3 * (k - (k % every == every - 1)) / hz, stamp=k / hz)
        for k in range(4 * hz)
    ]
    assert speeds_of(run(events, 4, mode=mode), 1.5, 3.9) == pytest.approx(0.3, rel=0.25)


@MODES
@pytest.mark.parametrize("stamp", [lambda t: 100.0, math.floor, lambda t: 99.4])
def test_a_stamp_that_does_not_advance_is_as_good_as_none(mode, stamp):
    times, ticks = 100.3 + np.arange(120) / 30, 100.3 + np.arange(4000) / 1000
    places = 0.1 * np.sin(2 * times)

    def played(stamp):
        events = [along_x(t, x, stamp=stamp(t)) for t, x in zip(times, places, strict=True)]
        return run(events, ticks=ticks, mode=mode).positions[1000:]

    assert played(stamp) == pytest.approx(played(lambda t: None), abs=1e-3)


@MODES
def test_late_poses_beside_prompt_orientations_are_both_followed(mode):
    events = [target(k / 100, z(k / 5), stamp=k / 100) for k in range(1, 300)]
    events += [
        target(k / 20 + 0.03, z(k), (0.3 * k / 20, 0, 0), stamp=k / 20) for k in range(1, 59)
    ]
    trace = run(events, 2.9, mode=mode)
    assert trace.smoother.status().refused == {}
    assert speeds_of(trace, 1.5, 2.9) == pytest.approx(0.3, rel=0.05)
    assert np.degrees(trace.between(1.5, 2.9).sizes()[0]) == pytest.approx(20, rel=0.05)


@MODES
@pytest.mark.parametrize("stamped", [True, False])
@pytest.mark.parametrize(("hz", "speed", "lost"), [(120, 0.3, 0.06), (30, 0.5, 0.4), (90, 1, 0.2)])
def test_a_dropout_shorter_than_the_timeout_causes_no_reversal(mode, hz, speed, lost, stamped):
    times = [t for t in np.arange(1, 4 * hz) / hz if not 2 < t < 2 + lost]
    trace = run([along_x(t, speed * t, stamp=t * stamped) for t in times], 3.9, mode=mode)
    x = trace.positions[:, 0]
    assert (np.maximum.accumulate(x) - x).max() < 1e-4
    assert speeds_of(trace, 3.5, 3.9) == pytest.approx(speed, rel=0.1)


@MODES
@pytest.mark.parametrize(
    "error",
    [lambda k: 0.08 * (k == 100), lambda k: -0.9 * (k >= 100), lambda k: -0.05 * (k == 100)],
)
def test_a_wrong_stamp_or_a_step_of_the_senders_clock_barely_shows(mode, error):
    events = [along_x(k / 50, 0.3 * k / 50, stamp=k / 50 + error(k)) for k in range(1, 200)]
    assert speeds_of(run(events, 3.9, mode=mode), 1, 3.9) == pytest.approx(0.3, rel=0.05)


@MODES
@pytest.mark.parametrize(
    ("glitch", "seconds"),
    [((z(5), (0.7, 0.1, 0.3)), 0.1), ((z(80), (0.4, 0, 0.3)), 0.2), ((IDENTITY, ORIGIN), 2)],
)
def test_a_glitch_is_waited_out(mode, glitch, seconds):
    still = z(5), (0.4, 0, 0.3)
    events = [
        tolerating(target(t, *(glitch if 1 <= t < 1 + seconds else still)))
        for t in np.arange(360) / 90
    ]
    trace = run(events, 4, hz=100, mode=mode, reject_outliers=True)
    assert {sample[1:3] for sample in trace.samples} == {still}


@pytest.mark.parametrize("outlier_time", [0.05, 0.25, 1])
def test_a_leap_is_followed_once_it_has_lasted_outlier_time(outlier_time):
    events = [tolerating(along_x(t, 0.1 + 0.5 * (t >= 1))) for t in np.arange(300) / 100]
    trace = run(events, 3, hz=100, reject_outliers=True, outlier_time=outlier_time)
    began = trace.times[np.argmax(trace.positions[:, 0] > 0.1)]
    assert began == pytest.approx(1 + outlier_time, abs=0.021)


@pytest.mark.parametrize(
    ("presses", "gap", "step"), [(5, 0.3, 0.1), (12, 0.15, -0.02), (3, 0.45, 0.3)]
)
def test_key_presses_are_goals_and_are_not_extrapolated(presses, gap, step):
    events = [along_x(k * gap, (k + 1) * step, stamp=k * gap) for k in range(presses)]
    course = run(events, presses * gap + 1, mode="predict", **AT_HOME).positions[:, 0] / step
    assert course.max() < presses + 1e-4 and course[-1] == pytest.approx(presses)


@pytest.mark.parametrize("hz", [10, 30, 100])
@pytest.mark.parametrize("lag", [0, 0.005])
def test_a_loop_through_the_robots_own_pose_comes_to_rest(hz, lag):
    """Each target is the measured pose plus a step, and the robot follows all but perfectly."""
    smoother, places = Smoother(mode="predict", rate=1000, **AT_HOME), [0.0] * 10
    for tick in range(5000):
        if tick % (1000 // hz) == 0:
            step = 0.001 * min(tick, 500) / 500 * (tick < 1000) * 30 / hz
            smoother.set_target(
                ns(tick / 1000), IDENTITY, (places[-1 - round(1000 * lag)] + step, 0, 0)
            )
        places.append(smoother.step(ns(tick / 1000)).position[0])
    speed = (places[1010] - places[1000]) / 0.01
    assert speed > 0.01 and places[-1] - places[1010] < 0.6 * speed
    assert abs(places[-1] - places[-500]) < 1e-4


@MODES
@pytest.mark.parametrize(("hz", "noise"), [(90, 1e-4), (250, 1e-4), (30, 1e-4)])
def test_a_still_noisy_hand_gives_a_calm_output(mode, hz, noise):
    random = np.random.default_rng(0)
    poses = random.normal(0, noise, (3 * hz, 2, 3))
    events = [target(k / hz, turned(3 * r), p, stamp=k / hz) for k, (r, p) in enumerate(poses)]
    trace = run(events, 2.9, mode=mode).between(1, 2.9)
    for kind, limit in (("angular", 500), ("linear", 250)):
        jerk = trace.sizes(kind)[2] / limit
        assert np.mean(jerk > 0.9) < 0.05 and math.sqrt(np.mean(jerk**2)) < 0.4


def test_a_timed_sender_whose_clock_is_ahead_is_reported():
    events = [along_x(k / 30, k / 300, stamp=k / 30 + 5) for k in range(30)]
    assert run(events, 1, mode="timed").smoother.status().clock_offset == pytest.approx(5)


def test_timed_on_hold_keeps_only_the_waypoints_that_are_still_to_come():
    smoother, sizes = Smoother(mode="timed", **AT_HOME), []
    smoother.hold()
    for k in range(1, 4001):
        smoother.set_target(ns(k / 200), z(k / 100), (k / 4000, 0, 0), stamp_ns=ns(k / 200))
        smoother.step(ns(k / 200))
        if k % 2000 == 0:
            sizes.append(len(pickle.dumps(smoother)))
    assert sizes[1] < 1.05 * sizes[0]
    assert angle(smoother.step(ns(20.005)).orientation, IDENTITY) == 0
