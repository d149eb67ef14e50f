"""The newest transform of each frame. The view shows only the present, so it keeps no history."""

import math

from .framed_pose import IDENTITY, ORIGIN, FramedPose

STATIC = math.inf  # The time of a transform that never gets old.


class LatestTf:
    def __init__(self) -> None:
        self._links: dict[str, tuple[FramedPose, float]] = {}

    def set(self, child: str, pose: FramedPose, time: float) -> None:
        self._links[child] = pose, time

    def forget_moving(self) -> None:
        self._links = {child: link for child, link in self._links.items() if link[1] == STATIC}

    def link(self, child: str, since: float) -> FramedPose | None:
        """`child` in its own parent, if that was heard at or after `since`."""
        pose, time = self._links.get(child, (None, -math.inf))
        return pose if time >= since else None

    def look_up(self, parent: str, frame: str, since: float) -> tuple[FramedPose, float] | None:
        """`frame` in `parent`, and the time of the oldest link between them.

        None if they are not joined by links that were heard at or after `since`.
        """
        above_parent = self._in_ancestors(parent, since)
        for ancestor, (pose, time) in self._in_ancestors(frame, since).items():
            if ancestor in above_parent:
                parent_pose, parent_time = above_parent[ancestor]
                return parent_pose.inverse(parent).carry(pose), min(time, parent_time)
        return None

    def _in_ancestors(self, frame: str, since: float) -> dict[str, tuple[FramedPose, float]]:
        """`frame` in itself and in each frame above it, nearest first."""
        pose, time = FramedPose(frame, IDENTITY, ORIGIN), STATIC
        found = {}
        while pose.frame not in found:  # A broken tree may hold a loop.
            found[pose.frame] = pose, time
            if link := self.link(pose.frame, since):
                pose, time = link.carry(pose), min(time, self._links[pose.frame][1])
        return found
