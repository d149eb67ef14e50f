"""The output's own state, and how it follows a reference when `limits` is false."""

from .limits import FULL_PACE, Limits, Pace
from .reference import Reference
from .spaces import Space
from .vectors import ZERO, Point, State, Vector, add_scaled, clip, length, scale, subtract


class Follower:
    """Copies the reference. A gap, left by a stall or a late start, closes at the speed limit."""

    def __init__(self, space: Space, point: Point, limits: Limits) -> None:
        self.space = space
        self.limits = limits
        self.point = point
        self.velocity: Vector = ZERO
        self.acceleration: Vector = ZERO
        self._gap: Vector = ZERO

    @property
    def at_rest(self) -> bool:
        return self.velocity == ZERO and self.acceleration == ZERO

    @property
    def state(self) -> State:
        return self.point, self.velocity, self.acceleration

    def rests_on(self, goal: Point) -> bool:
        return self.at_rest and self.point == goal

    def set_limits(self, limits: Limits) -> None:
        self.limits = limits

    def halt(self) -> None:
        self.velocity = self.acceleration = ZERO

    def rejoin(self, reference: Reference, now_ns: int) -> None:
        """Take up a reference that may not start where the output is."""
        self._gap = self.space.step(reference.state(now_ns)[0], self.point)

    def close_gap(self) -> None:
        """The new reference starts where the output is."""
        self._gap = ZERO

    def follow(self, reference: Reference, now_ns: int, dt: float) -> None:
        self.point, self.velocity, self.acceleration = reference.state(now_ns)
        if self._gap != ZERO:
            closed = clip(self._gap, self.limits.velocity * dt)
            self._gap = subtract(self._gap, closed)
            self.point = self.space.move(self.point, self._gap)
            self.velocity = add_scaled(self.velocity, closed, -1.0 / dt)

    def finish(self, reference: Reference, goal: Point, now_ns: int, dt: float) -> None:
        """Take the tick in which `reference` ends."""
        left = (reference.end_ns - now_ns) * 1e-9 + dt
        if left > 0.0:
            self.follow(reference, reference.end_ns - 1, left)
        # A reference that ends on the goal is a nanosecond from it now.
        self.approach(goal, FULL_PACE, dt - max(left, 0.0) + 1e-6)

    def approach(self, goal: Point, pace: Pace, dt: float) -> bool:
        """Head for `goal`. True once at rest there."""
        self._gap = ZERO
        step = self.space.step(self.point, goal)
        if length(step) <= self.limits.velocity * dt:
            self.point = goal
            self.halt()
            return True
        self.velocity = scale(step, self.limits.velocity / length(step))
        self.acceleration = ZERO
        self.point = self.space.move(self.point, scale(self.velocity, dt))
        return False

    def brake(self, dt: float) -> None:
        self.halt()
