"""Jogging: a velocity to keep for as long as twists keep coming. No target can wind up."""

from collections import deque
from math import cos, hypot, inf, sin
from typing import Any

from ..spaces import LEVEL_ROTATIONS, Spaces
from ..state import Body, channels
from .plan import Plan, plan_to, velocity_terms

# A twist holds for this many times the second longest of the recent gaps: the longest may be the
# wait before a key repeats. It holds at least the shortest time, and at first the first. Seconds.
_GAPS_HELD, _SHORTEST_HOLD, _FIRST_HOLD, _REMEMBERED = 1.5, 0.02, 0.1, 8


class Jog:
    def __init__(self) -> None:
        self.velocities: list[Any] = []
        self._heard = -inf
        self._gaps: deque[float] = deque(maxlen=_REMEMBERED)

    def plans(
        self, spaces: Spaces, body: Body, now: float, lead: float, twist: list[Any]
    ) -> list[Plan]:
        rules, both = body.rules, channels(body)
        if now - self._heard > rules.timeout:
            self._gaps.clear()
        else:
            self._gaps.append(now - self._heard)
        self._heard = now
        held = _FIRST_HOLD
        if len(self._gaps) > 1:
            held = max(_GAPS_HELD * sorted(self._gaps)[-2], _SHORTEST_HOLD)
        if spaces[0] is LEVEL_ROTATIONS:
            (x, y, z), yaw = twist[0], body.orientation.output.point[2]
            twist = [(0.0, y * cos(yaw) - x * sin(yaw), z), twist[1]]
        # Too fast a twist is slowed as a whole, so that the tool keeps its course.
        excess = max(
            1.0, *(hypot(*v) / c.limits.velocity for v, c in zip(twist, both, strict=True))
        )
        self.velocities = [tuple(part / excess for part in velocity) for velocity in twist]
        return [
            plan_to(
                channel.output.point,
                terms=velocity_terms(velocity),
                duration=lead + min(held, rules.timeout) + rules.steering_time
                if any(velocity)
                else -inf,
                pace=0.0,
                paced_until=inf,
                piece_time=rules.steering_time,
                moves_goal=True,
            )
            for channel, velocity in zip(both, self.velocities, strict=True)
        ]
