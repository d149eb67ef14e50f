"""What a channel moves through. All else in the engine is written once, against `Space`."""

from math import pi, radians, tau

from ..compiling import (
    ZERO,
    Vector,
    atan2,
    cbrt,
    clamp,
    copysign,
    cos,
    formula,
    in_float32,
    maximum,
    minimum,
    sin,
    sqrt,
)
from ..rotation._formulas import algebra, euler, interpolation
from .planning.plan import Segment
from .rules import Rules
from .tracking.limits import Limits

Point = Vector  # A quaternion, a position, or roll, pitch and yaw, as the space decides.
Rates = tuple[Vector, Vector]  # Velocity and acceleration.

# Below this angle the Jacobian's ratios equal their limits to 1e-9, and their own digits fail.
_SERIES_BELOW = 1e-4
# Within this angle of straight up or down, noise would decide where the x axis heads.
_POLE = 0.1
# Roll, pitch and yaw are not at right angles until a start pose's roll is gone.
_ROLLED, _ROLLED_SHARE = 1e-4, 0.4


class Space:
    """Flat space, for positions. A step is a Vector along the parent frame's axes."""

    kind = "linear"
    origin = ZERO
    tolerance = 1e-3  # How far the output may pass its targets, or stray from its path.

    def __reduce__(self) -> str:
        """There is one of each, so a copy or a pickle refers to it by name."""
        return next(name for name, value in globals().items() if value is self)

    def move(self, point: Point, step: Vector) -> Point:
        return point + step

    def step(self, start: Point, end: Point) -> Vector:
        return end - start

    def other_way(self, step: Vector) -> Vector:
        """A step that ends where `step` does, going round the other way if there is one."""
        return step

    def usable(self, limits: Limits) -> Limits:
        """The limits on steps that keep the true motion within `limits`."""
        return limits

    def usable_at(self, limits: Limits, point: Point) -> Limits:
        return limits

    def segment(self, start: Point, end: Point, rules: Rules) -> Segment:
        return Segment(end, self.step(start, end))

    def along(self, start: Point, segment: Segment, fraction: float, rules: Rules) -> Point:
        return start + segment.step * fraction

    def rates(self, offset: Vector, first: Vector, second: Vector) -> Rates:
        """Velocity and acceleration of `move(base, offset)`, from the offset's derivatives."""
        return first, second

    def derivatives(self, offset: Vector, velocity: Vector, acceleration: Vector) -> Rates:
        """The inverse of `rates`."""
        return velocity, acceleration

    def enter(self, value: Vector) -> Point:
        """A target's orientation or position as a point of this space."""
        return value

    def leave(self, point: Point, velocity: Vector, acceleration: Vector) -> tuple[Vector, ...]:
        """The inverse of `enter`, with the rates along the parent frame's axes."""
        return point, velocity, acceleration


class Rotations(Space):
    """Unit quaternions. A step is a rotation vector."""

    kind = "angular"
    origin = Vector((0.0, 0.0, 0.0, 1.0))
    tolerance = radians(0.1)

    def move(self, point: Point, step: Vector) -> Point:
        return Vector(algebra.turn(point, step))

    def step(self, start: Point, end: Point) -> Vector:
        return Vector(algebra.rotvec_between(start, end))

    def other_way(self, step: Vector) -> Vector:
        return step * (1.0 - tau / abs(step))

    @formula
    def segment(self, start: Point, end: Point, rules: Rules) -> Segment:
        if rules.is_float32:
            _, near_end, angle, terms = in_float32(interpolation.segment, start, end)
        else:
            _, near_end, angle, terms = interpolation.segment(start, end)
        uses_nlerp = cos(0.5 * angle) > rules.nlerp_threshold
        return Segment(Vector(near_end), self.step(start, end), Vector(terms), uses_nlerp)

    @formula
    def along(self, start: Point, segment: Segment, fraction: float, rules: Rules) -> Point:
        given = start, segment.end, segment.terms, fraction, segment.uses_nlerp
        return in_float32(_interpolate, *given) if rules.is_float32 else _interpolate(*given)

    def rates(self, offset: Vector, first: Vector, second: Vector) -> Rates:
        # The left Jacobian of SO(3), and the leading term of its own derivative.
        angle = maximum(abs(offset), _SERIES_BELOW)
        half_sine = sin(0.5 * angle) / angle
        once, twice = 2.0 * half_sine * half_sine, (angle - sin(angle)) / (angle * angle * angle)
        acceleration = _twisted(second, offset, once, twice) + _drift(offset, first)
        return _twisted(first, offset, once, twice), acceleration

    def derivatives(self, offset: Vector, velocity: Vector, acceleration: Vector) -> Rates:
        half = 0.5 * maximum(abs(offset), _SERIES_BELOW)
        twice = 0.25 * (1.0 - half * cos(half) / sin(half)) / (half * half)
        first = _twisted(velocity, offset, -0.5, twice)
        return first, _twisted(acceleration - _drift(offset, first), offset, -0.5, twice)


@formula
def _interpolate(start: Point, end: Point, terms: Vector, fraction: float, nlerp: bool) -> Point:
    if nlerp:
        return Vector(interpolation.along_chord(start, end, fraction))  # type: ignore[arg-type]
    return Vector(interpolation.along_arc(start, end, terms, fraction))  # type: ignore[arg-type]


def _twisted(v: Vector, offset: Vector, once: float, twice: float) -> Vector:
    across = offset.cross(v)
    return v + across * once + offset.cross(across) * twice


def _drift(offset: Vector, first: Vector) -> Vector:
    return first.cross(offset.cross(first)) / 6.0


class LevelRotations(Space):
    """Roll, pitch and yaw as flat coordinates, for `keep_level`. Targets enter with no roll."""

    kind = "angular"
    tolerance = Rotations.tolerance

    def step(self, start: Point, end: Point) -> Vector:
        roll, pitch, yaw = end - start
        return Vector((roll, pitch, atan2(sin(yaw), cos(yaw))))

    def other_way(self, step: Vector) -> Vector:
        roll, pitch, yaw = step
        return Vector((roll, pitch, yaw - copysign(tau, yaw)))

    def usable(self, limits: Limits) -> Limits:
        # Pitching while yawing adds up to v**2 / 2 to the true acceleration, and 2 a v and
        # 0.385 v**3 to the true jerk, so the coordinates get what is left. At the default limits
        # that is 97% or more.
        speed, acceleration, jerk = limits
        speed = minimum(speed, sqrt(acceleration), cbrt(0.5 * jerk))
        acceleration = minimum(sqrt(acceleration**2 - 0.25 * speed**4), 0.3 * jerk / speed)
        jerk = sqrt(jerk**2 - (2.0 * acceleration * speed) ** 2) - 0.385 * speed**3
        return Limits(speed, acceleration, jerk)

    @formula
    def usable_at(self, limits: Limits, point: Point) -> Limits:
        return limits.scaled(_ROLLED_SHARE) if abs(point[0]) > _ROLLED else limits

    def enter(self, value: Vector) -> Point:
        x, y, z, w = value
        ahead = Vector((1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + z * w)))
        down = 2.0 * (y * w - x * z)
        # A level frame's y axis gives the heading too, and still does at the poles.
        by_y_axis = Vector((1.0 - 2.0 * (x * x + z * z), 2.0 * (z * w - x * y)))
        east, north = ahead + by_y_axis * maximum(1.0 - abs(ahead) / _POLE, 0.0)
        yaw = atan2(north, east)
        pitch = atan2(down, ahead @ (cos(yaw), sin(yaw)))
        return Vector((0.0, clamp(pitch, -0.5 * pi, 0.5 * pi), yaw))

    def leave(self, point: Point, velocity: Vector, acceleration: Vector) -> tuple[Vector, ...]:
        (_, pitch, yaw), (rolling, pitching, yawing) = point, velocity
        forward = Vector((cos(pitch) * cos(yaw), cos(pitch) * sin(yaw), -sin(pitch)))
        left, up = Vector((-sin(yaw), cos(yaw), 0.0)), Vector((0.0, 0.0, 1.0))
        aiming = left * pitching + up * yawing
        direct = forward * acceleration[0] + left * acceleration[1] + up * acceleration[2]
        carried = aiming.cross(forward) * rolling + up.cross(left) * (yawing * pitching)
        return Vector(euler.from_euler(point, "xyz")), aiming + forward * rolling, direct + carried


POSITIONS, ROTATIONS, LEVEL_ROTATIONS = Space(), Rotations(), LevelRotations()
Spaces = tuple[Space, Space]  # Of the orientation and of the position.
