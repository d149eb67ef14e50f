"""The engine behind the bodies of target_tf: one batch, with a row for each."""

import heapq
import math
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...motion import Sample, Samples, Smoother, TargetRefused
from ...motion.batch.live import LiveBatch
from ...settings import Settings
from ..wire.targets import Target
from ..wire.transforms import as_target
from .background_compiler import kernels_if_ready
from .body import BodyContext
from .pending import Pending, RowTargets

Array = Any

_LOWEST_RATE = 0.1  # The least that `rate` may be, for when tf_rate is 0.
_SINGLES_AT_ONCE = 16  # Between two checks of the time. Their targets take up to 2 ms.
_MANY_NEW_BODIES = 100  # More new bodies than one tick has the time to make.
# A table takes targets once a tick, as a call costs the same for one row as for a hundred. Where
# ticks are slow it takes them this often, to keep their times of arrival.
_LONGEST_BATCHING_NS = 10_000_000


def _settings_for_bodies(settings: Settings) -> Settings:
    """Bodies tick when /tf is due, start on their first target, and never leave /tf silent."""
    return settings.changed(
        rate=max(min(settings.rate, settings.tf_rate), _LOWEST_RATE),
        start_orientation=None,
        start_position=None,
        relative=False,
        stop_when_stale=False,
    )


class BodyRows:
    """`heard_ns` is when each row last took a target."""

    def __init__(self, context: BodyContext) -> None:
        self._context = context
        self._checker = Smoother(_settings_for_bodies(context.settings))
        self.pending = Pending()
        self.clear()

    def clear(self) -> None:
        self.batch = LiveBatch(1, self._checker.settings, kernels_if_ready)
        self.pending.take(0)
        self.heard_ns = np.zeros(1, np.int64)
        self._last_two = np.zeros((1, 2, 8))  # Each row's last two stamps and poses.
        self._samples: Samples | None = None
        self._free = [0]
        self._count = 1  # Rows in use or free. `make_rows` grows the batch to that in one go.
        self._fed_ns = 0
        self.apply_hold()

    @property
    def has_room(self) -> bool:
        return bool(self._free) or self.batch.has_room_for(self._count + 1)

    def check(self, target: Target) -> None:
        """Raise TargetRefused if no body could start on this target."""
        self._checker.start_at(target.orientation, target.position)

    def take_row(self, now_ns: int) -> int:
        if not self._free:
            self._count_up_to(self._count + 1)
            if not self.batch.is_table:  # Each takes time to make, and the caller watches the time.
                self.make_rows()
        row = heapq.heappop(self._free)
        self.heard_ns[row] = now_ns
        return row

    def expect(self, count: int) -> None:
        """Make room for so many bodies in all, if many are new: growing copies the table."""
        if self.batch.is_table and count >= self._count + _MANY_NEW_BODIES:
            self._count_up_to(count)

    def make_rows(self) -> None:
        if self._count > len(self.batch):
            self.batch.extend(self._count - len(self.batch))

    def free_rows(self, rows: list[int]) -> None:
        """They must have nothing pending, or the next body would start on it."""
        self.make_rows()
        self.batch.reset(rows)
        self._last_two[rows] = 0.0
        for row in rows:
            heapq.heappush(self._free, row)
            if self._samples is not None and row < len(self._samples.settled):
                self._samples.orientations[row] = np.nan

    def feed(
        self, depth: int, earliest_ns: int, latest_ns: int, stop: float
    ) -> Iterator[tuple[Array, dict[int, TargetRefused]]]:
        """Give the batch what is pending, until `stop`. Yields rows, and those refused of them."""
        is_table, is_late = self.batch.is_table, False
        batching_ns = min(1e9 / self.batch.settings.rate, _LONGEST_BATCHING_NS)
        if not self.pending or (is_table and 0 <= latest_ns - self._fed_ns < batching_ns):
            return
        self._fed_ns = latest_ns
        for targets in self.pending.take(depth):
            size = len(targets.rows) if is_table else _SINGLES_AT_ONCE
            if size < len(targets.rows):  # Those that time ran out on go first.
                targets = targets.only(np.argsort(self.heard_ns[targets.rows], kind="stable"))
            for first in range(0, len(targets.rows), size):
                if is_late:
                    self.pending.add(targets.only(slice(first, None)))
                    break
                some = targets.only(slice(first, first + size))
                now_ns = min(max(int(some.arrivals_ns.max()), earliest_ns), latest_ns)
                yield some.rows, self._set(now_ns, some)
                is_late = not is_table and time.perf_counter() > stop

    def step(self, now_ns: int) -> Samples:
        self.make_rows()
        self._samples = self.batch.step(now_ns)
        return self._samples

    def silent(self, rows: Array, now_ns: int) -> list[int]:
        """Those of `rows` that are at rest and have heard nothing for `body_timeout`."""
        np.minimum(self.heard_ns, now_ns, out=self.heard_ns)  # The clock may have gone back.
        rows = rows[now_ns - self.heard_ns[rows] > self._context.settings.body_timeout * 1e9]
        quiet = sorted(set(rows.tolist()) - self.pending.rows()) if len(rows) else []
        if (samples := self._samples) is None:
            return quiet
        shown = zip(quiet, self.are_shown(quiet), strict=True)
        return [row for row, is_shown in shown if not is_shown or samples.settled[row]]

    def are_shown(self, rows: list[int]) -> list[bool]:
        if self._samples is None:
            return [False] * len(rows)
        firsts = self._samples.orientations[:, 0]
        return [row < len(firsts) and not math.isnan(firsts[row]) for row in rows]

    def sample(self, row: int) -> Sample | None:
        samples = self._samples
        if samples is None or not self.are_shown([row])[0]:
            return None
        q, p, spin, velocity = (tuple(field[row].tolist()) for field in samples[1:5])
        return Sample(samples.time_ns, q, p, spin, velocity, bool(samples.settled[row]))

    def last_targets(self, row: int) -> list[Target]:
        return [as_target(b"", int(at), pose) for at, *pose in self._last_two[row].tolist()]

    def apply_hold(self) -> None:
        (self.batch.hold if self._context.holding else self.batch.resume)()

    def reconfigure(self) -> None:
        settings = _settings_for_bodies(self._context.settings)
        self.batch.configure(settings)
        self._checker.configure(settings)

    def _count_up_to(self, count: int) -> None:
        self._free += range(self._count, count)
        self._count = count
        if count > len(self.heard_ns):
            self.heard_ns = np.pad(self.heard_ns, (0, count))
            self._last_two = np.pad(self._last_two, ((0, count), (0, 0), (0, 0)))

    def _set(self, now_ns: int, targets: RowTargets) -> dict[int, TargetRefused]:
        rows, _, stamps_ns, poses = targets
        self._last_two[rows, 0] = self._last_two[rows, 1]
        self._last_two[rows, 1] = np.concatenate((stamps_ns[:, None], poses), 1)
        shift_ns = self._context.clock.to_stamp(0)
        stamps_ns = stamps_ns - shift_ns * (stamps_ns != 0)  # A zero stamp is on no clock.
        try:
            self.batch.set_targets(now_ns, poses[:, 3:], poses[:, :3], rows, stamps_ns=stamps_ns)
        except TargetRefused as refusal:
            self.heard_ns[rows[~np.isin(rows, list(refusal.rows))]] = now_ns
            return refusal.rows
        self.heard_ns[rows] = now_ns
        return {}
