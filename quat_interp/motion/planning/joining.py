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
# A small gap is closed gently: by a way that could be played at 1 over this times the pace.
_GENTLE = 0.5
_EARLY = 0.005  # Seconds by which it may lead the path more than the shortest way does.
_NO_SPEED = 1e-9


def join(
    time: float,
    start: Points,
    path: Curve,
    known: Points,
    limits: dict[Space, Limits],
    rate: float,
    later: Array,
    is_gentle: bool,
) -> tuple[int, float] | None:
    """The first waypoint to keep and how much later to play it, from the knot `start` at `time`.

    The way there keeps within the range of the `known` points, and backs up only if the path lies
    behind. Where it can, it is within the limits at `rate`. None if there is no such way.
    """
    first = int(np.searchsorted(path.times, time + 1e-6))
    if first == len(path.times):
        return None
    horizon = time + rate * _time_to_skip(time, start, path, first, limits, rate)
    last = min(int(np.searchsorted(path.times, horizon - 1e-9)), len(path.times) - 1)
    tried = np.unique(np.linspace(first, max(first, last), _MOST_TRIED).round().astype(int))
    index, shift = np.tile(tried, len(later)), np.repeat(rate * later, len(tried))
    judged = [
        _judge(space, time, start[space], path, known[space], limits[space], index, shift)
        for space in path.knots
    ]
    is_unsafe, demand, force, reversal, lead, stray = np.max(judged, axis=0)
    is_good = (is_unsafe == 0.0) & (rate * demand <= _OVER_LIMITS)
    if not is_good.any():
        best = int(is_unsafe[: len(tried)].argmin())
        return None if is_unsafe[best] else (int(index[best]), 0.0)
    soonest = np.where(is_good, reversal, np.inf).argmin()
    # A longer way will do if it backs up no more, gets no further ahead, and cuts no corner.
    is_good &= lead <= lead[soonest] + _EARLY
    is_good &= (shift == shift[soonest]) & (reversal <= reversal[soonest])
    is_good &= (stray <= stray[soonest] + 1.0) & (rate * force <= _GENTLE)
    best = int(is_good.argmax() if is_gentle and is_good.any() else soonest)
    return int(index[best]), float(shift[best])


def _judge(
    space: Space,
    time: float,
    start: Array,
    path: Curve,
    known: Array,
    limits: Limits,
    index: Array,
    shift: Array,
) -> tuple[Array, ...]:
    """One channel's way to each waypoint of `index`, played `shift` later.

    Gives whether it is unsafe; its demand on all the limits, and on acceleration and jerk alone;
    how far it backs up; the seconds by which it leads the path; and how far it strays from it.
    Distances are in tolerances.
    """
    knots, spans = path.knots[space], path.times[index] + shift - time
    into = spans[:, None] * _SAMPLES
    terms = terms_between(space, start[:, None], knots[:, index], spans)
    offsets, velocities, sizes = map(
        np.array, for_arrays(space).derivatives(terms[..., None], into)
    )
    point, velocity, acceleration = unstacked(start)
    around = np.c_[known, knots[:-6, : index.max() + 3]]
    steps = stacked(for_arrays(space).step(point, around), around.shape[1])
    old, waypoints = np.split(steps, [known.shape[1]], axis=1)
    reach = np.c_[np.zeros(3), old, waypoints[:, index[0] :]]

    is_unsafe = np.zeros(len(index), bool)
    for heading in (velocity, acceleration, reach[:, -1]):
        if size := np.linalg.norm(heading):
            along, speeds = (np.tensordot(heading / size, x, 1) for x in (offsets, velocities))
            is_unsafe |= ~_is_within(along, speeds * spans[:, None], heading / size @ reach, space)
    ahead = velocity / (np.linalg.norm(velocity) + _NO_SPEED)
    backwards = np.maximum(-np.tensordot(ahead, velocities, 1) - _NO_SPEED, 0.0)
    reversal = (backwards[:, -1] == 0.0) * backwards.mean(axis=1) * spans / space.tolerance
    if ahead @ offsets[:, -1, -1] > 0.0:  # The path lies ahead, so there is no need to back up.
        is_unsafe |= reversal > SLACK
    on_path = [np.interp(time + into - shift[:, None], path.times[: len(x)], x) for x in waypoints]
    off_path, speed = offsets - on_path, np.linalg.norm(velocity) + space.tolerance
    lead = np.tensordot(ahead, off_path, 1).max(axis=1) / speed
    stray = np.linalg.norm(off_path, axis=0).max(axis=1) / space.tolerance
    demand = demands(sizes, limits).max(axis=2)
    return is_unsafe, demand.max(axis=0), demand[1:].max(axis=0), reversal, lead, stray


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
