"""One tf frame's history: its parent at each time, and its pose in that parent."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..clock import choose_run, find_runs
from ..hints import Run
from ..recording import Floats, Recording, RecordingError, Stamps
from ..resampling import DROPOUT_INTERVALS, Resampler, find_dropouts
from ..tidy import NORM_TOLERANCE, kept_rows, tidy

# tf2 interpolates across any gap whose ends are both in its buffer, by default this long.
_TF2_BUFFER_SECONDS = 10.0


class Link:
    """`parents` has the parent's name for each of the untidied rows."""

    def __init__(self, raw: Recording, parents: NDArray[np.str_], static: bool, run: Run) -> None:
        self.static = static
        kept, repairs = kept_rows(raw, NORM_TOLERANCE, run)
        self._rows = tidy(replace(raw.rows(kept), repairs=raw.repairs | repairs), run="all")
        self._parents = parents[kept]
        self.stamps_ns, self.repairs = self._rows.stamps_ns, self._rows.repairs
        self._changes = np.flatnonzero(self._parents[1:] != self._parents[:-1]) + 1

    @property
    def parent_changes_ns(self) -> Stamps:
        return self.stamps_ns[self._changes]

    def parent_at(self, stamp_ns: int) -> str:
        return str(self._parents[max(int(self.stamps_ns.searchsorted(stamp_ns, "right")) - 1, 0)])

    def covered(self, stamps_ns: Stamps) -> Stamps:
        """Those of the stamps that have a pose."""
        return stamps_ns if self.static else stamps_ns[self._resampler.covers(stamps_ns)]

    def at(self, stamps_ns: Stamps) -> tuple[Floats, Floats]:
        """The orientations and positions at rising stamps that it covers."""
        if self.static:
            rows = self._rows.rows(np.full(len(stamps_ns), -1))
            orientations, positions = rows.orientations, rows.positions
        else:
            orientations, positions = self._resampler.poses(stamps_ns)
        assert positions is not None  # A transform always has a translation.
        return orientations, positions

    @cached_property
    def _resampler(self) -> Resampler:
        # tf2 does not interpolate between two parents: the older pose holds until the change.
        changes = self._changes[np.diff(self.stamps_ns)[self._changes - 1] > 1]
        rows = self._rows.rows(np.insert(np.arange(len(self._rows)), changes, changes - 1))
        stamps = np.insert(self.stamps_ns, changes, self.stamps_ns[changes] - 1)
        usual = float(np.median(np.diff(stamps))) / 1e9 if len(stamps) > 1 else 0.0
        longest = max(_TF2_BUFFER_SECONDS, DROPOUT_INTERVALS * usual)
        return Resampler(replace(rows, stamps_ns=stamps), max_gap=longest)

    def in_dropout(self, stamps_ns: Stamps) -> NDArray[np.bool_]:
        """Which of these stamps fall where the link fell silent."""
        before = np.searchsorted(self.stamps_ns, stamps_ns, "right") - 1
        return np.isin(before, find_dropouts(self.stamps_ns)) & (self.stamps_ns[before] < stamps_ns)


def rows_of_run(
    stamps: dict[str, Stamps], arrivals: dict[str, NDArray[np.int64]], run: Run
) -> dict[str, NDArray[np.intp]]:
    """Each frame's rows in one run of the clock. `arrivals` numbers the messages of all frames."""
    runs = {frame: find_runs(each) for frame, each in stamps.items()}
    leader = max(runs, key=lambda frame: (len(runs[frame]), len(stamps[frame])))
    try:
        chosen = arrivals[leader][choose_run(stamps[leader], runs[leader], run)]
    except RecordingError as error:
        raise RecordingError(f"in the transforms of {leader}, {error}") from None
    if not isinstance(run, int) or len(runs[leader]) == 1:
        return {frame: np.arange(len(each)) for frame, each in stamps.items()}
    # A frame that missed a run, or is too slow to show the restart, goes by when it arrived.
    return {
        frame: own[run - 1]
        if len(own) == len(runs[leader])
        else np.flatnonzero((arrivals[frame] >= chosen[0]) & (arrivals[frame] <= chosen[-1]))
        for frame, own in runs.items()
    }
