"""Makes one curve of what is being played and a new path."""

from math import hypot, sqrt

import numpy as np

from ..spaces import Space
from ..tracking.limits import Limits
from .curve import Array, Curve, Points, at_rest, distances, knots_through, unstacked
from .geometry import for_arrays
from .joining import LATER, join
from .knots import SLACK

_SHORTEST_PIECE = 1e-3  # Seconds.
# Old paths end one by one, so on average half a path more overlaps than their lengths say. It
# counts for less, since a path's last poses are its least certain. It fades out over this
# many seconds, as a step would be a kink that the path must slow for.
_LAST_PATH, _FADE = 0.3, 0.1
_MOST_BLENDED = 20  # Paths that a blend is taken to hold, so that a new one always counts.
# The way to a path has no stamps, so a low `path_speed` makes it at most this many times as long
# as the fastest move.
_SLOWEST_LEAD_IN = 2.5
_TIMES_TRIED = 33  # For the nearest: 10 ms apart on a path that is 0.3 s old.
_KNOWN_AHEAD = 50  # Waypoints of the old curve that show how far a join may go.


def from_rest(
    time: float,
    here: Points,
    times: Array,
    points: Points,
    limits: dict[Space, Limits],
    speed: float,
) -> tuple[Curve, float]:
    """The curve from `here`, and when it reaches the path. It starts at `time` or before.

    If the path has begun, it is taken up at the nearest waypoint whose time has come, so that a
    late start cuts no corner.
    """
    first, start = int(np.searchsorted(times, time, "right")), time
    if first:
        away = {s: distances(s, here[s], p[:, :first]) / s.tolerance for s, p in points.items()}
        first -= 1 + int(np.max(list(away.values()), axis=0)[::-1].argmin())
        start = float(times[first])
        if first + 1 < len(times) and _stands_in(here, points, first):
            first += 1  # The output stands in for that waypoint.
        else:
            path = Curve.through(times[first:], {s: p[:, first:] for s, p in points.items()}, True)
            moves = [limits[s].move_time(away[s][first] * s.tolerance) for s in points]
            lead_in = start - max(max(moves) * min(_SLOWEST_LEAD_IN * speed, 1.0), _SHORTEST_PIECE)
            return _headed(lead_in, {s: at_rest(here[s]) for s in points}, path, 0, 0.0), start
    start = min(start, times[first] - _SHORTEST_PIECE)
    points = {s: np.c_[here[s], p[:, first:]] for s, p in points.items()}
    return Curve.through(np.r_[start, times[first:]], points, True), start


def _stands_in(here: Points, points: Points, index: int) -> bool:
    """Whether `here` is near this waypoint, or already on the way to the next."""
    waypoint, after = ({s: p[:, k] for s, p in points.items()} for k in (index, index + 1))
    behind, ahead, leg = (
        hypot(*(distances(s, a[s], b[s]) / s.tolerance for s in points))
        for a, b in ((here, waypoint), (here, after), (waypoint, after))
    )
    # The ellipse is half a leg wide on each side, as the circle round the waypoint is.
    return behind <= max(SLACK, 0.5 * leg) or behind + ahead <= sqrt(2.0) * leg


def nearest_time(here: Points, times: Array, points: Points, least: float, most: float) -> float:
    """The time from `least` to `most` at which the waypoints' legs pass nearest to `here`."""
    tried, squares = np.linspace(least, most, _TIMES_TRIED), np.zeros(_TIMES_TRIED)
    for space, rows in points.items():
        for axis in for_arrays(space).step(here[space], rows):
            squares += (np.interp(tried, times, axis) / space.tolerance) ** 2
    return float(tried[squares.argmin()])


def kept_part(old: Curve, time: float, until: float) -> Curve:
    """`old` from `time` to its last waypoint before `until`, which may be only that one state."""
    first = np.searchsorted(old.times, time + 1e-6)
    kept = slice(first, max(np.searchsorted(old.times, until - 1e-6), first))
    knots = {
        space: np.c_[np.concatenate(state), rows[:, kept]]
        for (space, rows), state in zip(old.knots.items(), old.states_at(time), strict=True)
    }
    return Curve(np.r_[time, old.times[kept]], knots)


def known_points(old: Curve, time: float) -> Points:
    first = old.piece_at(time)
    return {s: rows[:-6, first : first + _KNOWN_AHEAD] for s, rows in old.knots.items()}


def blended(
    old: Curve, time: float, lost: float, blend: float, times: Array, points: Points
) -> tuple[Array, Points]:
    """Waypoints after `time`, each drawn towards `old` by less the later it is.

    `old` has `lost` seconds on its stamps. A sender that took no notice is as much further along
    it, so like is blended with like by shifting `old` to where it fits best.
    """
    points = {space: rows[:, times > time] for space, rows in points.items()}
    times = times[times > time]
    if lost > np.ptp(times[:2]):  # Less than a waypoint's worth would be lost in the noise.
        old = Curve(old.times - _best_shift(old, lost, times, points), old.knots)
    blend = min(blend, old.end - time)
    if blend <= 0.0:
        return times, points
    # `old` is itself a blend of as many paths as still overlap, and counts for that many.
    period = max(times[-1] - old.end, blend / _MOST_BLENDED)
    left = np.maximum(time + blend - times, 0.0)
    former_paths = left / period + _LAST_PATH * np.minimum(left / _FADE, 1.0)
    shares = former_paths / (1.0 + former_paths)
    count = int(np.count_nonzero(shares > 0.0))
    result = {space: rows.copy() for space, rows in points.items()}
    for space, former in old.points_at(times[:count]).items() if count else ():
        if space in points:
            geometry, rows = for_arrays(space), points[space][:, :count]
            way = np.array(geometry.step(rows, former))
            result[space][:, :count] = geometry.move(rows, way * shares[:count])
    return times, result


def _best_shift(old: Curve, most: float, times: Array, points: Points) -> float:
    """How much further along `old` the waypoints lie, by the mean square over their overlap."""
    shifts = np.linspace(0.0, most, _TIMES_TRIED)
    tried = times + shifts[:, None]
    squares = np.zeros(tried.shape)
    for space in filter(old.knots.__contains__, points):
        step, first = for_arrays(space).step, points[space][:, 0]
        for former, new in zip(
            step(first, old.knots[space][:-6]), step(first, points[space]), strict=True
        ):
            squares += ((np.interp(tried, old.times, former) - new) / space.tolerance) ** 2
    overlaps = (tried <= old.end) | (times == times[0])
    return float(shifts[np.average(squares, axis=1, weights=overlaps).argmin()])


def continued(
    head: Curve,
    path: Curve,
    known: Points,
    limits: dict[Space, Limits],
    rate: float,
    is_gentle: bool,
) -> tuple[Curve, float] | None:
    """`head`, then `path`, and how much later that is played. None if they cannot be joined.

    At a `rate` of 0, no waypoint is passed over.
    """
    seam = {space: head.knots[space][:, -1] for space in path.knots}
    later = LATER if len(head.times) == 1 else LATER[:1]
    joined = join(head.end, seam, path, known, limits, rate, later, is_gentle)
    # The piece in play is left as it is. Further on, the curve is free to round the seam.
    is_free = len(head.times) > 2
    if joined is None and not is_free:
        return None
    first, shift = joined or (0, 0.0)
    curve = _headed(head.times, {s: head.knots[s] for s in path.knots}, path, first, shift)
    if is_free:
        at = len(head.times) - 1
        around, ends = slice(at - 2, at + 4), slice(at, min(at + 2, len(curve.times) - 1))
        for space, knots in curve.knots.items():
            rounded = knots_through(space, curve.times[around], unstacked(knots[:, around])[0])
            knots[:, ends] = rounded[:, 2 : 2 + ends.stop - at]
    return curve, shift


def _headed(times: Array | float, knots: Points, path: Curve, first: int, shift: float) -> Curve:
    joined = {space: np.c_[knots[space], rows[:, first:]] for space, rows in path.knots.items()}
    return Curve(np.r_[times, path.times[first:] + shift], joined)
