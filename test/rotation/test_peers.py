"""Agreement with SciPy, numpy-quaternion, and Eigen's and tf2's C++."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from benchmarks import rotation_peers as cpp
from quat_interp import rotation as r
from quat_interp.rotation.accuracy import awkward_pairs, near_gimbal_lock, worst_angle

A, B, T = awkward_pairs(3000)
needs_headers = pytest.mark.skipif(not cpp.available(), reason=cpp.MISSING)


@pytest.fixture
def scipy():
    return pytest.importorskip("scipy.spatial.transform")


@needs_headers
def test_eigen(lib):
    assert worst_angle(lib.slerp(A, B, T), cpp.call("eigen_slerp", A, B, T)) < 1.2e-15
    assert_allclose(lib.multiply(A, B), cpp.call("eigen_multiply", A, B), rtol=0, atol=5e-16)
    m = r.to_matrix(A)
    assert worst_angle(lib.from_matrix(m), cpp.call("eigen_from_matrix", m)) < 2e-15


@needs_headers
def test_tf2(lib):
    # tf2 takes its angle by acos, and so is itself off by up to 4e-8 rad for close ends.
    assert worst_angle(lib.slerp(A, B, T), cpp.call("tf2_slerp", A, B, T)) < 1e-7
    angles = 3 * A[:, :3]
    assert worst_angle(lib.from_euler(angles), cpp.call("tf2_from_rpy", angles)) < 2e-15


def test_scipy_conversions(lib, scipy):
    theirs = scipy.Rotation.from_quat(A)
    assert_allclose(lib.to_matrix(A), theirs.as_matrix(), rtol=0, atol=2e-15)
    assert_allclose(lib.to_rotvec(A), theirs.as_rotvec(), rtol=0, atol=3e-15)
    assert_allclose(lib.rotate(A, B[:, :3]), theirs.apply(B[:, :3]), rtol=0, atol=2e-15)


@pytest.mark.parametrize("sequence", r.EULER_SEQUENCES)
def test_scipy_euler_angles(scipy, sequence):
    angles = scipy.Rotation.from_quat(A).as_euler(sequence)
    assert_allclose(r.to_euler(A, sequence), angles, rtol=0, atol=1e-9)
    theirs = scipy.Rotation.from_euler(sequence, angles).as_quat()
    assert worst_angle(r.from_euler(angles, sequence), theirs) < 2e-15
    locked = near_gimbal_lock(sequence, 1000)
    back = scipy.Rotation.from_euler(sequence, r.to_euler(locked, sequence)).as_quat()
    assert worst_angle(back, locked) < 2e-15


def test_a_rounded_matrix_gives_the_nearest_rotation(lib):
    rounded = r.to_matrix(A).round(3)
    u, _, vt = np.linalg.svd(rounded)
    assert_allclose(r.to_matrix(lib.from_matrix(rounded)), u @ vt, rtol=0, atol=2e-6)


def test_scipy_keyframes(backend, scipy):
    times = np.cumsum(T[:200] + 0.5)
    new = np.random.default_rng(0).uniform(times[0], times[-1], 2000)
    theirs = scipy.Slerp(times, scipy.Rotation.from_quat(A[:200]))(new).as_quat()
    assert worst_angle(r.resample(times, A[:200], new), theirs) < 4e-15


def test_numpy_quaternion_squad_on_even_times():
    quaternion = pytest.importorskip("quaternion")
    keys = r.make_continuous(r.from_euler(np.cumsum(0.5 * A[:50, :3], axis=0)))
    times, new = np.arange(50.0), np.linspace(0, 49, 500)
    theirs = quaternion.squad(quaternion.as_quat_array(r.to_wxyz(keys)), times, new)
    expected = r.from_wxyz(quaternion.as_float_array(theirs))
    assert worst_angle(r.resample(times, keys, new, "squad"), expected) < 1e-12
