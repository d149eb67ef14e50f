"""What `Smoother` costs a plain Python loop, beside the loop people write with SciPy."""

import argparse
import time

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from quat_interp import Smoother, rotation

from .report import table

RATES = ((10, 100), (30, 1000), (300, 1000), (1000, 1000))  # Targets and ticks per second.


def poses(hz, seconds):
    times = np.arange(0, seconds, 1 / hz)
    sway = np.sin(np.outer(times, (1.3, 2.1, 0.7)) + np.arange(3))
    quats, positions = rotation.from_rotvec(0.5 * sway), 0.2 * sway[:, ::-1]
    stamps = np.round(times * 1e9).astype(int) + 1
    return list(zip(stamps.tolist(), quats.tolist(), positions.tolist(), strict=True))


class SciPyLoop:
    """A prebuilt `Slerp` from the last target to the new one, and a lerp. It has no limits."""

    def __init__(self):
        self.last = None

    def set_target(self, now_ns, orientation, position):
        target = now_ns, orientation, np.array(position)
        self.before, self.last = self.last or (now_ns - 1, *target[1:]), target
        self.slerp = Slerp([0, 1], Rotation.from_quat([self.before[1], orientation]))

    def step(self, now_ns):
        fraction = min((now_ns - self.last[0]) / (self.last[0] - self.before[0]), 1.0)
        position = self.before[2] + fraction * (self.last[2] - self.before[2])
        return self.slerp(fraction).as_quat(), position


def microseconds_per_tick(smoother, targets, hz, seconds):
    pending = targets[::-1]
    ticks = range(1, round(seconds * 1e9), round(1e9 / hz))
    started = time.process_time()
    for now_ns in ticks:
        while pending and pending[-1][0] <= now_ns:
            smoother.set_target(*pending.pop())
        smoother.step(now_ns)
    return (time.process_time() - started) / len(ticks) * 1e6


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    ticks = 1000 if parser.parse_args(argv).quick else 5000
    loops = {
        "SciPy loop": lambda hz: SciPyLoop(),
        "no limits": lambda hz: Smoother(rate=hz, limits=False),
        "slerp": lambda hz: Smoother(rate=hz),
        "timed": lambda hz: Smoother(rate=hz, mode="timed"),
        "predict": lambda hz: Smoother(rate=hz, mode="predict"),
    }
    rows = []
    for input_hz, hz in RATES:
        targets = poses(input_hz, ticks / hz)
        runs = [
            [microseconds_per_tick(make(hz), targets, hz, ticks / hz) for make in loops.values()]
            for _ in range(3)
        ]
        peer, *costs = np.min(runs, axis=0).tolist()
        rows.append([input_hz, hz, peer, *(f"{c:.1f} ({peer / c:.1f}x)" for c in costs)])
    title = "Smoother: CPU per tick in µs, targets included (times faster than the SciPy loop)"
    table(title, ["Targets, Hz", "Ticks, Hz", *loops], rows)


if __name__ == "__main__":
    main()
