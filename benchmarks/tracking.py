"""How closely each mode, and each hand-written smoother, follows recorded motion.

A recording is sampled at the input rate and replayed at 1 kHz. The error is the RMS angle to the
recording at the same instant, after the first second, over that of plain SLERP one interval late.
"""

import argparse
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from quat_interp import Smoother, rotation
from quat_interp.recordings import read_recording

from .report import table
from .tracking_peers import PEERS, plain_slerp

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
TICK = 1e-3


class Case(NamedTuple):
    name: str
    hz: int
    limits: tuple[float, float, float]
    start: float = 0.0
    length: float = 30.0


ARM, SLOW, FAST = (2.5, 17, 8500), (10, 100, 1e4), (30, 1000, 1e5)
# The predictor's constants were chosen on these.
TUNED = [
    Case("tum_fr1_xyz", 10, ARM),
    Case("tum_fr1_xyz", 30, ARM),
    Case("broad_slow_rotation", 10, SLOW),
    Case("broad_slow_rotation", 30, SLOW),
    Case("broad_fast_rotation", 30, FAST),
    Case("broad_fast_rotation", 60, FAST),
]
UNSEEN = [
    Case("tum_fr2_desk", 10, ARM, 50),
    Case("tum_fr2_desk", 30, ARM, 50),
    Case("broad_slow_rotation", 10, SLOW, 30, 9.5),
    Case("broad_slow_rotation", 30, SLOW, 30, 9.5),
]
MADE_UP = [Case("reaches", 10, SLOW), Case("reaches", 30, SLOW)]
GROUPS = {"tuned on": TUNED, "not tuned on": UNSEEN, "made up": MADE_UP}


class Faults(NamedTuple):
    jitter: float = 0.0  # Each target is late by up to this share of an interval.
    loss: float = 0.0
    noise: float = 0.0  # rad on each axis


CONDITIONS = {
    "clean": Faults(),
    "jitter": Faults(jitter=0.5),
    "5% loss": Faults(loss=0.05),
    "noise": Faults(noise=0.002),
    "all three": Faults(0.5, 0.05, 0.002),
}


def reaches(seconds):
    """Made-up hand motion: overlapping minimum-jerk turns of random size, axis and length."""
    random = np.random.default_rng(7)
    times = np.arange(0, seconds + 1, 0.002)
    rotvec = np.zeros((len(times), 3))
    for start in np.cumsum(random.uniform(0.3, 1.2, int(seconds * 2))):
        u = np.clip((times - start) / random.uniform(0.5, 1.5), 0, 1)[:, None]
        rotvec += u**3 * (10 - 15 * u + 6 * u * u) * (random.normal(0, 0.4, 3) - 0.3 * rotvec[-1])
    return times, rotation.from_rotvec(rotvec)


def true_motion(case, folder):
    """The case's orientation as a function of time."""
    if case.name == "reaches":
        times, quats = reaches(case.length)
    else:
        recording = read_recording(folder / f"{case.name}.txt")
        times = (recording.stamps_ns - recording.stamps_ns[0]) * 1e-9 - case.start
        quats = recording.orientations
    return lambda at: rotation.resample(times, quats, np.clip(at, times[0], times[-1]))


def ours(mode, limits, stamps, arrivals, quats, ticks):
    velocity, acceleration, jerk = limits
    smoother = Smoother(
        mode=mode,
        smoothness=0,
        rate=1 / TICK,
        max_angular_velocity=velocity,
        max_angular_acceleration=acceleration,
        max_angular_jerk=jerk,
    )
    to_ns = lambda times: np.round((times + 1) * 1e9).astype(int).tolist()  # noqa: E731
    pending = list(zip(to_ns(arrivals), to_ns(stamps), quats.tolist(), strict=True))[::-1]
    output = []
    for tick_ns in to_ns(ticks):
        while pending and pending[-1][0] <= tick_ns:
            arrival_ns, stamp_ns, q = pending.pop()
            smoother.set_target(arrival_ns, q, stamp_ns=stamp_ns)
        output.append(smoother.step(tick_ns).orientation)
    return np.array(output)


def rms(values):
    return float(np.sqrt(np.mean(np.square(values))))


def score(output, truth):
    """RMS error, the lag that fits best, and RMS angular acceleration, after the first second."""
    skip = round(1 / TICK)

    def error(lag):
        return rms(
            rotation.angle_between(output[skip::5], truth[skip - lag : len(truth) - lag : 5])
        )

    turns = rotation.rotvec_between(output[skip:-1], output[skip + 1 :])
    acceleration = np.linalg.norm(np.diff(turns, axis=0), axis=1) / TICK**2
    coarse = min(range(0, 500, 10), key=error)
    lag = min(range(max(coarse - 9, 0), coarse + 10), key=error)
    return rms(rotation.angle_between(output[skip:], truth[skip:])), lag, rms(acceleration)


def measure(case, faults, folder, methods):
    """Each method's (error over plain SLERP's, lag in ms, RMS acceleration)."""
    motion = true_motion(case, folder)
    random = np.random.default_rng(1)
    ticks = np.arange(0, case.length, TICK)
    stamps = np.arange(0, case.length, 1 / case.hz)
    stamps = stamps[np.r_[True, random.random(len(stamps) - 1) >= faults.loss]]
    arrivals = stamps + np.r_[0, random.uniform(0, faults.jitter / case.hz, len(stamps) - 1)]
    noise = rotation.from_rotvec(random.normal(0, faults.noise, (len(stamps), 3)))
    quats = rotation.multiply(noise, motion(stamps))
    truth = motion(ticks)
    baseline = score(plain_slerp(arrivals, quats, ticks), truth)[0]
    results = {}
    for name in methods:
        method = PEERS.get(name) or partial(ours, name, case.limits, stamps)
        error, lag, acceleration = score(method(arrivals, quats, ticks), truth)
        results[name] = error / baseline, lag, acceleration
    return results


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="five seconds of each recording")
    parser.add_argument("--data", type=Path, default=DATA, help="folder with the recordings")
    args = parser.parse_args(argv)
    methods = ["predict", "slerp", "timed", *PEERS]
    cases_rows, condition_rows = [], []
    for group, cases in GROUPS.items():
        if group != "made up" and not all((args.data / f"{c.name}.txt").exists() for c in cases):
            print(f"\nTracking, motion {group}: not run, since {args.data} lacks its recordings.")
            continue
        cases = [case._replace(length=5.0) if args.quick else case for case in cases]
        for condition, faults in CONDITIONS.items():
            runs = [measure(case, faults, args.data, methods) for case in cases]
            ratios = ([run[method][0] for run in runs] for method in methods)
            summary = (f"{geometric_mean(r):.2f} ({max(r):.2f})" for r in ratios)
            condition_rows.append([group, condition, *summary])
            for case, run in zip(cases, runs, strict=True):
                if condition == "clean":
                    cells = ("{:.2f} / {} / {:.0f}".format(*run[method]) for method in methods)
                    cases_rows.append([case.name, case.start, case.hz, *cells])
    title = "Tracking error over plain SLERP's: geometric mean (worst case)"
    table(title, ["Motion", "Input", *methods], condition_rows)
    title = "Tracking, clean input: error ratio / lag in ms / RMS acceleration in rad/s²"
    table(title, ["Recording", "From, s", "Hz", *methods], cases_rows)


if __name__ == "__main__":
    main()
