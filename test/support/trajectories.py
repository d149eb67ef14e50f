"""Small recordings with known answers, and a way to run commands on them."""

import numpy as np
from scipy.spatial.transform import Rotation

from quat_interp.cli.main import main
from quat_interp.recordings import Recording

EPOCH_NS = 1_700_000_000_123_456_789


def about_z(radians):
    half = np.asarray(radians, float) / 2
    return np.stack([0 * half, 0 * half, np.sin(half), np.cos(half)], axis=-1)


def yaw_of(quaternions):
    """Unwrapped, which a sequence of one sign allows."""
    return np.unwrap(2 * np.arctan2(quaternions[:, 2], quaternions[:, 3]))


def turning(seconds, yaw=None, start_ns=0):
    """At 1 rad/s about z, unless `yaw` is given; x is the time and y twice that."""
    seconds = np.asarray(seconds, float)
    stamps = start_ns + np.rint(seconds * 1e9).astype(np.int64)
    return Recording(stamps, about_z(seconds if yaw is None else yaw), np.outer(seconds, [1, 2, 0]))


def wandering(rows=50, seed=0):
    """Every component in use, on uneven stamps that no float64 could hold."""
    random = np.random.default_rng(seed)
    stamps = EPOCH_NS + np.cumsum(random.integers(8_000_000, 12_000_000, rows))
    turns = np.cumsum(random.normal(0, 0.02, (rows, 3)), axis=0) + np.array([0.4, -0.7, 1.1])
    positions = np.cumsum(random.normal(0, 0.003, (rows, 3)), axis=0)
    return Recording(stamps, Rotation.from_rotvec(turns).as_quat(), positions)


def angles_between(a, b):
    return (Rotation.from_quat(a).inv() * Rotation.from_quat(b)).magnitude()


def run(*arguments):
    return main([str(argument) for argument in arguments])
