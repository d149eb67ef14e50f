"""Decimal text to integer nanoseconds. A float64 would round a Unix time to 240 ns."""

import numpy as np
from numpy.typing import NDArray

from ..recording import MISSING, Stamps, median

LARGEST_NS = 4.6e18  # The year 2115. Any difference of two stamps then fits an int64.
UNIX_NS = 1e18  # The year 2001. From there to LARGEST_NS, a number can only be Unix nanoseconds.

# Ticks of 100 ns count from 1970, from 1601 (Windows) or from the year 1 (.NET).
_TICK_ORIGINS_NS = (0, 11_644_473_600 * 10**9, 62_135_596_800 * 10**9)
_POWERS_OF_TEN = 10 ** np.arange(20, dtype=np.uint64)

_FEWEST_STEPS = 3  # Fewer make a list of goals, not a sensor's log.
_SHORTEST_STEP = 5e-5  # No pose sensor runs at 20 kHz. A spreadsheet's dates count in days.
_TYPED_STEP, _TYPED_END = 3, 60  # As milliseconds, such a list would be over in a blink.
_UNIX_STEP = 60  # Microseconds since boot grow as large as Unix time, but in longer steps.


def parse_stamps(texts: NDArray[np.bytes_], unit_ns: float | None) -> Stamps:
    """Nanoseconds for numbers in any decimal notation, MISSING for NaN and absurd sizes.

    The digits give the exact significand, and the float value says which power of ten it takes.
    Raises ValueError for text that is no number and OverflowError if most are past LARGEST_NS.
    """
    counts = texts.astype(np.float64)
    known = np.isfinite(counts)
    size = np.where(known, np.abs(counts), 0.0)
    typical = median(size[known]) if known.any() else 0.0
    unit_ns = unit_ns or (1.0 if typical >= UNIX_NS else 1e9)
    origins = _TICK_ORIGINS_NS[: None if round(unit_ns) == 100 else 1]
    origin = min(origins, key=lambda each: abs(typical * unit_ns - each))
    if abs(typical * unit_ns - origin) > LARGEST_NS:
        raise OverflowError
    known &= np.abs(size - origin / unit_ns) <= LARGEST_NS / unit_ns
    size = np.where(known, size, 0.0) * unit_ns
    if float(f"{unit_ns:e}".partition("e")[0]) == 1:
        significand = np.where(size < 0.5, np.uint64(0), _significands(texts))
        ratio = np.maximum(size, 0.5) / np.maximum(significand, 1)
        power = np.rint(np.log10(ratio)).astype(np.int64)
        scale = _POWERS_OF_TEN[np.abs(power)]
        divided = (significand + scale // np.uint64(2)) // scale
        # The product may wrap around; taking the origin off wraps it back.
        size = np.where(power >= 0, significand * scale, divided) - np.uint64(origin % 2**64)
    exact = (size if size.dtype == np.uint64 else np.rint(size)).astype(np.int64)
    return np.where(known, np.where(counts < 0, -exact, exact), MISSING)


def doubtful_step(stamps: Stamps) -> float:
    """The usual step of stamps read as seconds, if another unit is plausible too; else 0."""
    steps = np.abs(np.diff(known := stamps[stamps != MISSING])) / 1e9
    if np.count_nonzero(steps) < _FEWEST_STEPS:
        return 0.0
    step, last = median(steps[steps > 0]), known.max() / 1e9
    if last >= UNIX_NS / 1e9:
        return 0.0 if step <= _UNIX_STEP else step
    return 0.0 if _SHORTEST_STEP <= step < (_TYPED_STEP if last <= _TYPED_END else 1) else step


def _significands(texts: NDArray[np.bytes_]) -> NDArray[np.uint64]:
    """The first 19 significant digits of each number, which is what a uint64 holds."""
    characters = np.ascontiguousarray(texts).view(np.uint8).reshape(-1, texts.itemsize)
    value = np.zeros(len(texts), np.uint64)
    before_exponent = np.ones(len(texts), bool)
    for column in np.ascontiguousarray(characters.T):
        if not column.any():
            break
        before_exponent &= (column != ord("e")) & (column != ord("E"))
        digit = column - np.uint8(ord("0"))
        taken = (digit < 10) & before_exponent & (value < _POWERS_OF_TEN[18])
        value = np.where(taken, value * np.uint64(10) + digit, value)
    return value
