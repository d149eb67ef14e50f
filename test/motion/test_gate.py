"""Bad, odd and ill-timed targets."""

import math

import numpy as np
import pytest

from quat_interp import Smoother, TargetRefused
from support.motion import IDENTITY, ORIGIN, run, stream, target, turned, z

MODES = pytest.mark.parametrize("mode", ["slerp", "predict", "timed"])


def refused(event, cause):
    time, action = event

    def expect(smoother):
        with pytest.raises(TargetRefused) as refusal:
            action(smoother)
        assert refusal.value.cause == cause

    return time, expect


@MODES
@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"orientation": (0, 0, 0, 0)}, "zero"),
        ({"orientation": (math.nan, 0, 0, 1)}, "not_finite"),
        ({"orientation": (math.inf, 0, 0, 1)}, "not_finite"),
        ({"orientation": (0, 0, 0, 1.2)}, "not_unit"),
        ({"orientation": (1e200, 0, 0, 1e200)}, "not_unit"),
        ({"orientation": (0, 0, 1)}, "malformed"),
        ({"orientation": "0001"}, "malformed"),
        ({"orientation": None}, "malformed"),
        ({"position": (0, math.nan, 0)}, "not_finite"),
        ({"position": (0, 1001, 0)}, "too_far"),
        ({"angular_velocity": (0, math.inf, 0)}, "not_finite"),
        ({"linear_velocity": (0, 1e200, 0)}, "too_fast"),
    ],
)
def test_a_bad_target_is_refused_counted_and_changes_nothing(mode, bad, cause):
    good = [target(0, IDENTITY, ORIGIN), target(0.1, z(30), ORIGIN), target(0.3, z(45), ORIGIN)]
    event = refused(target(0.2, **{"orientation": z(-90)} | bad), cause)
    trace = run([*good, event], 1, hz=100, mode=mode)
    assert trace.samples == run(good, 1, hz=100, mode=mode).samples
    assert trace.smoother.status().refused == {cause: 1}


def test_a_garbage_first_position_does_not_lock_out_the_rest():
    events = [refused(target(0, IDENTITY, (1e30, 0, 0)), "too_far"), target(0.1, IDENTITY, ORIGIN)]
    assert run(events, 0.2).samples[0].position == ORIGIN


def test_a_rounded_quaternion_is_normalised():
    trace = run([target(0, (0, 0.71, 0, 0.71))], 0.01)
    assert trace.quats[0] == pytest.approx((0, 0.5**0.5, 0, 0.5**0.5), abs=1e-15)


def test_arrays_and_numpy_times_give_plain_floats():
    smoother = Smoother()
    smoother.set_target(np.int64(5), np.float32(z(10)), np.arange(3))
    sample = smoother.step(np.int64(6))
    assert {type(value) for value in sample.orientation + sample.position} == {float}
    assert type(sample.time_ns) is int


def test_a_time_in_seconds_is_named_as_the_mistake():
    with pytest.raises(TypeError, match="now_ns must be a whole number of nanoseconds"):
        Smoother().step(12.345)


@MODES
def test_a_sign_flip_is_no_motion(mode):
    events = [target(k / 10, np.multiply((0, 0, 0.6, 0.8), (-1) ** k)) for k in range(10)]
    trace = run(events, 1.5, mode=mode)
    assert (trace.quats == (0, 0, 0.6, 0.8)).all()
    assert {sample.angular_velocity for sample in trace.samples} == {ORIGIN}


@MODES
@pytest.mark.parametrize("limits", [True, False])
def test_the_sign_is_kept_through_whole_turns(mode, limits):
    trace = run(stream(lambda t: (0, 0, 2 * t), 10, 7), 8, hz=100, mode=mode, limits=limits)
    trace.assert_sound()
    assert math.radians(trace.yaw[-1]) == pytest.approx(14)


@MODES
@pytest.mark.parametrize("stamp", [0, 5.0])
def test_of_two_targets_with_one_stamp_the_later_wins(mode, stamp):
    events = [target(5, z(10), stamp=stamp), target(5, z(20), stamp=stamp)]
    events += [target(5.05, z(45), stamp=stamp), target(5.1, z(60), stamp=stamp)]
    trace = run(events, ticks=np.arange(5, 7, 0.01), mode=mode)
    assert trace.yaw[-1] == pytest.approx(60)


@MODES
def test_targets_delivered_twice_change_nothing(mode):
    events = stream(lambda t: (0, 0, math.sin(t)), 10, 2, start=0.1)
    twice = events + [target(t + 0.003, turned((0, 0, math.sin(t))), stamp=t) for t, _ in events]
    assert run(twice, 3, mode=mode).samples == run(events, 3, mode=mode).samples


@MODES
@pytest.mark.parametrize("age", [0.45, 2.5])
def test_a_straggler_is_refused(mode, age):
    events = stream(lambda t: (0, 0, 0.5 * t), 10, 4)
    late = refused(target(3.05, z(0), stamp=3 - age), "out_of_order")
    assert run([*events, late], 4, mode=mode).samples == run(events, 4, mode=mode).samples


@MODES
@pytest.mark.parametrize("offset", [1.7e9 - 100, -60])
def test_a_sender_on_another_clock_is_followed_by_arrival(mode, offset):
    times, ticks = 100 + np.arange(20) / 10, 100 + np.arange(300) / 100
    trace = run([target(t, z(t - 100), stamp=t + offset) for t in times], ticks=ticks, mode=mode)
    unstamped = run([target(t, z(t - 100)) for t in times], ticks=ticks, mode=mode)
    assert trace.samples == unstamped.samples
    status = trace.smoother.status()
    assert status.clock_offset == pytest.approx(offset) and status.stale


@MODES
def test_a_sender_whose_clock_steps_is_still_followed(mode):
    events = []
    for k in range(
        1, 60
    ):  # It goes off course, so only its silence shows that its clock has stepped.
        time, action = target(
            k / 10, z(k + 3 * (k % 2) - 20 * (k >= 30)), stamp=k / 10 + (0, 1e6, 5e5, 0)[k // 15]
        )
        is_refused = k in (30, 31)
        events.append(refused((time, action), "out_of_order") if is_refused else (time, action))
    assert run(events, 7, hz=100, mode=mode).yaw[-1] == pytest.approx(42)


TILT, FLIP = (0.173648, 0, 0, 0.984808), (-0.173648, 0, 0, 0.984808)


@MODES
def test_a_fiducial_flip_is_rejected_unless_it_persists(mode):
    def frames(flipped, rejected):
        events = [target(k / 30, FLIP if k in flipped else TILT) for k in range(60)]
        return [refused(e, "outlier") if k in rejected else e for k, e in enumerate(events)]

    once = run(frames([20], [20]), 2, mode=mode, reject_outliers=True)
    assert (once.quats == once.quats[0]).all()
    lasting = run(frames(range(20, 60), range(20, 28)), 2, mode=mode, reject_outliers=True)
    assert lasting.quats[-1] == pytest.approx(FLIP, abs=1e-6)


def test_fast_steady_motion_is_no_outlier_but_a_position_glitch_is():
    events = stream(lambda t: (0, 0, 2 * t * t), 10, 3)  # Ends at 1.2 rad a target.
    assert run(events, 3, hz=100, reject_outliers=True).smoother.status().refused == {}
    events = [target(0, IDENTITY, ORIGIN), refused(target(0.1, IDENTITY, (0.5, 0, 0)), "outlier")]
    assert run(events, 1, reject_outliers=True).samples[-1].position == ORIGIN
