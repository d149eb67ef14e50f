"""How closely and how calmly `predict` follows recorded motion, beside tuned peers.

A recording is sampled at the input rate, noise is added, and it is replayed at 1 kHz. After the
first second: the RMS error over that of plain SLERP one interval late, and the RMS acceleration
and jerk over the recording's own, whose velocity is first low-passed at 8 Hz.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.signal import butter, filtfilt

from quat_interp import Smoother, rotation
from quat_interp.recordings import read_recording

from .tracking import DATA, TICK, geometric_mean

SKIPPED = round(1 / TICK)
DEFAULT, SLOW, FAST = (2.5, 17, 500), (10, 100, 1e4), (30, 1000, 1e5)
INPUTS = ((10, 0.0, 0.0), (30, 2e-3, 3e-4), (90, 2e-3, 3e-4))  # Hz, and noise in rad and m.


class Motion(NamedTuple):
    name: str
    start: float
    length: float
    angular_limits: tuple[float, float, float] = DEFAULT
    linear_limits: tuple[float, float, float] = (1.5, 9, 250)


# The constants of `predict` were chosen on these.
TUNED = (
    Motion("tum_fr1_xyz", 0, 20),
    Motion("aria_head", 0, 11),
    Motion("broad_slow_rotation", 0, 20, SLOW),
)
UNSEEN = (
    Motion("tum_fr2_desk", 50, 20),
    Motion("tum_fr2_desk", 75, 20),
    Motion("broad_slow_rotation", 30, 9.5, SLOW),
)


class Case(NamedTuple):
    """Poses are pairs of arrays: quaternions and positions."""

    motion: Motion
    stamps: np.ndarray
    targets: tuple
    ticks: np.ndarray
    truth: tuple


def poses_at(times, poses, at):
    at = np.clip(at, times[0], times[-1])
    positions = np.transpose([np.interp(at, times, axis) for axis in poses[1].T])
    return rotation.resample(times, poses[0], at), positions


@cache
def cases(motions, folder=DATA):
    found = []
    for motion in motions:
        recording = read_recording(folder / f"{motion.name}.txt")
        times = (recording.stamps_ns - recording.stamps_ns[0]) * 1e-9 - motion.start
        poses, ticks = (
            (recording.orientations, recording.positions),
            np.arange(0, motion.length, TICK),
        )
        for hz, angular_noise, linear_noise in INPUTS:
            stamps = np.arange(0, motion.length, 1 / hz)
            noise = np.random.default_rng(1).normal(size=(2, len(stamps), 3))
            quats, positions = poses_at(times, poses, stamps)
            quats = rotation.multiply(rotation.from_rotvec(angular_noise * noise[0]), quats)
            targets = quats, positions + linear_noise * noise[1]
            found.append(Case(motion, stamps, targets, ticks, poses_at(times, poses, ticks)))
    return found


def steps(a, b):
    return rotation.rotvec_between(a[0], b[0]), b[1] - a[1]


def velocities(poses):
    return [step / TICK for step in steps([x[:-1] for x in poses], [x[1:] for x in poses])]


def rms(vectors):
    return float(np.sqrt(np.mean(np.sum(np.square(vectors[SKIPPED:]), axis=1))))


def figures(case, output):
    """Error, acceleration and jerk ratios, as a row for orientation and a row for position."""
    plain = poses_at(case.stamps, case.targets, case.ticks - case.stamps[1])
    low_pass = butter(4, 8, fs=1 / TICK)
    own = [filtfilt(*low_pass, velocity, axis=0) for velocity in velocities(case.truth)]
    parts = steps(case.truth, output), steps(case.truth, plain), velocities(output), own
    return [
        [rms(error) / rms(usual)]
        + [rms(np.diff(ours, n, axis=0)) / rms(np.diff(true, n, axis=0)) for n in (1, 2)]
        for error, usual, ours, true in zip(*parts, strict=True)
    ]


def smoothed(case, engine=Smoother, **settings):
    for kind in ("angular", "linear"):
        names = (f"max_{kind}_{name}" for name in ("velocity", "acceleration", "jerk"))
        settings |= zip(names, getattr(case.motion, f"{kind}_limits"), strict=True)
    smoother = engine(**{"mode": "predict", "rate": 1 / TICK} | settings)
    stamps, ticks = (
        np.round((x + 1) * 1e9).astype(int).tolist() for x in (case.stamps, case.ticks)
    )
    pending = list(zip(stamps, *(x.tolist() for x in case.targets), strict=True))[::-1]
    samples = []
    for tick_ns in ticks:
        while pending and pending[-1][0] <= tick_ns:
            stamp_ns, orientation, position = pending.pop()
            smoother.set_target(stamp_ns, orientation, position, stamp_ns=stamp_ns)
        samples.append(smoother.step(tick_ns)[1:3])
    return tuple(map(np.array, zip(*samples, strict=True)))


def all_figures(method, group):
    return np.concatenate([figures(case, method(case)) for case in group])


def means(rows):
    return [geometric_mean(column) for column in np.transpose(rows)]
