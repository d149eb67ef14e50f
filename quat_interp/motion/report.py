"""What an engine says about itself."""

from math import inf, isnan
from typing import Any

from ..rotation import Slerp
from .engine import Engine
from .sample import Status
from .state import STREAM, Body
from .tracking.held_back import limit_names


def status_of(body: Body, now: float, names: list[str], **more: Any) -> Status:
    """`more` has the fields that a body does not know, and any that it knows less well."""
    age = None if body.heard == -inf else max(now - body.heard, 0.0)
    blame = (*body.orientation.blame, *body.position.blame)
    own: dict[str, Any] = {
        "target_age": age,
        "stale": age is not None and age > body.rules.timeout,
        "streaming": body.heard_in_a_row >= STREAM,
        "norm_drift": body.norm_drift,
        "renormalizations": round(body.renormalizations),
        "holding": body.is_held,
        "held_back_by": names[blame.index(max(blame))] if body.is_held_back else None,
        "clock_offset": None if isnan(body.clock_offset) else body.clock_offset,
    }
    return Status(**own | more)


def engine_status(engine: Engine, **more: Any) -> Status:
    names = limit_names(engine.spaces)
    if engine.due < inf:
        more["stale"] = False
    if engine.player is not None and engine.player.tightest_limit is not None:
        more["held_back_by"] = names[engine.player.tightest_limit]
    delay = engine.timed.delay.seconds if engine.timed else 0.0
    ticks = engine.ticks
    return status_of(engine.body, ticks.ticked, names, stalls=ticks.stalls, delay=delay, **more)


class LiveSegment:
    """The SLERP segment to the newest goal, for cross-checks and logs. It is made on request."""

    def __init__(self) -> None:
        self._key: tuple[Any, Any] = None, None
        self._segment: Slerp | None = None

    def of(self, engine: Engine) -> Slerp | None:
        settings, plan = engine.settings, engine.body.orientation.plan
        if engine.body.heard == -inf:
            return None
        if self._key != (plan.goal, settings):
            start, end = map(engine.kernels.quaternion, (plan.base, plan.goal))
            if self._segment is not None and self._key[0] == plan.goal:
                start = self._segment.start
            threshold, precision = settings.nlerp_threshold, settings.precision
            self._segment = Slerp(start, end, nlerp_threshold=threshold, dtype=precision)
            self._key = plan.goal, settings
        return self._segment
