"""The part of a path that the output has still to travel. Free of ROS."""

from collections.abc import Sequence

import numpy as np

from .framed_pose import FramedPose

# A turn counts as the move of two points this far from the origin, about the drawn body's size.
_LEVER_METRES = 0.1
_LEVERS = ((0.0, 0.0, 0.0), (_LEVER_METRES, 0.0, 0.0), (0.0, _LEVER_METRES, 0.0))
# Legs whose distances from the output differ by less are equally near, and the first wins:
# a path that crosses or repeats itself must not lose a lap.
_EQUALLY_NEAR_METRES = 0.005
# A path that starts further from now than this is on another clock, or counted from zero.
_OTHER_CLOCK_SECONDS = 10.0


def _coordinates(pose: FramedPose) -> list[float]:
    return [x for lever in _LEVERS for x in pose.point(lever)]


class PendingPath:
    """Limits and holds stretch a path's clock, so its stamps only bound how far it has come."""

    def __init__(self, now: float, times: Sequence[float], poses: Sequence[FramedPose]) -> None:
        self._poses = list(poses)
        self._points = np.array([_coordinates(pose) for pose in poses])
        self._times = np.array(times)
        if abs(times[0] - now) > _OTHER_CLOCK_SECONDS and not times[0] < now < times[-1]:
            self._times += now - times[0]
        self._next = self._first_not_due(now)

    @property
    def remaining(self) -> list[FramedPose]:
        """Never empty: the last waypoint stays."""
        return self._poses[self._next :]

    def advance(self, now: float, output: FramedPose) -> None:
        here, latest = np.array(_coordinates(output)), self._first_not_due(now)
        if latest <= self._next:
            return
        legs = np.arange(self._next, latest + 1)
        starts, ends = self._points[np.maximum(legs - 1, 0)], self._points[legs]
        spans = ends - starts
        lengths_squared = np.maximum((spans**2).sum(axis=1), np.finfo(float).eps)
        shares = np.clip(((here - starts) * spans).sum(axis=1) / lengths_squared, 0.0, 1.0)
        distances = np.linalg.norm(starts + shares[:, None] * spans - here, axis=1)
        self._next += int(np.argmax(distances <= distances.min() + _EQUALLY_NEAR_METRES))
        reached = np.linalg.norm(self._points[self._next] - here) < _EQUALLY_NEAR_METRES
        if reached and self._next < latest:
            self._next += 1

    def _first_not_due(self, now: float) -> int:
        return min(int(self._times.searchsorted(now)), len(self._poses) - 1)
