"""A path's gripper values, by the path's own clock."""

from collections import deque

import numpy as np

from .curve import Array


class Grips:
    def __init__(self) -> None:
        self._changes: deque[tuple[float, tuple[float, ...]]] = deque()

    def replace(self, times: Array, grippers: Array | None) -> None:
        """A new path replaces those from its first time on."""
        while self._changes and self._changes[-1][0] >= times[0]:
            self._changes.pop()
        if grippers is not None:
            changes = np.r_[True, np.diff(grippers, axis=0).any(axis=1)]
            values = map(tuple, grippers[changes].tolist())
            self._changes += zip(times[changes].tolist(), values, strict=True)

    def reach(self, time: float) -> tuple[float, ...] | None:
        """The newest values that are due, if they were not given before."""
        values = None
        while self._changes and self._changes[0][0] <= time:
            values = self._changes.popleft()[1]
        return values
