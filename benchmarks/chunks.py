"""A policy's noisy, overlapping chunks: `path_blend` beside ACT's temporal ensembling.

Each chunk is the true motion plus an offset and a drift of its own. Ensembling averages all the
chunks that cover a step, with the weights exp(-0.01 i) from the oldest. It is interpolated towards
the next step, so that step uses the chunks that have arrived by this one. Linear interpolation goes
from where its command is when a chunk arrives, through that chunk's poses that are still to come.

With MuJoCo installed, each also drives the arm of examples/simulated_arm.
"""

import argparse
from importlib.util import find_spec

import numpy as np

from quat_interp import Smoother

from .report import table

# Seconds, poses, seconds, metres on each axis.
STEP, LENGTH, LATENCY, NOISE = 0.05, 20, 0.06, 0.003
TICK, WARM_UP_TICKS = 0.002, 1000
BLENDS = (0, 0.3, 1)


def truth(times):
    return 0.15 * np.sin(np.outer(times, (1.1, 0.7, 1.7)))


def chunks(every, seconds, seed):
    """When each arrives, its stamps and its positions. One is made `every` so many steps."""
    random = np.random.default_rng(seed)
    for first in range(0, round(seconds / STEP), every):
        stamps, (offset, drift) = (
            (first + np.arange(LENGTH)) * STEP,
            random.normal(0, NOISE, (2, 3)),
        )
        yield (
            stamps[0] + LATENCY,
            stamps,
            truth(stamps) + offset + np.outer(stamps - stamps[0], drift),
        )


def ensembled(given, ticks):
    steps = np.arange(0, ticks[-1] + 2 * STEP, STEP)
    poses = []
    for time in steps:
        known = [
            p[abs(t - time).argmin()] for at, t, p in given if at + STEP <= time <= t[-1] + 1e-9
        ]
        weights = np.exp(-0.01 * np.arange(len(known)))
        poses.append(weights @ known / weights.sum() if known else np.zeros(3))
    return _along_lines(ticks, steps, poses)


def interpolated(given, ticks):
    times, poses = np.zeros(1), np.zeros((1, 3))
    for at, stamps, positions in given:
        past, to_come = times < at, stamps > at
        poses = np.vstack([poses[past], _along_lines([at], times, poses), positions[to_come]])
        times = np.hstack([times[past], at, stamps[to_come]])
    return _along_lines(ticks, times, poses)


def _along_lines(ticks, times, poses):
    return np.transpose([np.interp(ticks, times, axis) for axis in np.transpose(poses)])


def blended(given, ticks, blend):
    start = {"start_orientation": (0, 0, 0, 1), "start_position": (0, 0, 0)}
    smoother, pending, output = Smoother(rate=1 / TICK, path_blend=blend, **start), given[::-1], []
    for time in ticks.tolist():
        while pending and pending[-1][0] <= time:
            at, stamps, positions = pending.pop()
            stamps_ns = np.round((stamps + 1) * 1e9).astype(int)
            smoother.set_path(round((at + 1) * 1e9), stamps_ns, [(0, 0, 0, 1)] * LENGTH, positions)
        output.append(smoother.step(round((time + 1) * 1e9)).position)
    return np.array(output)


def figures(every, seconds=20, seed=0, blends=BLENDS):
    """RMS error in mm and RMS acceleration in m/s², for ensembling and then for each blend."""
    given, ticks = list(chunks(every, seconds, seed)), np.arange(0, seconds, TICK)
    found = []
    for output in [ensembled(given, ticks), *(blended(given, ticks, blend) for blend in blends)]:
        acceleration = np.diff(output, 2, axis=0) / TICK**2
        found.append([1e3 * _rms(output - truth(ticks)), _rms(acceleration)])
    return found


def tool_figures(every, seconds=20, seed=0):
    """The simulated tool's RMS error in mm and RMS jerk in m/s³, as [method][feed-forward].

    The methods are linear interpolation, ensembling, and `path_blend` 0 and 1. Each is run with
    poses alone, and then with the velocity that differencing its own poses gives.
    """
    given, ticks = list(chunks(every, seconds, seed)), np.arange(0, seconds, TICK)
    outputs = [interpolated(given, ticks), ensembled(given, ticks)]
    outputs += [blended(given, ticks, blend) for blend in (0, 1)]
    return [[_on_the_arm(output, ticks, is_fed) for is_fed in (False, True)] for output in outputs]


def _on_the_arm(output, ticks, is_fed):
    from examples.simulated_arm.arm import DAMPING, STIFFNESS, Arm, at_rest

    arm = Arm(1 / TICK)
    orientation, home = arm.pose()
    velocities = is_fed * np.diff(output, axis=0, prepend=output[:1]) / TICK
    for position, velocity in zip(output + home, velocities, strict=True):
        arm.follow(at_rest(orientation, position)._replace(linear_velocity=velocity))
    tool = arm.log().tool - home
    # Given poses alone, the controller lags every method by this much, which would hide the rest.
    lag = 0 if is_fed else DAMPING[0] / STIFFNESS[0]
    return 1e3 * _rms(tool - truth(ticks - lag)), _rms(np.diff(tool, 3, axis=0) / TICK**3)


def _rms(vectors):
    return float(np.sqrt(np.mean(np.sum(vectors[WARM_UP_TICKS:] ** 2, axis=1))))


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    seconds = 6 if parser.parse_args(argv).quick else 30
    rows = [
        [every * STEP, *("{:.2f} / {:.2f}".format(*pair) for pair in figures(every, seconds, 1))]
        for every in (2, 4, 8)
    ]
    header = ["A chunk every, s", "Ensembling", *(f"`path_blend` {blend:g}" for blend in BLENDS)]
    table("Overlapping chunks: RMS error in mm / RMS acceleration in m/s²", header, rows)

    if not find_spec("mujoco"):
        print("\nThe simulated arm was not run: it needs mujoco.")
        return
    found = {every: tool_figures(every, seconds, 1) for every in (2, 4, 8)}
    rows = [
        [fed, every * STEP, *("{:.2f} / {:.1f}".format(*method[index]) for method in methods)]
        for index, fed in enumerate(("Poses", "Poses and velocity"))
        for every, methods in found.items()
    ]
    header = ["The controller gets", "A chunk every, s", "Linear interpolation", "Ensembling"]
    header += ["`path_blend` 0", "`path_blend` 1"]
    table("A simulated arm's tool: RMS error in mm / RMS jerk in m/s³", header, rows)


if __name__ == "__main__":
    main()
