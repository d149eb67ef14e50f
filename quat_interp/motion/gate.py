"""What a target must be to get in: finite, near unit length, within reach, and no outlier."""

from collections.abc import Sequence
from math import dist, hypot, isfinite
from typing import Any

from ..rotation import floats
from ..settings import Settings
from .renormalizer import UNIT_ROUNDING
from .vectors import ZERO, Point, Vector, length, scale, subtract

CheckedPose = tuple[floats.Quaternion, Vector | None]

# With no output to measure from, a position past this is garbage; UTM and ECEF stay below it.
_FARTHEST_FIRST_POSITION = 2e7
_FASTEST_GIVEN_VELOCITY = 1e6
_LEAPS_REFUSED_IN_A_ROW = 2


class TargetRefused(ValueError):
    """A target or path was not taken, and the motion carries on. `cause` is one short word."""

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(message)
        self.cause = cause


def _numbers(values: Sequence[float], count: int, what: str) -> tuple[Any, float]:
    """`values` as a tuple of finite floats, and its length."""
    try:
        result = tuple(map(float, values))
    except (TypeError, ValueError, OverflowError):
        result = ()
    if len(result) != count or isinstance(values, str | bytes):
        raise TargetRefused("malformed", f"{what} must be {count} numbers, got {values!r:.80}")
    size = hypot(*result)
    if not isfinite(size):
        raise TargetRefused("not_finite", f"{what} {result} is not finite")
    return result, size


def check_orientation(values: Sequence[float], settings: Settings) -> floats.Quaternion:
    """The quaternion at unit length; bit for bit the same if it already was."""
    q, norm = _numbers(values, 4, "orientation")
    if norm == 0.0:
        raise TargetRefused("zero", "orientation is all zeros, which is no rotation")
    if abs(norm - 1.0) > settings.input_norm_tolerance:
        raise TargetRefused(
            "not_unit",
            f"orientation {q} has length {norm:.6g}, further from 1 than"
            f" input_norm_tolerance ({settings.input_norm_tolerance:g})",
        )
    return q if abs(norm - 1.0) < UNIT_ROUNDING else floats.normalize(q)


def check_position(values: Sequence[float], output: Vector | None, settings: Settings) -> Vector:
    position, size = _numbers(values, 3, "position")
    if output is None:
        if size > _FARTHEST_FIRST_POSITION:
            raise TargetRefused("too_far", f"position {position} is {size:.3g} m from the origin")
    elif (distance := dist(position, output)) > settings.max_target_distance:
        raise TargetRefused(
            "too_far",
            f"position {position} is {distance:.3g} m from the output, beyond"
            f" max_target_distance ({settings.max_target_distance:g}); if it is the output that"
            " is wrong, reset",
        )
    return position


def check_pose(
    orientation: Sequence[float],
    position: Sequence[float] | None,
    output: Vector | None,
    settings: Settings,
) -> CheckedPose:
    q = check_orientation(orientation, settings)
    return q, None if position is None else check_position(position, output, settings)


def check_velocities(
    angular: Sequence[float] | None, linear: Sequence[float] | None
) -> tuple[Vector | None, Vector | None]:
    return _velocity(angular, "angular velocity"), _velocity(linear, "linear velocity")


def _velocity(values: Sequence[float] | None, what: str) -> Vector | None:
    if values is None:
        return None
    velocity, speed = _numbers(values, 3, what)
    if speed > _FASTEST_GIVEN_VELOCITY:
        raise TargetRefused("too_fast", f"{what} {velocity} is beyond anything physical")
    return velocity


class OutlierGate:
    """Refuses a leap from both the last target and its course, unless the leap persists."""

    def __init__(self, time_ns: int, orientation: Point, position: Vector | None) -> None:
        self._time_ns = time_ns
        self._orientation, self._position = orientation, position
        self._velocities = [ZERO, ZERO]
        self._refused = 0

    def check(
        self, time_ns: int, orientation: Point, position: Vector | None, settings: Settings
    ) -> None:
        gap = (time_ns - self._time_ns) * 1e-9
        steps = (
            floats.rotvec_between(self._orientation, orientation),
            subtract(position, self._position) if position and self._position else ZERO,
        )
        for step, velocity, (name, unit) in zip(
            steps,
            self._velocities,
            (("outlier_angle", "rad"), ("outlier_distance", "m")),
            strict=True,
        ):
            leap = min(length(step), length(subtract(step, scale(velocity, gap))))
            if leap > getattr(settings, name) and self._refused < _LEAPS_REFUSED_IN_A_ROW:
                self._refused += 1
                raise TargetRefused(
                    "outlier",
                    f"target leaps {leap:.3g} {unit} from the stream, beyond {name}"
                    f" ({getattr(settings, name):g})",
                )
        if gap > 0.0:
            self._velocities = [scale(step, 1.0 / gap) for step in steps]
        self._time_ns, self._orientation, self._refused = time_ns, orientation, 0
        self._position = position or self._position
