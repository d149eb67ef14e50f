"""Finds the waypoint at which a motion under way can join a new path."""

import numpy as np

from ..spaces import Space
from ..tracking.limits import Limits
from .curve import Array, Curve, Points, stacked, terms_between, unstacked
from .geometry import for_arrays, for_floats
from .knots import SLACK
from .speed_profile import demands

# Waypoints may be passed over for this many times as long as the fastest move that would close
# the gap to the path, and for no longer than the longest, in seconds.
_JOIN_MOVES, _LONGEST_JOIN = 3.0, 0.5
_MOST_TRIED = 12
# If no waypoint can be reached on time, the path is played this much later, in seconds.
LATER = np.array((0.0, 0.1, 0.2, 0.4))
_SAMPLES = np.linspace(0.0, 1.0, 13)
_OVER_LIMITS = 1.02
_NO_SPEED = 1e-9


def join(
    time: float,
    start: Points,
    path: Curve,
    known: Points,
    limits: dict[Space, Limits],
    rate: float,
    later: Array,
) -> tuple[int, float] | None:
    """The first waypoint to keep and how much later to play it, from the knot `start` at `time`.

    The way there keeps within the range of the `known` points, and backs up only if the path lies
    behind. Where it can, it is within the limits at `rate` and reverses least.
    None if there is no such way.
    """
    first = int(np.searchsorted(path.times, time + 1e-6))
    if first == len(path.times):
        return None
    horizon = time + rate * _time_to_skip(time, start, path, first, limits, rate)
    last = min(int(np.searchsorted(path.times, horizon - 1e-9)), len(path.times) - 1)
    tried = np.unique(np.linspace(first, max(first, last), _MOST_TRIED).round().astype(int))
    index, shift = np.tile(tried, len(later)), np.repeat(rate * later, len(tried))
    spans = path.times[index] + shift - time

    reversals, is_inside = np.zeros(len(index)), np.ones(len(index), bool)
    is_within = is_inside.copy()
    for space, knots in path.knots.items():
        terms = terms_between(space, start[space][:, None], knots[:, index], spans)
        along = for_arrays(space).derivatives(terms[:, :, None], spans[:, None] * _SAMPLES)
        offsets, velocities, sizes = map(np.array, along)
        is_within &= rate * demands(sizes, limits[space]).max(axis=(0, 2)) <= _OVER_LIMITS
        point, velocity, acceleration = unstacked(start[space])
        around = np.c_[point, known[space], knots[:-6, first : index.max() + 3]]
        reach = stacked(for_arrays(space).step(point, around), around.shape[1])
        for heading in (velocity, acceleration, reach[:, -1]):
            if size := np.linalg.norm(heading):
                along, speeds = (np.tensordot(heading / size, x, 1) for x in (offsets, velocities))
                is_inside &= _is_within(
                    along, speeds * spans[:, None], heading / size @ reach, space
                )
        ahead = velocity / (np.linalg.norm(velocity) + _NO_SPEED)
        backwards = np.maximum(-np.tensordot(ahead, velocities, 1) - _NO_SPEED, 0.0)
        back = (backwards[:, -1] == 0.0) * backwards.mean(axis=1) * spans / space.tolerance
        reversals += back
        if ahead @ offsets[:, len(tried) - 1, -1] > 0.0:  # Then there is no need to back up.
            is_inside &= back <= SLACK
    if (is_good := is_inside & is_within).any():
        best = int(np.argmin(np.where(is_good, reversals, np.inf)))
        return int(index[best]), float(shift[best])
    best = int(is_inside[: len(tried)].argmax())
    return (int(index[best]), 0.0) if is_inside[best] else None


def _is_within(along: Array, slopes: Array, known: Array, space: Space) -> Array:
    before, after = slopes[:, :-1], slopes[:, 1:]
    turns = before * after < 0.0  # Between two samples, on a parabola.
    further = 0.5 * _SAMPLES[1] * before * before / np.where(turns, before - after, np.inf)
    along = np.c_[along, along[:, :-1] + further]
    slack = SLACK * space.tolerance
    return (along.max(axis=1) <= known.max() + slack) & (along.min(axis=1) >= known.min() - slack)


def _time_to_skip(
    time: float, start: Points, path: Curve, first: int, limits: dict[Space, Limits], rate: float
) -> float:
    span, longest = path.times[first] - time, 0.0
    for space, knots in path.knots.items():
        point, velocity, acceleration = unstacked(start[space])
        way = np.array(for_floats(space).step(point.tolist(), knots[:-6, first].tolist()))
        end_velocity = knots[-6:-3, first]
        gap = np.linalg.norm(way - 0.5 * span * (velocity + end_velocity))
        slip = rate * np.linalg.norm(end_velocity - velocity - span * acceleration)
        own = limits[space]
        longest = max(longest, own.move_time(float(gap)), own.braking_time(float(slip)))
    return min(_JOIN_MOVES * longest, _LONGEST_JOIN)
