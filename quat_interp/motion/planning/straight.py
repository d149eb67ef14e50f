"""Straight to the goal: `slerp` mode, and a lone target in any mode."""

from typing import NamedTuple

from ...compiling import Vector, cbrt, clamp, formula, maximum, minimum
from ..intake.stream import ESTABLISHED, HALF_BEAT, is_confirmed
from ..rules import Rules, easing_terms
from ..spaces import Point, Space
from ..state import Channel
from ..tracking import walls
from ..tracking.limiter import jerk_to_velocity
from ..tracking.limits import Limits
from ..tracking.steering import Motion
from .plan import EASED, S_CURVE, Plan, fence_around, plan_to, velocity_terms
from .quintic import evaluate
from .reference import on_segment

# Position keeps step with orientation all along the way if that costs no more time than this.
_IN_STEP_COST = 1.02
# A stream is paced so that it could stop on its newest target with this share of the acceleration
# and jerk. Steering, which has more, then stops on it if no other comes.
_PACING_SHARE = 0.8
# A new pace is eased into with two pieces. Each takes at least this share of an interval, and at
# most this many seconds: a change that needs more is made at once, by steering.
_EASING_SHARE, _LONGEST_EASING = 0.15, 0.025
# Within that, easing takes as long as the limits need for so many times the stream's usual change
# of velocity, or of its noise. Noise then does not shake the output.
_SWERVE, _NOISE = 2.0, 4.0
# A still stream has no lag to fear, so its pieces may be long enough for the jerk limit to cover
# this many times its scatter. It is still as far as a piece moves it by this share of the scatter.
_SCATTERS, _STILL = 5.0, 0.5
# On a noisy stream, easing may pass a target by up to this share of the space's tolerance.
_EASING_SLACK = 0.5
# With no limits, a stream may run at this many times its own speed to make up for a late target.
_BARE_CATCH_UP = 2.0
# An easing's peak speed over its mean. A move that the speed limit paces uses none steeper than
# `smoothstep`, or it would arrive later than is promised.
_STEEPEST = 1.5
# So short that the limits, as fractions of it, would overflow.
_NO_DISTANCE = 1e-30


class Request(NamedTuple):
    """How a move is to be timed."""

    lead: float  # Seconds since the tick at which the outputs had their present state.
    duration: float  # 0: by the stream, or else as fast as the limits allow.
    easing: Vector


class Leg(NamedTuple):
    """One channel's part of the move."""

    is_moving: bool
    start: Point
    goal: Point
    distance: float
    limits: Limits
    wait: float  # Until the stream's next target; 0 for a lone one.


@formula
def leg_to(
    goal: Point, channel: Channel, space: Space, rules: Rules, lead: float, wait: float
) -> Leg:
    plan, start = channel.plan, channel.output.point
    is_under_way = _is_in_motion(channel) or (not rules.has_limits and not channel.is_settled)
    if plan.shape >= EASED and plan.elapsed < plan.duration and is_under_way:
        start = on_segment(plan, space, rules, plan.elapsed + lead).point
    step, limits = space.step(start, goal), space.usable_at(channel.limits, start)
    distance = abs(step)
    if len(goal) == 3 and channel.walls.exist and distance > _NO_DISTANCE:
        velocity = step * (limits.peak_speed(distance) / distance)
        limits = limits.with_force(walls.usable_share(channel.walls, goal, velocity, limits))
    return Leg(distance > _NO_DISTANCE, start, goal, maximum(distance, _NO_DISTANCE), limits, wait)


class Timing(NamedTuple):
    """What the legs of a move share."""

    is_fastest: bool
    duration: float
    limits: Limits  # As fractions of the move, or zeros if each leg keeps its own.


@formula
def timing_of(
    legs: list[Leg], channels: tuple[Channel, ...], rules: Rules, request: Request
) -> Timing:
    none = Limits(0.0, 0.0, 0.0)
    if not rules.has_limits:
        times = [_bare_time(*pair, request) for pair in zip(legs, channels, strict=True)]
        return Timing(False, maximum(*times), none)
    turning, moving = [legs[i].is_moving and _is_in_motion(channels[i]) for i in range(2)]
    if turning or moving:
        return Timing(False, 0.0, none)
    times = [leg.limits.move_time(leg.distance) if leg.is_moving else 0.0 for leg in legs]
    wanted = request.duration if request.duration > 0.0 else maximum(*[leg.wait for leg in legs])
    duration = maximum(*times)
    if duration < wanted:
        return Timing(False, 0.0, none)
    shared = Limits(*map(minimum, *[leg.limits.scaled(1.0 / leg.distance) for leg in legs]))
    is_in_step = legs[0].is_moving and legs[1].is_moving
    if is_in_step and shared.move_time(1.0) <= _IN_STEP_COST * duration:
        return Timing(True, shared.move_time(1.0), shared)
    return Timing(True, duration, none)


def _is_in_motion(channel: Channel) -> bool:
    return abs(channel.output.velocity) + abs(channel.output.acceleration) > 0.0


def _steepness(easing: Vector) -> float:
    return evaluate(easing, 0.5)[1][0]


@formula
def _bare_time(leg: Leg, channel: Channel, request: Request) -> float:
    """The least time that is no jump: at the speed limit, or as fast as a faster stream."""
    stream = channel.stream
    speed = leg.limits.velocity / minimum(_steepness(request.easing), _STEEPEST)
    if leg.wait > 0.0 and is_confirmed(stream):
        speed = maximum(speed, _BARE_CATCH_UP * abs(stream.step) / stream.interval)
    return leg.distance / speed if leg.is_moving else 0.0


@formula
def plan_straight(
    channel: Channel, space: Space, rules: Rules, request: Request, leg: Leg, timing: Timing
) -> Plan:
    easing, stream = request.easing, channel.stream
    is_cut_short = request.duration > (1.0 + HALF_BEAT) * stream.interval
    if leg.wait > 0.0 and stream.count >= ESTABLISHED and is_cut_short:
        easing = easing_terms("linear")  # Each segment would be cut short before it had got going.
    if request.duration == 0.0 and timing.duration > leg.wait and _steepness(easing) > _STEEPEST:
        easing = easing_terms("smoothstep")
    is_eased = request.duration > 0.0 or (leg.wait > 0.0 and easing[0] == 0.0)
    if not leg.is_moving:
        return plan_to(leg.goal, leg.start)
    if rules.has_limits and not timing.is_fastest and not is_eased:
        return _at_pace(channel, space, rules, leg, request.lead)
    segment = space.segment(leg.start, leg.goal, rules)
    shape, elapsed, obeys = EASED, -request.lead, False
    duration = request.duration if request.duration > 0.0 else maximum(leg.wait, timing.duration)
    if timing.is_fastest:
        shape, duration, easing = S_CURVE, timing.duration, _s_curve(leg, timing)
        elapsed = elapsed if channel.is_settled else 0.0
        obeys = not (segment.uses_nlerp and rules.has_coarse_nlerp)
    own = (
        leg.limits.move_time(leg.distance)
        if rules.has_limits
        else _bare_time(leg, channel, request)
    )
    return Plan(
        leg.goal,
        leg.start,
        segment,
        shape,
        timing=easing,
        elapsed=elapsed,
        duration=duration,
        obeys_limits=obeys,
        piece_time=rules.steering_time,
        fence=fence_around(segment.step),
        is_slowed=duration > _IN_STEP_COST**2 * maximum(own, leg.wait, request.duration),
    )


@formula
def _s_curve(leg: Leg, timing: Timing) -> Vector:
    limits = timing.limits
    if limits.velocity == 0.0:
        own = leg.limits.scaled(1.0 / leg.distance)
        limits = own.at_pace(own.move_time(1.0) / timing.duration)
    speed = limits.peak_speed(1.0)
    return Vector((limits.ramp_time(speed), limits.braking_time(speed), limits.jerk, speed, 0.0))


@formula
def _at_pace(channel: Channel, space: Space, rules: Rules, leg: Leg, lead: float) -> Plan:
    """The steady speed that leaves room to brake at the moment the next target is due."""
    output, limits = channel.output, leg.limits
    if leg.wait == 0.0:
        return plan_to(leg.goal, output.point)
    velocity, acceleration = output.velocity, output.acceleration
    error = space.step(output.point, leg.goal)
    planned, wait = limits.with_force(_PACING_SHARE), lead + leg.wait
    reaction = rules.steering_time
    piece = _easing_time(channel, rules, limits, wait)
    duration = maximum(wait, 2.0 * piece)
    # From too near the goal, braking carries the output past it, and the way back counts.
    overrun = velocity * (0.5 * limits.braking_time(abs(velocity))) - error
    # Steered or eased, it lags alike, or a stream that has some of each would sag and surge.
    pace = planned.stoppable_speed(maximum(abs(error), abs(overrun)), duration + reaction)
    paced_until = wait + planned.braking_time(pace)

    stream = channel.stream
    # The two pieces cover piece * (velocity + steady) + acceleration * piece**2 / 3.
    carried = (velocity + acceleration * (piece / 3.0)) * piece
    rest = error - carried
    distance = maximum(abs(rest), _NO_DISTANCE)
    steady = rest * (planned.stoppable_speed(distance, duration - piece + reaction) / distance)
    jerk = jerk_to_velocity(Motion(velocity, acceleration, piece), steady)
    push = abs(acceleration + jerk * piece)
    fastest = maximum(abs(velocity), abs(steady)) + maximum(push, abs(acceleration)) * piece
    is_within = abs(jerk) <= limits.jerk and push <= minimum(
        limits.acceleration, limits.jerk * piece
    )
    slack = minimum(_EASING_SLACK * space.tolerance, stream.roughness * piece)
    # The way stays within its Bezier points. While braking, the earlier ones lie furthest on.
    first = velocity * (piece / 3.0)
    second = first * 2.0 + acceleration * (piece * piece / 6.0)
    beyond = [_beyond(x, error, error - stream.step) for x in (first, second, carried)]
    is_safe = maximum(*beyond) <= slack
    is_clear = not channel.walls.exist  # Only steering brakes for walls.
    obeys = is_within and fastest <= limits.velocity and is_safe and is_clear
    return plan_to(
        leg.goal,
        output.point,
        terms=velocity_terms(steady),
        duration=duration if obeys else -1.0,
        pace=maximum(pace, abs(steady)) if obeys else pace,
        paced_until=paced_until,
        obeys_limits=obeys,
        piece_time=piece,
    )


@formula
def _easing_time(channel: Channel, rules: Rules, limits: Limits, wait: float) -> float:
    """The length of each of the two pieces that ease into a new pace."""
    stream = channel.stream
    gentle = 0.5 * limits.braking_time(maximum(_SWERVE * stream.swerve, _NOISE * stream.roughness))
    gentle = maximum(gentle, _SWERVE * stream.swerve / (stream.interval * limits.jerk))
    # Up to an interval of this may be true motion rather than noise.
    calm = cbrt(_SCATTERS * stream.scatter / limits.jerk) - stream.interval
    calm = minimum(calm, _STILL * stream.scatter / (abs(channel.output.velocity) + _NO_DISTANCE))
    # Easing in and out again must fit into `timeout`, for the output to arrive in time.
    longest = maximum(_LONGEST_EASING, minimum(calm, rules.timeout / 4.0))
    return maximum(_EASING_SHARE * wait, clamp(gentle, rules.steering_time, longest))


def _beyond(offset: Vector, newest: Vector, previous: Vector) -> float:
    """How far `offset` passes the last two targets, along its own direction."""
    size = abs(offset)
    return size - maximum(offset @ newest, offset @ previous, 0.0) / (size + _NO_DISTANCE)
