"""Measures the library's errors against an oracle: the same maths in extended precision.

The oracle shares no code with the library, on purpose. It needs a long double wider than float64,
which Linux has on x86-64 and on 64-bit ARM.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import conversions
from ._formulas.euler import SEQUENCES
from .interpolation import slerp

Array = NDArray[Any]

HAS_ORACLE = np.finfo(np.longdouble).eps < 1e-18
# In radians: a little above the worst errors that `benchmarks.accuracy` finds in a million rows.
SLERP_LIMITS = {"float64": 7e-16, "float32": 4e-7}
ROUND_TRIP_LIMITS = {"float64": 2e-15, "float32": 1e-6}

# Stands in for an arc of zero, where slerp's weights are 0/0. Any arc this small gives 1 - t and t.
_SMALLEST_ARC = 1e-100
# Nearer than this many eps to a half turn, rounding the ends could change which arc is shorter.
_CLEAR_OF_HALF_TURN_EPS = 16


class Finding(NamedTuple):
    what: str
    error: float  # The worst, as a rotation angle in radians.
    limit: float

    @property
    def passed(self) -> bool:
        return self.error <= self.limit


def _length(v: Array) -> Array:
    return np.sqrt((v * v).sum(axis=-1, keepdims=True))


def _wide_unit(q: Any) -> Array:
    wide = np.asarray(q, np.longdouble)
    return wide / _length(wide)


def _short_arc(a: Any, b: Any) -> tuple[Array, Array, Array]:
    """The unit ends, signed for the short arc, and that arc: half the rotation angle."""
    a, b = _wide_unit(a), _wide_unit(b)
    b = np.where((a * b).sum(axis=-1, keepdims=True) < 0, -b, b)
    return a, b, 2 * np.arctan2(_length(a - b), _length(a + b))


def worst_angle(a: Any, b: Any) -> float:
    """The largest rotation angle between matching rows; NaN if any row is not a rotation."""
    return float(2 * _short_arc(a, b)[2].max())


def exact_slerp(a: Any, b: Any, t: Any) -> Array:
    a, b, arc = _short_arc(a, b)
    arc, t = np.maximum(arc, _SMALLEST_ARC), np.asarray(t, np.longdouble)[..., None]
    return (np.sin((1 - t) * arc) * a + np.sin(t * arc) * b) / np.sin(arc)


def random_rotations(rng: np.random.Generator, count: int) -> Array:
    """Uniformly distributed unit quaternions."""
    return _wide_unit(rng.normal(size=(count, 4))).astype(np.float64)


def _awkward_angles(rng: np.random.Generator, count: int, dtype: Any) -> Array:
    """A third each: from 0 to just short of pi, near 0, and near pi."""
    small = np.exp(rng.uniform(np.log(_CLEAR_OF_HALF_TURN_EPS * np.finfo(dtype).eps), 0.0, count))
    return np.choose(np.arange(count) % 3, [rng.uniform(0, 3.1, count), small, np.pi - small])


def _apart(rng: np.random.Generator, a: Array, dtype: Any) -> Array:
    """Orientations at awkward angles from those of `a`, with either sign."""
    a, across = _wide_unit(a), rng.normal(size=a.shape)
    across = _wide_unit(across - a * (a * across).sum(axis=-1, keepdims=True))
    arc = _awkward_angles(rng, len(a), dtype).astype(np.longdouble)[:, None] / 2
    signs = rng.choice([-1, 1], (len(a), 1))
    return ((a * np.cos(arc) + across * np.sin(arc)) * signs).astype(dtype)


def awkward_pairs(count: int, dtype: Any = np.float64, seed: int = 0) -> tuple[Array, Array, Array]:
    """Ends and fractions for slerp: random, nearly equal and nearly 180 degrees apart."""
    rng = np.random.default_rng(seed)
    a = random_rotations(rng, count).astype(dtype)
    return a, _apart(rng, a, dtype), rng.random(count).astype(dtype)


def awkward_rotations(count: int, dtype: Any = np.float64, seed: int = 0) -> Array:
    """Rotations by random angles and by nearly 0 and 180 degrees."""
    return _apart(np.random.default_rng(seed), np.tile([0.0, 0.0, 0.0, 1.0], (count, 1)), dtype)


def near_gimbal_lock(sequence: str, count: int, dtype: Any = np.float64) -> Array:
    """Rotations whose middle Euler angle is at, near and far from either end of its range."""
    rng = np.random.default_rng(0)
    angles = rng.uniform(-np.pi, np.pi, (count, 3))
    # From 1 rad down to well below rounding, so that some are exactly at the lock.
    gap = np.exp(rng.uniform(np.log(np.finfo(dtype).eps / 100), 0.0, count))
    angles[:, 1] = rng.choice([-1, 1], count) * (np.pi / 2 - gap)
    angles[:, 1] += np.pi / 2 * (sequence[0] == sequence[2])
    return conversions.from_euler(angles, sequence).astype(dtype)


def _each_row(function: Any, *arrays: Array) -> Array:
    """Through the path that a single rotation takes."""
    plain = arrays[0].dtype == np.float64
    return np.array(list(map(function, *(x.tolist() if plain else x for x in arrays))))


def measure(dtype: Any, count: int, one_by_one: bool = False) -> Iterator[Finding]:
    """Slerp against the oracle and each conversion's round trip, on the current back end."""
    name, c = np.dtype(dtype).name, conversions

    def run(function: Any, *arrays: Array) -> Array:
        return _each_row(function, *arrays) if one_by_one else function(*arrays)

    pairs = awkward_pairs(count, dtype)
    yield Finding("slerp", worst_angle(run(slerp, *pairs), exact_slerp(*pairs)), SLERP_LIMITS[name])
    q = awkward_rotations(count, dtype)
    trips = {
        "matrix": lambda q: c.from_matrix(c.to_matrix(q)),
        "rotation vector": lambda q: c.from_rotvec(c.to_rotvec(q)),
        "axis and angle": lambda q: c.from_axis_angle(*c.to_axis_angle(q)),
    }
    for form, trip in trips.items():
        yield Finding(f"{form} round trip", worst_angle(run(trip, q), q), ROUND_TRIP_LIMITS[name])
    errors = []
    # numba takes a moment to compile each sequence, so take one of each kind.
    for sequence in SEQUENCES if one_by_one else ("xyz", "ZXZ"):
        share = count // len(SEQUENCES) if one_by_one else count
        locked = np.concatenate([q[:share], near_gimbal_lock(sequence, share, dtype)])
        back = run(lambda q, s=sequence: c.from_euler(c.to_euler(q, s), s), locked)
        errors.append(worst_angle(back, locked))
    yield Finding("Euler round trip", float(np.max(errors)), ROUND_TRIP_LIMITS[name])
