import numpy as np
import pytest

from quat_interp import rotation as r
from quat_interp.rotation.accuracy import awkward_rotations, worst_angle

Q = awkward_rotations(6000, np.float32)


def test_the_fits_are_good_to_a_microradian(lib):
    v = lib.ball_log(Q)
    assert v.dtype == np.float32
    assert worst_angle(r.from_rotvec(np.pi * v.astype(float)), Q) < 1e-6
    q = lib.ball_exp(v)
    assert q.dtype == np.float32
    assert worst_angle(q, r.from_rotvec(np.pi * v.astype(float))) < 1e-6


@pytest.mark.parametrize("factor", [-1, 1.004])
def test_ball_log_ignores_sign_and_length(lib, factor):
    assert abs(lib.ball_log(Q * np.float32(factor)) - lib.ball_log(Q)).max() < 1e-6
