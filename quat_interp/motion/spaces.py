"""What a channel moves through. All else in the engine is written once, against `Space`."""

from collections.abc import Callable
from math import cos, hypot, pi, remainder, sin, sqrt, tan, tau

from ..rotation import Slerp, floats, from_euler, to_euler
from ..settings import Settings
from .limits import Limits
from .vectors import Point, Vector, add, add_scaled, scale

Path = Callable[[float], Point]


def _displacement(a: Vector, b: Vector) -> Vector:
    return b[0] - a[0], b[1] - a[1], b[2] - a[2]


class Space:
    """Flat space, for positions. A step is a Vector along the parent frame's axes."""

    kind = "linear"

    def __init__(self) -> None:
        # Attributes, not methods: the tick calls these most, and a wrapper would double the cost.
        self.move: Callable[[Point, Vector], Point] = add
        self.step: Callable[[Point, Point], Vector] = _displacement

    def limits(self, settings: Settings, point: Point) -> Limits:
        """The limits on steps taken from `point`."""
        return Limits(*(getattr(settings, f"max_{self.kind}_{name}") for name in Limits._fields))

    def path(self, start: Point, end: Point, settings: Settings) -> Path:
        """The straight way from `start` to `end`, by fraction."""
        step = self.step(start, end)
        return lambda fraction: add_scaled(start, step, fraction)

    def other_way(self, step: Vector) -> tuple[Vector, float] | None:
        """A step that ends where `step` does, going round the other way, and how much longer."""
        return None

    def rates(self, offset: Vector, first: Vector, second: Vector) -> tuple[Vector, Vector]:
        """Velocity and acceleration of `move(base, offset)` from the offset's two derivatives."""
        return first, second

    def derivative(self, offset: Vector, rate: Vector) -> Vector:
        """The inverse of `rates`, for one of them."""
        return rate

    def enter(self, value: Point, rate: Vector | None) -> tuple[Point, Vector | None]:
        """A target's value and velocity as a point and velocity of this space."""
        return value, rate

    def enter_all(self, values: list[Point]) -> list[Point]:
        return values

    def leave(self, point: Point, velocity: Vector) -> tuple[Point, Vector]:
        """The inverse of `enter`, for the output."""
        return point, velocity


class Rotations(Space):
    """Unit quaternions. A step is a rotation vector."""

    kind = "angular"

    def __init__(self) -> None:
        self.move = floats.turn
        self.step = floats.rotvec_between

    def path(self, start: Point, end: Point, settings: Settings) -> Slerp:
        dtype = None if settings.precision == "float64" else settings.precision
        return Slerp(start, end, nlerp_threshold=settings.nlerp_threshold, dtype=dtype)

    def other_way(self, step: Vector) -> tuple[Vector, float]:
        angle = hypot(*step)
        return scale(step, 1.0 - tau / angle), tau - 2.0 * angle

    def rates(self, offset: Vector, first: Vector, second: Vector) -> tuple[Vector, Vector]:
        # The left Jacobian of SO(3). Its own derivative is left out of the acceleration, which
        # only guides the limiter. Below 1e-4 rad the ratios are their limits to 1e-9.
        angle = hypot(*offset)
        if angle < 1e-4:
            once, twice = 0.5, 1 / 6
        else:
            once, twice = (1.0 - cos(angle)) / angle**2, (angle - sin(angle)) / angle**3
        return _twisted(first, offset, once, twice), _twisted(second, offset, once, twice)

    def derivative(self, offset: Vector, rate: Vector) -> Vector:
        angle = hypot(*offset)
        twice = 1 / 12 if angle < 1e-4 else (1.0 - 0.5 * angle / tan(0.5 * angle)) / angle**2
        return _twisted(rate, offset, -0.5, twice)


def _twisted(v: Vector, r: Vector, once: float, twice: float) -> Vector:
    """v + once * (r x v) + twice * (r x (r x v))."""
    (x, y, z), (a, b, c) = v, r
    i, j, k = b * z - c * y, c * x - a * z, a * y - b * x
    return (
        x + once * i + twice * (b * k - c * j),
        y + once * j + twice * (c * i - a * k),
        z + once * k + twice * (a * j - b * i),
    )


class LevelRotations(Space):
    """Roll, pitch and yaw as flat coordinates, for `keep_level`. Targets enter with no roll."""

    kind = "angular"

    def __init__(self) -> None:
        self.move = add
        self.step = lambda a, b: (b[0] - a[0], b[1] - a[1], remainder(b[2] - a[2], tau))

    def limits(self, settings: Settings, point: Point) -> Limits:
        # Pitching while yawing adds up to v**2 / 2 to the true acceleration, and 2 a v and
        # 0.385 v**3 to the true jerk, so the coordinates get what is left. At the default limits
        # that is 97% or more.
        speed, acceleration, jerk = super().limits(settings, point)
        speed = min(speed, sqrt(acceleration), (0.5 * jerk) ** (1 / 3))
        acceleration = min(sqrt(acceleration**2 - 0.25 * speed**4), 0.3 * jerk / speed)
        jerk = sqrt(jerk**2 - (2.0 * acceleration * speed) ** 2) - 0.385 * speed**3
        # A start pose may have roll. Until that is gone the three axes are not at right angles.
        return Limits(speed, acceleration, jerk).scaled(1.0 if abs(point[0]) < 1e-4 else 0.4)

    def other_way(self, step: Vector) -> tuple[Vector, float]:
        roll, pitch, yaw = step
        return (roll, pitch, yaw - tau if yaw > 0.0 else yaw + tau), 2.0 * (pi - abs(yaw))

    def enter(self, value: Point, rate: Vector | None) -> tuple[Point, Vector | None]:
        # Near the poles a given rate says little about yaw, so the stream's own steps are used.
        return (0.0, *to_euler(value)[1:]), None

    def enter_all(self, values: list[Point]) -> list[Point]:
        return [self.enter(value, None)[0] for value in values]

    def leave(self, point: Point, velocity: Vector) -> tuple[Point, Vector]:
        (_, pitch, yaw), (rolling, pitching, yawing) = point, velocity
        forward = rolling * cos(pitch)
        return from_euler(point), (
            forward * cos(yaw) - pitching * sin(yaw),
            forward * sin(yaw) + pitching * cos(yaw),
            yawing - rolling * sin(pitch),
        )
