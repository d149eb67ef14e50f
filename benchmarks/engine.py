"""What the engine costs for each body and tick, targets included, beside Ruckig on six axes."""

import argparse
import time
from functools import partial

import numpy as np
from ruckig import InputParameter, OutputParameter, Ruckig

from quat_interp import Smoother, rotation

from .report import table

MODES = ("slerp", "predict", "timed")
RATES = ((30, 1000), (10, 100), (300, 1000), (1000, 1000))  # Targets and ticks per second.
BATCHES = (("numba", 1024), ("numba", 16), ("numpy", 10_000), ("numpy", 1024), ("numpy", 16))


def motion(hz, seconds, bodies):
    """Stamps, and each body's rotation vector and position at them."""
    times = np.arange(0, seconds, 1 / hz)
    phases = np.random.default_rng(0).uniform(0, 6, (bodies, 3))
    sway = np.sin(times[:, None, None] * (1.3, 2.1, 0.7) + phases)
    return (np.round(times * 1e9).astype(int) + 1).tolist(), 0.5 * sway, 0.2 * sway[..., ::-1]


def cost(set_target, step, targets, hz, seconds):
    """CPU microseconds for each tick. The first fifth of the run is left out."""
    pending, ticks = targets[::-1], range(1, round(seconds * 1e9), round(1e9 / hz))
    for part in (ticks[: len(ticks) // 5], timed := ticks[len(ticks) // 5 :]):
        started = time.process_time()
        for now_ns in part:
            while pending and pending[-1][0] <= now_ns:
                set_target(*pending.pop())
            step(now_ns)
    return (time.process_time() - started) / len(timed) * 1e6


def ruckig(input_hz, hz, seconds):
    """Its result stays in its own objects: reading it out as lists is not counted."""
    stamps, turns, places = motion(input_hz, seconds, 1)
    poses = np.c_[turns[:, 0], places[:, 0]].tolist()
    planner, given, output = Ruckig(6, 1 / hz), InputParameter(6), OutputParameter(6)
    given.current_position = poses[0]
    given.max_velocity, given.max_acceleration, given.max_jerk = (
        [angular] * 3 + [linear] * 3 for angular, linear in ((2.5, 1.5), (17, 9), (500, 250))
    )

    def set_target(_, pose):
        given.target_position = pose

    def step(_):
        planner.update(given, output)
        output.pass_to_input(given)

    return cost(set_target, step, list(zip(stamps, poses, strict=True)), hz, seconds)


def single(mode, input_hz, hz, seconds):
    stamps, turns, places = motion(input_hz, seconds, 1)
    poses = rotation.from_rotvec(turns[:, 0]).tolist(), places[:, 0].tolist()
    smoother = Smoother(rate=hz, mode=mode)
    return cost(
        smoother.set_target, smoother.step, list(zip(stamps, *poses, strict=True)), hz, seconds
    )


def batch(mode, backend, bodies, seconds):
    from quat_interp import SmootherBatch

    stamps, turns, places = motion(30, seconds, bodies)
    with rotation.use_backend(backend):
        smoothers = SmootherBatch(bodies, rate=1000, mode=mode)
    targets = list(zip(stamps, rotation.from_rotvec(turns), places, strict=True))
    return cost(smoothers.set_targets, smoothers.step, targets, 1000, seconds) / bodies


def beside_ruckig(peer, contenders):
    """The best of three rounds, in each of which all take their turn."""
    rounds = [[run() for run in (peer, *contenders)] for _ in range(3)]
    theirs, *ours = np.min(rounds, axis=0).tolist()
    return [theirs, *(f"{each:.3g} ({each / theirs:.2g}x)" for each in ours)]


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--single", action="store_true", help="leave out the batches")
    args = parser.parse_args(argv)
    ticks = 1500 if args.quick else 5000
    rows = []
    for rates in RATES:
        given = *rates, ticks / rates[1]
        ours = [partial(single, mode, *given) for mode in MODES]
        rows.append([*rates, *beside_ruckig(partial(ruckig, *given), ours)])
    title = "Smoother: CPU µs for each tick (times Ruckig's)"
    table(title, ["Targets, Hz", "Ticks, Hz", "Ruckig", *MODES], rows)
    rows = []
    for backend, bodies in () if args.single else BATCHES:
        ours = [partial(batch, mode, backend, bodies, ticks / 5000) for mode in MODES[:2]]
        rows.append([backend, bodies, *beside_ruckig(partial(ruckig, 30, 1000, 5), ours)])
    title = "SmootherBatch, 30 Hz in and 1 kHz out: CPU µs for each body and tick (times Ruckig's)"
    table(title, ["Back end", "Bodies", "Ruckig", *MODES[:2]], rows)


if __name__ == "__main__":
    main()
