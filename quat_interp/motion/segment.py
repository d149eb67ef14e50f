"""A straight move to a goal, worked out when the target arrives. A tick only evaluates it."""

from functools import cache
from math import sqrt
from typing import Protocol

from ..rotation import EASINGS
from .limits import Limits
from .reference import Reference, Stop
from .spaces import Path
from .vectors import Point, State, Vector

Progress = tuple[float, float, float]  # Fraction covered, and its first two derivatives.


class Timing(Protocol):
    duration: float

    def progress(self, elapsed: float) -> Progress: ...


class Eased:
    """One of the easing polynomials, spread over `duration` seconds."""

    def __init__(self, easing: str, duration: float) -> None:
        self.duration = duration
        self._coefficients = EASINGS[easing][::-1]

    def progress(self, elapsed: float) -> Progress:
        u = elapsed / self.duration
        value = slope = half_curvature = 0.0
        for coefficient in self._coefficients:
            half_curvature = half_curvature * u + slope
            slope = slope * u + value
            value = value * u + coefficient
        return value, slope / self.duration, 2.0 * half_curvature / self.duration**2


@cache
def peak_pace(easing: str) -> float:
    """An easing's top speed over its mean speed. Each is fastest halfway."""
    return Eased(easing, 1.0).progress(0.5)[1]


class Fastest:
    """The time-optimal way from rest to rest, for limits given in fractions of the move.

    A `duration` longer than the optimum slows the whole move evenly.
    """

    def __init__(self, limits: Limits, duration: float = 0.0) -> None:
        optimum = limits.move_time(1.0)
        self.duration = max(duration, optimum)
        self._pace = optimum / self.duration
        self._half = 0.5 * optimum
        speed = limits.peak_speed(1.0)
        ramp = min(limits.acceleration / limits.jerk, sqrt(speed / limits.jerk))
        steady = limits.braking_time(speed) - 2.0 * ramp
        # The first half, as phases of constant jerk, latest first. The second half mirrors it.
        self._phases = [(0.0, 0.0, 0.0, 0.0, limits.jerk)]
        for begins, jerk in ((ramp, 0.0), (ramp + steady, -limits.jerk)):
            self._phases.insert(0, (begins, *self._first_half(begins), jerk))
        cruises = 2.0 * ramp + steady
        self._phases.insert(0, (cruises, 0.5 * speed * cruises, speed, 0.0, 0.0))

    def _first_half(self, time: float) -> Progress:
        for begins, s, v, a, j in self._phases:
            if time >= begins:
                t = time - begins
                return (
                    s + t * (v + t * (0.5 * a + t * j / 6.0)),
                    v + t * (a + 0.5 * t * j),
                    a + t * j,
                )
        return 0.0, 0.0, 0.0

    def progress(self, elapsed: float) -> Progress:
        pace = self._pace
        time = elapsed * pace
        if time <= self._half:
            s, v, a = self._first_half(time)
            return s, v * pace, a * pace * pace
        s, v, a = self._first_half(2.0 * self._half - time)
        return 1.0 - s, v * pace, -a * pace * pace


class Segment(Reference):
    """`path`, which covers `step` and ends on `goal`, travelled with `timing` from `start_ns`."""

    def __init__(
        self, path: Path, step: Vector, goal: Point, timing: Timing, start_ns: int, obeys: bool
    ) -> None:
        self.path = path
        self.obeys_limits = obeys
        self.end_ns = start_ns + round(timing.duration * 1e9)
        self._step = step
        self._timing = timing
        self._start_ns = start_ns
        self._stop = Stop(
            start_ns, goal
        )  # It heads for nothing else, so braking may begin any time.

    def state(self, now_ns: int) -> State:
        elapsed = (now_ns - self._start_ns) * 1e-9
        fraction, v, a = self._timing.progress(elapsed) if elapsed >= 0.0 else (0.0, 0.0, 0.0)
        x, y, z = self._step
        return self.path(fraction), (x * v, y * v, z * v), (x * a, y * a, z * a)

    def next_stop(self, now_ns: int) -> Stop:
        return self._stop
