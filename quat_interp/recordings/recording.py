"""The in-memory form of every format."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Stamps = NDArray[np.int64]
Progress = Callable[[float], None]  # Called with the fraction done.

MISSING = np.iinfo(np.int64).min  # The stamp of a row that has none.

# Long jobs go through this many rows at a time: enough to hide Python, few enough to stay in cache.
BLOCK_ROWS = 8192

_MOST_LISTED = 20  # Names in one error.
_PER_ROW = ("stamps_ns", "orientations", "positions", "angular_velocities", "linear_velocities")


class RecordingError(ValueError):
    """A recording cannot be read or written as asked. The message is one line naming the cause."""


class BagChoiceError(RecordingError):
    """A bag holds several topics or tf pairs that could be meant."""


@dataclass(frozen=True, eq=False)
class Recording:
    """Stamped poses. As read, stamps rise and orientations are unit `x y z w` of one sign.

    Velocities are in the parent frame, with NaN rows where a message gave none. Frames are
    empty where the format has none. `repairs` counts what tidying did, by description.
    Rows that were composed of several motions, as tf's are, have a `lookup`: it gives the poses at
    those of some rising stamps that have one, which interpolating the rows would only come near.
    """

    stamps_ns: Stamps
    orientations: Floats
    positions: Floats | None = None
    angular_velocities: Floats | None = None
    linear_velocities: Floats | None = None
    parent_frame: str = ""
    child_frame: str = ""
    layout: str = ""
    repairs: dict[str, int] = field(default_factory=dict)
    norm_error: float = 0.0  # The furthest that a kept quaternion was from unit length.
    lookup: Callable[[Stamps], "Recording"] | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.stamps_ns)

    @property
    def duration(self) -> float:
        """Seconds from the first stamp to the last."""
        return int(self.stamps_ns[-1] - self.stamps_ns[0]) / 1e9

    def rows(self, index: Any) -> "Recording":
        """The rows that a slice, mask or index array selects."""
        arrays = {name: getattr(self, name) for name in _PER_ROW}
        return replace(self, **{name: a[index] for name, a in arrays.items() if a is not None})

    def blocks(self) -> Iterator["Recording"]:
        """Consecutive parts of at most BLOCK_ROWS rows."""
        for start in range(0, len(self), BLOCK_ROWS):
            yield self.rows(slice(start, start + BLOCK_ROWS))

    def summary(self) -> str:
        """One line: what was read, and what was done to tidy it."""
        kind = self.layout + (", no positions" if self.positions is None else "")
        done = "".join(f"; {what}: {count:,}" for what, count in self.repairs.items())
        return f"{len(self):,} rows over {self.duration:.6g} s ({kind}){done}"


def median(values: NDArray[Any]) -> float:
    """The lower one. NumPy's own loads `numpy.ma`, which takes longer than a small file does."""
    middle = (len(values) - 1) // 2
    return float(np.partition(values, middle)[middle])


def no_progress(fraction: float) -> None:
    """The default progress callback."""


def missing_extra(packages: str, extra: str, purpose: str) -> RecordingError:
    """The error for optional libraries that are not installed."""
    return RecordingError(f"{purpose} need the '{extra}' extra: run 'pip install {packages}'")


def listed(names: Iterable[str]) -> str:
    """The first few names, for an error."""
    first = list(islice(names, _MOST_LISTED + 1))
    return ", ".join(first[:_MOST_LISTED] + ["..."] * (len(first) > _MOST_LISTED)) or "none"
