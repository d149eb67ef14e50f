"""Moves a channel's output along its plan, within the limits."""

from math import inf, pi

from ...compiling import ZERO, Vector, formula, maximum, minimum
from ..planning.plan import VELOCITY, Fence, Plan
from ..planning.reference import on_segment, reference_at
from ..rules import SHORTEST_PIECE, Rules
from ..spaces import Point, Space
from ..state import Channel
from . import steering, walls
from .limits import Limits
from .steering import BRAKING_SHARE, Motion

# A moving reference needs most of the acceleration itself, so a gap to it closes with this share.
_CATCH_UP_SHARE = 0.6
# Near a half turn the output keeps to the way already taken, or it would rock between the two.
# It accepts a detour of this many radians, and more as far as turning back would cost.
_FREE_DETOUR, _LONGEST_DETOUR = 0.2, 1.0
# What is left of a move is dropped once it would show as less than this share of any limit.
_UNSEEN = 1e-4
_NANOSECOND = 1e-9


@formula
def advance(channel: Channel, space: Space, rules: Rules, time: float) -> None:
    """Move on by `time`. The step is left in `output.moved`, unless the point itself is set."""
    output, plan = channel.output, channel.plan
    if plan.obeys_limits and plan.shape != VELOCITY:
        plan.elapsed = plan.elapsed + time
        if plan.elapsed < plan.duration:
            reference = on_segment(plan, space, rules, plan.elapsed)
            output.point, output.velocity, output.acceleration, _ = reference
        else:
            land(channel, plan.goal)
        return
    if time > output.piece_left + _NANOSECOND:
        output.tick_left = time
        while output.tick_left > output.piece_left + _NANOSECOND:
            output.tick_left = output.tick_left - output.piece_left
            _run(channel, output.piece_left)
            _choose_piece(channel, space, rules)
        time = output.tick_left
    _run(channel, time)


def land(channel: Channel, point: Point) -> None:
    channel.plan.goal = channel.output.point = point
    channel.output.moved, channel.is_settled = ZERO, True
    halt(channel, inf)


def halt(channel: Channel, time: float) -> None:
    output = channel.output
    output.velocity = output.acceleration = output.jerk = ZERO
    output.piece_left = time


def _run(channel: Channel, time: float) -> None:
    output = channel.output
    motion = Motion(output.velocity, output.acceleration, time)
    ending = output.acceleration + output.jerk * time
    output.moved = output.moved + motion.step(ending)
    output.velocity, output.acceleration = motion.end_velocity(ending), ending
    output.piece_left = output.piece_left - time
    channel.plan.elapsed = channel.plan.elapsed + time


@formula
def _choose_piece(channel: Channel, space: Space, rules: Rules) -> None:
    output, plan = channel.output, channel.plan
    left = plan.duration - plan.elapsed
    if plan.obeys_limits and left > _NANOSECOND:
        output.jerk = jerk_to_velocity(_motion(channel, plan.piece_time), Vector(plan.terms[:3]))
        output.piece_left = minimum(plan.piece_time, left)
        return
    limits = space.usable_at(channel.limits, output.point)
    time = (
        plan.piece_time if plan.softness > 0.0 else minimum(plan.piece_time, channel.longest_piece)
    )
    is_following = left > time
    time = time if is_following else minimum(rules.steering_time, channel.longest_piece)
    if output.fine_left > 0.0:  # An S-curve that was cut short has left no reserve to brake with.
        time, output.fine_left = SHORTEST_PIECE, output.fine_left - SHORTEST_PIECE
    if len(output.point) == 3 and channel.walls.exist:
        time = walls.fitting_time(
            channel.walls, output.point + output.moved, _motion(channel, time)
        )
    motion = _motion(channel, time)
    pace, room, offset = limits.velocity, inf, ZERO
    if is_following and plan.shape == VELOCITY:
        ending = steering.reaching(motion, Vector(plan.terms[:3]), limits)
    elif is_following:
        ending, offset = _after_reference(channel, space, rules, motion, limits)
        room = plan.fence.margin
    else:
        error, output.gap = _way_to(channel, space, plan.goal, limits), 0.0
        if plan.elapsed < plan.paced_until:
            pace = minimum(plan.pace, pace)
        if _is_unseen(channel, rules, limits, abs(error) if pace > 0.0 else 0.0):
            _come_to_rest(channel, space, rules, limits, abs(error))
            pace = -1.0
        ending = steering.landing(motion, error, limits)
    if pace >= 0.0:
        ending = steering.attainable(motion, steering.paced(motion, ending, pace, limits), limits)
        if room < inf:
            ending = _fenced(plan.fence, offset, motion, ending, limits)
        if len(output.point) == 3 and channel.walls.exist:
            ending = walls.braked(
                channel.walls, output.point + output.moved, motion, ending, limits
            )
        output.jerk, output.piece_left = _within_speed_limit(channel, motion, ending, limits)


def _motion(channel: Channel, time: float) -> Motion:
    return Motion(channel.output.velocity, channel.output.acceleration, time)


def jerk_to_velocity(motion: Motion, velocity: Vector) -> Vector:
    """The first of the two equal pieces that end at a steady `velocity`."""
    return ((velocity - motion.velocity) / motion.time - motion.acceleration * 1.5) / motion.time


def _after_reference(
    channel: Channel, space: Space, rules: Rules, motion: Motion, limits: Limits
) -> tuple[Vector, Vector]:
    """The ending that follows the plan's reference, and the output's offset from its base."""
    plan: Plan = channel.plan
    reference = reference_at(plan, space, rules, plan.elapsed + motion.time)
    point, velocity, acceleration = walls.stopped_by(channel.walls, *reference[:3])
    error = _way_to(channel, space, point, limits)
    channel.output.gap = abs(error - motion.step(motion.acceleration))
    wanted = Motion(
        steering.clipped(velocity, limits.velocity),
        steering.clipped(acceleration, limits.acceleration),
        motion.time,
    )
    spare = Limits(
        limits.velocity, _CATCH_UP_SHARE * limits.acceleration, BRAKING_SHARE * limits.jerk
    )
    return steering.closing(motion, error, wanted, spare, plan.softness), reference.offset - error


@formula
def _fenced(fence: Fence, offset: Vector, motion: Motion, ending: Vector, limits: Limits) -> Vector:
    heading = motion.coasting(ending, limits)
    speed = abs(heading)
    if speed == 0.0:
        return ending
    ahead = heading / speed
    room = fence.room(ahead) - offset @ ahead
    along = Motion(
        Vector((motion.velocity @ ahead,)), Vector((motion.acceleration @ ahead,)), motion.time
    )
    push = ending @ ahead
    allowed = steering.stopping_within(along, push, room, limits.with_force(BRAKING_SHARE))
    if allowed < push:
        return steering.attainable(motion, ending + ahead * (allowed - push), limits)
    return ending


@formula
def _within_speed_limit(
    channel: Channel, motion: Motion, ending: Vector, limits: Limits
) -> tuple[Vector, float]:
    """The piece's jerk and time. All else is a wish; this is the guarantee."""
    speed, push = abs(motion.velocity), abs(motion.acceleration)
    if channel.former_jerk > 0.0:
        # At a jerk limit that was just lowered, the speed might run away. The old one sheds it.
        coasting = steering.coasting(motion.velocity, motion.acceleration, limits.jerk)
        if abs(coasting) > maximum(limits.velocity, speed):
            return steering.ramping_down(motion, channel.former_jerk)
        channel.former_jerk = 0.0
    push = push + limits.jerk * motion.time
    # A bound that spares the rest when the speed limit is far off.
    is_near = speed + push * (motion.time + 0.5 * push / limits.jerk) > limits.velocity
    if steering.exceeds_speed_limit(motion, ending, limits) if is_near else False:
        return steering.ramping_down(motion, limits.jerk)
    return (ending - motion.acceleration) / motion.time, motion.time


@formula
def _way_to(channel: Channel, space: Space, point: Point, limits: Limits) -> Vector:
    output = channel.output
    step = space.step(output.point, point)
    if space.kind == "angular" and abs(step) > pi - 0.5 * _LONGEST_DETOUR:
        other = space.other_way(step)
        turning_back = 2.0 * limits.velocity * limits.braking_time(abs(output.velocity))
        is_short = abs(other) - abs(step) < minimum(_FREE_DETOUR + turning_back, _LONGEST_DETOUR)
        if is_short and (other - step) @ output.velocity > 0.0:
            step = other
    return step - output.moved


def _is_unseen(channel: Channel, rules: Rules, limits: Limits, distance: float) -> bool:
    """Whether to stop dead, `distance` further on, would not show in the output's differences."""
    output, time = channel.output, minimum(rules.tick, channel.longest_piece)
    shown = time * minimum(limits.velocity, time * minimum(limits.acceleration, time * limits.jerk))
    rounding = 1e-15 * maximum(abs(output.point), 1.0)
    left = distance + time * (abs(output.velocity) + time * abs(output.acceleration))
    return left <= maximum(_UNSEEN * shown, rounding)


@formula
def _come_to_rest(
    channel: Channel, space: Space, rules: Rules, limits: Limits, distance: float
) -> None:
    output, plan = channel.output, channel.plan
    if plan.moves_goal:
        land(channel, space.move(output.point, output.moved))
    elif _is_unseen(channel, rules, limits, distance):
        land(channel, plan.goal)
    else:
        halt(channel, plan.paced_until - plan.elapsed)
