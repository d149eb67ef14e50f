"""Creates the bodies named on target_tf, gives them their targets, and drops silent ones."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...motion import Sample, TargetRefused
from ...rotation import Slerp
from ..health.diagnostics import BodyState
from ..wire.targets import Target
from .body import BodyContext
from .body_rows import BodyRows
from .tf_body import TfBody
from .tf_intake import TfIntake
from .tf_output import TfOutput

# The least time that `feed` allows for each queued body. With less, thousands of new bodies would
# queue faster than they are created, and never reach the faster route for known bodies.
_SECONDS_TO_QUEUE = 4e-6


class TfBodies:
    def __init__(self, context: BodyContext) -> None:
        self._context = context
        self.bodies: dict[str, TfBody] = {}
        self._rows = BodyRows(context)
        self._by_row: dict[int, TfBody] = {}
        self._refused: set[int] = set()  # The rows whose bodies have a `refusal`.
        self._intake = TfIntake(context, self.bodies, self._rows.pending.add)
        self.hear = self._intake.hear
        self.output = TfOutput(self.bodies.values())

    @property
    def has_targets(self) -> bool:
        """Whether there is anything to `feed`."""
        return bool(self._intake.queued or self._rows.pending)

    def feed(self, earliest_ns: int, latest_ns: int, seconds: float) -> None:
        """Give queued targets to their bodies, in turn, for about `seconds`."""
        intake, rows = self._intake, self._rows
        queued, most = intake.queued, self._context.settings.max_bodies
        names = list(queued)
        if not rows.has_room and len(self.bodies) < most:  # New ones wait for the table.
            names = list(filter(self.bodies.__contains__, names))
        elif queued:
            rows.expect(min(len(self.bodies) + len(queued.keys() - self.bodies.keys()), most))
        stop = time.perf_counter() + max(seconds, len(names) * _SECONDS_TO_QUEUE)
        for name in names:
            if (body := self.bodies.get(name)) is not None:
                self._offer(body, queued.pop(name), latest_ns)
            elif len(self.bodies) >= most:
                del queued[name]
                intake.refuse_surplus(name)
            elif rows.has_room:
                self._begin(name, queued.pop(name), latest_ns)
            if time.perf_counter() > stop:
                break
        rows.make_rows()
        for fed, refusals in rows.feed(intake.depth, earliest_ns, latest_ns, stop):
            self._note_refusals(fed, refusals)

    def retry(self, now_ns: int) -> None:
        """Try again what waits, for tf or for the table."""
        for body in list(self._intake.waiting_for_tf):
            body.retry(now_ns)
            self._note_waits(body)
        if self.bodies:
            self._rows.batch.regroup()

    def drop_waiting(self, why: str) -> None:
        for body in list(self._intake.waiting_for_tf):
            body.drop_waiting(why)
            self._note_waits(body)

    def step(self, now_ns: int) -> None:
        self.output.take(self._rows.step(now_ns))

    def drop_silent(self, now_ns: int) -> None:
        if not self.bodies:
            return
        if silent := self._rows.silent(np.fromiter(self._by_row, np.int64), now_ns):
            self._remove([self._by_row[row] for row in silent])

    def apply_hold(self) -> None:
        self._rows.apply_hold()

    def reconfigure(self) -> None:
        self._intake.forget_names()
        self._rows.reconfigure()

    def clear(self) -> None:
        self._intake.queued.clear()
        self._remove(list(self.bodies.values()))

    def states(self, bodies: Sequence[TfBody]) -> list[BodyState]:
        """Of those of `bodies` that have not been dropped since they were listed."""
        live = [body for body in bodies if self._by_row.get(body.row) is body]
        rows = [body.row for body in live]
        found = zip(live, self._rows.batch.statuses(rows), self._rows.are_shown(rows), strict=True)
        return [
            BodyState(
                body.child,
                body.parent,
                status,
                has_output=is_shown,
                has_position=is_shown,
                refusal=body.refusal,
                stream_ended=status.stale and body.stream_ended,
            )
            for body, status, is_shown in found
        ]

    def motion_of(self, body: TfBody) -> tuple[Sample | None, Slerp | None]:
        return self._rows.sample(body.row), self._rows.batch.segment(body.row)

    def _begin(self, name: str, queue: list[tuple[int, Target]], now_ns: int) -> None:
        """Make a body, unless all its targets are bad: bad input must not use up `max_bodies`."""
        rows = self._rows
        while queue:
            try:
                rows.check(queue[0][1])
                break
            except TargetRefused as refusal:
                self._context.log.refuse(refusal.cause, f"{name!r} on target_tf", refusal)
                del queue[0]
        if queue:
            body = TfBody(self._context, name, rows, rows.take_row(now_ns))
            self.bodies[name] = self._by_row[body.row] = body
            self._bodies_changed()
            if not self._offer(body, queue, now_ns):
                self._remove([body])

    def _offer(self, body: TfBody, queue: list[tuple[int, Target]], now_ns: int) -> bool:
        """Whether any of the targets was taken."""
        usual = body.usual_frame
        taken = [body.offer(min(at_ns, now_ns), target, body.source) for at_ns, target in queue]
        if body.usual_frame != usual:
            self._bodies_changed()
        if body.waiting and any(taken):
            self._rows.heard_ns[body.row] = now_ns
        self._note_waits(body)
        return any(taken)

    def _note_waits(self, body: TfBody) -> None:
        waiting = self._intake.waiting_for_tf
        (waiting.add if body.waiting else waiting.discard)(body)
        if body.refusal:
            self._refused.add(body.row)

    def _note_refusals(self, rows: Any, refusals: dict[int, TargetRefused]) -> None:
        if self._refused:
            for row in self._refused.intersection(rows.tolist()).difference(refusals):
                self._by_row[row].refusal = None
                self._refused.remove(row)
        for row, refusal in refusals.items():
            body = self._by_row[row]
            body.refuse(refusal.cause, body.source, refusal)
            self._refused.add(row)

    def _bodies_changed(self) -> None:
        """Call when a body comes or goes, or its frames change."""
        self._intake.reroute()
        self.output.forget()

    def _remove(self, bodies: list[TfBody]) -> None:
        for body in bodies:
            del self.bodies[body.name], self._by_row[body.row]
            self._refused.discard(body.row)
            self._intake.waiting_for_tf.discard(body)
        if self.bodies:
            self._rows.free_rows([body.row for body in bodies])
        else:
            self._rows.clear()
        self._bodies_changed()
