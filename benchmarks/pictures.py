"""Draws the manual's picture of the three modes on one input."""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from quat_interp import Smoother

STOPS_AT = 2.0


def hand(times):
    times = np.minimum(times, STOPS_AT)
    return (
        0.2 * (1 - np.cos(2.2 * times)) * np.exp(-0.3 * times)
        + 0.25 * np.maximum(times - 1.3, 0) ** 2 * 2.5
    )


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    ticks = np.arange(3000) / 1000
    figure, (place, speed) = plt.subplots(2, figsize=(8, 5), sharex=True, layout="tight")
    place.plot(ticks, hand(ticks), color="0.8", linewidth=5, label="true motion")
    place.plot(ticks[::100], hand(ticks[::100]), "k.", label="targets, 10 Hz")
    for mode in ("predict", "slerp", "timed"):
        smoother, samples = Smoother(mode=mode, rate=1000), []
        for tick, time in enumerate(ticks):
            if tick % 100 == 0:
                smoother.set_target(tick * 10**6, (0, 0, 0, 1), (hand(time), 0, 0))
            samples.append(smoother.step(tick * 10**6))
        place.plot(ticks, [sample.position[0] for sample in samples], label=mode)
        speed.plot(ticks, [sample.linear_velocity[0] for sample in samples])
    place.set_ylabel("Position, m")
    place.legend(ncols=2, loc="upper left")
    speed.set(xlabel="Time, s", ylabel="Velocity, m/s")
    figure.savefig(parser.parse_args(argv).output, dpi=90)


if __name__ == "__main__":
    main()
