"""Bodies as one Smoother each: for waypoints, which stay in Python, and for a few rows."""

from collections.abc import Sequence
from copy import deepcopy
from math import nan
from typing import Any

import numpy as np

from ...settings import Settings
from ..intake.checks import TargetRefused
from ..sample import Sample, Status
from ..smoother import Smoother

Array = Any

_NOWHERE = (nan,) * 3
_NO_SAMPLE = Sample(0, (nan,) * 4, _NOWHERE, _NOWHERE, _NOWHERE, False, _NOWHERE, _NOWHERE)


class Singles:
    def __init__(self, settings: Settings, smoothers: list[Smoother]) -> None:
        self.settings, self.smoothers = settings, smoothers

    def __len__(self) -> int:
        return len(self.smoothers)

    def grow(self, count: int) -> None:
        """The new rows are copies of the first."""
        self.smoothers += [deepcopy(self.smoothers[0]) for _ in range(count - len(self))]

    def set_targets(
        self, now_ns: int, rows: Array, quats: Array, places: Array | None, stamps_ns: Array | None
    ) -> dict[int, TargetRefused]:
        refusals = {}
        columns = (
            [None] * len(rows) if x is None else x.tolist()
            for x in (rows, quats, places, stamps_ns)
        )
        for row, orientation, position, stamp_ns in zip(*columns, strict=True):
            try:
                self.smoothers[row].set_target(now_ns, orientation, position, stamp_ns=stamp_ns)
            except TargetRefused as refusal:
                refusals[row] = refusal
        return refusals

    def step(self, now_ns: int) -> list[Array]:
        samples = [smoother.step(now_ns) or _NO_SAMPLE for smoother in self.smoothers]
        _, quats, places, *others, _ = zip(*samples, strict=True)
        return [np.array(x).T for x in (quats, [place or _NOWHERE for place in places], *others)]

    def reset(self, rows: Array) -> None:
        settings = self.settings
        for row in rows.tolist():
            self.smoothers[row].reset()
            if settings.relative and settings.start_orientation:  # No target says where to start.
                self.smoothers[row].start_at(settings.start_orientation, settings.start_position)

    def hold(self) -> None:
        for smoother in self.smoothers:
            smoother.hold()

    def resume(self) -> None:
        for smoother in self.smoothers:
            smoother.resume()

    def configure(self, new: Settings) -> None:
        self.settings = new
        for smoother in self.smoothers:
            smoother.configure(new)

    def status(self, row: int) -> Status:
        return self.smoothers[row].status()

    def statuses(self, rows: Sequence[int]) -> list[Status]:
        return list(map(self.status, rows))
