"""Where a stream will be: the filter bank's forecast, corrected by the stream's own rhythm.

A hand shakes at one frequency while it sweeps at another, and no single filter models both. A
regression of the next two steps on the last few does, but needs even gaps and little noise. So it
pulls the bank's forecast towards its own only as far as that has lately helped.
"""

from functools import lru_cache

import numpy as np

from .filter_bank import SLICES, Array, FilterBank
from .vectors import Vector, scale

_TAPS = 8
_FORGETTING = 0.995
_PRIOR = 0.5 * np.eye(_TAPS)  # Keeps the regression solvable while the steps are all alike.
_REFIT_EVERY = 4  # Targets.
_FARTHEST_CORRECTED = 2.0  # Intervals. Beyond that the correction is held.
_OFFSETS_FROM_STEPS = np.array(((0.0, 1.0), (1.0, 1.0)))  # From the newer and the older of two.


@lru_cache(maxsize=512)
def _parabola(slices: int) -> Array:
    """Value and derivatives of the parabola through zero now, from its values at 1 and 2."""
    u = min(slices / SLICES, _FARTHEST_CORRECTED)
    rows = np.array(((u * (2 - u), 0.5 * u * (u - 1)), (2 - 2 * u, u - 0.5), (-2, 1)))
    rows[1:] *= u < _FARTHEST_CORRECTED
    return rows


class Forecast:
    def __init__(self) -> None:
        self._bank = FilterBank()
        self._steps = np.zeros((_TAPS + 2, 3))  # Newest first.
        self._products = np.zeros((_TAPS + 2, _TAPS + 2))  # Of the steps, summed over time.
        self._taps = np.zeros((2, _TAPS))
        self._lessons = self._even_gaps = 0
        # The bank's offsets for the next two targets, and how the regression's differ from them.
        self._expected = self._correction = np.zeros((2, 3))
        self._agreement = self._energy = self._trust = 0.0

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
        steps[:count] = scale(step, bank.interval / gap)
        self._even_gaps = self._even_gaps + 1 if abs(gap / interval - 1.0) < 0.25 else 0
        self._trust = 0.0
        if self._even_gaps > 3:
            self._learn(1.0 / (bank.usual_miss + 1e-60))
        self._expected = bank.next_two()
        self._correction = self._taps.dot(steps[:_TAPS]) - self._expected

    def ahead(self, slices: int) -> tuple[Vector, Vector, Vector]:
        """Offset from the newest target, velocity and acceleration, so many slices after it."""
        state = self._bank.ahead(slices)
        if self._trust:
            state += self._trust * _parabola(slices).dot(self._correction)
        (x, y, z), (vx, vy, vz), (ax, ay, az) = state.tolist()
        once = 1.0 / self._bank.interval
        twice = once * once
        return (x, y, z), (vx * once, vy * once, vz * once), (ax * twice, ay * twice, az * twice)

    def _learn(self, weight: float) -> None:
        steps, products = self._steps, self._products
        made = self._correction[0]
        agreement = float(made.dot(steps[0] - self._expected[0]))
        self._agreement = 0.95 * self._agreement + weight * agreement
        self._energy = 0.95 * self._energy + weight * float(made.dot(made))
        self._trust = min(max(1.3 * self._agreement / (self._energy + 1e-9), 0.0), 1.0)
        lesson = steps.dot(steps.T)
        products *= _FORGETTING
        # Uncapped, steps that were foreseen exactly would drown the prior in rounding.
        products += min(weight, 1e11 / (sum(lesson.diagonal().tolist()) + 1e-60)) * lesson
        if self._lessons % _REFIT_EVERY == 0:
            taps = np.linalg.solve(products[2:, 2:] + _PRIOR, products[2:, :2])
            self._taps = _OFFSETS_FROM_STEPS.dot(taps.T)
        self._lessons += 1
