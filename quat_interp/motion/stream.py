"""The timing of arriving targets: whose clock they carry, their order and their interval."""

from ..settings import Settings

# Stamps further from our clock than these come from another one. `timed` honours stamps further
# ahead, and as far behind as its delay can absorb.
_AHEAD_NS = 100_000_000
_SAME_CLOCK_NS = 1_000_000_000
_SCHEDULED_AHEAD_NS = 10_000_000_000
# Targets closer together than this, in seconds, may be a burst until more confirm the rate.
_BURST_GAP = 0.02


class Stream:
    """Attributes describe the newest target. Durations are in seconds."""

    def __init__(self, arrival_ns: int | None = None) -> None:
        self.arrival_ns = arrival_ns
        self.time_ns = 0  # When its pose was true, on our clock.
        self.stamped = False  # Whether that is its own stamp, or judged from its arrival.
        self.clock_offset: float | None = None
        self.gaps = 0  # Since the stream began; 0 makes it a lone target.
        self.interval = 0.0
        self._has_target = False
        self._recorded_ns = 0  # Like `arrival_ns`, but duplicates do not move it.
        self._stamp_ns = 0
        self._lateness = 0.0
        self._jitter = 0.0

    def age(self, now_ns: int) -> float | None:
        return None if self.arrival_ns is None else max(now_ns - self.arrival_ns, 0) * 1e-9

    def continues(self, now_ns: int, settings: Settings) -> bool:
        """Whether a target arriving now would belong to the same stream."""
        return self._has_target and now_ns - self._recorded_ns <= settings.timeout * 1e9

    @property
    def is_confirmed(self) -> bool:
        """Whether there is an interval to go by, rather than a lone target or a burst."""
        return self.interval >= _BURST_GAP or self.gaps >= 3

    def until_next(self) -> float:
        """How long after this arrival the next target should have come."""
        if not self.gaps:
            return 0.0
        late = (self._recorded_ns - self.time_ns) * 1e-9 - self._lateness
        return max(self.interval - late + 2.0 * self._jitter, 0.5 * self.interval)

    def count_within(self, count: int, seconds: float) -> int:
        """`count` if that many of this stream's gaps fit into `seconds`, else 1."""
        return count if count <= self.gaps and count * self.interval <= seconds else 1

    def is_overtaken(self, now_ns: int, stamp_ns: int, settings: Settings) -> bool:
        """Whether a newer target is already here, rather than the sender's clock stepping back."""
        if not 0 < stamp_ns < self._stamp_ns:
            return False
        ours = _on_our_clock(now_ns, stamp_ns, settings)
        if not self.continues(now_ns, settings):
            return ours and self._stamp_ns <= now_ns
        if ours:
            return self.stamped
        if self._stamp_ns - stamp_ns <= _SAME_CLOCK_NS:
            return True
        # A straggler comes amid fresh targets; after a step there are no more of those.
        return now_ns - self._recorded_ns < 2.5e9 * self.interval

    def repeats(self, stamp_ns: int) -> bool:
        return stamp_ns != 0 and stamp_ns == self._stamp_ns

    def record(self, now_ns: int, stamp_ns: int, settings: Settings) -> None:
        ours = stamp_ns != 0 and _on_our_clock(now_ns, stamp_ns, settings)
        self.clock_offset = None if ours or not stamp_ns else (stamp_ns - now_ns) / 1e9
        continues = self.continues(now_ns, settings)
        time_ns = stamp_ns if ours else self._evened(now_ns) if continues else now_ns
        lateness = (now_ns - time_ns) * 1e-9
        if continues:
            by_stamp = ours and self.stamped and time_ns > self.time_ns
            gap = (time_ns - self.time_ns if by_stamp else now_ns - self._recorded_ns) * 1e-9
            if gap > 0.0 and (by_stamp or not self.repeats(stamp_ns) or gap > 0.5 * self.interval):
                self._learn(gap, lateness, by_stamp)
        else:
            self.gaps, self.interval, self._jitter, self._lateness = 0, 0.0, 0.0, lateness
        self.arrival_ns = self._recorded_ns = now_ns
        self.time_ns, self.stamped = time_ns, ours
        self._stamp_ns, self._has_target = stamp_ns, True

    def keep_alive(self, now_ns: int) -> None:
        """A duplicate says nothing new, except that its sender is still there."""
        self.arrival_ns = now_ns

    def _evened(self, now_ns: int) -> int:
        """When a target with no usable stamp was made: senders are more even than arrivals."""
        if self.gaps < 3 or self.stamped:
            return now_ns
        if now_ns == self._recorded_ns:
            return self.time_ns
        gap = (now_ns - self.time_ns) * 1e-9
        surprise = gap - self.interval
        if abs(surprise) < max(0.5 * self.interval, 4.0 * self._jitter):
            gap = self.interval + 0.15 * surprise
        return self.time_ns + round(max(gap, 0.25 * self.interval) * 1e9)

    def _learn(self, gap: float, lateness: float, by_stamp: bool) -> None:
        self.gaps += 1
        weight = max(1.0 / self.gaps, 0.1)
        if self.gaps > 1:
            surprise = abs(gap - self.interval + (lateness - self._lateness if by_stamp else 0.0))
            self._jitter += weight * (surprise - self._jitter)
        self.interval += weight * (gap - self.interval)
        self._lateness += weight * (lateness - self._lateness)


def _on_our_clock(now_ns: int, stamp_ns: int, settings: Settings) -> bool:
    if settings.mode != "timed":
        return -_SAME_CLOCK_NS <= stamp_ns - now_ns <= _AHEAD_NS
    behind_ns = _SAME_CLOCK_NS + (settings.delay or 0.0) * 1e9
    return -behind_ns <= stamp_ns - now_ns <= _SCHEDULED_AHEAD_NS
