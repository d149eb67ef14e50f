"""`predict` mode: where the stream is now, rather than where it last was."""

from ...compiling import ZERO, Vector, clamp, formula, maximum, minimum, sqrt
from ..intake.stream import HALF_BEAT, LATE_JITTERS, Stream, has_paused
from ..rules import LONGEST_PIECE, Rules
from ..spaces import Point, Space
from ..state import Channel
from ..tracking.steering import clipped
from . import forecast as lattice
from .forecast import Forecast
from .plan import CURVE, Fence, Plan, plan_to, velocity_terms

# A faster stream is thinned to this gap, in seconds, so that the forecast looks far enough back.
_SHORTEST_GAP = 0.008
# However irregular the stream, a target this many seconds after the last is too new to pass over.
_LONGEST_BUNCH = 0.1
# A step this many times the usual one is a new goal rather than motion. So is a stream's first.
_LEAP, _STRIDE_LEARNING = 8.0, 0.25
# Measured motion never repeats a step's length exactly. Equal steps this far apart are key presses.
_SAME_STRIDE, _KEY_PRESS_GAP = 1e-6, 0.125
# A forecast runs on past the next target's due time to bridge one lost target, or as many as
# three if they fit into this many seconds. A quarter of an interval is to spare.
_BRIDGED, _FEWEST_BRIDGED, _MOST_BRIDGED = 0.08, 1.25, 3.25
# Time in transit is made up for as far as this, in seconds. More is likelier a clock's offset.
_LONGEST_LATENCY = 0.15
# A forecast goes no faster than this many times the stream's last two steps.
_FASTEST = 2.0
# A target within this share of a step of the output may be the robot's own pose, sent back.
_ECHO, _DAMPING_GAIN = 0.04, 0.5
# The rest were fitted to recorded motion, for least error at a given jerk. `surprises` is the share
# of a stream's energy that the forecast misses.
# Gaps to the forecast are closed over this many seconds, times the root of the interval and the
# fourth root of the surprises. So clean, fast streams are followed tightly.
_SOFTNESS, _LEAST_SURPRISE = 0.113, 3e-3
# Chasing faster than the jerk limit can answer only adds error, so this share of the softness
# remains, up to this share of the time that the acceleration takes to build up.
_LEAST_SOFT, _LEAST_RAMPS = 0.3, 0.15
# The softer it is, the less often it need steer.
_PIECE_SOFTNESSES = 1.3
# The share of the forecast acceleration to use, and the surprises at which that is halved.
_BEND, _PREDICTABLE = 0.6, 0.1
# The velocity at the next target is taken this far from its step's towards the step after.
_LOOK_AHEAD = 0.8
# The share of the surprises that a reliable given velocity does away with.
_GIVEN_CERTAINTY = 0.9
# With no limits to do it, each forecast is blended in over at least this share of an interval.
_BARE_SOFTNESS = 0.5


@formula
def is_due(channel: Channel) -> bool:
    """Whether the newest target is far enough from the last that was forecast from."""
    stream, forecast = channel.stream, channel.forecast
    return stream.time - forecast.time >= _shortest_gap(stream)


def _shortest_gap(stream: Stream) -> float:
    """Targets that come in a bunch were not made in one, and their gaps would mislead."""
    bunch = minimum(LATE_JITTERS * stream.jitter, _LONGEST_BUNCH)
    return maximum(HALF_BEAT * stream.interval, bunch, _SHORTEST_GAP)


@formula
def is_motion(channel: Channel, space: Space) -> bool:
    """Whether the newest target is a sample of a motion. If it is a goal, the forecast restarts."""
    stream, forecast = channel.stream, channel.forecast
    if stream.count == 1.0:
        channel.forecast = Forecast(stream.point, stream.time)
        return False
    stride, last, usual = abs(stream.step), forecast.stride, forecast.usual_stride
    usual = usual * maximum(stream.gap / stream.interval, 1.0)
    forecast.stride = stride
    forecast.usual_stride = forecast.usual_stride + _STRIDE_LEARNING * (
        stride * minimum(stream.interval / stream.gap, 1.0) - forecast.usual_stride
    )
    is_key_press = stream.interval > _KEY_PRESS_GAP and abs(stride - last) < _SAME_STRIDE * stride
    if stride > _LEAP * usual or is_key_press:
        _restart(forecast, stream.point, stream.time)
        return False
    return True


@formula
def has_just_stopped(channel: Channel, now: float) -> bool:
    """Take a repeated pose."""
    stream, forecast = channel.stream, channel.forecast
    if not has_paused(stream, now):
        # Silence after a repeat is no dropout, to be waited out.
        if stream.still_until > stream.time and channel.plan.shape == CURVE:
            channel.plan.paced_until = minimum(channel.plan.paced_until, channel.plan.duration)
        return False
    was_moving = forecast.age > 0.0
    _restart(forecast, stream.point, maximum(stream.still_until, stream.time))
    return was_moving


def _restart(forecast: Forecast, point: Point, time: float) -> None:
    forecast.point, forecast.time, forecast.age, forecast.speed = point, time, 0.0, 0.0


def _undamped(channel: Channel, space: Space) -> float:
    """The share of the forecast to keep, so that a stream that echoes the output comes to rest.

    A true stream then gets a little ahead of the output, which ends the damping. An echo does not.
    """
    stream, forecast = channel.stream, channel.forecast
    apart = abs(space.step(channel.output.point, stream.point)) / abs(stream.step)
    change = _DAMPING_GAIN * (_ECHO - minimum(apart, 2.0 * _ECHO))
    forecast.damping = clamp(forecast.damping + change, 0.0, 1.0)
    return 1.0 - forecast.damping


@formula
def plan_forecast(
    channel: Channel, space: Space, rules: Rules, lead: float, given: Vector, is_given: bool
) -> Plan:
    stream, forecast = channel.stream, channel.forecast
    gap = maximum(stream.time - forecast.time, stream.gap)
    # Thinning leaves gaps of under twice the shortest. A longer one is a dropout.
    interval = maximum(stream.interval, minimum(gap, 2.0 * _shortest_gap(stream)))
    latest = space.step(forecast.point, stream.point) / gap
    forecast.point, forecast.time = stream.point, stream.time
    weights, misses, miss = lattice.learn(forecast, latest)
    surprise, trust = ZERO, 0.0
    if is_given:
        expected = lattice.ahead(weights, misses, ZERO)[0]
        trust = lattice.judge_hint(forecast, given, latest, expected, miss)
        surprise = forecast.hint * trust
    misses = lattice.ahead(weights, misses, surprise)
    top_speed = minimum(_FASTEST * maximum(abs(latest), forecast.speed), channel.limits.velocity)
    forecast.speed, kept = abs(latest), _undamped(channel, space)
    first = clipped(misses[0] * kept, top_speed)
    then = clipped(lattice.ahead(weights, misses, ZERO)[0] * kept, top_speed)
    surprises = clamp(forecast.scales[2] / (forecast.scales[0] + 1e-60), _LEAST_SURPRISE, 1.0)
    # A parabola through the next target, bent only as far as the stream has proved predictable.
    bend = (then - first) * (_BEND / (1.0 + surprises / _PREDICTABLE) / interval)
    velocity = first + (then - first) * _LOOK_AHEAD - bend * interval
    offset = (first - velocity - bend * (0.5 * interval)) * interval
    if is_given:  # The parabola may start on the target itself, at that velocity.
        given = clipped(given * kept, top_speed)
        bend = bend + ((first - given) * (2.0 / interval) - bend) * trust
        velocity, offset = velocity + (given - velocity) * trust, offset * (1.0 - trust)
        surprises = surprises * (1.0 - _GIVEN_CERTAINTY * trust)
    softness = _SOFTNESS * sqrt(interval * sqrt(surprises))
    ramp = channel.limits.acceleration / channel.limits.jerk
    softness = maximum(
        rules.smoothness * softness, minimum(_LEAST_SOFT * softness, _LEAST_RAMPS * ramp)
    )

    latency = clamp(stream.arrival - stream.time, -interval, _LONGEST_LATENCY)
    bridged = clamp(_BRIDGED, _FEWEST_BRIDGED * interval, _MOST_BRIDGED * interval)
    duration = latency + minimum(stream.wait + bridged, rules.timeout)
    reach = top_speed * (duration + channel.limits.braking_time(top_speed))
    return plan_to(
        stream.point,
        space.move(stream.point, offset),
        shape=CURVE,
        terms=velocity_terms(velocity, bend, bend / -duration),  # The bend fades as it runs on.
        elapsed=latency - lead,
        duration=duration,
        pace=0.0,
        paced_until=latency + rules.timeout,
        piece_time=clamp(_PIECE_SOFTNESSES * softness, rules.following_time, LONGEST_PIECE),
        softness=softness if rules.has_limits else maximum(softness, _BARE_SOFTNESS * interval),
        fence=Fence._make((*-offset, *-offset, reach)),
    )
