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
        self._last_times_ns: dict[Channel, int] = {}
        self._still: set[Channel] = set()  # Whose last target repeated the one before.

    def receive(self, moves: list[Move], arrival: Arrival) -> None:
        now_ns, _, stream, settings = arrival
        if not stream.gaps:
            self._delay = Delay()
            self._last_times_ns.clear()
        self._delay.update(now_ns, stream.time_ns, settings.delay)
        too_late = [move for move in moves if not self._schedule(move, arrival)]
        go_straight(too_late, arrival)

    def receive_late(self, moves: list[Move], stamp_ns: int, arrival: Arrival) -> bool:
        """Slot in a target that a newer one overtook. False if its time has gone."""
        due_ns = stamp_ns + self._delay.ns
        if due_ns <= arrival.now_ns or not arrival.stream.stamped:
            return False
        for move in moves:
            curve = _playing(move.channel)
            if curve is not None and due_ns < curve.end_ns:
                _put(move, due_ns, curve, arrival)
        return True

    def _schedule(self, move: Move, arrival: Arrival) -> bool:
        """Put the target on its channel's curve. False if it is too late for that."""
        channel, point = move.channel, move.point
        now_ns, _, stream, _ = arrival
        last_ns = self._last_times_ns.get(channel)
        self._last_times_ns[channel] = stream.time_ns
        curve, was_still = _playing(channel), channel in self._still
        if last_ns is not None and point == channel.goal:
            # The curve is left to end, so that the output can settle.
            self._still.add(channel)
            if curve is not None:
                curve.more_due_ns = None
            return True
        self._still.discard(channel)
        due_ns = stream.time_ns + self._delay.ns
        if due_ns <= now_ns:
            return False

        # The pose before may be on no curve: it was a repeat, or was taken for a lone target.
        before_ns = now_ns - 1 if last_ns is None else last_ns + self._delay.ns
        if now_ns <= before_ns < due_ns:
            if curve is None and stream.is_confirmed:
                curve = Waypoints(channel.space, before_ns, (channel.goal, ZERO, ZERO))
                curve.extend([due_ns], [point])
                channel.aim(point, curve)
                channel.output.rejoin(curve, now_ns)
            elif curve is not None and was_still and curve.end_ns < before_ns:
                curve.extend([before_ns], [channel.goal])
        if curve is not None and now_ns <= curve.end_ns <= due_ns:
            curve = _put(move, due_ns, curve, arrival)
        else:
            curve = join(channel, [due_ns], [point], arrival)
        if curve is not None and stream.gaps:
            curve.more_due_ns = now_ns + round(1.25e9 * stream.until_next())
        return curve is not None


def _playing(channel: Channel) -> Waypoints | None:
    return channel.reference if isinstance(channel.reference, Waypoints) else None


def _put(move: Move, due_ns: int, curve: Waypoints, arrival: Arrival) -> Waypoints | None:
    """Add a waypoint, or replace the one at its time. That may take a new curve."""
    if curve.is_playing_towards(due_ns):
        times, points = curve.between(due_ns, curve.end_ns + 1)
        rebuilt = join(move.channel, [due_ns, *times], [move.point, *points], arrival)
        if rebuilt is not None:
            rebuilt.more_due_ns = curve.more_due_ns
        return rebuilt
    if due_ns > curve.end_ns:
        curve.extend([due_ns], [move.point])
    else:
        curve.insert(due_ns, move.point)
    move.channel.aim(curve.goal, curve)
    return curve
