"""The laws of slerp and of the algebra, on every back end."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from quat_interp import rotation as r
from quat_interp.rotation import accuracy
from quat_interp.rotation.accuracy import awkward_pairs, exact_slerp, worst_angle

N = 300
A, B, T = awkward_pairs(N)
G = accuracy.random_rotations(np.random.default_rng(1), N)
V = np.random.default_rng(2).normal(size=(N, 3))
IDENTITY = np.tile([0.0, 0.0, 0.0, 1.0], (N, 1))
NEAR_B = B * np.sign((A * B).sum(axis=1))[:, None]
DTYPES = pytest.mark.parametrize("dtype", [np.float64, np.float32])
needs_oracle = pytest.mark.skipif(not accuracy.HAS_ORACLE, reason="no extended precision here")


def same(actual, expected, tolerance=3e-15):
    assert_allclose(actual, expected, rtol=0, atol=tolerance)


@needs_oracle
@DTYPES
def test_batches_meet_the_accuracy_limits(backend, dtype):
    assert [f for f in accuracy.measure(dtype, 60_000) if not f.passed] == []


@needs_oracle
@DTYPES
def test_single_rotations_meet_the_accuracy_limits(dtype):
    assert [f for f in accuracy.measure(dtype, 2400, one_by_one=True) if not f.passed] == []


@needs_oracle
def test_slerp_allows_for_ends_that_rounding_left_unequally_long(lib):
    a, b, t = A * (1 + 2.3e-16), G * (1 - 2.3e-16), np.full(N, 0.5)
    errors = r.angle_between(lib.slerp(a, b, t), exact_slerp(a, b, t).astype(float))
    assert errors.mean() < 2.5e-16


@DTYPES
def test_slerp_is_exact_at_the_ends_and_keeps_dtype_and_length(lib, dtype):
    a, b, t = awkward_pairs(N, dtype)
    b *= np.sign((a * b).sum(axis=1))[:, None]
    assert_array_equal(lib.slerp(a, -b, np.zeros(N)), a)
    assert_array_equal(lib.slerp(a, -b, np.ones(N)), b)
    q = lib.slerp(a, b, t)
    assert q.dtype == dtype
    same(np.linalg.norm(q, axis=1), 1, 4 * np.finfo(dtype).eps)


def test_slerp_has_constant_speed(lib):
    same(lib.angle_between(A, lib.slerp(A, B, T)), T * lib.angle_between(A, B))


def test_slerp_reverses(lib):
    assert worst_angle(lib.slerp(A, B, T), lib.slerp(B, A, 1 - T)) < 2e-15


def test_slerp_midpoint_is_symmetric(lib):
    middle = lib.slerp(A, B, np.full(N, 0.5))
    same(lib.angle_between(A, middle), lib.angle_between(middle, B))


def test_slerp_ignores_sign_and_length_of_the_ends(lib):
    q = lib.slerp(A, B, T)
    assert_array_equal(lib.slerp(A, -B, T), q)
    assert_array_equal(lib.slerp(-A, B, T), -q)
    same(lib.slerp(3 * A, 0.01 * B, T), q)


def test_slerp_is_the_same_in_any_frame(lib):
    q = lib.slerp(A, B, T)
    same(lib.slerp(lib.multiply(G, A), lib.multiply(G, B), T), lib.multiply(G, q))
    same(lib.slerp(lib.multiply(A, G), lib.multiply(B, G), T), lib.multiply(q, G))


@needs_oracle
def test_slerp_extrapolates(lib):
    assert worst_angle(lib.slerp(A, B, 8 * T - 4), exact_slerp(A, B, 8 * T - 4)) < 1e-14


def test_far_extrapolation_stays_a_rotation(lib):
    far = np.full(N, 1e17)
    same(np.linalg.norm(lib.slerp(A, B, far), axis=1), 1)
    same(lib.slerp(A, A, far), A)
    same(lib.nlerp(A, A, far), A)


def test_the_signs_given_decide_a_half_turn(lib):
    half_turn, middle = np.tile([0.0, 0.0, 1.0, 0.0], (N, 1)), np.full(N, 0.5)
    end = r.multiply(half_turn, G)  # Rounding leaves its dot product with G on either side of 0.
    for sign in 1, -1:
        expected = np.tile([0, 0, sign * np.pi], (N, 1))
        same(lib.rotvec_between(G, sign * end), expected)
        same(lib.rotvec_between(G, lib.slerp(G, sign * end, middle)), expected / 2)
        same(lib.to_rotvec(lib.from_rotvec(expected)), expected)


def test_the_long_arc_goes_the_other_way_round(lib):
    short = r.rotvec_between(A, G)
    step = short * (1 - 2 * np.pi / np.linalg.norm(short, axis=1, keepdims=True))
    same(lib.slerp(A, G, T, long_arc=True), r.integrate(A, step, T), 1e-14)
    assert worst_angle(lib.slerp(A, G, np.ones(N), long_arc=True), G) < 1e-16
    same(lib.slerp(A, -A, T, long_arc=True), A)


@pytest.mark.parametrize(("easing", "at_quarter"), [("smoothstep", 5 / 32), ("min_jerk", 53 / 512)])
def test_easings_rest_at_the_ends(lib, easing, at_quarter):
    for t, eased in (0.25, at_quarter), (-1.0, 0.0), (1.0, 1.0), (2.0, 1.0):
        same(lib.slerp(A, B, np.full(N, t), easing=easing), r.slerp(A, B, np.full(N, eased)))


def test_nlerp_is_the_normalised_blend(lib):
    blend = A * (1 - T[:, None]) + NEAR_B * T[:, None]
    same(lib.nlerp(A, B, T), blend / np.linalg.norm(blend, axis=1, keepdims=True))


def test_matrix_slerp_follows_quaternion_slerp(lib):
    same(lib.slerp_matrix(r.to_matrix(A), r.to_matrix(G), T), r.to_matrix(r.slerp(A, G, T)))


def test_squad_is_three_slerps(lib):
    end = r.integrate(A, V, 0.2)
    first, second = r.integrate(A, V[::-1], 0.1), r.integrate(end, V[::-1], -0.1)
    expected = r.slerp(r.slerp(A, end, T), r.slerp(first, second, T), 2 * T * (1 - T))
    same(lib.squad(A, -first, second, -end, T), expected)


def test_componentwise_algebra(lib):
    assert_array_equal(lib.add(A, B), A + B)
    assert_array_equal(lib.subtract(A, B), A - B)
    assert_array_equal(lib.scale(A, T), A * T[:, None])
    same(lib.norm(3 * A), 3)
    same(lib.normalize(3 * A), A)
    assert_array_equal(lib.normalize(A), A)


def test_identity_conjugate_and_inverse(lib):
    assert_array_equal(lib.multiply(A, IDENTITY), A)
    assert_array_equal(lib.multiply(IDENTITY, A), A)
    same(lib.multiply(2 * A, lib.conjugate(2 * A)), 4 * IDENTITY)
    same(lib.multiply(3 * A, lib.inverse(3 * A)), IDENTITY)
    same(lib.conjugate(lib.multiply(A, G)), lib.multiply(lib.conjugate(G), lib.conjugate(A)))


def test_rotate_composes_and_matches_the_matrix(lib):
    same(lib.rotate(lib.multiply(A, G), V), lib.rotate(A, lib.rotate(G, V)), 1e-14)
    same(lib.rotate(5 * A, V), np.einsum("nij,nj->ni", lib.to_matrix(2 * A), V), 1e-14)


def test_difference_leads_from_one_to_the_other(lib):
    same(lib.multiply(lib.difference(A, B), A), NEAR_B)
    assert not lib.rotvec_between(A, -A).any()


def test_small_angles_keep_their_digits(lib):
    tiny = V * 1e-25
    assert_allclose(lib.to_rotvec(lib.from_rotvec(tiny)), tiny, rtol=1e-15)
    angle = lib.angle_between(IDENTITY, lib.from_rotvec(tiny))
    assert_allclose(angle, np.linalg.norm(tiny, axis=1), rtol=1e-15)


@DTYPES
def test_log_exp_and_power(lib, dtype):
    q, tolerance = (A * np.exp(4 * V[:, :1])).astype(dtype), 30 * np.finfo(dtype).eps
    size = np.linalg.norm(q, axis=1, keepdims=True)
    same(lib.log(q)[:, 3], np.log(size[:, 0]), tolerance)
    same(lib.exp(lib.log(q)) / size, q / size, tolerance)
    same(lib.power(q, np.full(N, 2.0)) / size**2, r.multiply(q, q) / size**2, 2 * tolerance)


def test_log_and_exp_on_the_real_axis(lib):
    assert not lib.log(IDENTITY).any()
    assert_array_equal(lib.exp(0 * IDENTITY), IDENTITY)
    same(lib.power(-IDENTITY, np.full(N, 0.5)), IDENTITY[:, ::-1])
    assert not lib.exp(-800 * IDENTITY).any()


def test_integration_in_either_frame(lib):
    turned = lib.integrate(A, V, T)
    same(turned, r.multiply(r.from_rotvec(V * T[:, None]), A))
    same(lib.integrate(A, r.rotate(r.conjugate(A), V), T, frame="body"), turned)


def test_angles_of_many_turns(lib):
    for angles in 1990 * T, 1e9 * T:
        q = lib.from_axis_angle(np.tile([0.0, 0.0, 2.0], (N, 1)), angles)
        same(q[:, 2:], np.stack([np.sin(angles / 2), np.cos(angles / 2)], axis=1), 5e-16)


def test_signs_become_continuous_across_blocks(backend):
    smooth = r.from_rotvec(np.linspace(0, 500, 140_000)[:, None] * [0.6, 0, 0.8])
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (len(smooth), 1))
    assert_array_equal(r.make_continuous(smooth * signs), smooth * signs[0])
    bodies = (smooth * signs).reshape(2, -1, 4).swapaxes(0, 1)
    assert_array_equal(r.make_continuous(bodies)[:, 1], smooth[70_000:] * signs[70_000])


def test_the_unchecked_functions_agree_with_the_checked():
    for a, b, v in zip(A.tolist(), B.tolist(), V.tolist(), strict=True):
        cases = {"multiply": (a, b), "conjugate": (a,), "normalize": (a,), "rotate": (a, v)}
        cases |= {"from_rotvec": (v,), "to_rotvec": (a,)}
        cases |= {"angle_between": (a, b), "rotvec_between": (a, b)}
        for name, given in cases.items():
            same(getattr(r.floats, name)(*given), getattr(r, name)(*given))
        same(r.floats.turn(a, r.floats.rotvec_between(a, b)), r.slerp(a, b, 1.0))
