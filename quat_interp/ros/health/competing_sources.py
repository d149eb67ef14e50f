"""Tells from the targets of one body whether two sources send them at once.

The graph cannot tell: it lists silent publishers, and dead ones until their lease ends.
"""

import math
from collections import deque
from typing import Any

from ..wire.targets import Target

WINDOW_SECONDS = 5.0
SWITCHES = 4  # Within the window. A handover or a restart makes one, and handing back two.
RETURNS = 8  # In a row within the window. Noise returns by chance, but not so many times running.
NEAR = 0.3  # Of the way between two sources' poses. A target this near one is from that source.
LEAST_APART = 0.002  # Metres plus radians. Sources that agree so well do no harm.


class CompetingSources:
    def __init__(self) -> None:
        self._topic = ""
        self._info: dict[str, Any] = {}
        self._switches: deque[tuple[float, str]] = deque(maxlen=SWITCHES)
        self._returns: deque[tuple[float, str]] = deque(maxlen=RETURNS)
        self._last: Target | None = None
        self._left: Target | None = None  # Where the targets were before their last leap.
        self._leap, self._leapt_at = 0.0, -math.inf

    def note(
        self, seconds: float, topic: str, publishers: int, info: dict[str, Any], target: object
    ) -> None:
        """Take a target, with the middleware's `info` on its message and the graph's count."""
        if topic != self._topic:
            self._switches.append((seconds, topic))
        elif publishers > 1 and info is not self._info:
            # rclpy does not say who sent a message, but one publisher's numbers only rise.
            if (number := info.get("publication_sequence_number")) is not None:
                if number <= (self._info.get("publication_sequence_number") or 0):
                    self._switches.append((seconds, topic))
            elif isinstance(target, Target):  # Humble and Cyclone DDS give no numbers.
                self._note_pose(seconds, topic, target)
        self._topic, self._info = topic, info

    def topics(self, seconds: float) -> list[str]:
        """The topics whose publishers keep taking over from each other."""
        for events in (self._switches, self._returns):
            if len(events) == events.maxlen and seconds - events[0][0] <= WINDOW_SECONDS:
                return sorted({topic for _, topic in events})
        return []

    def _note_pose(self, seconds: float, topic: str, target: Target) -> None:
        """With two sources, each leap of the targets goes back to where the one before began."""
        last, self._last = self._last, target
        if last is None:
            return
        if seconds - self._leapt_at > WINDOW_SECONDS:
            self._left, self._leap = None, 0.0
        step = _apart(target, last)
        if not step > max(LEAST_APART, NEAR * self._leap):
            return
        if self._left is not None and _apart(target, self._left) < NEAR * step:
            self._returns.append((seconds, topic))
        else:
            self._returns.clear()
        self._left, self._leap, self._leapt_at = last, step, seconds


def _apart(a: Target, b: Target) -> float:
    """Metres plus, roughly, radians. The quaternions have not been checked yet."""
    opposite = [-part for part in b.orientation]
    turn = 2 * min(math.dist(a.orientation, b.orientation), math.dist(a.orientation, opposite))
    return turn + (math.dist(a.position, b.position) if a.position and b.position else 0.0)
