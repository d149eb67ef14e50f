"""A path's gripper values, by the path's own clock."""

from collections import deque

import numpy as np

from .curve import Array

# No gripper opens and closes again in this many seconds.
_CHATTER = 0.3


class Grips:
    def __init__(self) -> None:
        self._changes: deque[tuple[float, tuple[float, ...]]] = deque()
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
            # Chunks disagree a little on when to grip. What is done is not undone.
            again = [
                k
                for k, (time, values) in enumerate(new)
                if values == self._given and now < time <= now + _CHATTER
            ]
            is_chatter = again and not self._changes and new[again[0] - 1][0] <= now
            self._changes += new[again[0] :] if is_chatter else new

    def reach(self, time: float) -> tuple[float, ...] | None:
        """The newest values that are due, if they were not given before."""
        values = None
        while self._changes and self._changes[0][0] <= time:
            values = self._given = self._changes.popleft()[1]
        return values
