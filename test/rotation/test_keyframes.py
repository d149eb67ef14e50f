import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from quat_interp import rotation as r
from quat_interp.rotation.accuracy import random_rotations, worst_angle
from support.recorded import shared_recording

RNG = np.random.default_rng(0)
TIMES = np.cumsum(RNG.uniform(0.2, 2.0, 60))
KEYS = random_rotations(RNG, 60)  # Far apart and of either sign: the hardest kind.
KEYS[20:23] = KEYS[20]
METHODS = pytest.mark.parametrize("method", r.METHODS)


def rates(curve, times):
    return curve(times, angular_velocity=True)[1]


@METHODS
def test_passes_through_every_keyframe_with_continuous_signs(backend, method):
    curve = r.Keyframes(TIMES, KEYS, method)
    assert_array_equal(curve(TIMES), r.make_continuous(KEYS))
    assert_allclose(curve(TIMES[1:] - 1e-10), curve(TIMES[1:]), atol=1e-8)
    q = curve(np.linspace(TIMES[0], TIMES[-1], 20_000))
    assert (q[1:] * q[:-1]).sum(axis=1).min() > 0.99
    assert_allclose(np.linalg.norm(q, axis=1), 1, rtol=2e-15)


@METHODS
def test_angular_velocity_is_the_derivative(backend, method):
    curve, times = r.Keyframes(TIMES, KEYS, method), np.linspace(TIMES[0], TIMES[-1], 999)[1:-1]
    measured = r.rotvec_between(curve(times - 1e-6), curve(times + 1e-6)) / 2e-6
    assert_allclose(rates(curve, times), measured, atol=1e-6)


@pytest.mark.parametrize("method", ["squad", "spline"])
def test_angular_velocity_is_continuous(method):
    curve = r.Keyframes(TIMES, KEYS, method, outside="extrapolate")
    assert_allclose(rates(curve, TIMES - 1e-10), rates(curve, TIMES + 1e-10), atol=1e-6)


def test_the_splines_acceleration_is_continuous(backend):
    curve, knots, h = r.Keyframes(TIMES, KEYS, "spline"), TIMES[1:-1], 1e-7
    before = (rates(curve, knots) - rates(curve, knots - h)) / h
    after = (rates(curve, knots + h) - rates(curve, knots)) / h
    assert abs(before).max() > 10
    assert_allclose(before, after, atol=1e-3)


def test_the_spline_reproduces_constant_acceleration():
    def truth(t):
        return r.from_axis_angle((1, 2, 2), 0.005 * t * t)

    new = np.linspace(TIMES[0], TIMES[-1], 500)
    assert worst_angle(r.resample(TIMES, truth(TIMES), new, "spline"), truth(new)) < 1e-12


@pytest.mark.parametrize(("method", "order"), [("slerp", 2), ("squad", 3), ("spline", 4)])
def test_error_falls_with_the_methods_order(method, order):
    def truth(t):
        return r.from_euler(np.stack([np.sin(t), np.cos(2 * t), t], axis=1))

    def error(count):
        times = np.cumsum(np.resize([0.6, 1.4, 1.0], count)) * 10 / count
        new = np.linspace(3, 7, 5000)
        return worst_angle(r.resample(times, truth(times), new, method), truth(new))

    assert error(100) / error(400) > 0.7 * 4**order


@METHODS
def test_outside_the_keyframes(method):
    ends, beyond = TIMES[[0, -1]], TIMES[[0, -1]] + [-3, 3]
    with pytest.raises(ValueError, match="new_times row 1 is outside"):
        r.resample(TIMES, KEYS, [ends[0], beyond[1]], method)
    at_ends, end_rates = r.resample(TIMES, KEYS, ends, method, angular_velocity=True)
    held, still = r.resample(TIMES, KEYS, beyond, method, outside="hold", angular_velocity=True)
    assert_array_equal(held, at_ends)
    assert not still.any()
    carried = r.resample(TIMES, KEYS, beyond, method, outside="extrapolate")
    if method == "nlerp":
        fraction = -3 / (TIMES[1] - TIMES[0])
        assert_allclose(carried[0], r.nlerp(KEYS[0], KEYS[1], fraction), atol=1e-14)
    else:
        assert_allclose(carried, r.integrate(at_ends, end_rates, [-3.0, 3.0]), atol=1e-13)


@METHODS
def test_one_and_two_keyframes(method):
    assert_array_equal(r.resample([5], KEYS[:1], [4, 5, 6], method, outside="hold"), KEYS[[0] * 3])
    assert_allclose(r.resample([0, 2], KEYS[:2], 1, method), r.slerp(*KEYS[:2], 0.5), atol=1e-14)


@METHODS
def test_float32_stays_float32(method):
    new = np.linspace(TIMES[0], TIMES[-1], 100)
    q, rate = r.resample(TIMES, KEYS.astype(np.float32), new, method, angular_velocity=True)
    assert q.dtype == rate.dtype == np.float32
    assert worst_angle(q, r.resample(TIMES, KEYS, new, method)) < 1e-4


def test_a_float32_half_turn_goes_the_way_slerp_does():
    ends = r.from_rotvec(np.array([(0, 0, 0), (0, 0, np.pi)], np.float32))
    fractions = [0.0, 0.5, 0.999, 1.0]
    assert_allclose(r.resample([0, 1], ends, fractions), r.slerp(*ends, fractions), atol=1e-6)


def test_a_prepared_curve_can_be_sent_to_another_process():
    curve = r.Keyframes(TIMES, KEYS, "spline")
    assert_array_equal(pickle.loads(pickle.dumps(curve))(5.0), curve(5.0))


def test_nanosecond_stamps_lose_nothing():
    start = 1_700_000_000_000_000_001
    q = r.resample([start, start + 4], KEYS[:2], [start + 1])
    assert_allclose(q[0], r.slerp(KEYS[0], KEYS[1], 0.25), atol=1e-15)


def test_times_in_any_order_and_shape(backend):
    curve, new = r.Keyframes(TIMES, KEYS), np.linspace(TIMES[0], TIMES[-1], 30_000)
    order = np.random.default_rng(1).permutation(len(new)).reshape(3, -1)
    assert_allclose(curve(new[order]), curve(new)[order], atol=1e-15)
    assert curve([]).shape == (0, 4)


@pytest.mark.parametrize(
    ("times", "new", "message"),
    [
        ([0, 1, 1], [0], "times row 2 is not later than 1"),
        ([0, 2, 1], [0], "times row 2 is not later than 2"),
        ([0, np.nan, 2], [0], "times row 1 is not finite"),
        ([0, 1, 2], [0, np.nan], "new_times row 1 is not finite"),
        ([0, 1, 2], [0, 1e300], "new_times row 1 is outside"),
        ([0, 1e-200, 1], [0], "times row 1 is too near"),
        ([0, 1], [0], r"shapes \(n,\) and \(n, 4\)"),
    ],
)
def test_bad_times_are_named(times, new, message):
    with pytest.raises(ValueError, match=message):
        r.resample(times, KEYS[:3], new, outside="extrapolate")


@pytest.mark.parametrize("method", ["squad", "spline"])
def test_curves_recover_recorded_motion_better_than_slerp(method):
    data = np.loadtxt(shared_recording("broad_fast_rotation.txt"))[:8001]
    data = data[np.isfinite(data).all(axis=1)]
    times, quats = data[:, 0], data[:, 4:]

    def error(method):
        rebuilt = r.resample(times[::8], quats[::8], times, method, outside="hold")
        return r.angle_between(rebuilt, quats).mean()

    assert error(method) < 0.5 * error("slerp")
