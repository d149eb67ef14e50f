"""Moves a channel's output along its plan when `limits` is false."""

from ...compiling import ZERO, Vector, exp, formula, maximum, minimum
from ..planning.plan import CURVE, EASED, VELOCITY
from ..planning.reference import reference_at
from ..spaces import Space
from ..state import Body, Channel
from . import walls
from .limiter import halt, land


@formula
def follow(channel: Channel, space: Space, body: Body, tick: float) -> None:
    """Copy the reference. A gap to it, or to the goal, closes at the speed limit."""
    output, plan = channel.output, channel.plan
    point, velocity, acceleration, travel = plan.goal, ZERO, ZERO, ZERO
    speed_limit = channel.limits.velocity
    reach = speed_limit * tick
    is_over = plan.elapsed >= plan.duration
    if plan.elapsed - tick < plan.duration and plan.shape == VELOCITY:
        velocity = Vector(plan.terms[:3])
        point = space.move(output.point, velocity * tick)
        point, velocity = walls.stopped_by(channel.walls, point, velocity)
    elif plan.elapsed - tick < plan.duration:
        point, velocity, acceleration, offset = reference_at(plan, space, body.rules, plan.elapsed)
        if plan.shape == CURVE and abs(offset) > 0.0:
            room = plan.fence.room(offset / abs(offset)) / abs(offset)
            if room < 1.0:
                point, velocity, acceleration = space.move(plan.base, offset * room), ZERO, ZERO
        point, velocity, acceleration = walls.stopped_by(
            channel.walls, point, velocity, acceleration
        )
        travel = offset - reference_at(plan, space, body.rules, plan.elapsed - tick).offset
        if plan.shape >= EASED:  # It starts where the one before had got to, within this tick.
            reach = reach + abs(output.velocity) * maximum(tick - plan.elapsed, 0.0)
        reach = reach + abs(travel)
        if is_over and plan.elapsed >= plan.paced_until:
            point = plan.goal
    elif plan.elapsed < plan.paced_until and plan.pace == 0.0:
        point = output.point
    way = space.step(output.point, point)
    step = way - (way - travel) * (exp(-tick / plan.softness) if plan.softness > 0.0 else 0.0)
    step = way if is_over or channel.walls.exist else step
    size, reach = abs(step), minimum(reach, speed_limit * body.longest_step)
    if size > reach:
        step = step * (reach / size)
    output.gap = abs(way - step)
    if output.gap > 0.0:
        output.point = space.move(output.point, step)
        output.velocity, output.acceleration = step / tick, ZERO
    elif not is_over:
        output.point, output.velocity, output.acceleration = point, velocity, acceleration
    elif plan.moves_goal:
        land(channel, point)
    elif abs(space.step(point, plan.goal)) == 0.0:
        land(channel, plan.goal)
    else:
        output.point = point
        halt(channel, 0.0)
