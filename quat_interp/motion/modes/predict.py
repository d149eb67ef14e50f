"""`predict` mode: where the stream is now, rather than where it last was."""

from math import ceil

from ..channel import Channel
from ..forecast import MOST_SLICES, SLICES, Forecast
from ..quintic import Quintic
from ..reference import Reference
from ..spaces import Space
from ..vectors import ZERO, Point, State, length, scale
from .mode import Arrival, Move
from .slerp import go_straight

# Each new forecast is blended in over this share of an interval. Less is more exact and rougher.
_BLEND = 0.6
# A forecast runs this many intervals past the next target's due time, to bridge one lost target.
_RUN_ON = 1.25
# Time in transit is made up for as far as this, in seconds. More is likelier a clock's offset.
_LONGEST_LATENCY = 0.15
# A forecast leads by no more than this many times the stream's recent speed would cover.
_LEAD = 2.0
# A step this many times the usual one, and too fast to follow, is a new goal rather than motion.
_LEAP = 8.0


class _Course(Reference):
    """A blend from the present reference into the forecast, then the forecast."""

    def __init__(self, space: Space, knots: list[tuple[int, State]]) -> None:
        self.end_ns = knots[-1][0]
        self._space = space
        self._knots = knots
        self._piece = Quintic(space, *knots[0], *knots[1])

    def state(self, now_ns: int) -> State:
        if self._piece.end_ns < min(now_ns, self.end_ns):
            self._piece = Quintic(self._space, *self._knots[1], *self._knots[2])
        return self._piece.state(now_ns)


class _Track:
    """What is known of one channel's stream."""

    def __init__(self, move: Move, time_ns: int, usual_step: float = 0.0) -> None:
        self.forecast = Forecast(move.velocity)
        self.point: Point = move.point
        self.time_ns = time_ns
        self.speed = 0.0
        self.usual_step = usual_step


class PredictMode:
    def __init__(self) -> None:
        self._tracks: dict[Channel, _Track] = {}

    def receive(self, moves: list[Move], arrival: Arrival) -> None:
        if not arrival.stream.gaps:
            self._tracks.clear()
        go_straight([move for move in moves if not self._follow(move, arrival)], arrival)

    def _follow(self, move: Move, arrival: Arrival) -> bool:
        """Aim along a new forecast, unless this target says nothing of the motion."""
        channel, point, velocity = move
        stream = arrival.stream
        track = self._tracks.get(channel)
        if track is None or stream.time_ns - track.time_ns > arrival.settings.timeout * 2e9:
            self._tracks[channel] = _Track(move, stream.time_ns)
            return False
        gap = (stream.time_ns - track.time_ns) * 1e-9
        if gap <= 0.0 or not stream.stamped:  # Targets that arrive together were not made together.
            gap = max(gap, 0.5 * stream.interval)
        step = channel.space.step(track.point, point)
        stride = length(step)
        usual_step = track.usual_step + 0.25 * (stride - track.usual_step)
        has_stopped = stride == 0.0 and velocity in (None, ZERO)
        if has_stopped or stride > max(channel.output.limits.velocity * gap, _LEAP * track.usual_step):
            self._tracks[channel] = _Track(move, stream.time_ns, usual_step)
            return False
        track.forecast.update(step, gap, stream.interval, velocity)
        speed = max(stride / gap, length(velocity or ZERO))
        self._aim(move, track.forecast, max(speed, track.speed), arrival)
        track.point, track.time_ns = point, stream.time_ns
        track.speed, track.usual_step = speed, usual_step
        return True

    def _aim(self, move: Move, forecast: Forecast, speed: float, arrival: Arrival) -> None:
        channel, point, _ = move
        now_ns, _, stream, settings = arrival
        latency = min(max((now_ns - stream.time_ns) * 1e-9, 0.0), _LONGEST_LATENCY)
        run_on = min(stream.until_next() + _RUN_ON * stream.interval, settings.timeout)
        one_slice = forecast.interval / SLICES
        latency = min(latency, 0.5 * MOST_SLICES * one_slice)
        blended = ceil((latency + _BLEND * min(stream.interval, run_on)) / one_slice)
        last = max(int((latency + run_on) / one_slice), blended + 1)

        previous = channel.reference_at(now_ns)
        is_on_course = isinstance(previous, _Course)
        start = previous.state(now_ns) if previous and is_on_course else (channel.goal, ZERO, ZERO)
        knots = [(now_ns, start)]
        for slices in (blended, last):
            offset, velocity, acceleration = forecast.ahead(slices)
            allowed = _LEAD * speed * max(slices, SLICES) * one_slice
            if (lead := length(offset)) > allowed:
                share = allowed / lead
                offset, velocity, acceleration = (
                    scale(offset, share), scale(velocity, share), scale(acceleration, share)
                )
            time_ns = max(now_ns + round((slices * one_slice - latency) * 1e9), knots[-1][0] + 1)
            knots.append((time_ns, (channel.space.move(point, offset), velocity, acceleration)))
        course = _Course(channel.space, knots)
        channel.aim(point, course)
        if not is_on_course:
            channel.output.rejoin(course, now_ns)
