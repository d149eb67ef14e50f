"""Predicts a stream's motion with a bank of Kalman filters, and no tuning.

Each filter takes the velocity to be a damped oscillator driven by noise. They differ in its
frequency and damping, and in how noisy they believe the targets are. All run on every target, and
the forecast is the blend of those that have predicted best lately. Time is counted in stream
intervals, so one bank serves every rate.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from .vectors import Vector, dot, scale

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
_ONES = np.ones(3)

_MEMORY = 40  # Targets over which filters are judged.
_RUNAWAY = 1e10  # A squared miss this many times the usual.
_SETTLED_AGE = 100  # Targets after which the gains are as good as constant.
_SHARPNESS = 8.0  # A filter that scores 9% worse than the best gets half its weight.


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


def _measure(covariance: Array, row: int, noise: Array) -> tuple[Array, Array]:
    """The Kalman gain for a measurement of one derivative, and the covariance after it."""
    measured = covariance[:, row]
    gain = (measured / (measured[:, row] + noise)[:, None])[:, :, None]
    return gain, covariance - gain * measured[:, None]


@lru_cache(maxsize=1024)
def _filter_step(age: int, slices: int, has_velocity: bool) -> tuple[Array, Array, Array]:
    """The map on each state, the gain on a given velocity, and the covariance that follows.

    Gains do not depend on the targets. Taking the `age` gaps before this one to have been even
    lets every stream in the process share them. The map's fourth row gives the filter's miss.
    """
    if age == 0:  # Speed is unknown at first; acceleration is no larger than the model makes it.
        covariance = 10.0 * _span(SLICES)[1]
        covariance[:, 0, 0] += _NOISE
        covariance[:, 1, 1] += 1e3
    else:
        covariance = _filter_step(age - 1, SLICES, has_velocity)[2]
    transition, noise = _span(slices)
    covariance = transition @ covariance @ transition.transpose(0, 2, 1) + noise
    gain, covariance = _measure(covariance, 0, _NOISE)
    update = transition - gain * transition[:, :1]
    if has_velocity:
        gain, covariance = _measure(covariance, 1, _VELOCITY_NOISE)
        update = update - gain * update[:, 1:2]
    update = np.concatenate((update, transition[:, :1]), axis=1)
    # The filter goes last, as in the states, so that NumPy's inner loops are the long ones.
    return update.transpose(1, 2, 0).copy(), gain.transpose(1, 2, 0).copy(), covariance


@lru_cache(maxsize=512)
def _carry_forward(slices: int) -> Array:
    """The map from all weighted states, stacked, to their sum so many slices later."""
    return _span(slices)[0].transpose(1, 2, 0).reshape(3, -1)


@lru_cache(maxsize=1)
def _next_two() -> Array:
    return np.array([_carry_forward(count * SLICES)[0] for count in (1, 2)])


class FilterBank:
    """Positions are offsets from the newest target, so that rotations stay in a small chart."""

    def __init__(self) -> None:
        self.interval = 1.0  # Seconds in the filters' unit of time.
        self.usual_miss = 0.0  # Squared, by the best filter.
        self._age = 0
        self._state = np.zeros((3, 3, _COUNT))  # Axis, derivative, filter.
        self._weighted = np.zeros((3 * _COUNT, 3))
        self._scores = np.zeros(_COUNT)

    def update(self, step: Vector, gap: float, interval: float, velocity: Vector | None) -> None:
        """Take a target `step` from the one `gap` seconds before; `interval` is the usual gap."""
        state = self._state
        slices = min(max(round(SLICES * gap / interval), 1), MOST_SLICES)
        # The unit is stretched to make the gap a whole number of slices: no timing error.
        stretch = gap * SLICES / slices / self.interval
        if abs(stretch - 1.0) > 1e-6:
            self.interval *= stretch
            state *= ((1.0,), (stretch,), (stretch * stretch,))
        update, gain, _ = _filter_step(self._age, slices, velocity is not None)
        self._age = min(self._age + 1, _SETTLED_AGE)
        state[:, 0] -= np.array(step)[:, None]
        result = np.einsum("ijf,ajf->aif", update, state)
        self._state = state = result[:, :3]
        if velocity is not None:
            state += gain[:, 0] * np.array(scale(velocity, self.interval))[:, None, None]
        misses = _ONES.dot(np.square(result[:, 3]))
        # Gains made for even gaps can let a filter run away on very uneven ones. It starts afresh.
        if misses.item(misses.argmax()) > (lost := _RUNAWAY * (dot(step, step) + self.usual_miss)):
            state[..., misses > lost] = 0.0
        self._weighted = (state * self._judge(misses)).reshape(3, -1).T

    def ahead(self, slices: int) -> Array:
        """Offset, velocity and acceleration as rows, so many slices after the newest target."""
        return _carry_forward(slices).dot(self._weighted)

    def next_two(self) -> Array:
        """The offsets of the next two targets."""
        return _next_two().dot(self._weighted)

    def _judge(self, squared_misses: Array) -> Array:
        """Score the filters, and return each one's share of the forecast."""
        # Misses count against the best recent ones, so that a spell of violent motion does not
        # outweigh the stillness that follows it for long.
        self.usual_miss += 0.3 * (squared_misses.item(squared_misses.argmin()) - self.usual_miss)
        losses = np.minimum(squared_misses / (self.usual_miss + 1e-60), 100.0) + 1e-3
        self._scores = scores = (1.0 - 1.0 / _MEMORY) * self._scores + losses
        weights = scores**-_SHARPNESS
        return weights / np.add.reduce(weights)
