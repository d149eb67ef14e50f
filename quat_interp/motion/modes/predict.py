"""`predict` mode: where the stream is now, rather than where it last was."""

from collections import deque
from collections.abc import Iterator
from itertools import chain
from math import ceil

from ..channel import Channel
from ..filter_bank import MOST_SLICES, SLICES
from ..forecast import Forecast
from ..quintic import Quintic
from ..reference import Reference
from ..spaces import Space
from ..vectors import ZERO, State, clip, length, scale
from .mode import Arrival, Move
from .slerp import go_straight

Knot = tuple[int, State]

# With no limiter to do it, each new forecast is blended in over this share of an interval.
_BLEND = 0.6
# A forecast runs on past the next target's due time to bridge one lost target, or as many as
# three if they fit into this many seconds.
_BRIDGED = 0.08
# Time in transit is made up for as far as this, in seconds. More is likelier a clock's offset.
_LONGEST_LATENCY = 0.15
# A forecast leads by no more than this many times what the stream's recent speed would cover.
_LEAD = 2.0
# Of a stream with shorter gaps than this, in seconds, only every few targets are forecast from.
# That bounds the cost. On the fastest recorded hand motion at 286 Hz it adds 3 mrad of error.
_SHORTEST_GAP = 0.0048
# A step this many times the usual one is a new goal rather than motion. So is a stream's first.
_LEAP = 8.0


class _Course(Reference):
    """A curve through knots, which are worked out only when play reaches them."""

    def __init__(self, space: Space, knots: Iterator[Knot], end_ns: int) -> None:
        self.end_ns = end_ns
        self._space = space
        self._knots = knots
        self._piece = Quintic(space, *next(knots), *next(knots))

    def state(self, now_ns: int) -> State:
        while (piece := self._piece).end_ns < now_ns:
            self._piece = Quintic(self._space, piece.end_ns, piece.end, *next(self._knots))
        return piece.state(now_ns)


class _Track:
    """What is known of one channel's stream."""

    def __init__(self, move: Move, time_ns: int, usual_stride: float = 0.0) -> None:
        self.forecast = Forecast()
        self.point = move.point
        self.time_ns = time_ns
        self.usual_stride = usual_stride
        self.speeds = deque([0.0], maxlen=2)
        self.gaps: deque[float] = deque(maxlen=16)

    def usual_gap(self) -> float:
        """The median, which lost targets do not raise. Where gaps alternate it would flip."""
        gaps = sorted(self.gaps)
        count = len(gaps)
        is_even = gaps[2 * count // 3] < 1.3 * gaps[count // 3]
        return gaps[count // 2] if is_even else sum(gaps) / count


class PredictMode:
    def __init__(self) -> None:
        self._tracks: dict[Channel, _Track] = {}

    def receive(self, moves: list[Move], arrival: Arrival) -> None:
        if not arrival.stream.gaps:
            self._tracks.clear()
        go_straight([move for move in moves if not self._follow(move, arrival)], arrival)

    def _follow(self, move: Move, arrival: Arrival) -> bool:
        """Aim along a new forecast, unless this target says nothing of the motion."""
        channel, point, velocity, _ = move
        now_ns, _, stream, settings = arrival
        track = self._tracks.get(channel)
        if track is None or stream.time_ns - track.time_ns > settings.timeout * 2e9:
            self._tracks[channel] = _Track(move, stream.time_ns)
            return False
        gap = (stream.time_ns - track.time_ns) * 1e-9
        previous = channel.reference_at(now_ns)
        is_on_course = isinstance(previous, _Course)
        skipped = int(_SHORTEST_GAP / stream.interval)
        interval = (skipped + 1) * stream.interval
        # Targets that come in a bunch were not made in one, and their gaps would mislead.
        if is_on_course and 0.0 < gap < interval - (0.5 if skipped else 0.8) * stream.interval:
            channel.aim(point, previous)
            return True
        gap = max(gap, 0.2 * interval)
        step = channel.space.step(track.point, point)
        stride = length(step)
        usual_stride = track.usual_stride + 0.25 * (stride - track.usual_stride)
        has_stopped = stride == 0.0 and velocity in (None, ZERO)
        has_leapt = stride > _LEAP * track.usual_stride
        if has_stopped or has_leapt:
            self._tracks[channel] = _Track(move, stream.time_ns, usual_stride)
            return False

        is_blended = is_on_course and not settings.limits
        blend_from = previous.state(now_ns) if previous and is_blended else None
        track.point, track.time_ns, track.usual_stride = point, stream.time_ns, usual_stride
        track.gaps.append(gap)
        usual_gap = track.usual_gap()
        track.speeds.append(max(stride / max(gap, usual_gap), length(velocity or ZERO)))
        track.forecast.update(step, gap, usual_gap, velocity)
        course = _plot_course(channel.space, track, blend_from, arrival)
        channel.aim(point, course)
        if not is_on_course:
            channel.output.rejoin(course, now_ns)
        return True


def _plot_course(
    space: Space, track: _Track, blend_from: State | None, arrival: Arrival
) -> _Course:
    now_ns, _, stream, settings = arrival
    forecast, point, speed = track.forecast, track.point, max(track.speeds)
    unit = forecast.slice_time
    latency = min(max((now_ns - stream.time_ns) * 1e-9, 0.0), _LONGEST_LATENCY, MOST_SLICES * unit)
    interval = max(stream.interval, SLICES * unit)
    bridged = min(max(_BRIDGED, 1.25 * interval), 3.25 * interval)
    run_on = min(stream.until_next() + interval - stream.interval + bridged, settings.timeout)

    top_speed, top_acceleration = _LEAD * speed, 2.0 * _LEAD * speed / interval

    def knots(slices: int) -> Iterator[Knot]:
        while True:
            offset, velocity, acceleration = state = forecast.ahead(slices)
            allowed = top_speed * max(slices, SLICES) * unit
            if (lead := length(offset)) > allowed:
                offset, velocity, acceleration = (scale(part, allowed / lead) for part in state)
            velocity, acceleration = clip(velocity, top_speed), clip(acceleration, top_acceleration)
            time_ns = now_ns + ceil((slices * unit - latency) * 1e9)
            yield time_ns, (space.move(point, offset), velocity, acceleration)
            slices += max(3 * SLICES // 2, slices, ceil(1e-4 / unit))

    if blend_from is None:
        ahead = knots(int(latency / unit))
    else:
        blended = ceil((latency + _BLEND * interval) / unit)
        ahead = chain([(now_ns, blend_from)], knots(blended))
    return _Course(space, ahead, now_ns + round(run_on * 1e9))
