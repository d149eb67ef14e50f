"""Speed, acceleration and jerk limits, and the one-dimensional moves they allow."""

from typing import NamedTuple

from ...compiling import cbrt, formula, minimum, sqrt


class Limits(NamedTuple):
    velocity: float
    acceleration: float
    jerk: float

    def scaled(self, factor: float) -> "Limits":
        """The limits for the same motion, `factor` times as large."""
        return Limits(self.velocity * factor, self.acceleration * factor, self.jerk * factor)

    def at_pace(self, pace: float) -> "Limits":
        """The limits for the same motion, played `pace` times as fast."""
        squared = pace * pace
        return Limits(self.velocity * pace, self.acceleration * squared, self.jerk * squared * pace)

    def with_force(self, share: float) -> "Limits":
        """The same speed limit, and `share` of the other two."""
        return Limits(self.velocity, self.acceleration * share, self.jerk * share)

    def ramp_time(self, speed: float) -> float:
        """How long the deceleration takes to build up when braking from `speed`."""
        return minimum(self.acceleration / self.jerk, sqrt(speed / self.jerk))

    @formula
    def braking_time(self, speed: float) -> float:
        """The least time between a steady `speed` and rest. Half of it times `speed` is covered."""
        ramp = self.acceleration / self.jerk
        if speed > self.acceleration * ramp:
            return speed / self.acceleration + ramp
        return 2.0 * sqrt(speed / self.jerk)

    @formula
    def peak_speed(self, distance: float) -> float:
        """The top speed of the fastest move over `distance` from rest to rest."""
        ramp = self.acceleration / self.jerk
        if distance > 2.0 * self.acceleration * ramp * ramp:
            speed = 2.0 * distance / (ramp + sqrt(ramp * ramp + 4.0 * distance / self.acceleration))
        else:
            speed = cbrt(0.25 * distance * distance * self.jerk)
        return minimum(speed, self.velocity)

    @formula
    def move_time(self, distance: float) -> float:
        """The least time to cover `distance` from rest to rest."""
        speed = self.peak_speed(distance)
        return distance / speed + self.braking_time(speed) if speed > 0.0 else 0.0

    @formula
    def stoppable_speed(self, distance: float, wait: float) -> float:
        """The steady speed that can be kept for `wait` seconds and still stop within `distance`."""
        ramp = self.acceleration / self.jerk
        if distance > self.acceleration * ramp * (wait + ramp):
            lag = wait + 0.5 * ramp
            return 2.0 * distance / (lag + sqrt(lag * lag + 2.0 * distance / self.acceleration))
        # Too slow to reach full deceleration: solve speed * (wait + sqrt(speed / jerk)) = distance.
        # One Newton step from this first guess lands within 0.2%, for far less than Cardano costs.
        speed = distance / (wait + cbrt(distance / self.jerk))
        half = sqrt(speed / self.jerk)
        return speed + (distance - speed * (wait + half)) / (wait + 1.5 * half)
