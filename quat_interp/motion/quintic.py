"""The smooth curve between two timed states, which `predict` and `timed` are built from."""

from math import hypot

from .spaces import Space
from .vectors import State, scale


class Quintic:
    """Matches point, velocity and acceleration at both ends, so that pieces join smoothly."""

    def __init__(self, space: Space, start_ns: int, start: State, end_ns: int, end: State) -> None:
        self.start_ns, self.end_ns = start_ns, end_ns
        self.end = end
        self._space = space
        self._start = start
        span = (end_ns - start_ns) * 1e-9
        step = space.step(start[0], end[0])
        arriving = space.derivative(step, end[1]), space.derivative(step, end[2])
        self._terms: list[float] = []
        once = 1.0 / span
        twice, half = once * once, 0.5 * span
        for d, v0, a0, v1, a1 in zip(step, start[1], start[2], *arriving, strict=True):
            # What the start's own course leaves to make up, each scaled to a jerk.
            x = (d * once - v0 - half * a0) * twice
            v = (v1 - v0 - span * a0) * twice
            a = 0.5 * (a1 - a0) * once
            cubic = 10.0 * x - 4.0 * v + a
            quartic = (7.0 * v - 15.0 * x - 2.0 * a) * once
            self._terms += (v0, a0, cubic, quartic, (6.0 * x - 3.0 * v + a) * twice)

    def peak_jerk(self) -> float:
        """The larger of the jerks at its two ends, which is where a quintic's is greatest."""
        t = (self.end_ns - self.start_ns) * 1e-9
        _, _, x3, x4, x5, _, _, y3, y4, y5, _, _, z3, z4, z5 = self._terms
        p4, p5 = 4.0 * t, 10.0 * t * t
        last = hypot(x3 + p4 * x4 + p5 * x5, y3 + p4 * y4 + p5 * y5, z3 + p4 * z4 + p5 * z5)
        return 6.0 * max(hypot(x3, y3, z3), last)

    def state(self, now_ns: int) -> State:
        space = self._space
        base, velocity, acceleration = self._start
        t = (now_ns - self.start_ns) * 1e-9
        if t <= 0.0:  # A long tick looks back to before a piece was made.
            return space.move(base, scale(velocity, t)), velocity, acceleration
        xv, xa, x3, x4, x5, yv, ya, y3, y4, y5, zv, za, z3, z4, z5 = self._terms
        t2 = t * t
        t3 = t2 * t
        t4 = t3 * t
        p2, p5 = 0.5 * t2, t4 * t
        offset = (
            xv * t + xa * p2 + x3 * t3 + x4 * t4 + x5 * p5,
            yv * t + ya * p2 + y3 * t3 + y4 * t4 + y5 * p5,
            zv * t + za * p2 + z3 * t3 + z4 * t4 + z5 * p5,
        )
        p3, p4, p5 = 3.0 * t2, 4.0 * t3, 5.0 * t4
        first = (
            xv + xa * t + x3 * p3 + x4 * p4 + x5 * p5,
            yv + ya * t + y3 * p3 + y4 * p4 + y5 * p5,
            zv + za * t + z3 * p3 + z4 * p4 + z5 * p5,
        )
        p3, p4, p5 = 6.0 * t, 12.0 * t2, 20.0 * t3
        second = (
            xa + x3 * p3 + x4 * p4 + x5 * p5,
            ya + y3 * p3 + y4 * p4 + y5 * p5,
            za + z3 * p3 + z4 * p4 + z5 * p5,
        )
        velocity, acceleration = space.rates(offset, first, second)
        return space.move(base, offset), velocity, acceleration
