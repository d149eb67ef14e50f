"""Rotations as two columns, or two rows, of their matrix."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from quat_interp import rotation as r
from quat_interp.rotation.accuracy import ROUND_TRIP_LIMITS, awkward_rotations, worst_angle


def test_the_layouts_of_a_quarter_turn_about_z():
    q = r.from_euler((0, 0, 90), degrees=True)  # x goes to y, and y to -x.
    for layout, rot6d in ("columns", (0, 1, 0, -1, 0, 0)), ("rows", (0, -1, 0, 1, 0, 0)):
        assert r.to_6d(q, layout=layout) == pytest.approx(rot6d, abs=1e-15)
        assert r.from_6d(rot6d, layout=layout) == pytest.approx(q, abs=1e-15)
    assert r.to_6d(q) == r.to_6d(q, layout="columns")
    assert type(r.from_6d([0, 5, 0, -2, 7, 0])) is tuple


@pytest.mark.parametrize(("dtype", "decades"), [("float64", 140), ("float32", 14)])
def test_round_trip_whatever_the_lengths(lib, dtype, decades):
    q = awkward_rotations(600, dtype)
    # Powers of two, so that scaling rounds nothing.
    lengths = 2.0 ** np.random.default_rng(0).integers(-3 * decades, 3 * decades, (600, 2))
    back = lib.from_6d(lib.to_6d(q) * lengths.repeat(3, axis=1).astype(dtype))
    assert back.dtype == dtype and (back[:, 3] >= -np.finfo(dtype).eps).all()
    assert worst_angle(back, q) < ROUND_TRIP_LIMITS[dtype]


@pytest.mark.parametrize("layout", ["columns", "rows"])
def test_any_two_vectors_give_the_axes_of_their_qr_decomposition(lib, layout):
    rot6d = np.random.default_rng(1).normal(size=(200, 6))
    matrices = r.to_matrix(lib.from_6d(rot6d, layout=layout))
    for matrix, given in zip(matrices, rot6d, strict=True):
        axes, triangle = np.linalg.qr(given.reshape(2, 3).T)
        ours = matrix if layout == "columns" else matrix.T
        assert_allclose(ours[:, :2], axes * np.sign(np.diag(triangle)), atol=1e-13)


def test_nearly_parallel_columns_keep_the_first(lib):
    q = awkward_rotations(200)
    x, y = np.split(r.to_6d(q), 2, axis=1)
    back = lib.from_6d(np.hstack([x, x + 3e-6 * y]).astype(np.float32))
    assert_allclose(r.to_6d(back)[:, :3], x, atol=1e-6)


@pytest.mark.parametrize("size", [1, 10, 100])
@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ((0, 0, 0, 0, 1, 0), "has a first column that is zero"),
        ((1, 0, 0, 0, 0, 0), "has a second column that is zero"),
        ((1, 2, 3, -2, -4, -6), "has parallel columns"),
        (np.float32([0.1, 0.2, 0.7, 0.3, 0.6, 2.1]).tolist(), "has parallel columns"),
        ((1, 0, 0, 0, np.nan, 0), "is not finite"),
    ],
)
def test_what_is_no_rotation_is_named(backend, size, row, problem):
    rot6d = r.to_6d(awkward_rotations(size))
    rot6d[-1] = row
    with pytest.raises(ValueError, match=f"^rot6d row {size - 1} {problem}"):
        r.from_6d(rot6d)
    with pytest.raises(ValueError, match=f"^rot6d {problem.replace('column', 'row')}"):
        r.from_6d(row, layout="rows")


def test_a_wrong_shape_or_layout_is_named():
    with pytest.raises(ValueError, match=r"rot6d must have shape \(..., 6\), got \(3, 2\)"):
        r.from_6d(np.eye(3)[:, :2])
    with pytest.raises(ValueError, match="layout must be 'columns' or 'rows'"):
        r.to_6d((0, 0, 0, 1), layout="cols")
