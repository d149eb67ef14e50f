"""How closely and how calmly `predict` follows recorded motion, beside tuned peers.

A recording is sampled at the input rate, noise is added, and it is replayed at 1 kHz. After the
first second: the RMS error over that of plain SLERP one interval late, and the RMS acceleration
and jerk over the recording's own, whose velocity is first low-passed at 8 Hz.
"""

import argparse
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.signal import butter, filtfilt

from quat_interp import Smoother, rotation
from quat_interp.recordings import read_recording

from .calm_peers import PEERS
from .report import table
from .tracking import DATA, TICK, geometric_mean

SKIPPED = round(1 / TICK)
DEFAULT, SLOW, FAST = (2.5, 17, 500), (10, 100, 1e4), (30, 1000, 1e5)
SMOOTHNESSES = (0, 0.5, 1, 2, 4)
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
    return [
        rotation.resample(times, part, at)
        if part.shape[1] == 4
        else np.transpose([np.interp(at, times, axis) for axis in part.T])
        for part in poses
    ]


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
    turns = rotation.rotvec_between(a[0], b[0]) if a[0].shape[1] == 4 else b[0] - a[0]
    return turns, b[1] - a[1]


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


def flattened(case):
    """With the integral of the angular velocity for orientation, for any filter to run on."""
    turned = np.r_[np.zeros((1, 3)), np.cumsum(velocities(case.truth)[0], axis=0) * TICK]
    noise = steps(poses_at(case.ticks, case.truth, case.stamps), case.targets)[0]
    targets = poses_at(case.ticks, [turned], case.stamps)[0] + noise
    return case._replace(targets=(targets, case.targets[1]), truth=(turned, case.truth[1]))


def best_of(points):
    """The (error, acceleration, jerk) that no other beats in both of the first two."""
    best = []
    for point in sorted(points, key=lambda point: point[1]):
        if not best or point[0] < best[-1][0]:
            best.append(point)
    return np.array(best)


def curves(group, smoothnesses=SMOOTHNESSES):
    ours = [means(all_figures(partial(smoothed, smoothness=s), group)) for s in smoothnesses]
    flat = list(map(flattened, group))
    peers = {
        name: best_of(means(all_figures(lambda c, s=s, run=run: run(c, s), flat)) for s in settings)
        for name, (run, settings) in PEERS.items()
    }
    return np.array(ours), peers


def error_at(curve, acceleration):
    """A peer's error at this acceleration, or at the nearest that it reaches."""
    return float(np.exp(np.interp(np.log(acceleration), *np.log(curve[:, 1::-1].T))))


def draw(ours, peers, path):
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(figsize=(7, 4.2), layout="tight")
    for name, curve in peers.items():
        axes.loglog(curve[:, 1], curve[:, 0], "o-", markersize=3, label=name)
    axes.loglog(ours[:, 1], ours[:, 0], "o-", color="black", label="predict, by smoothness")
    for smoothness, (error, acceleration, _) in zip(SMOOTHNESSES, ours, strict=True):
        axes.annotate(
            f"{smoothness:g}", (acceleration, error), (-4, -13), textcoords="offset points"
        )
    for axis, ticks in ((axes.xaxis, (0.5, 1, 2, 4, 8)), (axes.yaxis, (0.5, 1, 2, 4, 8))):
        axis.set_ticks(ticks, list(map(str, ticks)))
        axis.set_minor_formatter(plt.NullFormatter())
    axes.set(xlim=(0.5, 9), ylim=(0.45, 60), xlabel="Acceleration, over the recorded motion's own")
    axes.set_ylabel("Error, over plain SLERP's")
    axes.grid(alpha=0.3)
    axes.legend(loc="upper center", framealpha=1)
    figure.savefig(path, dpi=100)


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="three seconds of each recording")
    parser.add_argument("--data", type=Path, default=DATA, help="folder with the recordings")
    parser.add_argument("--picture", type=Path, help="draw the curves for the motion not tuned on")
    args = parser.parse_args(argv)
    for title, motions in (("not tuned on", UNSEEN), ("tuned on", TUNED)):
        if not all((args.data / f"{motion.name}.txt").exists() for motion in motions):
            print(f"\nCalm, motion {title}: not run, since {args.data} lacks its recordings.")
            continue
        motions = tuple(m._replace(length=3) if args.quick else m for m in motions)
        ours, peers = curves(cases(motions, args.data))
        rows = [
            [f"{smoothness:g}", *row, *(error_at(curve, row[1]) for curve in peers.values())]
            for smoothness, row in zip(SMOOTHNESSES, ours.tolist(), strict=True)
        ]
        header = ["`smoothness`", "Error", "Acceleration", "Jerk", *peers]
        table(f"Motion {title}: `predict`, and each peer's error at its acceleration", header, rows)
        if args.picture and title == "not tuned on":
            draw(ours, peers, args.picture)


if __name__ == "__main__":
    main()
