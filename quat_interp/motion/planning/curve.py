"""A path's geometry: quintic pieces through its waypoints, whatever the pace it is played at."""

from bisect import bisect_right
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..spaces import Space
from ..tracking.limits import Limits
from .geometry import for_arrays, for_floats

Array = NDArray[Any]
# For each channel that the path moves, by its space: one column for each waypoint.
Points = dict[Space, Array]

# Rounding in a dense path would look like motion, and slow it. So waypoints are thinned to the
# first of these spacings, in seconds, and then to the next wherever the curve misses one that was
# left out by more than this share of the tolerance.
_SPACINGS = (0.045, 0.02, 0.008, 1e-10)
_THINNING_SLACK = 0.4
# A quintic that stops from its mean speed has a jerk of 36 speed / time**2. Past 2**3 times the
# limit, slowing it enough would cost as much time as easing it does.
_SURGE = 36.0 / 2.0**3
# Up to this many waypoints, a Python loop beats NumPy's cost for each operation.
_FEW = 32


def stacked(parts: Any, count: int) -> Array:
    """The nested result of a compiled function as rows."""
    rows = [row for part in parts for row in (part if isinstance(part, tuple) else (part,))]
    result = np.empty((len(rows), count))
    for index, row in enumerate(rows):
        result[index] = row
    return result


def unstacked(knots: Array) -> tuple[Array, Array, Array]:
    return knots[:-6], knots[-6:-3], knots[-3:]


def at_rest(points: Array) -> Array:
    return np.concatenate((points, np.zeros((6, *points.shape[1:]))))


def distances(space: Space, a: Array, b: Array) -> Array:
    return np.linalg.norm(np.array(for_arrays(space).step(a, b)), axis=0)


def terms_between(space: Space, start: Array, end: Array, spans: Array) -> Array:
    start = np.broadcast_to(start, end.shape)
    return _for_each(space, "fit", *unstacked(start), *unstacked(end), spans)


def _for_each(space: Space, operation: str, *columns: Array) -> Array:
    count = columns[0].shape[-1]
    if count > _FEW:
        return stacked(getattr(for_arrays(space), operation)(*columns), count)
    results = map(getattr(for_floats(space), operation), *(x.T.tolist() for x in columns))
    return np.array([_flat(x) for x in results]).T


def _flat(parts: Any) -> Any:
    return parts if isinstance(parts[0], float) else [x for part in parts for x in part]


def knots_through(space: Space, times: Array, points: Array) -> Array:
    """Point, velocity and acceleration at each waypoint, as rows. The ends carry straight on."""
    geometry, count = for_arrays(space), len(times)
    places = np.zeros((3, count))
    places[:, 1:] = np.cumsum(geometry.step(points[:, :-1], points[:, 1:]), axis=1)
    around = np.clip(np.arange(count) + np.arange(-2, 3)[:, None], 0, count - 1)
    neighbours = places[:, around].swapaxes(0, 1)
    return _for_each(space, "knot", points, np.zeros(count), times[around], *neighbours)


class Curve:
    """`knots` has the rows of `knots_through` for each channel. Times are on the path's clock."""

    def __init__(self, times: Array, knots: Points) -> None:
        self.times, self.knots = times, knots
        self._times: list[float] = times.tolist()
        self.end = self._times[-1]
        self.end_easing = 0.0  # How much later than its stamp the last piece ends, to stop gently.
        self._piece: tuple[int, list[Any]] = -1, []

    @classmethod
    def through(cls, times: Array, points: Points, starts_at_rest: bool) -> "Curve":
        """It ends at rest."""
        kept, is_loose = np.zeros(len(times), bool), np.ones(len(times), bool)
        kept[[0, -1]] = True
        for spacing in _SPACINGS:
            kept |= is_loose & np.r_[True, np.diff((times - times[0]) // spacing) > 0]
            knots = {s: knots_through(s, times[kept], p[:, kept]) for s, p in points.items()}
            for rows in knots.values():
                rows[-6:, [0, -1] if starts_at_rest else -1] = 0.0
            curve, left_out = cls(times[kept], knots), np.flatnonzero(~kept)
            if not len(left_out) or spacing == _SPACINGS[-1]:
                break
            passed, pieces = curve.points_at(times[left_out]), np.cumsum(kept) - 1
            is_missed = np.logical_or.reduce(
                [
                    distances(s, passed[s], p[:, left_out]) > _THINNING_SLACK * s.tolerance
                    for s, p in points.items()
                ]
            )
            if not is_missed.any():
                break
            is_loose = np.isin(pieces, pieces[left_out[is_missed]])
        return curve

    def with_stops_eased(self, limits: dict[Space, Limits], since: float) -> "Curve":
        """Pieces after `since` that stop or start too sharply for the limits take twice as long.

        To be on time, such a piece must surge before it stops. It will be late anyway, and in twice
        the time it only slows.
        """
        spans = np.diff(self.times)
        is_sharp, is_stop = np.zeros(len(spans), bool), self.times[:-1] >= since
        for space, knots in self.knots.items():
            speeds, pushes = (np.linalg.norm(rows, axis=0) for rows in unstacked(knots)[1:])
            steps = stacked(for_arrays(space).step(knots[:-6, :-1], knots[:-6, 1:]), len(spans))
            # Only a straight and steady piece keeps its shape when its time changes.
            velocities = knots[-6:-3, :-1] + knots[-6:-3, 1:]
            uneven = (
                np.linalg.norm(velocities * spans - steps, axis=0)
                + (pushes[:-1] + pushes[1:]) * spans**2 / 4
            )
            is_stop &= (speeds[:-1] * speeds[1:] == 0.0) & (uneven <= space.tolerance)
            is_sharp |= _SURGE * (speeds[:-1] + speeds[1:]) > limits[space].jerk * spans**2
        eased = Curve(self.times + np.r_[0.0, np.cumsum(spans * (is_sharp & is_stop))], self.knots)
        eased.end_easing = float(spans[-1] * (is_sharp & is_stop)[-1])
        return eased

    def with_end_on_time(self) -> "Curve":
        return Curve(np.r_[self.times[:-1], self.end - self.end_easing], self.knots)

    def piece_at(self, time: float) -> int:
        return min(max(bisect_right(self._times, time) - 1, 0), len(self._times) - 2)

    def terms(self, space: Space, pieces: Array) -> Array:
        knots, spans = self.knots[space], self.times[pieces + 1] - self.times[pieces]
        return terms_between(space, knots[:, pieces], knots[:, pieces + 1], spans)

    def points_at(self, times: Array) -> Points:
        pieces = np.clip(np.searchsorted(self.times, times, "right") - 1, 0, len(self.times) - 2)
        into = times - self.times[pieces]
        return {
            space: np.array(
                for_arrays(space).on_piece(knots[:-6, pieces], self.terms(space, pieces), into)[0]
            )
            for space, knots in self.knots.items()
        }

    def states_at(self, time: float) -> list[Any]:
        """Each channel's point, velocity and acceleration."""
        index = self.piece_at(time)
        start = self._times[index]
        if index != self._piece[0]:
            span, pieces = self._times[index + 1] - start, []
            for space, knots in self.knots.items():
                first, second = map(unstacked, knots[:, index : index + 2].T.tolist())
                geometry = for_floats(space)
                pieces.append((space, tuple(first[0]), geometry.fit(*first, *second, span)))
            self._piece = index, pieces
        into = min(time, self.end) - start
        return [for_floats(s).on_piece(base, terms, into)[:3] for s, base, terms in self._piece[1]]
