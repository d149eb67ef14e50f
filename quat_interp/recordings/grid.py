"""Evenly spaced stamps."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .recording import BLOCK_ROWS, RecordingError, Stamps

MAX_ROWS = 100_000_000  # About 15 GB of text.

_LOWEST_RATE, _HIGHEST_RATE = 1e-3, 1e8
# Stamps that were once float64 Unix times, or printed to six places, are off by up to this much.
_STAMP_ROUNDING_NS = 1000


@dataclass(frozen=True)
class Grid:
    """Stamp k is k / rate after the first, to the nearest nanosecond, so nothing drifts."""

    first_ns: int
    rate: float

    def __post_init__(self) -> None:
        if not _LOWEST_RATE <= self.rate <= _HIGHEST_RATE:
            raise RecordingError(
                f"the rate must be from {_LOWEST_RATE:g} to {_HIGHEST_RATE:g} Hz, got {self.rate:g}"
            )

    def stamps(self, start: int, stop: int) -> Stamps:
        offsets = np.rint(np.arange(start, stop) * 1e9 / self.rate)
        return self.first_ns + offsets.astype(np.int64)

    def count_until(self, last_ns: int, remedy: str = "check the first and last stamps") -> int:
        """How many stamps fall up to `last_ns`. Raises RecordingError past MAX_ROWS."""
        span_ns = last_ns - self.first_ns
        slack_ns = min(_STAMP_ROUNDING_NS, 1e9 / self.rate / 1000) + 0.5
        count = math.floor((span_ns + slack_ns) * self.rate / 1e9) + 1
        if count > MAX_ROWS:
            raise RecordingError(
                f"{span_ns / 1e9:,.6g} s at {self.rate:g} Hz is {count:,} rows, and the limit is"
                f" {MAX_ROWS:,}; lower the rate, or {remedy}"
            )
        return count

    def blocks_until(self, last_ns: int) -> Iterator[Stamps]:
        """The stamps up to `last_ns`. One that misses it only by rounding lands on it."""
        count = self.count_until(last_ns)
        return (
            np.minimum(self.stamps(start, min(start + BLOCK_ROWS, count)), last_ns)
            for start in range(0, count, BLOCK_ROWS)
        )
