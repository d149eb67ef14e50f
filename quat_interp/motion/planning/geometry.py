"""A space's operations on waypoints, compiled for the planners that stay in Python."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

from ...compiling import ZERO, Vector, maximum, minimum, on_arrays, on_floats
from ..spaces import Point, Space
from .knots import SLACK, knot_at
from .plan import NO_TERMS
from .quintic import evaluate, fit
from .reference import on_curve


class Geometry(NamedTuple):
    step: Callable[..., Any]
    move: Callable[..., Any]
    knot: Callable[..., Any]
    fit: Callable[..., Any]
    on_piece: Callable[..., Any]
    derivatives: Callable[..., Any]
    fence: Callable[..., Any]


@cache
def for_floats(space: Space) -> Geometry:
    return _compile(space, on_floats)


@cache
def for_arrays(space: Space) -> Geometry:
    """Waypoints lie along the last axis."""
    return _compile(space, on_arrays)


def _compile(space: Space, back_end: Callable[..., Any]) -> Geometry:
    point = space.origin
    return Geometry(
        back_end(space.step, point, point),
        back_end(space.move, point, ZERO),
        back_end(partial(knot_at, space), point, 0.0, Vector((0.0,) * 5), *[ZERO] * 5),
        back_end(partial(_fit, space), point, ZERO, ZERO, point, ZERO, ZERO, 0.0),
        back_end(partial(on_curve, space), point, NO_TERMS, 0.0),
        back_end(partial(_derivatives, space), NO_TERMS, 0.0),
        back_end(partial(_fence, space), Vector((0.0,) * 6), ZERO, ZERO),
    )


def _fit(space: Space, *knots_and_span: Any) -> Vector:
    return fit(space, knots_and_span[:3], knots_and_span[3:6], knots_and_span[6])


def _derivatives(space: Space, terms: Vector, time: float) -> tuple[Point, ...]:
    """The offset, the velocity, and the sizes of velocity, acceleration and jerk."""
    offset, first, second, third = evaluate(terms, time)
    if space.kind == "angular":  # Turning while the axis swings adds to the true jerk.
        third = third + first.cross(second) * 0.5
    return offset, first, Vector((abs(first), abs(second), abs(third)))


def _fence(space: Space, box: Vector, newest: Vector, origin: Vector) -> tuple[Vector, Vector]:
    """`box` with `newest` in it, from `origin`, and the Fence round that.

    The output may go a little beyond waypoints where it turns round, but not beyond the newest.
    """
    slack, newest = SLACK * space.tolerance, newest - origin
    low = Vector(map(minimum, Vector(box[:3]) - origin, newest))
    high = Vector(map(maximum, Vector(box[3:]) - origin, newest))
    below, above = ([minimum(x, slack) for x in gaps] for gaps in (newest - low, high - newest))
    return Vector((*low, *high)), Vector((*(low - below), *(high + above), 0.0))
