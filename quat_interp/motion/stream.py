"""The timing of arriving targets: whose clock they carry, their order and their interval."""

from .settings import Settings

# Stamps further than this from our clock come from another one. `timed` honours stamps further
# ahead, and as far behind as its delay can absorb.
_SAME_CLOCK_NS = 1_000_000_000
_SCHEDULED_AHEAD_NS = 10_000_000_000
# Targets closer together than this, in seconds, may be a burst until more confirm the rate.
_BURST_GAP = 0.02


class Stream:
    """Attributes describe the newest target. Durations are in seconds."""

    def __init__(self, arrival_ns: int | None = None) -> None:
        self.arrival_ns = arrival_ns
        self.time_ns = 0  # When its pose was true, on our clock.
        self.stamped = False  # Whether that is its own stamp rather than its arrival.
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

    def is_overtaken(self, now_ns: int, stamp_ns: int, settings: Settings) -> bool:
        """Whether a newer target is already here, rather than the sender's clock stepping back."""
        if not 0 < stamp_ns < self._stamp_ns:
            return False
        ours = _on_our_clock(now_ns, stamp_ns, settings)
        if not self.continues(now_ns, settings):
            return ours and self._stamp_ns <= now_ns
        if self._stamp_ns - stamp_ns <= _SAME_CLOCK_NS:
            return True
        if ours:
            return self.clock_offset is None
        # A straggler comes amid fresh targets; after a step there are no more of those.
        return now_ns - self._recorded_ns < 2.5e9 * self.interval

    def repeats(self, stamp_ns: int) -> bool:
        return stamp_ns != 0 and stamp_ns == self._stamp_ns

    def record(self, now_ns: int, stamp_ns: int, settings: Settings) -> None:
        ours = stamp_ns != 0 and _on_our_clock(now_ns, stamp_ns, settings)
        self.clock_offset = None if ours or not stamp_ns else (stamp_ns - now_ns) / 1e9
        time_ns = stamp_ns if ours else now_ns
        lateness = (now_ns - time_ns) * 1e-9
        if self.continues(now_ns, settings):
            by_stamp = ours and self.stamped and time_ns > self.time_ns
            gap = (time_ns - self.time_ns if by_stamp else now_ns - self._recorded_ns) * 1e-9
            if gap > 0.0 and (by_stamp or not self.repeats(stamp_ns) or gap > 0.5 * self.interval):
                self._learn(gap, lateness)
        else:
            self.gaps, self.interval, self._jitter, self._lateness = 0, 0.0, 0.0, lateness
        self.arrival_ns = self._recorded_ns = now_ns
        self.time_ns, self.stamped = time_ns, ours
        self._stamp_ns, self._has_target = stamp_ns, True

    def keep_alive(self, now_ns: int) -> None:
        """A duplicate says nothing new, except that its sender is still there."""
        self.arrival_ns = now_ns

    def _learn(self, gap: float, lateness: float) -> None:
        self.gaps += 1
        weight = max(1.0 / self.gaps, 0.1)
        if self.gaps > 1:
            surprise = abs(gap - self.interval + lateness - self._lateness)
            self._jitter += weight * (surprise - self._jitter)
        self.interval += weight * (gap - self.interval)
        self._lateness += weight * (lateness - self._lateness)


def _on_our_clock(now_ns: int, stamp_ns: int, settings: Settings) -> bool:
    if settings.mode != "timed":
        return abs(stamp_ns - now_ns) <= _SAME_CLOCK_NS
    behind_ns = _SAME_CLOCK_NS + (settings.delay or 0.0) * 1e9
    return -behind_ns <= stamp_ns - now_ns <= _SCHEDULED_AHEAD_NS
