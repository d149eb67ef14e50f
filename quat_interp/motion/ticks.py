"""Times as the engine takes them, and the difference between a late tick and a stall."""

from collections import deque
from statistics import median

_SHORTEST_STALL_NS = 100_000_000


def nanoseconds(value: float, name: str) -> int:
    """`value` as an int. A fraction is refused, since it is most likely a time in seconds."""
    if value % 1 != 0:
        raise TypeError(f"{name} must be a whole number of nanoseconds, got {value!r}")
    return int(value)


class Ticks:
    def __init__(self, rate: float) -> None:
        self.stalls = 0
        self._gaps_ns = deque([round(1e9 / rate)], maxlen=5)

    def expect(self, rate: float) -> None:
        """Take a new rate. The gap now under way may still be one of the old."""
        self._gaps_ns = deque([max(round(1e9 / rate), round(median(self._gaps_ns)))], maxlen=5)

    def is_stall(self, gap_ns: int) -> bool:
        """Take the gap since the last tick. A stall is long, and three times the usual gap."""
        stalled = gap_ns > _SHORTEST_STALL_NS and gap_ns > 3 * median(self._gaps_ns)
        self._gaps_ns.append(gap_ns)
        self.stalls += stalled
        return stalled
