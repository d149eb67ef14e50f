"""The front door for many bodies."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...rotation._kernels.backend import chosen_backend
from ...settings import Settings
from ..body import forget_streams
from ..intake.checks import TargetRefused
from ..sample import Status
from ..smoother import Smoother
from ..state import spaces_for
from ..ticks import nanoseconds
from .kernels import RowKernels, kernels_on
from .singles import Singles
from .table import Table, smoother_of

MAX_ROWS = 1_000_000
# A table has a cost for each call, so below this many rows single smoothers are quicker.
_FEWEST_FOR_NUMPY, _FEWEST_FOR_NUMBA = 80, 10


class Samples(NamedTuple):
    """A Sample's fields, with one row for each body. A pose that is not yet known is NaN."""

    time_ns: int
    orientations: NDArray[Any]
    positions: NDArray[Any]
    angular_velocities: NDArray[Any]
    linear_velocities: NDArray[Any]
    settled: NDArray[Any]
    angular_accelerations: NDArray[Any]
    linear_accelerations: NDArray[Any]


class SmootherBatch:
    """`count` bodies that share their settings and their clock. Each moves as a Smoother would.

    >>> batch = SmootherBatch(2, start_orientation=(0, 0, 0, 1))
    >>> batch.set_targets(0, [(0, 0, 0.6, 0.8)], rows=[1])
    >>> samples = [batch.step(tick * 10_000_000) for tick in range(100)]
    >>> samples[-1].orientations.tolist()
    [[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 0.6, 0.8]]
    """

    def __init__(self, count: int, settings: Settings | None = None, /, **given: Any) -> None:
        first = Smoother(settings, **given)
        self._refused: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._backend = chosen_backend()
        self._bodies: Table | Singles = Singles(first.settings, [first])
        self._grow(count)

    def __len__(self) -> int:
        return len(self._bodies)

    @property
    def settings(self) -> Settings:
        return self._bodies.settings

    def set_targets(
        self,
        now_ns: int,
        orientations: ArrayLike,
        positions: ArrayLike | None = None,
        rows: ArrayLike | None = None,
        *,
        stamps_ns: ArrayLike | None = None,
    ) -> None:
        """Take a target for each of `rows`, by default all, as `Smoother.set_target` does.

        The good ones are taken even if others are refused. TargetRefused is then raised for the
        first of those, and its `rows` maps each refused row to its own.
        """
        chosen = self._chosen(rows)
        quats = _array(orientations, (len(chosen), 4), "orientations")
        places = None if positions is None else _array(positions, (len(chosen), 3), "positions")
        stamps = None if stamps_ns is None else np.asarray(stamps_ns)
        if stamps is not None and (stamps.dtype.kind != "i" or stamps.shape != chosen.shape):
            raise TypeError(f"stamps_ns must be {len(chosen)} whole numbers of nanoseconds")
        if refusals := self._bodies.set_targets(
            nanoseconds(now_ns, "now_ns"), chosen, quats, places, stamps
        ):
            for row, refusal in refusals.items():
                self._refused[row][refusal.cause] += 1
            row, first = next(iter(refusals.items()))
            others = f" (and {len(refusals) - 1} more rows)" * (len(refusals) > 1)
            error = TargetRefused(first.cause, f"row {row}: {first}{others}")
            error.rows = refusals
            raise error

    def step(self, now_ns: int) -> Samples:
        now_ns = nanoseconds(now_ns, "now_ns")
        return Samples(now_ns, *(columns.T for columns in self._bodies.step(now_ns)))

    def reset(self, rows: ArrayLike | None = None) -> None:
        """Forget these rows' poses and targets. Each starts again on its next target.

        With `relative`, each starts again on the start pose.
        """
        self._bodies.reset(chosen := self._chosen(rows))
        for row in self._refused.keys() & set(chosen.tolist()):
            del self._refused[row]

    def extend(self, count: int) -> None:
        """Add `count` rows, each of which starts on its first target."""
        old = len(self)
        self._grow(old + count)
        self.reset(np.arange(old, len(self)))

    def hold(self) -> None:
        self._bodies.hold()

    def resume(self) -> None:
        self._bodies.resume()

    def configure(self, settings: Settings | None = None, /, **changes: Any) -> None:
        """Change settings while moving. Raises SettingError, and changes nothing, if one is bad."""
        new, bodies = (settings or self.settings).changed(**changes), self._bodies
        self.settings.check_live_change(new)
        if needs_python(new) and isinstance(bodies, Table):
            self._bodies = Singles(
                self.settings, [smoother_of(bodies, row) for row in range(len(self))]
            )
        self._bodies.configure(new)

    def status(self, row: int) -> Status:
        row = int(self._chosen([row])[0])
        return replace(self._bodies.status(row), refused=dict(self._refused.get(row, ())))

    def _grow(self, count: int) -> None:
        if not (isinstance(count, int | np.integer) and len(self) <= count <= MAX_ROWS):
            raise ValueError(f"count must be a whole number from 1 to {MAX_ROWS}, got {count!r}")
        settings, bodies = self.settings, self._bodies
        is_worth_it = count >= (
            _FEWEST_FOR_NUMPY if self._backend == "numpy" else _FEWEST_FOR_NUMBA
        )
        if isinstance(bodies, Singles) and is_worth_it and not needs_python(settings):
            kernels = self._kernels()
            if kernels and (kernels.uses_numba or count >= _FEWEST_FOR_NUMPY):
                self._bodies = _table_of(bodies, kernels)
        self._bodies.grow(count)

    def _kernels(self) -> RowKernels | None:
        return kernels_on(spaces_for(self.settings), self._backend)

    def _chosen(self, rows: ArrayLike | None) -> NDArray[Any]:
        if rows is None:
            return np.arange(len(self))
        chosen = np.asarray(rows)
        if chosen.dtype == bool and chosen.shape == (len(self),):
            return np.flatnonzero(chosen)
        if chosen.ndim != 1 or (chosen.size and chosen.dtype.kind not in "iu"):
            raise TypeError(
                f"rows must be row numbers, or {len(self)} truth values, got {rows!r:.80}"
            )
        if chosen.size and not 0 <= chosen.min() <= chosen.max() < len(self):
            raise IndexError(f"rows must be from 0 to {len(self) - 1}, got {rows!r:.80}")
        if chosen.size and np.bincount(chosen).max() > 1:
            raise ValueError(f"row {np.bincount(chosen).argmax()} is given more than once")
        return chosen.astype(np.int64)


def needs_python(settings: Settings) -> bool:
    return settings.mode == "timed" or settings.relative or settings.stop_when_stale


def _array(values: ArrayLike, shape: tuple[int, int], what: str) -> NDArray[Any]:
    try:
        table = np.asarray(values, float)
    except (TypeError, ValueError):
        table = np.empty(0)
    if table.shape != shape and shape[0]:
        raise TargetRefused(
            "malformed", f"{what} must have the shape {shape}, got {np.shape(table)}"
        )
    return table.reshape(shape)


def _table_of(singles: Singles, kernels: RowKernels) -> Table:
    """Each single counts time from its own first call, so their streams are learnt afresh."""
    engines = [smoother._engine for smoother in singles.smoothers]
    ticks = max(
        (engine.ticks for engine in engines), key=lambda ticks: (ticks.tick_ns, ticks.latest)
    )
    for engine in engines:
        forget_streams(engine.body)
        engine.body.heard += (engine.ticks.epoch_ns - ticks.epoch_ns) * 1e-9
    return Table(kernels, singles.settings, ticks, [engine.body for engine in engines])
