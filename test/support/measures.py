"""Sums up a stretch of a Trace's position in one number."""

import numpy as np


def speeds(trace, start, end):
    return trace.between(start, end).sizes("linear")[0]


def unevenness(trace, start, end, speed):
    """The furthest that the speed strays from `speed`, as a share of it."""
    return abs(speeds(trace, start, end) / speed - 1).max()


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def rms_jerk(trace, start, end, kind="linear"):
    return rms(trace.between(start, end).sizes(kind)[2])
