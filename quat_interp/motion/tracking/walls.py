"""A box that the output never leaves. Each axis brakes for its own walls, so it slides."""

from dataclasses import dataclass
from math import inf

from ...compiling import ZERO, Vector, clamp, formula, maximum, minimum
from .limits import Limits
from .steering import (
    BRAKING_SHARE,
    Motion,
    attainable,
    exceeds_speed_limit,
    paced,
    reaching,
    stopping_within,
)

# Each axis plans on this share of the acceleration and jerk, so that all three can brake at once
# in a corner. It is 1 / sqrt(3), less a reserve.
AXIS_SHARE = 0.5
# A planned move towards a near wall keeps to less still.
PLANNED_SHARE = 0.8 * AXIS_SHARE
_ROUNDING, _TOUCHING = 1e-6, 1e-9
# Motion that takes under this share of the limits can be stopped within any next piece. Braking
# ahead of time would only keep it from landing.
_LANDING_SHARE = 0.3
_HALVINGS = 4  # Enough to get from the longest piece to the shortest.


@dataclass(slots=True)
class Walls:
    exist: bool = False
    low: Vector = Vector((-inf,) * 3)
    high: Vector = Vector((inf,) * 3)


@formula
def inside(walls: Walls, point: Vector) -> Vector:
    if len(point) == 3 and walls.exist:
        return Vector(map(clamp, point, walls.low, walls.high))
    return point


@formula
def trimmed(walls: Walls, point: Vector) -> Vector:
    if not walls.exist:
        return point
    nearest = inside(walls, point)
    return nearest if abs(nearest - point) < _ROUNDING else point


@formula
def usable_share(walls: Walls, end: Vector, velocity: Vector, limits: Limits) -> float:
    """The share of the limits that a move to `end` at this top velocity may plan to brake with.

    It may be cut short at any moment, and each axis must then be able to stop for its wall.
    """
    if len(end) != 3 or not walls.exist:
        return 1.0
    shares = [_axis_share(walls, end, velocity, limits, axis) for axis in range(3)]
    return PLANNED_SHARE / maximum(*shares, PLANNED_SHARE)


@formula
def _axis_share(walls: Walls, end: Vector, velocity: Vector, limits: Limits, axis: int) -> float:
    speed = abs(velocity[axis])
    room = walls.high[axis] - end[axis] if velocity[axis] > 0.0 else end[axis] - walls.low[axis]
    is_near = room < speed * limits.with_force(AXIS_SHARE).braking_time(speed)
    return speed / abs(velocity) if is_near and speed > 0.0 else 0.0


@formula
def fitting_time(walls: Walls, point: Vector, motion: Motion) -> float:
    """The piece's time, halved until its first control point is inside; see `_short_of`.

    Shorter pieces may have left the output nearer to a wall than a long one could have.
    """
    time, allowed = motion.time, abs(inside(walls, point) - point) + _TOUCHING
    for _ in range(_HALVINGS):
        control = point + motion.velocity * time + motion.acceleration * (time * time / 3.0)
        time = 0.5 * time if abs(inside(walls, control) - control) > allowed else time
    return time


@formula
def braked(walls: Walls, point: Vector, motion: Motion, ending: Vector, limits: Limits) -> Vector:
    """`ending`, with any axis slowed that could otherwise not stop at its wall."""
    planned = limits.with_force(AXIS_SHARE * BRAKING_SHARE)
    # Nearing the speed limit must not take the jerk that an axis may need for its wall.
    ending = attainable(motion, paced(motion, ending, limits.velocity, planned), limits)
    allowed = Vector(
        _along_axis(walls, point, motion, ending[axis], planned, axis) for axis in range(3)
    )
    if abs(allowed - ending) == 0.0:
        return ending
    braking = _shared_out(motion, allowed, limits)
    if not exceeds_speed_limit(motion, braking, limits):
        return braking
    # The speed limit would put the braking off, so the other axes slow down too.
    slowing = reaching(motion, ZERO, limits)
    wishes = [allowed[k] if allowed[k] != ending[k] else slowing[k] for k in range(3)]
    return _shared_out(motion, Vector(wishes), limits)


def _shared_out(motion: Motion, wishes: Vector, limits: Limits) -> Vector:
    """Each axis within its own share of the limits, so that none can starve another."""
    _, push, jerk = limits.with_force(1.0 / 3.0**0.5)
    return Vector(
        clamp(clamp(wish, -push, push), now - jerk * motion.time, now + jerk * motion.time)
        for wish, now in zip(wishes, motion.acceleration, strict=True)
    )


def _along_axis(
    walls: Walls, point: Vector, motion: Motion, ending: float, limits: Limits, axis: int
) -> float:
    velocity, acceleration, time = motion.velocity[axis], motion.acceleration[axis], motion.time
    above, below = walls.high[axis] - point[axis], point[axis] - walls.low[axis]
    ending = _short_of(above, velocity, acceleration, time, ending, limits)
    return -_short_of(below, -velocity, -acceleration, time, -ending, limits)


@formula
def _short_of(
    room: float, speed: float, push: float, time: float, ending: float, limits: Limits
) -> float:
    room = maximum(room, 0.0)
    # Pieces of one length are a B-spline, which stays within its control points. This keeps the
    # next of those inside, which decides the last micrometres.
    exact = (room - time * (2.0 * speed + push * time * (5.0 / 6.0))) / (time * time)
    effort = abs(speed) / time + abs(push) + abs(ending)
    if effort < _LANDING_SHARE * minimum(limits.acceleration, limits.jerk * time):
        return minimum(ending, exact)
    # Before that, braking begins a piece early.
    room = room - time * maximum(speed - limits.jerk * time * time, 0.0)
    motion = Motion(Vector((speed,)), Vector((push,)), time)
    return minimum(stopping_within(motion, ending, room, limits), exact)


@formula
def stopped_by(walls: Walls, *state: Vector) -> tuple[Vector, ...]:
    """A point and its rates, with each axis at rest on any wall that it is beyond."""
    if len(state[0]) != 3 or not walls.exist:
        return state
    point = inside(walls, state[0])
    is_free = [1.0 if point[axis] == state[0][axis] else 0.0 for axis in range(3)]
    return point, *(
        Vector(x * free for x, free in zip(rates, is_free, strict=True)) for rates in state[1:]
    )
