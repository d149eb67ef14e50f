"""Bodies as the rows of one table, which compiled formulas work on all at once."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from math import inf
from typing import Any

import numpy as np

from ...compiling import ZERO
from ...compiling.layout import as_row, from_row, offsets
from ...settings import Settings
from ..intake import checks
from ..intake.checks import Target, TargetRefused
from ..report import status_of
from ..sample import Sample, Status
from ..smoother import Smoother
from ..state import Body, bounds_for, new_body
from ..ticks import Ticks
from ..tracking.held_back import limit_names
from .kernels import RowKernels

Array = Any

_SETTLED = Sample._fields.index("settled") - 1
_REPORTED = (
    "heard",
    "heard_in_a_row",
    "norm_drift",
    "renormalizations",
    "is_held_back",
    "clock_offset",
)


class Table:
    def __init__(
        self, kernels: RowKernels, settings: Settings, ticks: Ticks, bodies: list[Body]
    ) -> None:
        self.ticks, self.settings = ticks, settings
        self._kernels, self._example = kernels, new_body(settings)
        self._offsets = offsets(self._example)
        self._rows = self._laid_out(list(map(as_row, bodies)))
        self._all = np.arange(len(bodies))
        self._has_begun = (self._column("orientation", "is_shown") > 0.0) & (ticks.ticked > -inf)
        self._is_held = bodies[0].is_held

    def __len__(self) -> int:
        return len(self._all)

    def body(self, row: int) -> Body:
        """A copy of one row."""
        body: Body = from_row(self._example, iter(self._rows[row].tolist()))
        return body

    def has_begun(self, row: int) -> bool:
        return bool(self._has_begun[row])

    def grow(self, count: int) -> None:
        """The new rows are copies of the first."""
        added = np.zeros(count - len(self), int)
        self._rows = self._laid_out(self._rows[np.r_[self._all, added]])
        self._all, self._has_begun = np.arange(count), np.r_[self._has_begun, added > 0]

    def set_targets(
        self, now_ns: int, rows: Array, quats: Array, places: Array | None, stamps_ns: Array | None
    ) -> dict[int, TargetRefused]:
        now, ticks = self._read_time(now_ns, False), self.ticks
        stamps = np.full(len(rows), np.nan)
        if stamps_ns is not None:
            stamps = np.where(stamps_ns == 0, stamps, (stamps_ns - ticks.epoch_ns) * 1e-9)
        none, has_place = np.zeros((3, len(rows))), np.full(len(rows), places is not None)
        target = (
            quats.T,
            none if places is None else places.T,
            none,
            none,
            has_place,
            *(none[:2] > 0),
        )
        leads = ticks.lead(now) * self._has_begun[rows]
        verdicts = self._kernels.take(self._rows, rows, now, leads, stamps, *target)[0]
        verdicts, refusals = np.broadcast_to(verdicts, len(rows)), {}
        for index in np.flatnonzero(verdicts).tolist():
            row, place = int(rows[index]), ZERO if places is None else places[index].tolist()
            refused = Target(quats[index].tolist(), place)
            refusals[row] = checks.refusal(verdicts[index], self.body(row), refused)
        return refusals

    def step(self, now_ns: int) -> list[Array]:
        """A Sample's fields from the orientation on, with a column for each row."""
        ticks, has_begun = self.ticks, self._has_begun
        gap_ns = now_ns - ticks.tick_ns
        time = gap_ns * 1e-9 if 0 < gap_ns <= ticks.plain_ns else self._judge_gap(now_ns)
        ticks.tick_ns, times = now_ns, time * has_begun
        is_known, is_shown = (
            self._rows[:, self._offsets["position", x]] for x in ("is_known", "is_shown")
        )
        if not self._is_held:
            is_shown[:] = is_known
            self._column("orientation", "is_shown")[:] = self._column("orientation", "is_known")
        np.greater(self._column("orientation", "is_shown"), 0.0, out=has_begun)
        rows = self._all if has_begun.all() else np.flatnonzero(has_begun)
        times = times if rows is self._all else times[rows]
        fields = self._kernels.tick(self._rows, rows, 0.0, times, times)[1:-1]
        results = [np.asarray(field) for field in fields]
        if rows is not self._all:
            for index, some in enumerate(results):
                full = np.full((*some.shape[:-1], len(self)), np.nan if some.ndim > 1 else False)
                full[..., rows], results[index] = some, full
        if not is_shown.all():
            results[1][:, is_shown == 0.0] = np.nan
            results[_SETTLED] &= is_shown == is_known
        return results

    def reset(self, rows: Array) -> None:
        kept = [self._offsets[name,] for name in ("renormalizations", "norm_drift")]
        fresh = replace(
            new_body(self.settings), is_held=self._is_held, longest_step=self.ticks.longest_step
        )
        counts = self._rows[np.ix_(rows, kept)]
        self._rows[rows] = as_row(fresh)
        self._rows[np.ix_(rows, kept)], self._has_begun[rows] = counts, False

    def hold(self) -> None:
        self._is_held = True
        self._kernels.stop_for_hold(self._rows, self._all, True, True)

    def resume(self) -> None:
        if self._is_held:
            self._is_held = self._column("is_held")[:] = False
            self._kernels.start_afresh(self._rows, self._all, True, True, False)

    def configure(self, new: Settings) -> None:
        old, self.settings = self.settings, new
        if new.rate != old.rate:
            self.ticks.expect(new.rate)
        before, after = new_body(old), new_body(new)
        if bounds_for(new) != bounds_for(old):
            limits = after.orientation.limits, after.position.limits
            self._kernels.take_limits(self._rows, self._all, *limits)
        # What differs between two new bodies is what the settings decide.
        were, are = np.array(as_row(before)), np.array(as_row(after))
        decided = (were != are) & ~(np.isnan(were) & np.isnan(are))
        self._rows[:, decided] = are[decided]
        if new.mode != old.mode:
            self._kernels.leave_streams(self._rows, self._all, old.mode == "slerp")

    def status(self, row: int) -> Status:
        return self.statuses([row])[0]

    def statuses(self, rows: Sequence[int]) -> list[Status]:
        """One body stands for each row in turn, and is given only what a status reads."""
        names, ticks = limit_names(self._kernels.spaces), self.ticks
        body, ticked, found = new_body(self.settings), ticks.ticked, []
        chosen = self._rows[list(rows)]
        numbers = chosen[:, [self._offsets[name,] for name in _REPORTED]].tolist()
        firsts = self._offsets["orientation", "blame"], self._offsets["position", "blame"]
        blames = (chosen[:, first : first + len(ZERO)].tolist() for first in firsts)
        for row, own, *blame in zip(rows, numbers, *blames, strict=True):
            for name, number in zip(_REPORTED, own, strict=True):
                setattr(body, name, number)
            body.orientation.blame, body.position.blame = blame
            body.is_held, body.is_held_back = self._is_held, bool(body.is_held_back)
            now = ticked if self._has_begun[row] else -inf
            found.append(status_of(body, now, names, refused={}, stalls=ticks.stalls))
        return found

    def _laid_out(self, rows: Array) -> Array:
        """numba takes a row at a time, and NumPy a field at a time."""
        return np.array(rows, order="C" if self._kernels.uses_numba else "F")

    def _column(self, *path: str) -> Array:
        return self._rows[:, self._offsets[path]]

    def _read_time(self, now_ns: int, is_tick: bool) -> float:
        now, has_jumped = self.ticks.read(now_ns, is_tick)
        if has_jumped:
            self._kernels.forget_streams(self._rows, self._all)
        return now

    def _judge_gap(self, now_ns: int) -> Array:
        self._read_time(now_ns, True)
        ticks, kernels = self.ticks, self._kernels
        if ticks.ticked == -inf or now_ns <= ticks.tick_ns:
            return 0.0
        gap = (now_ns - ticks.tick_ns) * 1e-9
        time, is_stall = ticks.judge(gap)
        self._column("longest_step")[:] = ticks.longest_step
        if is_stall:
            kernels.start_afresh(self._rows, self._all, True, True, True)
        elif time < gap:
            is_slow = kernels.travel(self._rows, self._all, gap) <= ticks.longest_step
            return np.where(is_slow, gap, time)
        return time


def smoother_of(table: Table, row: int) -> Smoother:
    smoother = Smoother(table.settings)
    engine = smoother._engine
    engine.body, engine.ticks = table.body(row), deepcopy(table.ticks)
    smoother._is_held = engine.body.is_held
    if not table.has_begun(row):
        engine.ticks.stop()
    return smoother
