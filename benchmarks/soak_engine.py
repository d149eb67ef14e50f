"""Runs the engine for 1e7 ticks in each precision, and reports norm drift and memory growth."""

import argparse
import math
import resource

from quat_interp import Smoother
from quat_interp.rotation import floats

from .report import table

MODES = ("slerp", "predict", "timed")
TICK_NS = 1_000_000


def peak_memory_mb():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def soak(precision, ticks):
    """1 kHz out from a 10 Hz stream that never repeats, changing mode every 100 s."""
    smoother = Smoother(rate=1000, precision=precision)
    worst_norm = 0.0
    for tick in range(ticks):
        now_ns = tick * TICK_NS
        if tick == ticks // 10:
            warm_mb = peak_memory_mb()
        if tick % min(100_000, ticks // 30) == 0:
            smoother.configure(mode=MODES[(MODES.index(smoother.settings.mode) + 1) % 3])
        if tick % 100 == 0:
            sway = [math.sin(now_ns * 1e-9 * math.sqrt(n)) for n in (0.5, 2, 3)]
            smoother.set_target(now_ns, floats.from_rotvec(sway), [0.3 * x for x in sway])
        drift = abs(math.hypot(*smoother.step(now_ns).orientation) - 1.0)
        if not drift <= worst_norm:  # So that a NaN would be kept.
            worst_norm = drift
    renormalizations = smoother.status().renormalizations
    return precision, f"{ticks:,}", worst_norm, f"{renormalizations:,}", peak_memory_mb() - warm_mb


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="1e5 ticks")
    ticks = 10**5 if parser.parse_args(argv).quick else 10**7
    table(
        "Engine soak, through all three modes",
        ["Precision", "Ticks", "Worst norm error", "Renormalisations", "Memory growth, MB"],
        [soak(precision, ticks) for precision in ("float64", "float32")],
    )


if __name__ == "__main__":
    main()
