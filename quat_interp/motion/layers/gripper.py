"""Holds each gripper value back until the output reaches the pose that it came with."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot, isfinite
from typing import Any

from ..engine import Engine
from ..intake.checks import TargetRefused
from ..intake.path_checks import MAX_WAYPOINTS
from ..planning.geometry import for_floats
from ..state import channels

Values = tuple[float, ...]

# A pose counts as reached this near: an angle in radians, and a distance in metres.
_REACHED = 0.01, 0.001


def checked(values: Sequence[float]) -> Values:
    try:
        result = () if isinstance(values, str | bytes) else tuple(map(float, values))
    except (TypeError, ValueError, OverflowError):
        result = ()
    if not result:
        raise TargetRefused(
            "malformed", f"gripper must be a sequence of numbers, got {values!r:.80}"
        )
    if not all(map(isfinite, result)):
        raise TargetRefused("not_finite", f"gripper {result} is not finite")
    return result


@dataclass
class _Pending:
    values: Values
    due: float
    points: list[Any]  # Each is None once the output has reached or passed it.
    was_nearing: list[bool]


class Gripper:
    def __init__(self) -> None:
        self.values: Values | None = None
        self._queue: deque[_Pending] = deque(maxlen=MAX_WAYPOINTS)

    @property
    def is_pending(self) -> bool:
        return bool(self._queue)

    def add(self, engine: Engine, values: Values) -> None:
        """Take values that go with the newest target."""
        if engine.body.is_held:  # The output will go straight to the newest.
            self._queue.clear()
        if values != (self._queue[-1].values if self._queue else self.values):
            points = [c.stream.point if c.stream.count else None for c in channels(engine.body)]
            self._queue.append(_Pending(values, engine.newest_due(), points, [False, False]))

    def forget(self) -> None:
        self._queue.clear()

    def catch_up(self) -> None:
        """Give the newest values now: the output will not reach their pose."""
        if self._queue:
            self.values = self._queue[-1].values
        self.forget()

    def update(self, engine: Engine, now: float) -> None:
        if (values := engine.path_gripper(now)) is not None:
            self.values = values
        queue = self._queue
        # What was scheduled is void once `timed` has been left.
        while queue and now >= min(queue[0].due, engine.newest_due()) and not engine.body.is_held:
            if not _has_reached(engine, queue[0]):
                break
            self.values = queue.popleft().values


def _has_reached(engine: Engine, pending: _Pending) -> bool:
    """Where the limits make the output cut a corner, its nearest approach has to do."""
    for index, channel in enumerate(channels(engine.body)):
        if (point := pending.points[index]) is None:
            continue
        step, output, plan = for_floats(engine.spaces[index]).step, channel.output, channel.plan
        x, y, z = step(output.point, point)
        is_nearing, leads_there = (
            x * a + y * b + z * c > 0.0
            for a, b, c in (output.velocity, step(output.point, plan.goal))
        )
        # A forecast's goal lies behind the output, and says nothing of where that is going.
        is_forecast = (
            engine.body.rules.predicts and plan.elapsed < plan.duration and not plan.obeys_limits
        )
        is_to_come = (
            leads_there
            and not (is_forecast or channel.is_settled)
            and (plan.goal == point or not pending.was_nearing[index])
        )
        pending.was_nearing[index] |= is_nearing
        if not (is_nearing or is_to_come) or hypot(x, y, z) <= _REACHED[index]:
            pending.points[index] = None
    return pending.points == [None, None]
