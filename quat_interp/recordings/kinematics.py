"""Speed, acceleration and jerk of a recording, with and without its noise."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .. import rotation
from .recording import Floats, Recording
from .resampling import find_dropouts

SPEED, ACCELERATION, JERK = 1, 2, 3

_LONGEST_WINDOW = 0.15  # Seconds. Averaging longer would flatten a hand's real motion.
# A derivative counts as motion once its neighbours predict it to within this share of its RMS.
# White noise scores about 1.5; a sine scores 0.5 at six windows to the period. Each order holds
# finer detail than the last, which less averaging would flatten, so each is allowed to be rougher.
_ROUGHNESS = {SPEED: 0.12, ACCELERATION: 0.5, JERK: 0.7}
_NOISY = 0.05  # Median over RMS residual: near 1 for noise, near 0 for corners.


@dataclass(frozen=True)
class Derivative:
    """A vector's length at each time, NaN across dropouts. `window` is the seconds averaged."""

    times: Floats
    sizes: Floats
    window: float = 0.0

    @property
    def peak(self) -> float:
        return float(np.fmax.reduce(self.sizes, initial=0.0))


class Course:
    """A vector against seconds from the first stamp.

    A NaN row in each dropout, and after each row in `jumps`, keeps differences from spanning them.
    """

    def __init__(self, recording: Recording, points: Floats, jumps: Sequence[int] = ()) -> None:
        times = (recording.stamps_ns - recording.stamps_ns[0]) / 1e9
        after = np.union1d(find_dropouts(recording.stamps_ns), jumps).astype(int) + 1
        self.times = np.insert(times, after, (times[after - 1] + times[after]) / 2)
        self.points = np.insert(points, after, np.nan, axis=0)
        self._interval = float(np.median(np.diff(times))) if len(times) > 1 else np.inf

    @classmethod
    def of_turning(cls, recording: Recording, jumps: Sequence[int] = ()) -> "Course":
        """The running sum of turns in parent axes, whose slope is the angular velocity."""
        turns = rotation.rotvec_between(recording.orientations[:-1], recording.orientations[1:])
        return cls(recording, np.cumsum(np.vstack([np.zeros(3), turns]), axis=0), jumps)

    def row_to_row(self, order: int) -> Derivative:
        """Plain differences: what a robot that was sent these rows would see."""
        times, vectors = _differences(self.times, self.points, order, 1)
        return Derivative(times, np.sqrt(_squares(vectors)))

    def is_noisy(self) -> bool:
        """Whether most rows are rough, as a sensor's are. A few sharp corners are not noise."""
        vectors = _differences(self.times, self.points, ACCELERATION, 1)[1]
        residuals = _residuals(vectors, 1)
        residuals = residuals[np.isfinite(residuals)]
        return bool(len(residuals) and np.median(residuals) > _NOISY**2 * residuals.mean())

    def without_noise(self, order: int) -> Derivative:
        """Differences of the shortest moving average in which motion outweighs noise."""
        times, points, width = self.times, self.points, 1
        while True:
            at, vectors = _differences(times, points, order, width)
            can_widen = 2 * width * self._interval <= _LONGEST_WINDOW and len(at) > 8 * width
            if not (can_widen and _is_rough(vectors, width, _ROUGHNESS[order])):
                window = width * self._interval if width > 1 else 0.0
                return Derivative(at, np.sqrt(_squares(vectors)), window)
            times, points, width = _means(times, width), _means(points, width), 2 * width


def _differences(times: Floats, points: Floats, order: int, stride: int) -> tuple[Floats, Floats]:
    """Newton's divided differences, which hold on uneven times, and where each is centred."""
    centres = times
    for step in range(1, order + 1):
        spans = (times[step * stride :] - times[: -step * stride]) / step
        points = (points[stride:] - points[:-stride]) / spans[:, None]
        centres = _means(centres, stride)
    return centres, points


def _is_rough(vectors: Floats, stride: int, allowed: float) -> bool:
    total = np.nansum(_squares(vectors[stride:-stride]))
    return bool(np.nansum(_residuals(vectors, stride)) > allowed**2 * total)


def _residuals(vectors: Floats, stride: int) -> Floats:
    """Each vector's squared distance from the mean of its neighbours."""
    return _squares(vectors[stride:-stride] - _means(vectors, 2 * stride))


def _means(values: Floats, apart: int) -> Floats:
    return (values[apart:] + values[:-apart]) / 2


def _squares(vectors: Floats) -> Floats:
    return np.einsum("ij,ij->i", vectors, vectors)
