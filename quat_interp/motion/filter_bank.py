"""Predicts a stream's motion with a bank of Kalman filters, and no tuning.

Each filter takes the velocity to be a damped oscillator driven by noise. They differ in its
frequency and damping, and in how noisy they believe the targets are. All run on every target, and
the forecast is the blend of those that have predicted best lately. Time is counted in stream
intervals, so one bank serves every rate.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from .vectors import Vector

Array = NDArray[np.float64]

SLICES = 8  # Times are rounded to this many slices of an interval, so that matrices can be kept.
MOST_SLICES = 4096

# (frequency in radians per interval, damping ratio), from a steady drift to a quick shake.
_MOTIONS = ((0.005, 0.7), (0.15, 0.5), (0.5, 0.2), (1.0, 0.3), (0.6, 1.5), (1.6, 1.0))
# (target noise over one interval's motion noise, as variances; factor on the frequencies).
# Heavy noise hides quick motion, so those filters look for slower.
_NOISES = ((0.01, 1.0), (1.0, 1.0), (30.0, 0.7), (1e3, 0.4), (1e5, 0.18), (1e7, 0.08))
# A given velocity may be worth trusting or not, so each filter comes in two kinds.
_VELOCITY_NOISES = (0.1, 1e3)

_FREQUENCY, _DAMPING, _NOISE, _VELOCITY_NOISE = np.array(
    [
        (frequency * slower, damping, noise, velocity_noise * (1.0 + 0.01 * noise))
        for velocity_noise in _VELOCITY_NOISES
        for noise, slower in _NOISES
        for frequency, damping in _MOTIONS
    ]
).T
_COUNT = len(_NOISE)

_MEMORY = 40  # Targets over which filters are judged.
_SHARPNESS = 8  # A filter that scores 9% worse than the best gets half its weight.


@lru_cache(maxsize=1)
def _one_slice() -> tuple[Array, Array]:
    """Transition and process noise over one slice, by repeated doubling of a tiny step."""
    tiny = 1.0 / SLICES / 2**20
    transition = np.tile(np.eye(3) + tiny * np.eye(3, k=1), (_COUNT, 1, 1))
    transition[:, 2, 1] -= tiny * _FREQUENCY**2
    transition[:, 2, 2] -= tiny * 2.0 * _DAMPING * _FREQUENCY
    noise = np.zeros((_COUNT, 3, 3))
    noise[:, 2, 2] = 20.0 * tiny  # An undamped filter's position then gains variance 1 an interval.
    span = transition, noise
    for _ in range(20):
        span = _chain(span, span)
    return span


def _chain(first: tuple[Array, Array], then: tuple[Array, Array]) -> tuple[Array, Array]:
    return then[0] @ first[0], then[0] @ first[1] @ then[0].transpose(0, 2, 1) + then[1]


@lru_cache(maxsize=512)
def _span(slices: int) -> tuple[Array, Array]:
    """Transition and process noise of every filter over so many slices."""
    if slices == 0:
        return np.tile(np.eye(3), (_COUNT, 1, 1)), np.zeros((_COUNT, 3, 3))
    if slices == 1:
        return _one_slice()
    return _chain(_span(slices // 2), _span(slices - slices // 2))


@lru_cache(maxsize=1)
def _next_two() -> Array:
    return np.stack([_span(count * SLICES)[0][:, 0] for count in (1, 2)], axis=1)


class FilterBank:
    """Positions are offsets from the newest target, so that rotations stay in a small chart."""

    def __init__(self, velocity: Vector | None = None) -> None:
        self.interval = 1.0  # Seconds in the filters' unit of time.
        self._state = np.zeros((_COUNT, 3, 3))  # Filter, derivative, axis.
        self._state[:, 1] = velocity or 0.0
        # Speed is unknown at first; acceleration is no larger than the model makes it.
        self._covariance = 10.0 * _span(SLICES)[1]
        self._covariance[:, 0, 0] += _NOISE
        self._covariance[:, 1, 1] += 1e3
        self._scores = np.zeros(_COUNT)
        self.usual_miss = 0.0  # Squared, by the best filter.
        self._blend = np.full(_COUNT, 1.0 / _COUNT)

    def update(self, step: Vector, gap: float, interval: float, velocity: Vector | None) -> None:
        """Take a target `step` from the one `gap` seconds before; `interval` is the usual gap."""
        slices = min(max(round(SLICES * gap / interval), 1), MOST_SLICES)
        # The unit is stretched to make the gap a whole number of slices: no timing error.
        stretch = gap * SLICES / slices / self.interval
        self.interval *= stretch
        transition, noise = _span(slices)
        state = (transition * (1.0, stretch, stretch * stretch)) @ self._state
        state[:, 0] -= step
        self._state = state
        self._covariance = transition @ self._covariance @ transition.transpose(0, 2, 1) + noise
        miss = -state[:, 0]
        self._judge(np.einsum("ij,ij->i", miss, miss))
        self._correct(0, miss, _NOISE)
        if velocity is not None:
            self._correct(1, np.multiply(velocity, self.interval) - state[:, 1], _VELOCITY_NOISE)

    def ahead(self, slices: int) -> Array:
        """Offset, velocity and acceleration as rows, so many slices after the newest target."""
        return self._weighted(_span(slices)[0])

    def next_two(self) -> Array:
        """The offsets of the next two targets."""
        return self._weighted(_next_two())

    def _weighted(self, maps: Array) -> Array:
        """The blend of each filter's state under its own linear map."""
        states = maps @ self._state
        return (self._blend @ states.reshape(_COUNT, -1)).reshape(-1, 3)

    def _judge(self, squared_misses: Array) -> None:
        # Misses count against the best recent ones, so that a spell of violent motion does not
        # outweigh the stillness that follows it for long.
        self.usual_miss += 0.3 * (float(squared_misses.min()) - self.usual_miss)
        self._scores *= 1.0 - 1.0 / _MEMORY
        self._scores += np.minimum(squared_misses / (self.usual_miss + 1e-60), 100.0) + 1e-3
        weights = (self._scores.min() / self._scores) ** _SHARPNESS
        self._blend = weights / weights.sum()

    def _correct(self, row: int, miss: Array, noise: Array) -> None:
        measured = self._covariance[:, row]
        gain = (measured / (measured[:, row] + noise)[:, None])[:, :, None]
        self._state += gain * miss[:, None]
        self._covariance -= gain * measured[:, None]
