"""The polynomial of degree five that joins two timed states."""

from ...compiling import Vector
from ..spaces import Point, Space

Knot = tuple[Point, Vector, Vector]  # Point, velocity and acceleration.


def fit(space: Space, start: Knot, end: Knot, span: float) -> Vector:
    """The coefficients of t to t**5, one vector after another, of the offset from the start."""
    base, velocity, acceleration = start
    step = space.step(base, end[0])
    end_velocity, end_acceleration = space.derivatives(step, end[1], end[2])
    # What the start's own course leaves to make up, each scaled to a jerk.
    once = 1.0 / span
    place = (step * once - velocity - acceleration * (0.5 * span)) * (once * once)
    speed = (end_velocity - velocity - acceleration * span) * (once * once)
    push = (end_acceleration - acceleration) * (0.5 * once)
    cubic = place * 10.0 - speed * 4.0 + push
    quartic = (speed * 7.0 - place * 15.0 - push * 2.0) * once
    quintic = (place * 6.0 - speed * 3.0 + push) * (once * once)
    return Vector((*velocity, *(acceleration * 0.5), *cubic, *quartic, *quintic))


def evaluate(terms: Vector, t: float) -> tuple[Vector, Vector, Vector, Vector]:
    """The offset and its first three derivatives."""
    size = len(terms) // 5
    c1, c2, c3, c4, c5 = (Vector(terms[k * size : (k + 1) * size]) for k in range(5))
    t2 = t * t
    t3 = t2 * t
    return (
        (c1 + (c2 + (c3 + (c4 + c5 * t) * t) * t) * t) * t,
        c1 + c2 * (2.0 * t) + c3 * (3.0 * t2) + c4 * (4.0 * t3) + c5 * (5.0 * t3 * t),
        c2 * 2.0 + c3 * (6.0 * t) + c4 * (12.0 * t2) + c5 * (20.0 * t3),
        c3 * 6.0 + c4 * (24.0 * t) + c5 * (60.0 * t2),
    )
