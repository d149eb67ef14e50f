"""Decimal text to integer nanoseconds. A float64 would round a Unix time to 240 ns."""

import numpy as np
from numpy.typing import NDArray

from .recording import Stamps

TIME_UNITS = {"s": 1e9, "ms": 1e6, "us": 1e3, "ns": 1.0}  # Nanoseconds in each.
MISSING = np.iinfo(np.int64).min
LARGEST_NS = 4.6e18  # The year 2115. Any difference of two stamps then fits an int64.

_POWERS_OF_TEN = 10 ** np.arange(20, dtype=np.uint64)


def parse_stamps(texts: NDArray[np.bytes_], unit: str) -> Stamps:
    """Nanoseconds for numbers in any decimal notation, MISSING for NaN and infinity.

    The digits give the exact significand, and the float value says which power of ten it takes.
    Raises ValueError for text that is no number and OverflowError beyond LARGEST_NS.
    """
    rough_ns = texts.astype(np.float64) * TIME_UNITS[unit]
    known = np.isfinite(rough_ns)
    size = np.where(known, np.abs(rough_ns), 0.0)
    if size.max(initial=0.0) > LARGEST_NS:
        raise OverflowError
    significand = np.where(size < 0.5, np.uint64(0), _significands(texts))
    ratio = np.maximum(size, 0.5) / np.maximum(significand, 1)
    power = np.rint(np.log10(ratio)).astype(np.int64)
    scale = _POWERS_OF_TEN[np.abs(power)]
    divided = (significand + scale // np.uint64(2)) // scale
    exact = np.where(power >= 0, significand * scale, divided).astype(np.int64)
    return np.where(known, np.where(rough_ns < 0, -exact, exact), MISSING)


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
