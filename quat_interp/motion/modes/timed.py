"""`timed` mode: the stamped poses themselves, played a little late."""

from ..channel import Channel
from ..vectors import ZERO
from ..waypoints import Waypoints
from .delay import Delay
from .mode import Arrival, Move
from .seam import join
from .slerp import go_straight


class TimedMode:
    def __init__(self) -> None:
        self._delay = Delay()
        self._last_time_ns: int | None = None

    def receive(self, moves: list[Move], arrival: Arrival) -> None:
        now_ns, _, stream, settings = arrival
        if not stream.gaps:
            self._delay = Delay()
        self._delay.update(now_ns, stream.time_ns, settings.delay)
        too_late = []
        for move in moves:
            curve = self._schedule(move, arrival)
            if curve is None:
                too_late.append(move)
            elif stream.gaps:
                curve.more_due_ns = now_ns + round(1.25e9 * stream.until_next())
        go_straight(too_late, arrival)
        self._last_time_ns = stream.time_ns

    def receive_late(self, moves: list[Move], stamp_ns: int, arrival: Arrival) -> bool:
        """Slot in a target that a newer one overtook. False if its time has gone."""
        due_ns = stamp_ns + self._delay.ns
        curves = [_playing(move.channel) for move in moves]
        if due_ns <= arrival.now_ns or not arrival.stream.stamped or not all(curves):
            return False
        for (channel, point, _), curve in zip(moves, filter(None, curves), strict=True):
            if not curve.is_playing_towards(due_ns):
                curve.insert(due_ns, point)
                channel.aim(curve.goal, curve)
                continue
            times, points = curve.between(due_ns, curve.end_ns + 1)
            if rebuilt := join(channel, [due_ns, *times], [point, *points], arrival):
                rebuilt.more_due_ns = curve.more_due_ns
        return True

    def _schedule(self, move: Move, arrival: Arrival) -> Waypoints | None:
        """Put the target on its channel's curve. None if it is too late for that."""
        channel, point, _ = move
        now_ns, _, stream, _ = arrival
        due_ns = stream.time_ns + self._delay.ns
        if due_ns <= now_ns:
            return None
        curve = _playing(channel)
        if curve is not None and now_ns <= curve.end_ns < due_ns:
            curve.extend([due_ns], [point])
            channel.aim(point, curve)
            return curve
        if curve is None and stream.is_confirmed and self._last_time_ns is not None:
            # A stream's first pose was taken for a lone target. Its time is still to come.
            first_ns = self._last_time_ns + self._delay.ns
            if now_ns <= first_ns < due_ns:
                curve = Waypoints(channel.space, first_ns, (channel.goal, ZERO, ZERO))
                curve.extend([due_ns], [point])
                channel.aim(point, curve)
                channel.output.rejoin(curve, now_ns)
                return curve
        return join(channel, [due_ns], [point], arrival)


def _playing(channel: Channel) -> Waypoints | None:
    return channel.reference if isinstance(channel.reference, Waypoints) else None
