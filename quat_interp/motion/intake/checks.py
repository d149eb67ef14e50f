"""What a target must be to get in: finite, near unit length and within reach."""

from collections.abc import Sequence
from math import dist, hypot, inf
from typing import Any, NamedTuple

from ...compiling import ZERO, Vector, formula
from ..state import Body

# With no output to measure from, a position past this is garbage; UTM and ECEF stay below it.
_FARTHEST_FIRST_POSITION = 2e7
_FASTEST_GIVEN_VELOCITY = 1e6

# Verdicts. Compiled code passes numbers; `refusal` puts them into words.
TAKEN, BAD_ORIENTATION, BAD_POSITION, BAD_SPIN, BAD_VELOCITY, OVERTAKEN, TURN_LEAPS, PLACE_LEAPS = (
    map(float, range(8))
)


class TargetRefused(ValueError):
    """A target or path was not taken, and the motion carries on. `cause` is one short word."""

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(message)
        self.cause = cause
        self.rows: dict[int, TargetRefused] = {}  # From a batch: each refused row's own.

    def __reduce__(self) -> tuple[Any, ...]:
        return TargetRefused, (self.cause, str(self)), vars(self)


class Target(NamedTuple):
    orientation: Vector = Vector((0.0, 0.0, 0.0, 1.0))
    position: Vector = ZERO
    angular_velocity: Vector = ZERO
    linear_velocity: Vector = ZERO
    has_position: bool = False
    has_angular_velocity: bool = False
    has_linear_velocity: bool = False


def numbers(values: Sequence[float] | None, count: int, what: str) -> Any:
    """`values` as a tuple of floats."""
    try:
        result = tuple(map(float, values))  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        result = ()
    if len(result) != count or isinstance(values, str | bytes):
        raise TargetRefused("malformed", f"{what} must be {count} numbers, got {values!r:.80}")
    return result


def as_target(orientation: Any, position: Any, spin: Any = None, velocity: Any = None) -> Any:
    """The fields of a Target, as a plain tuple, which is quicker to make."""
    return (
        numbers(orientation, 4, "orientation"),
        ZERO if position is None else numbers(position, 3, "position"),
        ZERO if spin is None else numbers(spin, 3, "angular velocity"),
        ZERO if velocity is None else numbers(velocity, 3, "linear velocity"),
        position is not None,
        spin is not None,
        velocity is not None,
    )


@formula
def verdict_on(body: Body, target: Target) -> float:
    """Each test is written so that NaN fails it."""
    if not abs(abs(target.orientation) - 1.0) <= body.rules.norm_tolerance:
        return BAD_ORIENTATION
    if target.has_position:
        if body.position.is_known:
            fits = abs(target.position - body.position.output.point) <= body.rules.max_distance
        else:
            fits = abs(target.position) <= _FARTHEST_FIRST_POSITION
        if not fits:
            return BAD_POSITION
    if not abs(target.angular_velocity) <= _FASTEST_GIVEN_VELOCITY:
        return BAD_SPIN
    return TAKEN if abs(target.linear_velocity) <= _FASTEST_GIVEN_VELOCITY else BAD_VELOCITY


def refusal(verdict: float, body: Body, target: Target) -> TargetRefused:
    if verdict == OVERTAKEN:
        return TargetRefused("out_of_order", "target is older than one already taken")
    if verdict in (TURN_LEAPS, PLACE_LEAPS):
        name = "outlier_angle" if verdict == TURN_LEAPS else "outlier_distance"
        leap = (body.orientation if verdict == TURN_LEAPS else body.position).leap
        return TargetRefused("outlier", f"target leaps from its stream by over {name} ({leap:g})")
    values: Any = target[int(verdict - BAD_ORIENTATION)]
    what = f"{Target._fields[int(verdict - BAD_ORIENTATION)].replace('_', ' ')} {tuple(values)}"
    size = hypot(*values)
    if not size < inf:
        return TargetRefused("not_finite", f"{what} is not finite")
    if verdict == BAD_ORIENTATION and size == 0.0:
        return TargetRefused("zero", "orientation is all zeros, which is no rotation")
    if verdict == BAD_ORIENTATION:
        rule = f"input_norm_tolerance ({body.rules.norm_tolerance:g})"
        return TargetRefused(
            "not_unit", f"{what} has length {size:.6g}, further from 1 than {rule}"
        )
    if verdict != BAD_POSITION:
        return TargetRefused("too_fast", f"{what} is beyond anything physical")
    if not body.position.is_known:
        return TargetRefused("too_far", f"{what} is {size:.3g} m from the origin")
    return TargetRefused(
        "too_far",
        f"{what} is {dist(values, body.position.output.point):.3g} m from the output, beyond"
        f" max_target_distance ({body.rules.max_distance:g}); if it is the output that is wrong,"
        " reset",
    )
