"""What became of each goal and path, with few reports for a stream. Needs no ROS."""

from collections import deque
from enum import Enum, auto

from ..wire.targets import Target, Waypoints

# Targets are a stream from the third that comes this soon after the one before. So a stream makes
# about five reports a second at most, and a sender that awaits each one loses at most this long.
STREAM_GAP_NS, STREAM_AFTER = 200_000_000, 3
_MOST_UNSENT = 100  # More than can wait for tf, which may all be given up at once.


class Outcome(Enum):
    SUCCEEDED = auto()
    REPLACED = auto()
    FAILED = auto()  # Refused, or given up on the way.


class Outcomes:
    """`active` is the target being followed, until its outcome is known."""

    def __init__(self) -> None:
        self.active: Target | Waypoints | None = None
        self.unsent: deque[tuple[int, Outcome]] = deque(maxlen=_MOST_UNSENT)
        self._heard_ns = self._in_a_row = 0

    def hear(self, now_ns: int) -> None:
        """Call for each target that arrives, good or bad."""
        if self._is_streaming(now_ns):
            self.unsent.clear()
        self._in_a_row = self._in_a_row + 1 if self._is_soon(now_ns) else 1
        self._heard_ns = now_ns

    def begin(self, target: Target | Waypoints) -> None:
        if target != self.active:  # One that is sent again does not replace itself.
            self.end(Outcome.REPLACED)
        self.active = target

    def end(self, outcome: Outcome) -> None:
        if self.active is not None:
            self.add(self.active.stamp_ns, outcome)
            self.active = None

    def add(self, stamp_ns: int, outcome: Outcome) -> None:
        self.unsent.append((stamp_ns, outcome))

    def take(self, now_ns: int) -> list[tuple[int, Outcome]]:
        """The stamps and outcomes to send now. Those of a stream are kept until it stops."""
        if self._is_streaming(now_ns):
            return []
        due = list(self.unsent)
        self.unsent.clear()
        return due

    def _is_soon(self, now_ns: int) -> bool:
        return abs(now_ns - self._heard_ns) < STREAM_GAP_NS

    def _is_streaming(self, now_ns: int) -> bool:
        return self._in_a_row >= STREAM_AFTER and self._is_soon(now_ns)
