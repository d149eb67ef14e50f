"""The recent poses of something that moves, each with how much of it still shows. Free of ROS."""

from collections import deque

from .framed_pose import FramedPose

TRAIL_SECONDS = 3.0  # Long enough to show a move's shape, short enough not to tangle.


class Trail:
    def __init__(self) -> None:
        self._poses: deque[tuple[float, FramedPose]] = deque()

    def add(self, now: float, pose: FramedPose) -> None:
        if self._poses and self._poses[-1][1].frame != pose.frame:
            self.clear()
        if not self._poses or self._poses[-1][0] != now:  # A paused clock must not fill it.
            self._poses.append((now, pose))

    def clear(self) -> None:
        self._poses.clear()

    def faded(self, now: float) -> list[tuple[float, FramedPose]]:
        """Oldest first, each with a strength from 0 (gone) to 1 (now). Drops what has gone."""
        while self._poses and now - self._poses[0][0] >= TRAIL_SECONDS:
            self._poses.popleft()
        return [(1.0 - (now - time) / TRAIL_SECONDS, pose) for time, pose in self._poses]
