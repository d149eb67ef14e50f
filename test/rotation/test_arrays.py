"""Shapes, types, errors, memory and threads."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from quat_interp import rotation as r
from quat_interp.rotation.accuracy import awkward_pairs

A, B, T = awkward_pairs(300_000)
IDENTITY = (0.0, 0.0, 0.0, 1.0)


def test_plain_numbers_give_tuples_and_arrays_give_arrays():
    for given in IDENTITY, list(IDENTITY), (0, 0, 0, 1), tuple(np.array(IDENTITY)):
        result = r.slerp(given, given, 1)
        assert result == IDENTITY and {type(x) for x in result} == {float}
    assert r.slerp(A[0], IDENTITY, 0.5).shape == (4,)
    assert r.slerp(IDENTITY, IDENTITY, [0.5]).shape == (1, 4)
    assert r.conjugate([list(IDENTITY)] * 4).shape == (4, 4)
    assert r.conjugate(list(A[:4])).shape == (4, 4)
    assert r.slerp(A[:0], B[0], 0.5).shape == (0, 4)


def test_dtype_follows_the_quaternions():
    narrow = A[:50].astype(np.float32)
    assert r.slerp(narrow, IDENTITY, T[:50]).dtype == np.float32
    assert r.slerp(narrow[0], narrow[1], 0.5).dtype == np.float32
    assert r.slerp(narrow, B[:50], 0.5).dtype == np.float64
    assert r.normalize(np.array([[0, 0, 0, 2]])).dtype == np.float64


@pytest.mark.parametrize(("n", "m"), [(2, 3), (40, 5), (3, 70_000), (30_000, 3)])
def test_broadcasting(backend, n, m):
    result = r.slerp(A[:n, None], B[0], T[:m])
    spelt_out = r.slerp(A[:n].repeat(m, axis=0), np.tile(B[0], (n * m, 1)), np.tile(T[:m], n))
    assert_allclose(result, spelt_out.reshape(n, m, 4), rtol=0, atol=1e-15)


@pytest.mark.parametrize("size", [5, 500, 70_000])
def test_any_memory_layout(backend, size):
    a, expected = A[:size], r.conjugate(A[:size])
    unaligned = np.frombuffer(b"\0" + a.tobytes(), offset=1).reshape(a.shape)
    for given in np.asfortranarray(a), np.hstack([a, a])[:, 4:], a.astype(">f8"), unaligned:
        assert_array_equal(r.conjugate(given), expected)
    assert_array_equal(r.conjugate(a[::-3]), expected[::-3])
    assert_array_equal(r.scale(a, A[:size, 1]), a * A[:size, 1:2])


@pytest.mark.parametrize("size", [1, 10, 100, 300_000])
@pytest.mark.parametrize(
    ("value", "problem"),
    [(0, "is zero"), (np.nan, "is not finite"), (np.inf, "is not finite"), (1e200, "is too large")],
)
def test_the_bad_row_is_named(backend, size, value, problem):
    b = B[:size].copy()
    b[-1] = value
    with pytest.raises(ValueError, match=f"^q1 row {size - 1} {problem}"):
        r.slerp(A[:size], b, T[:size])
    with pytest.raises(ValueError, match=f"^quats row {size - 1} {problem}"):
        r.make_continuous(b)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: r.slerp((0.0, 0.0, 1.0), IDENTITY, 0.5),
            r"q0 must have shape \(..., 4\), got \(3,\)",
        ),
        (lambda: r.slerp(A[:5], B[:6], 0.5), r"broadcast: q0 \(5, 4\), q1 \(6, 4\)"),
        (lambda: r.slerp(A[:5, None], B[:3], [0, np.nan, 1]), "t row 1 is not finite"),
        (lambda: r.slerp(IDENTITY, "abcd", 0.5), "q1 must hold real numbers"),
        (lambda: r.slerp(IDENTITY, (0, 0, 0, 1j), 0.5), "q1 must hold real numbers"),
        (lambda: r.slerp(IDENTITY, IDENTITY, None), "t must hold real numbers"),
        (lambda: r.slerp(IDENTITY, IDENTITY, 0.5, easing="cubic"), "easing must be one of"),
        (lambda: r.normalize(np.eye(4)[:, None] * [[1], [0]]), r"q row \(0, 1\) is zero"),
        (lambda: r.from_matrix(np.diag([1, 1, -1])), "matrix is a reflection"),
        (lambda: r.from_matrix([np.eye(3), 2 * np.eye(3)]), "matrix row 1 is not a rotation"),
        (lambda: r.slerp_matrix(np.eye(3), -np.eye(3), 0.5), "m1 is a reflection"),
        (lambda: r.from_axis_angle((0, 0, 0), 1.0), "axis is zero"),
        (lambda: r.to_euler(IDENTITY, "xYz"), "sequence must be"),
        (lambda: r.exp((0.0, 0.0, 0.0, 1000.0)), "q gives a result that overflows"),
        (lambda: r.integrate(IDENTITY, (0, 0, 1), 1, frame="world"), "frame must be"),
        (lambda: r.ball_exp((1.0, 1.0, 0.0)), "v is outside the unit ball"),
        (lambda: r.resample([0], [IDENTITY], [0], "cubic"), "method must be one of"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_threads_change_nothing(backend, monkeypatch):
    results = []
    for threads in "1", "3":
        monkeypatch.setenv("QUAT_INTERP_THREADS", threads)
        results.append((r.slerp(A, B, T), r.resample(range(99), A[:99], 98 * T)))
    assert_array_equal(*results)


def test_memory_beyond_the_result_is_bounded(backend, monkeypatch):
    monkeypatch.setenv("QUAT_INTERP_THREADS", "1")
    times = np.linspace(0, 8, 2_000_000)
    many = np.broadcast_to(A[0], (len(times), 4))
    for work in (
        lambda: r.slerp(A[:2000, None], B[:1000], 0.5),
        lambda: r.resample(range(9), A[:9], times),
        lambda: r.make_continuous(many),
    ):
        work()
        tracemalloc.start()
        extra = -work().nbytes + tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert extra < 12e6
