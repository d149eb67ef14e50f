"""Speed, acceleration and jerk limits, and the one-dimensional moves they allow."""

from math import inf, sqrt
from typing import NamedTuple


class Limits(NamedTuple):
    velocity: float
    acceleration: float
    jerk: float

    def scaled(self, factor: float) -> "Limits":
        return Limits(self.velocity * factor, self.acceleration * factor, self.jerk * factor)

    def braking_time(self, speed: float) -> float:
        """The least time between a steady `speed` and rest. Half of it times `speed` is covered."""
        ramp = self.acceleration / self.jerk
        if speed > self.acceleration * ramp:
            return speed / self.acceleration + ramp
        return 2.0 * sqrt(speed / self.jerk)

    def peak_speed(self, distance: float) -> float:
        """The top speed of the fastest move over `distance` from rest to rest."""
        ramp = self.acceleration / self.jerk
        if distance > 2.0 * self.acceleration * ramp * ramp:
            speed = stoppable_speed(0.5 * distance, 0.0, self.acceleration, self.jerk)
        else:
            speed = (0.25 * distance * distance * self.jerk) ** (1 / 3)
        return min(speed, self.velocity)

    def move_time(self, distance: float) -> float:
        """The least time to cover `distance` from rest to rest."""
        speed = self.peak_speed(distance)
        return distance / speed + self.braking_time(speed) if speed else 0.0


class Pace(NamedTuple):
    """A speed that suits a stream, the time over which to ease into it, and when it expires."""

    speed: float = inf
    easing_time: float = 0.0
    until_ns: float = inf


FULL_PACE = Pace()


def stoppable_speed(distance: float, wait: float, acceleration: float, jerk: float) -> float:
    """The steady speed that can be kept for `wait` seconds and still stop within `distance`."""
    ramp = acceleration / jerk
    if distance > acceleration * ramp * (wait + ramp):
        lag = wait + 0.5 * ramp
        return 2.0 * distance / (lag + sqrt(lag * lag + 2.0 * distance / acceleration))
    if distance == 0.0:
        return 0.0
    # Too slow to reach full deceleration: solve speed * (wait + sqrt(speed / jerk)) = distance.
    # One Newton step from this first guess lands within 0.2%, for far less than Cardano costs.
    speed = distance / (wait + (distance / jerk) ** (1 / 3))
    half = sqrt(speed / jerk)
    return speed + (distance - speed * (wait + half)) / (wait + 1.5 * half)
