"""Where a stream will be: the filter bank's forecast, corrected by the stream's own rhythm.

A hand shakes at one frequency while it sweeps at another, and no single filter models both. A
regression of the next two steps on the last few does, but needs even gaps and little noise. So it
pulls the bank's forecast towards its own only as far as that has lately helped.
"""

import numpy as np

from .filter_bank import SLICES, Array, FilterBank
from .vectors import Vector

_TAPS = 8
_FORGETTING = 0.995
_PRIOR = 0.5 * np.eye(_TAPS)  # Keeps the taps near zero until a few steps have shown otherwise.
_FARTHEST_CORRECTED = 3.0  # Intervals.


class Forecast:
    def __init__(self, velocity: Vector | None = None) -> None:
        self._bank = FilterBank(velocity)
        self._steps = np.zeros((_TAPS + 2, 3))  # Newest first.
        self._expected = np.zeros((2, 3))  # The bank's offsets for the next two targets.
        self._even_gaps = 0
        self._gram = np.zeros((_TAPS, _TAPS))
        self._moments = np.zeros((_TAPS, 2))
        self._correction = np.zeros((2, 3))
        self._agreement = self._energy = 0.0
        self._trust = 0.0

    @property
    def slice_time(self) -> float:
        """Seconds in the unit that `ahead` counts in."""
        return self._bank.interval / SLICES

    def update(self, step: Vector, gap: float, interval: float, velocity: Vector | None) -> None:
        """Take a target `step` from the one `gap` seconds before; `interval` is the usual gap."""
        bank, steps = self._bank, self._steps
        bank.update(step, gap, interval, velocity)
        count = min(max(round(gap / interval), 1), _TAPS)  # Lost targets share the step.
        steps[count:] = steps[:-count]
        steps[:count] = step
        steps[:count] *= bank.interval / gap
        self._even_gaps = self._even_gaps + 1 if abs(gap / interval - 1.0) < 0.25 else 0
        self._trust = 0.0
        if self._even_gaps > 3:
            self._learn(1.0 / (bank.usual_miss + 1e-60))
        self._expected = bank.next_two()
        taps = np.linalg.solve(self._gram + _PRIOR, self._moments)
        self._correction = taps.T @ steps[:_TAPS] - self._expected

    def ahead(self, slices: int) -> tuple[Vector, Vector, Vector]:
        """Offset from the newest target, velocity and acceleration, so many slices after it."""
        state: Array = self._bank.ahead(slices)
        u = min(slices / SLICES, _FARTHEST_CORRECTED)
        rates = self._trust * (u < _FARTHEST_CORRECTED)
        # The parabola through no correction now and those for one and two intervals ahead.
        parabola = (
            (self._trust * u * (2.0 - u), self._trust * 0.5 * u * (u - 1.0)),
            (rates * (2.0 - 2.0 * u), rates * (u - 0.5)),
            (rates * -2.0, rates),
        )
        (x, y, z), (vx, vy, vz), (ax, ay, az) = (
            state + np.dot(parabola, self._correction)
        ).tolist()
        once = 1.0 / self._bank.interval
        twice = once * once
        return (x, y, z), (vx * once, vy * once, vz * once), (ax * twice, ay * twice, az * twice)

    def _learn(self, weight: float) -> None:
        steps = self._steps
        made = self._correction[0]
        self._agreement = 0.95 * self._agreement + weight * made.dot(steps[0] - self._expected[0])
        self._energy = 0.95 * self._energy + weight * made.dot(made)
        self._trust = min(max(1.3 * self._agreement / (self._energy + 1e-9), 0.0), 1.0)
        offsets = np.array((steps[1], steps[1] + steps[0]))
        known = steps[2:]
        weighted = weight * known
        self._gram = _FORGETTING * self._gram + weighted @ known.T
        self._moments = _FORGETTING * self._moments + weighted @ offsets.T
