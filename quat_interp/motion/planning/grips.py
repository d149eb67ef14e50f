"""A path's gripper values, by the path's own clock."""

from bisect import bisect_right
from collections import deque
from operator import itemgetter

import numpy as np

from .curve import Array

Change = tuple[float, tuple[float, ...]]  # When, and to which values.

# No gripper opens and closes again in this many seconds.
_CHATTER = 0.3


class Grips:
    def __init__(self) -> None:
        self._changes: deque[Change] = deque()
        self._given: tuple[float, ...] | None = None

    def replace(self, now: float, times: Array, grippers: Array | None) -> None:
        """A new path replaces those from its first time on."""
        while self._changes and self._changes[-1][0] >= times[0]:
            self._changes.pop()
        if grippers is not None:
            changes = np.r_[True, np.diff(grippers, axis=0).any(axis=1)]
            new = list(
                zip(times[changes].tolist(), map(tuple, grippers[changes].tolist()), strict=True)
            )
            self._changes += new[self._undone(now, new) :]

    def _undone(self, now: float, new: list[Change]) -> int:
        """How many changes to skip. Chunks disagree on when to grip, and none may undo a grip
        only to repeat it.
        """
        first = max(bisect_right(new, now, key=itemgetter(0)) - 1, 0)
        before = self._changes[-1][1] if self._changes else self._given
        if first + 1 < len(new) and new[first + 1][1] == before:
            return first + (new[first + 1][0] - max(new[first][0], now) <= _CHATTER)
        return 0

    def reach(self, time: float) -> tuple[float, ...] | None:
        """The newest values that are due, if they were not given before."""
        values = None
        while self._changes and self._changes[0][0] <= time:
            values = self._given = self._changes.popleft()[1]
        return values
