"""Notices when the limits keep the output well behind for long, and which one to raise."""

from collections import Counter

from .channel import Channel
from .limits import Limits
from .vectors import length

_LOOK_EVERY = 0.1  # Seconds.
_BEHIND = 0.3  # Seconds that catching up would take.
_LONG = 2.0  # Seconds spent behind.


class HeldBack:
    def __init__(self) -> None:
        self.setting: str | None = None
        self._time_behind = 0.0
        self._elapsed = 0.0
        self._blame: Counter[str] = (
            Counter()
        )  # Looks in this spell at which each limit was tightest.

    def is_due(self, dt: float) -> bool:
        self._elapsed += dt
        return self._elapsed >= _LOOK_EVERY

    def look(self, channels: list[Channel], now_ns: int, interval: float) -> None:
        """Judge the outputs, which follow a stream of targets `interval` seconds apart."""
        elapsed, self._elapsed = self._elapsed, 0.0
        worst, culprit = _BEHIND, None
        for channel in channels:
            if channel.settled:
                continue
            distance = _shortfall(channel, now_ns, interval)
            limits = channel.output.limits
            if (time := limits.move_time(distance)) > worst:
                worst, culprit = time, f"max_{channel.space.kind}_{_tightest(limits, distance)}"
        change = elapsed if culprit else -elapsed
        self._time_behind = min(max(self._time_behind + change, 0.0), _LONG)
        if culprit:
            self._blame[culprit] += 1
        if self._time_behind == 0.0:
            self._blame.clear()
        if self._time_behind == _LONG:
            self.setting = self._blame.most_common(1)[0][0]
        elif self._time_behind < 0.5 * _LONG:
            self.setting = None


def _shortfall(channel: Channel, now_ns: int, interval: float) -> float:
    """How far the output is behind where it would be with no limits."""
    output = channel.output
    reference = channel.reference_at(now_ns)
    if reference is not None and not reference.obeys_limits:
        return length(channel.space.step(output.point, reference.state(now_ns)[0]))
    distance = length(channel.space.step(output.point, channel.goal))
    return max(distance - 1.5 * interval * length(output.velocity), 0.0)


def _tightest(limits: Limits, distance: float) -> str:
    """The limit whose doubling would save the most time."""
    return min(
        Limits._fields,
        key=lambda name: limits._replace(**{name: 2.0 * getattr(limits, name)}).move_time(distance),
    )
