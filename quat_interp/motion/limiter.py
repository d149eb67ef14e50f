"""Follows a reference, or heads for a goal, within the limits."""

from math import ceil, hypot, ulp

from .follower import Follower
from .limits import FULL_PACE, Limits, Pace
from .reference import Reference, Stop
from .spaces import Space
from .steering import Steering
from .vectors import ZERO, Point, Vector, add, dot, length, subtract

# Steering acts once a tick and settles in a few. Outside these bounds it acts as at the bound:
# faster only amplifies noise, and slower is too coarse to brake with.
_SHORTEST_STEP = 0.001
_LONGEST_STEP = 0.01

_NEAR_HALF_TURN = 2.6  # rad


class Limiter(Follower):
    def __init__(self, space: Space, point: Point, limits: Limits, tick: float) -> None:
        super().__init__(space, point, limits)
        self._steering = Steering(limits)
        self._landing: Stop | None = None
        self.response = min(max(tick, _SHORTEST_STEP), _LONGEST_STEP)

    def set_limits(self, limits: Limits) -> None:
        self.limits = limits
        self._steering.set_limits(limits)

    def rejoin(self, reference: Reference, now_ns: int) -> None:
        """Steering closes any gap."""

    def follow(self, reference: Reference, now_ns: int, dt: float) -> None:
        if reference.obeys_limits:
            self.point, self.velocity, self.acceleration = reference.state(now_ns)
            return
        stop = reference.next_stop(now_ns)
        if stop is not None and (stop is self._landing or self._must_brake(stop, now_ns, dt)):
            self._landing = stop
            self.approach(stop.point, FULL_PACE, dt)
            return
        self._steer(now_ns, dt, reference, ZERO, FULL_PACE)

    def finish(self, reference: Reference, goal: Point, now_ns: int, dt: float) -> None:
        if reference.obeys_limits:
            self.point = goal
            self.halt()
        else:
            self.approach(goal, FULL_PACE, dt)

    def approach(self, goal: Point, pace: Pace, dt: float) -> bool:
        error = self._way_to(goal)
        if self._may_stop_dead(hypot(*error), dt):
            self.point = goal
            self.halt()
            return True
        self._steer(0, dt, None, error, pace)
        return False

    def brake(self, dt: float) -> None:
        if self._may_stop_dead(0.0, dt):
            self.halt()
        else:
            self._steer(0, dt, None, ZERO, Pace(0.0))

    def _steer(
        self, now_ns: int, dt: float, reference: Reference | None, error: Vector, pace: Pace
    ) -> None:
        """Take one tick along `reference`, or without one towards a goal that is `error` away."""
        usual = _SHORTEST_STEP if dt < _SHORTEST_STEP else min(dt, _LONGEST_STEP)
        response = self.response = self.response + 0.1 * (usual - self.response)
        left = 1 if dt < 1.5 * response else ceil(dt / response)
        dt /= left
        moved = velocity = acceleration = ZERO
        one_way = False
        while left:
            left -= 1
            if reference is not None:
                time_ns = now_ns - round(left * dt * 1e9) if left else now_ns
                (point, velocity, acceleration), one_way = reference.guide(time_ns, self.limits)
                error = self._way_to(point)
            step, self.velocity, self.acceleration = self._steering.steer(
                self.velocity,
                self.acceleration,
                error if moved is ZERO else subtract(error, moved),
                velocity,
                acceleration,
                pace,
                one_way,
                dt,
                response,
            )
            moved = step if moved is ZERO else add(moved, step)
        # One turn a tick, so that differences of the output are exactly the limited quantities.
        self.point = self.space.move(self.point, moved)

    def _way_to(self, point: Point) -> Vector:
        """The step to `point`. Near a half turn, the way already taken, or it would rock."""
        step = self.space.step(self.point, point)
        if hypot(*step) > _NEAR_HALF_TURN and (other := self.space.other_way(step)):
            way, detour = other
            speed = length(self.velocity)
            turning_back = self.limits.velocity * self.limits.braking_time(speed)
            if dot(way, self.velocity) > dot(step, self.velocity) and detour < min(
                0.2 + 2.0 * turning_back, 1.0
            ):
                return way
        return step

    def _must_brake(self, stop: Stop, now_ns: int, dt: float) -> bool:
        speed = length(self.velocity)
        # A reference may pass by its stop earlier on, so only its last stretch counts.
        if (stop.time_ns - now_ns) * 1e-9 > 1.5 * self.limits.braking_time(speed) + dt:
            return False
        distance = length(self.space.step(self.point, stop.point))
        return self._steering.stopping_distance(self.velocity, self.acceleration, dt) > distance

    def _may_stop_dead(self, distance: float, dt: float) -> bool:
        """Whether what is left of the move is too small to show as speed, acceleration or jerk."""
        if distance > 1e-5:
            return False
        speed, acceleration, jerk = self.limits
        t = min(dt, self.response)
        unseen = 1e-4 * t * min(speed, t * min(acceleration, t * jerk))
        left = distance + t * (length(self.velocity) + t * length(self.acceleration))
        return left <= max(unseen, 4.0 * ulp(max(1.0, *map(abs, self.point))))
