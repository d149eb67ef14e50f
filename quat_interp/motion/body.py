"""What happens to one body, as formulas: a target, a new start, a tick."""

from math import inf, nan
from typing import Any

from ..compiling import ZERO, Vector, formula, in_float32, maximum
from .intake import checks, outliers, stream
from .intake.checks import Target
from .planning import predict, straight
from .planning.forecast import Forecast
from .planning.plan import CURVE, S_CURVE, VELOCITY, Plan, braking, plan_to
from .planning.reference import time_at_the_limits
from .planning.straight import Request
from .spaces import ROTATIONS, Point, Space, Spaces
from .state import Body, Channel, channels
from .tracking import follower, held_back, limiter, renormalizing, walls
from .tracking.limits import Limits

# What a target was to a channel.
ABSENT, OVERTAKEN, REPEATED, NEW = 0.0, 1.0, 2.0, 3.0


@formula
def follow(channel: Channel, plan: Plan) -> None:
    if channel.plan.shape == S_CURVE:
        channel.output.fine_left = time_at_the_limits(channel.plan)
    channel.plan, channel.is_settled = plan, False
    channel.output.piece_left = 0.0


@formula
def adopt(body: Body, channel: Channel, plan: Plan) -> None:
    """Follow `plan`, unless on hold: then the channel goes on braking, whatever its goal."""
    if body.is_held:
        follow(channel, braking(plan.goal))
    else:
        follow(channel, plan)


@formula
def begin_on(body: Body, channel: Channel, point: Point) -> None:
    """Start a channel on its first value. On hold, where it is not yet shown, on its newest."""
    if not channel.is_known or (body.is_held and not channel.is_shown):
        channel.is_known = True
        limiter.land(channel, point)


def points_of(spaces: Spaces, body: Body, target: Target) -> tuple[Point, Point]:
    orientation = spaces[0].enter(renormalizing.normalized(target.orientation))
    return orientation, walls.inside(body.position.walls, target.position)


@formula
def take(
    spaces: Spaces, body: Body, now: float, lead: float, stamp: float, *given: Any
) -> tuple[float, float, float]:
    """Take a target. Gives the verdict, and what the target was to each channel."""
    target, rules = Target(*given), body.rules
    verdict = checks.verdict_on(body, target)
    if verdict != checks.TAKEN:
        return verdict, ABSENT, ABSENT
    points = points_of(spaces, body, target)
    turn, shift = [spaces[i].step(channels(body)[i].stream.point, points[i]) for i in range(2)]
    turning = _kind(body, body.orientation, turn, now, stamp)
    moving = _kind(body, body.position, shift, now, stamp) if target.has_position else ABSENT
    if turning <= OVERTAKEN and moving <= OVERTAKEN:
        return checks.OVERTAKEN, turning, moving
    if rules.rejects_outliers:
        turn_leaps = turning == NEW and _leaps(body.orientation, turn, now, stamp)
        leaps = turn_leaps or (moving == NEW and _leaps(body.position, shift, now, stamp))
        is_at_origin = target.has_position and abs(target.position) == 0.0 and moving == NEW
        if outliers.is_glitch(body, leaps, is_at_origin, now):
            return (checks.TURN_LEAPS if turn_leaps else checks.PLACE_LEAPS), ABSENT, ABSENT

    # Near the poles a given rate says little about yaw.
    has_spin = target.has_angular_velocity and spaces[0] is ROTATIONS
    rates = (
        (target.angular_velocity, has_spin),
        (target.linear_velocity, target.has_linear_velocity),
    )
    kinds, steps, when = (turning, moving), (turn, shift), (now, lead, stamp)
    aimless = [
        _receive(body, channels(body)[i], spaces[i], kinds[i], points[i], steps[i], when, rates[i])
        for i in range(2)
    ]
    for i in range(2):
        if kinds[i] != NEW and kinds[1 - i] == NEW:
            stop_keeping_step(body, channels(body)[i])
    if aimless[0] or aimless[1]:
        waits = [channels(body)[i].stream.wait * _is(kinds[i] == NEW) for i in range(2)]
        go_straight(
            spaces, body, aimless, points, waits, Request(lead, rules.duration, rules.easing)
        )
    hear(body, now, False)
    count = maximum(body.orientation.stream.count, body.position.stream.count)
    is_ahead = count >= stream.ESTABLISHED and stamp > now + stream.AHEAD
    body.clock_offset = stamp - now if is_ahead or not stream.is_ours(rules, now, stamp) else nan
    return checks.TAKEN, turning, moving


@formula
def _is(truth: bool) -> float:
    return 1.0 if truth else 0.0


@formula
def _kind(body: Body, channel: Channel, step: Vector, now: float, stamp: float) -> float:
    if stream.is_overtaken(channel.stream, body.rules, step, now, stamp):
        channel.stream.stragglers = channel.stream.stragglers + 1.0
        return OVERTAKEN
    return REPEATED if channel.stream.count > 0.0 and abs(step) == 0.0 else NEW


def _leaps(channel: Channel, step: Vector, now: float, stamp: float) -> bool:
    return outliers.leap_of(channel, step, now, stamp) > channel.leap


@formula
def _receive(
    body: Body,
    channel: Channel,
    space: Space,
    kind: float,
    point: Point,
    step: Vector,
    when: tuple[float, float, float],
    rate: tuple[Vector, bool],
) -> bool:
    """Give one channel its part of a target. True if it is then to go straight to its goal."""
    (now, lead, stamp), rules = when, body.rules
    if kind == REPEATED:
        stream.record_repeat(channel.stream, rules, now, stamp)
        return predict.has_just_stopped(channel, now) if rules.predicts else False
    if kind != NEW:
        return False
    stream.record(channel.stream, rules, point, step, now, stamp)
    begin_on(body, channel, point)
    if not rules.predicts:
        return not rules.is_timed
    if not predict.is_motion(channel, space):
        return True
    if not predict.is_due(channel):
        if channel.plan.shape != CURVE:
            return True
        channel.plan.goal = point  # The last forecast stands.
        return False
    adopt(body, channel, predict.plan_forecast(channel, space, rules, lead, *rate))
    return False


@formula
def stop_keeping_step(body: Body, channel: Channel) -> None:
    """The other channel has a new plan, so a move that was slowed to end with it need not be."""
    if channel.plan.is_slowed and not channel.is_settled:
        adopt(body, channel, plan_to(channel.plan.goal))


@formula
def go_straight(
    spaces: Spaces,
    body: Body,
    which: list[bool],
    goals: tuple[Point, Point],
    waits: list[float],
    request: Request,
) -> None:
    both, rules = channels(body), body.rules
    legs = [
        straight.leg_to(goals[i], both[i], spaces[i], rules, request.lead, waits[i])
        for i in range(2)
    ]
    legs = [legs[i]._replace(is_moving=legs[i].is_moving and which[i]) for i in range(2)]
    timing = straight.timing_of(legs, both, rules, request)
    for i in range(2):
        if which[i] and (legs[i].is_moving or not both[i].is_settled):
            plan = straight.plan_straight(both[i], spaces[i], rules, request, legs[i], timing)
            adopt(body, both[i], plan)


def restart(
    spaces: Spaces,
    body: Body,
    turns: bool,
    moves: bool,
    orientation: Point,
    position: Point,
    waits: Vector,
    *request: Any,
) -> None:
    """Go straight to the goals of the chosen channels, from wherever the output is."""
    go_straight(
        spaces, body, [turns, moves], (orientation, position), list(waits), Request(*request)
    )


@formula
def hear(body: Body, now: float, is_in_time: bool) -> None:
    is_in_time = is_in_time or now - body.heard <= body.rules.timeout
    body.heard, body.heard_in_a_row = now, body.heard_in_a_row + 1.0 if is_in_time else 1.0


@formula
def take_limits(body: Body, turning: Limits, moving: Limits) -> None:
    """Drop each plan that was built from the old limits, or that keeps step with one that was."""
    pairs = list(zip(channels(body), (turning, moving), strict=True))
    changes = [abs(Vector(limits) - channel.limits) for channel, limits in pairs]
    for i in range(2):
        channel, limits = pairs[i]
        if limits.jerk < channel.limits.jerk:
            channel.former_jerk = maximum(channel.former_jerk, channel.limits.jerk)
        change = changes[i] + (changes[1 - i] if channel.plan.shape != VELOCITY else 0.0)
        if change > 0.0 and channel.plan.obeys_limits and not channel.is_settled:
            follow(channel, plan_to(channel.plan.goal))
        channel.limits = limits


@formula
def stop_for_hold(body: Body, turns: bool, moves: bool) -> None:
    """Brake the chosen channels, which keep their goals."""
    body.is_held = True
    for i in range(2):
        channel = channels(body)[i]
        if (turns, moves)[i] and not channel.is_settled:
            follow(channel, braking(channel.plan.goal, moves_goal=channel.plan.moves_goal))


@formula
def start_afresh(spaces: Spaces, body: Body, turns: bool, moves: bool, has_stalled: bool) -> None:
    """Send the chosen channels straight to their goals, from wherever the output is."""
    both, rules, which = channels(body), body.rules, [turns, moves]
    which = [which[i] and not both[i].is_settled and not both[i].plan.moves_goal for i in range(2)]
    for i in range(2):
        if has_stalled:
            limiter.halt(both[i], 0.0)
        if which[i]:
            both[i].plan.duration = -inf
    goals = body.orientation.plan.goal, body.position.plan.goal
    go_straight(spaces, body, which, goals, [0.0, 0.0], Request(0.0, rules.duration, rules.easing))


@formula
def leave_streams(body: Body, was_slerp: bool) -> None:
    """For a change of mode: only `slerp` has been heading for the newest target all along."""
    for channel in channels(body):
        if channel.stream.count > 0.0 and not was_slerp:
            adopt(body, channel, plan_to(channel.stream.point))
    forget_streams(body)


def travel_in(body: Body, gap: float) -> float:
    """At most how long the speed limit would take over what the output covers in `gap` seconds."""
    return maximum(
        *(
            gap * (abs(c.output.velocity) + 0.5 * gap * c.limits.acceleration) / c.limits.velocity
            for c in channels(body)
        )
    )


def forget_streams(body: Body) -> None:
    for channel in channels(body):
        channel.stream, channel.forecast = (
            stream.Stream(channel.plan.goal),
            Forecast(channel.plan.goal),
        )
    body.leap_began, body.leap_heard = inf, -inf


@formula
def tick(spaces: Spaces, body: Body, stamp: float, time: float, whole: float) -> tuple[object, ...]:
    """Move on by `time`, and give a Sample's fields.

    `whole` is the tick's length if this is its last part, or else negative.
    """
    rules, both = body.rules, channels(body)
    for i in range(2):
        _advance(body, both[i], spaces[i], time, whole)
    if whole >= 0.0:
        body.since_look = body.since_look + whole
        if body.since_look >= held_back.LOOK_EVERY and rules.has_limits:
            held_back.look(body, spaces)
        if spaces[0] is ROTATIONS:
            renormalizing.renormalize(body)
    turning, moving = body.orientation.output, body.position.output
    q, spin, spin_change = spaces[0].leave(turning.point, turning.velocity, turning.acceleration)
    if rules.is_float32:
        q = in_float32(Vector, q)
    if q @ body.last_output < 0.0:
        q = -q
    body.last_output = q
    is_settled = body.orientation.is_settled and body.position.is_settled
    # Braking lands on a wall to within rounding, which may be outside it.
    position = walls.trimmed(body.position.walls, moving.point)
    return (
        stamp,
        q,
        position,
        spin,
        moving.velocity,
        is_settled,
        spin_change,
        moving.acceleration,
        None,
    )


@formula
def _advance(body: Body, channel: Channel, space: Space, time: float, whole: float) -> None:
    output = channel.output
    if channel.is_settled:
        return
    if not body.rules.has_limits:
        channel.plan.elapsed = channel.plan.elapsed + time
        if whole > 0.0:
            follower.follow(channel, space, body, whole)
        return
    limiter.advance(channel, space, body.rules, time)
    if whole >= 0.0 and output.moved @ output.moved > 0.0:
        output.point, output.moved = space.move(output.point, output.moved), ZERO
