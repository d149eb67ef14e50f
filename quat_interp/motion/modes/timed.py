"""`timed` mode: the stamped poses themselves, played a little late."""

from collections import deque

from ..channel import Channel
from ..vectors import ZERO
from ..waypoints import Waypoints
from .mode import Arrival, Move
from .paths import join
from .slerp import go_straight


class _AutomaticDelay:
    """The least delay at which the pose after next is here when play leaves each pose.

    That pose is what lets the curve pass through the next one smoothly. Changing the delay
    stretches time, so it changes seldom and gently.
    """

    def __init__(self) -> None:
        self.delay_ns = 0
        self._times: deque[int] = deque(maxlen=2)
        self._needs: deque[int] = deque(maxlen=64)

    def update(self, now_ns: int, time_ns: int) -> None:
        times = self._times
        if times and time_ns <= times[-1]:
            return
        if times:
            gap_ns = time_ns - times[-1]
            need_ns = now_ns - (times[0] if len(times) == 2 else times[0] - gap_ns)
            self._needs.append(need_ns)
            enough_ns = max(0, round(1.05 * max(self._needs)))
            if len(self._needs) == 1:
                self.delay_ns = enough_ns
            elif max(self._needs) > self.delay_ns:
                self.delay_ns = min(enough_ns, self.delay_ns + gap_ns // 4)
            elif enough_ns < 0.9 * self.delay_ns:
                self.delay_ns -= min(self.delay_ns - enough_ns, gap_ns // 20)
        times.append(time_ns)


class TimedMode:
    def __init__(self) -> None:
        self._automatic = _AutomaticDelay()
        self._curves: dict[Channel, Waypoints] = {}
        self._last_time_ns: int | None = None

    def receive(self, moves: list[Move], arrival: Arrival) -> None:
        now_ns, _, stream, settings = arrival
        if not stream.gaps:
            self._automatic = _AutomaticDelay()
            self._curves = {c: curve for c, curve in self._curves.items() if c.reference is curve}
        self._automatic.update(now_ns, stream.time_ns)
        delay_ns = self._automatic.delay_ns if settings.delay is None else round(settings.delay * 1e9)
        self._schedule(moves, stream.time_ns, delay_ns, arrival)
        self._last_time_ns = stream.time_ns

    def receive_late(self, moves: list[Move], stamp_ns: int, arrival: Arrival) -> bool:
        """Slot in a target that a newer one overtook. False if its time has gone."""
        delay = arrival.settings.delay
        due_ns = stamp_ns + (self._automatic.delay_ns if delay is None else round(delay * 1e9))
        curves = [move.channel.reference for move in moves]
        if due_ns <= arrival.now_ns or any(
            curve is None or curve is not self._curves.get(move.channel)
            for curve, move in zip(curves, moves, strict=True)
        ):
            return False
        for move in moves:
            self._add(move, self._curves[move.channel], due_ns, arrival)
        return True

    def _schedule(self, moves: list[Move], time_ns: int, delay_ns: int, arrival: Arrival) -> None:
        now_ns, _, stream, settings = arrival
        due_ns = time_ns + delay_ns
        last_ns = self._last_time_ns
        too_late = []
        for move in moves:
            channel = move.channel
            curve = self._curves.get(channel)
            if due_ns <= now_ns:
                curve = None
            elif curve is not None and due_ns > curve.end_ns:
                curve = self._add(move, curve, due_ns, arrival)
            elif curve is None and stream.gaps and last_ns is not None and last_ns < time_ns:
                curve = Waypoints(channel.space, last_ns + delay_ns, (channel.goal, ZERO, ZERO))
                curve = self._add(move, curve, due_ns, arrival)
            else:
                curve = join(channel, [(due_ns, move.point)], arrival)
            if curve is None:
                self._curves.pop(channel, None)
                too_late.append(move)
            else:
                self._curves[channel] = curve
                if stream.gaps:
                    curve.more_due_ns = now_ns + round(1.25e9 * stream.until_next())
        go_straight(too_late, arrival)

    def _add(self, move: Move, curve: Waypoints, due_ns: int, arrival: Arrival) -> Waypoints | None:
        channel = move.channel
        if curve.is_playing_towards(due_ns):
            later = curve.between(due_ns, curve.end_ns + 1)
            rebuilt = join(channel, [(due_ns, move.point), *later], arrival)
            if rebuilt is not None:
                rebuilt.more_due_ns = curve.more_due_ns
                self._curves[channel] = rebuilt
            return rebuilt
        curve.add(due_ns, move.point)
        was_playing = channel.reference is curve
        channel.aim(curve.goal, curve)
        if not was_playing:
            channel.output.rejoin(curve, arrival.now_ns)
        return curve
