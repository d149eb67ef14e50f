"""The engine's own time, and how far the output may move in a tick that comes late."""

from collections import deque
from math import inf
from statistics import median

# One step covers no more than the speed limit does in this many seconds, or usual ticks.
_LONGEST_STEP, _LONGEST_STEP_TICKS = 0.02, 3
# After a longer gap, a robot that saw no commands has stopped.
_STALL = 0.1
# A loop is slower than `rate` says, and not merely stalling, once long gaps outnumber the others
# by this many.
_SLOW_LOOP = 16
# Stalls this close together, in seconds, would otherwise never let the output get going.
_RECURRING = 1.0
# A target may be handed over a little after the tick that it came before. A time further back
# than this shows that the clock has jumped, as when a bag loops.
HANDOVER = 0.25
_ROUNDING = 1e-8
_NEVER_NS = -(10**30)


def nanoseconds(value: float, name: str) -> int:
    """`value` as an int. A fraction is refused, since it is most likely a time in seconds."""
    if value % 1 != 0:
        raise TypeError(f"{name} must be a whole number of nanoseconds, got {value!r}")
    return int(value)


def _step_for(tick: float) -> float:
    return max(_LONGEST_STEP, _LONGEST_STEP_TICKS * tick)


class Ticks:
    """Our time is in seconds from `epoch_ns`, which moves so that our time never goes back."""

    def __init__(self, rate: float) -> None:
        self.epoch_ns = 0
        self.tick_ns = _NEVER_NS  # The last tick, by the caller's clock.
        self.latest = -inf  # The last target, or tick that was out of the ordinary.
        self.stalls = 0
        self.longest_step = _step_for(1.0 / rate)
        self.plain_ns = 0  # Gaps up to this need no judging.
        self._tick = 1.0 / rate
        self._long_gaps: deque[float] = deque(maxlen=5)
        self._surplus = _SLOW_LOOP  # A loop that is slow from the start is believed at once.
        self._last_stall = -inf

    @property
    def ticked(self) -> float:
        """The last tick, if the output has begun."""
        return -inf if self.tick_ns == _NEVER_NS else (self.tick_ns - self.epoch_ns) * 1e-9

    def stop(self) -> None:
        self.latest, self.tick_ns = max(self.latest, self.ticked), _NEVER_NS

    def expect(self, rate: float) -> None:
        """Take a new rate. The gap now under way may still be one of the old."""
        self._long_gaps = deque([self._tick], maxlen=5)
        self._tick, self._surplus, self.plain_ns = 1.0 / rate, _SLOW_LOOP, 0

    def read(self, now_ns: int, is_tick: bool) -> tuple[float, bool]:
        """Our time at the caller's `now_ns`, and whether the caller's clock has jumped back."""
        if type(now_ns) is not int:
            now_ns = nanoseconds(now_ns, "now_ns")
        if self.latest == -inf:
            self.epoch_ns = now_ns
        now, ticked = (now_ns - self.epoch_ns) * 1e-9, self.ticked
        latest = ticked if ticked > self.latest else self.latest
        has_jumped = now < latest - HANDOVER
        if has_jumped or (is_tick and now < ticked):
            now = latest if has_jumped else ticked
            self.epoch_ns = now_ns - round(now * 1e9)
            self.tick_ns = now_ns if ticked > -inf else _NEVER_NS
        self.latest = now if now > latest else latest
        return now if is_tick else self.latest, has_jumped

    def lead(self, now: float) -> float:
        """How long after the last tick `now` is, as far as the next tick will make that up."""
        lead = now - (self.tick_ns - self.epoch_ns) * 1e-9
        if lead > self.longest_step:
            return 0.0 if self.tick_ns == _NEVER_NS else self.longest_step
        return lead

    def judge(self, gap: float) -> tuple[float, bool]:
        """How much time a tick after `gap` moves the output on by, and whether from rest.

        An output too slow to step far may take the whole of a gap that is no stall.
        """
        usual = self._tick
        if self._surplus >= _SLOW_LOOP and self._long_gaps:
            usual = max(median(self._long_gaps), usual)
        self.longest_step = _step_for(usual)
        if gap > _step_for(self._tick) + _ROUNDING:
            self._long_gaps.append(gap)
            self._surplus = min(self._surplus + 1, 2 * _SLOW_LOOP)
        else:
            self._surplus = max(self._surplus - 1, 0)
        self.plain_ns = 0 if self._surplus or usual > self._tick else round(self.longest_step * 1e9)
        if gap <= self.longest_step + _ROUNDING:
            return gap, False
        if gap <= _STALL + _ROUNDING:
            return usual, False
        self.stalls += 1
        is_recurring = self.ticked - self._last_stall < _RECURRING
        self._last_stall = self.ticked + gap
        return self.longest_step if is_recurring else 0.0, True
