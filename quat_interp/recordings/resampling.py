"""Poses at other stamps, with no motion invented outside the recording or across a dropout."""

import numpy as np
from numpy.typing import NDArray

from .. import rotation
from .recording import Floats, Recording, RecordingError, Stamps

DROPOUT_SECONDS = 0.5
DROPOUT_INTERVALS = 10

_STRAIGHT = ("slerp", "nlerp")
# A spline's knot pulls on the next by at most half, so one this far away is lost in rounding.
_NEIGHBOURS = 64


def find_dropouts(stamps_ns: Stamps, max_gap: float | None = None) -> NDArray[np.intp]:
    """The index of the last row before each gap over `max_gap` seconds.

    By default that is a gap over both DROPOUT_SECONDS and DROPOUT_INTERVALS median intervals.
    """
    intervals = np.diff(stamps_ns)
    if max_gap is not None:
        if not max_gap > 0:
            raise RecordingError(f"the longest gap must be positive, got {max_gap:g}")
        return np.flatnonzero(intervals > max_gap * 1e9)
    long = np.flatnonzero(intervals > DROPOUT_SECONDS * 1e9)
    return long[intervals[long] > DROPOUT_INTERVALS * np.median(intervals)] if len(long) else long


class Resampler:
    """Interpolates a tidy recording, a block of stamps at a time, counting those left out."""

    def __init__(
        self,
        recording: Recording,
        method: str = "slerp",
        max_gap: float | None = None,
        hold_ends: bool = False,
    ) -> None:
        self._recording, self._method, self._hold_ends = recording, method, hold_ends
        dropouts = find_dropouts(recording.stamps_ns, max_gap)
        # Here a run is a stretch between dropouts. Each is interpolated as if it were alone.
        self._first_rows = np.append(0, dropouts + 1)
        self._last_rows = np.append(dropouts, len(recording) - 1)
        self._starts_ns = recording.stamps_ns[self._first_rows]
        self._ends_ns = recording.stamps_ns[self._last_rows]
        self._previous = recording.orientations[0]
        self.outside = 0
        self.in_dropouts = 0
        # For the stamps that got the "first" or the "last" pose: how many, and the furthest out.
        self.held = {"first": 0, "last": 0}
        self.furthest_held_ns = {"first": 0, "last": 0}

    def at(self, stamps_ns: Stamps) -> Recording:
        """The poses at those of the rising `stamps_ns` that have one."""
        source = self._recording
        times, runs, inside, kept = self._locate(stamps_ns)
        self.outside += int(np.sum(~inside))
        self.in_dropouts += int(np.sum(inside & ~kept))
        if self._hold_ends:
            for end, beyond_ns in (("first", times - stamps_ns), ("last", stamps_ns - times)):
                self.held[end] += int(np.sum(beyond_ns > 0))
                self.furthest_held_ns[end] = int(beyond_ns.max(initial=self.furthest_held_ns[end]))
        orientations, positions = self._poses(times[kept], runs[kept])
        if len(orientations):  # At a low rate, consecutive rows can be over half a turn apart.
            orientations = rotation.make_continuous(np.vstack([self._previous, orientations]))[1:]
            self._previous = orientations[-1]
        return Recording(
            stamps_ns[kept],
            orientations,
            positions,
            parent_frame=source.parent_frame,
            child_frame=source.child_frame,
        )

    def covers(self, stamps_ns: Stamps) -> NDArray[np.bool_]:
        """Which of the stamps have a pose."""
        return self._locate(stamps_ns)[-1]

    def poses(self, stamps_ns: Stamps) -> tuple[Floats, Floats | None]:
        """Orientations and positions at rising stamps that it covers, whatever was asked before."""
        return self._poses(*self._locate(stamps_ns)[:2])

    def _locate(
        self, stamps_ns: Stamps
    ) -> tuple[Stamps, NDArray[np.intp], NDArray[np.bool_], NDArray[np.bool_]]:
        """Each stamp's time in the recording, its run, and whether it is inside and has a pose."""
        times = np.clip(stamps_ns, self._starts_ns[0], self._ends_ns[-1])
        inside = (times == stamps_ns) | self._hold_ends
        runs = np.searchsorted(self._starts_ns, times, side="right") - 1
        return times, runs, inside, inside & (times <= self._ends_ns[runs])

    def _poses(self, times: Stamps, runs: NDArray[np.intp]) -> tuple[Floats, Floats | None]:
        if self._method != "slerp" or self._recording.lookup is None or not len(times):
            return self._interpolated(times, runs)
        found = self._recording.lookup(times)
        if len(found) == len(times):
            return found.orientations, found.positions
        # The lookup has a gap that is to be bridged, which only the rows on either side can do.
        orientations, positions = self._interpolated(times, runs)
        known = np.isin(times, found.stamps_ns)
        orientations[known] = found.orientations
        if positions is not None:
            positions[known] = found.positions
        return orientations, positions

    def _interpolated(self, times: Stamps, runs: NDArray[np.intp]) -> tuple[Floats, Floats | None]:
        source = self._recording
        orientations = np.empty((len(times), 4))
        positions = None if source.positions is None else np.empty((len(times), 3))
        # Straight methods look no further than the next row, so one call serves every run.
        groups = np.zeros_like(runs) if self._method in _STRAIGHT else runs
        starts = np.flatnonzero(np.diff(groups, prepend=-1))
        for start, stop in zip(starts, [*starts[1:], len(times)], strict=False):
            keys = self._keys(runs[start:stop], times[start:stop])
            # Counted from the first key, nanoseconds are exact as floats.
            key_times = (keys.stamps_ns - keys.stamps_ns[0]).astype(np.float64)
            new_times = (times[start:stop] - keys.stamps_ns[0]).astype(np.float64)
            orientations[start:stop] = rotation.resample(
                key_times, keys.orientations, new_times, method=self._method
            )
            if positions is not None and keys.positions is not None:
                positions[start:stop] = self._positions(key_times, keys.positions, new_times)
        return orientations, positions

    def _keys(self, runs: NDArray[np.intp], times_ns: Stamps) -> Recording:
        """The rows that bear on these times, from the runs that they are in."""
        low, high = np.searchsorted(self._recording.stamps_ns, times_ns[[0, -1]])
        low = max(low - _NEIGHBOURS, self._first_rows[runs[0]])
        high = min(high + _NEIGHBOURS, self._last_rows[runs[-1]])
        return self._recording.rows(slice(low, high + 1))

    def _positions(self, times: Floats, points: Floats, new_times: Floats) -> Floats:
        """Straight lines; beside a curved method, cubics with a continuous velocity."""
        lines = np.column_stack([np.interp(new_times, times, axis) for axis in points.T])
        if self._method in _STRAIGHT or len(times) < 3:
            return lines
        slopes = np.gradient(points, times, axis=0)
        left = np.minimum(np.searchsorted(times, new_times, side="right"), len(times) - 1) - 1
        span = (times[left + 1] - times[left])[:, None]
        u = (new_times - times[left])[:, None] / span
        chord = points[left + 1] - points[left]
        bend = (1 - u) * (span * slopes[left] - chord) - u * (span * slopes[left + 1] - chord)
        return lines + u * (1 - u) * bend
