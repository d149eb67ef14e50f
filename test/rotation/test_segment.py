import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from quat_interp import rotation as r
from quat_interp.rotation import accuracy
from quat_interp.rotation.accuracy import awkward_pairs, exact_slerp, worst_angle

IDENTITY, SIXTY = (0, 0, 0, 1), r.from_rotvec((0, 0, np.pi / 3))


@pytest.mark.skipif(not accuracy.HAS_ORACLE, reason="no extended precision here")
@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_default_segments_are_accurate_and_exact_at_the_ends(dtype):
    a, b, t = awkward_pairs(3000, dtype)
    segments = [r.Slerp(*ends, dtype=dtype) for ends in zip(a.tolist(), b.tolist(), strict=True)]
    assert {segment.uses_nlerp for segment in segments} == {True, False}
    results = [segment(at) for segment, at in zip(segments, t.tolist(), strict=True)]
    assert {type(x) for q in results for x in q} == {float}
    assert worst_angle(results, exact_slerp(a, b, t)) <= accuracy.SLERP_LIMITS[dtype]
    assert all((s(0.0), s(1)) == (s.start, s.end) for s in segments)
    assert_allclose(
        [s.angle for s in segments], r.angle_between(a, b), atol=8 * np.finfo(dtype).eps
    )


def test_float32_is_computed_in_float32_not_just_rounded():
    fractions = np.linspace(0, 1, 65)
    narrow = r.Slerp(IDENTITY, SIXTY, dtype=np.float32)
    wide = r.Slerp(narrow.start, narrow.end)
    results = np.array(narrow.table(fractions))
    assert (results == results.astype(np.float32)).all()
    assert (results != wide(fractions).astype(np.float32)).any()
    assert narrow(fractions).dtype == np.float32


def test_the_threshold_selects_nlerp_between_the_ends_only():
    segment = r.Slerp(IDENTITY, SIXTY, nlerp_threshold=0.5)
    assert segment.uses_nlerp
    expected = [r.nlerp(IDENTITY, SIXTY, 0.25), r.slerp(IDENTITY, SIXTY, 3)]
    assert_allclose([segment(0.25), segment(3)], expected, atol=1e-15)
    assert_allclose(segment([0.25, 3]), expected, atol=1e-15)
    assert pickle.loads(pickle.dumps(segment))(0.25) == segment(0.25)


def test_arrays_of_ends(backend):
    a, b, t = awkward_pairs(200)
    assert_allclose(r.Slerp(a, b)(2 * t), r.slerp(a, b, 2 * t), rtol=0, atol=2e-15)


def test_table():
    segment = r.Slerp(IDENTITY, SIXTY)
    assert segment.table(3) == (segment.start, segment(0.5), segment.end)
    assert segment.table([0.1, 2]) == (segment(0.1), segment(2))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: r.Slerp(IDENTITY, (0.0, 0.0, 0.0, 0.0)), "q1 is zero"),
        (lambda: r.Slerp(IDENTITY, SIXTY)(np.nan), "t is not finite"),
        (lambda: r.Slerp(IDENTITY, SIXTY, nlerp_threshold=np.nan), "nlerp_threshold"),
        (lambda: r.Slerp(IDENTITY, SIXTY, dtype=int), "dtype"),
        (lambda: r.Slerp(IDENTITY, SIXTY).table(1), "fractions must be at least 2"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()
