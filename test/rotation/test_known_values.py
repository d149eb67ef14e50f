"""Hand-worked conventions, and faults that users of similar tools have met."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from quat_interp import rotation as r

IDENTITY = (0, 0, 0, 1)


def rows(value):
    """Enough copies for a batch to take its back end's own path."""
    return np.array([value] * 70, dtype=float)


def check(actual, expected, tolerance=1e-6):
    assert_allclose(actual, rows(expected), rtol=0, atol=tolerance)


def about_z(degrees):
    return 0, 0, np.sin(np.radians(degrees) / 2), np.cos(np.radians(degrees) / 2)


def test_conventions(lib):
    check(lib.multiply(rows((1, 0, 0, 0)), rows((0, 1, 0, 0))), (0, 0, 1, 0))
    check(lib.rotate(rows(about_z(90)), rows((1, 0, 0))), (0, 1, 0))
    check(lib.to_wxyz(rows((1, 2, 3, 4))), (4, 1, 2, 3))
    check(lib.from_wxyz(rows((4, 1, 2, 3))), (1, 2, 3, 4))
    assert r.to_axis_angle(IDENTITY) == ((1, 0, 0), 0)


def test_a_sign_flip_is_no_motion(backend):
    flipping = np.array([(0, 0, 0.6, 0.8), (0, 0, -0.6, -0.8)] * 5)
    for method in r.METHODS:
        q, rate = r.resample(
            range(10), flipping, np.linspace(0, 9, 70), method, angular_velocity=True
        )
        check(q, flipping[0], 1e-15)
        check(rate, (0, 0, 0), 1e-15)


def test_the_short_way_through_180_degrees(lib):
    a, b = rows(about_z(170)), rows(about_z(-170))
    check(lib.angle_between(a, b), np.radians(20))
    check(lib.slerp(a, b, rows(0.25)), (0, 0, 0.999048, 0.043619))
    check(lib.slerp(a, b, rows(0.5)), (0, 0, 1, 0))


def test_nearly_antipodal(lib):
    a, b = rows(IDENTITY), rows((0, 0, -1e-6, -1))
    check(lib.angle_between(a, b), 2e-6, 1e-17)
    check(lib.slerp(a, b, rows(0.5)), (0, 0, 5e-7, 1), 1e-12)
    check(lib.slerp(a, -a, np.linspace(0, 1, 70)), IDENTITY, 3e-16)


def test_slerp_with_itself(lib):
    q = rows(np.array([1, 1, 1, 0]) / np.sqrt(3))
    check(lib.slerp(q, q, np.linspace(0, 1, 70)), q[0], 3e-16)
    check(lib.angle_between(q, q), 0, 0)


@pytest.mark.parametrize("bad", [(0, 0, 0, 0), (np.nan, 0, 0, 1), (np.inf, 0, 0, 1)])
def test_a_bad_quaternion_is_not_read_as_the_identity(lib, bad):
    with pytest.raises(ValueError, match=r"q1 .*is (zero|not finite)"):
        lib.slerp(rows(about_z(30)), rows(bad), rows(0.0))


def test_a_rounded_quaternion_is_normalised(lib):
    q = lib.slerp(rows(IDENTITY), rows((0, 0.71, 0, 0.71)), rows(1.0))
    check(q, (0, 0.5**0.5, 0, 0.5**0.5), 1e-15)


def test_euler_at_gimbal_lock(lib):
    q = lib.from_euler(rows((10, 90, 50)), degrees=True)
    check(q, (-0.241845, 0.664463, 0.241845, 0.664463))
    check(lib.to_euler(q, degrees=True), (0, 90, 40), 1e-12)
    check(lib.to_euler(q.round(6), degrees=True), (0, 90, 40), 1e-4)


def test_a_matrix_at_180_degrees_or_rounded(lib):
    check(lib.from_matrix(rows([(-0.28, 0.96, 0), (0.96, 0.28, 0), (0, 0, -1)])), (0.6, 0.8, 0, 0))
    q = lib.from_matrix(rows([(0.866, -0.5, 0), (0.5, 0.866, 0), (0, 0, 1)]))
    check(np.linalg.norm(q, axis=1), 1, 1e-15)
    check(np.degrees(r.angle_between(q, about_z(30))), 0, 0.001)


def test_slerp_rolls_a_level_camera_unless_asked_not_to(lib):
    a, b = rows(IDENTITY), rows(r.from_euler((0, 60, 90), degrees=True))
    middle = lib.slerp(a, b, rows(0.5))
    check(middle, (-0.196883, 0.196883, 0.341011, 0.897879))
    check(r.to_euler(middle, degrees=True)[:, 0], -14.548, 1e-3)
    check(lib.slerp(a, b, rows(0.5), keep_level=True), (-0.099046, 0.239118, 0.369644, 0.892399))
    check(r.to_euler(lib.slerp(a, b, np.linspace(0, 1, 70), keep_level=True))[:, 0], 0, 1e-15)
    short = lib.slerp(-rows(about_z(170)), rows(about_z(-170)), rows(0.5), keep_level=True)
    check(short, (0, 0, -1, 0))
