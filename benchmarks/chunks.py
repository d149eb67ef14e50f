"""A policy's noisy, overlapping chunks: `path_blend` beside ACT's temporal ensembling.

Each chunk is the true motion plus an offset and a drift of its own. Ensembling averages all the
chunks that cover a step, with the weights exp(-0.01 i) from the oldest. It is interpolated towards
the next step, so that step uses the chunks that have arrived by this one.
"""

import argparse

import numpy as np

from quat_interp import Smoother

from .report import table

STEP, LENGTH, LATENCY, NOISE = (
    0.05,
    20,
    0.06,
    0.003,
)  # Seconds, poses, seconds, metres on each axis.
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
    return np.transpose([np.interp(ticks, steps, axis) for axis in np.transpose(poses)])


def blended(given, ticks, blend):
    start = {"start_orientation": (0, 0, 0, 1), "start_position": (0, 0, 0)}
    smoother, pending, output = Smoother(rate=500, path_blend=blend, **start), given[::-1], []
    for time in ticks.tolist():
        while pending and pending[-1][0] <= time:
            at, stamps, positions = pending.pop()
            stamps_ns = np.round((stamps + 1) * 1e9).astype(int)
            smoother.set_path(round((at + 1) * 1e9), stamps_ns, [(0, 0, 0, 1)] * LENGTH, positions)
        output.append(smoother.step(round((time + 1) * 1e9)).position)
    return np.array(output)


def figures(every, seconds=20, seed=0, blends=BLENDS):
    """RMS error in mm and RMS acceleration in m/s², for ensembling and then for each blend."""
    given, ticks = list(chunks(every, seconds, seed)), np.arange(0, seconds, 0.002)
    found = []
    for output in [ensembled(given, ticks), *(blended(given, ticks, blend) for blend in blends)]:
        parts = 1e3 * (output - truth(ticks)), np.diff(output, 2, axis=0) / 0.002**2
        found.append([float(np.sqrt(np.mean(np.sum(x[1000:] ** 2, axis=1)))) for x in parts])
    return found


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


if __name__ == "__main__":
    main()
