"""Targets for the rows of a batch, gathered into few calls: each call has a cost of its own."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..wire.targets import Target

Array = Any


class RowTargets(NamedTuple):
    rows: Array
    arrivals_ns: Array
    stamps_ns: Array
    poses: Array  # A position and then an orientation, in each row.

    def only(self, which: Array) -> "RowTargets":
        return RowTargets(*(column[which] for column in self))


class Pending:
    def __init__(self) -> None:
        self._blocks: list[RowTargets] = []
        self._loose: list[tuple[int, int, int, tuple[float, ...]]] = []

    def __bool__(self) -> bool:
        return bool(self._blocks or self._loose)

    def add(self, block: RowTargets) -> None:
        self._pack()
        self._blocks.append(block)

    def add_one(self, row: int, arrival_ns: int, target: Target) -> None:
        pose = (*(target.position or ()), *target.orientation)
        self._loose.append((row, arrival_ns, target.stamp_ns, pose))

    def rows(self) -> set[int]:
        self._pack()
        return {row for block in self._blocks for row in block.rows.tolist()}

    def take(self, depth: int) -> list[RowTargets]:
        """Each row's newest `depth` targets, oldest first, in rounds that have a row only once."""
        self._pack()
        blocks, self._blocks = self._blocks, []
        if not (blocks and depth):
            return []
        if len(blocks) > 1:
            blocks = [RowTargets(*map(np.concatenate, zip(*blocks, strict=True)))]
        return list(_rounds(blocks[0], depth))

    def _pack(self) -> None:
        if self._loose:
            self._blocks.append(RowTargets(*map(np.array, zip(*self._loose, strict=True))))
            self._loose = []


def _rounds(targets: RowTargets, depth: int) -> Iterator[RowTargets]:
    counts = np.bincount(targets.rows)
    if (most := counts.max()) == 1:
        yield targets
        return
    order = np.argsort(targets.rows, kind="stable")
    newer = np.empty_like(order)  # How many targets its row has after it.
    newer[order] = np.cumsum(counts)[targets.rows[order]] - 1 - np.arange(len(order))
    for count in reversed(range(min(most, depth))):
        yield targets.only(newer == count)
