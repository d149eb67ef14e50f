"""From rows as they were recorded to rows that can be interpolated.

Only small faults are repaired. Where a repair would mix two motions or lose much of one, the
recording is refused.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from .. import rotation
from .clock import choose_run, find_runs
from .hints import Run
from .recording import Floats, Recording, RecordingError, median

Rows = NDArray[np.intp]

NORM_TOLERANCE = 0.1
SIGN_FLIPS = "sign flips undone"

# A unit quaternion's computed length is this close to 1. Dividing by it again would change
# last bits, and our own files would not read back exactly.
_ROUNDING = 5e-16
# The share of poses that may be lost to a repeated stamp. A second body would cost half.
_MOST_OVERWRITTEN = 0.2
# No body turns back at this speed, in m/s, on every row. Rows that do are of several bodies.
_ALTERNATING_SPEED = 5.0
_ALTERNATING_RATIO = 5  # A row is this many times nearer to its body's last than to another's.
_MOST_BODIES = 4
_ALTERNATING_ROWS = (12, 2000)  # Enough rows to tell, and as many as are looked at.


def tidy(raw: Recording, norm_tolerance: float = NORM_TOLERANCE, run: Run = None) -> Recording:
    """Keep the rows that `kept_rows` gives, normalise them and undo sign flips.

    Takes over `raw`'s arrays.
    """
    if raw.positions is not None and np.isnan(raw.positions).all():
        raw = replace(raw, positions=None)
    kept, repairs = kept_rows(raw, norm_tolerance, run)
    rows = raw.rows(kept) if len(kept) < len(raw) or any(repairs.values()) else raw

    orientations = rows.orientations
    lengths = _lengths(orientations)
    errors = np.abs(lengths - 1)
    orientations /= np.where(errors > _ROUNDING, lengths, 1.0)[:, None]
    flips = int(np.sum(np.einsum("ij,ij->i", orientations[:-1], orientations[1:]) < 0))
    repairs = raw.repairs | {
        what: count + raw.repairs.get(what, 0)
        for what, count in (repairs | {SIGN_FLIPS: flips}).items()
    }
    return replace(
        rows,
        orientations=rotation.make_continuous(orientations) if flips else orientations,
        repairs={what: int(count) for what, count in repairs.items() if count},
        norm_error=float(errors.max()),
    )


def kept_rows(raw: Recording, norm_tolerance: float, run: Run) -> tuple[Rows, dict[str, int]]:
    """The usable rows of one run in the order of time, the last of each stamp; and the repairs."""
    runs = find_runs(raw.stamps_ns)
    if run is None and len(runs) > 1 and _are_copies(raw, runs):
        runs = [np.concatenate(runs)]
    rows = choose_run(raw.stamps_ns, runs, run)

    lengths = _lengths(raw.orientations)
    finite = np.isfinite(lengths)
    if raw.positions is not None:
        finite &= np.isfinite(raw.positions).all(axis=1)
    measured = rows[finite[rows]]
    kept = measured[np.abs(lengths[measured] - 1) <= norm_tolerance]
    unstamped = len(raw) - sum(map(len, runs))
    repairs = {
        "rows dropped for NaN, infinite or missing values": unstamped + len(rows) - len(measured),
        "rows dropped for a quaternion far from unit length": len(measured) - len(kept),
    }
    if not len(kept):
        causes = "".join(f"; {what}: {n:,}" for what, n in (raw.repairs | repairs).items() if n)
        raise RecordingError(f"no usable rows{causes}")
    # A tracker that has lost its body writes zeros, and may do so for most of the time.
    if (given := np.count_nonzero(lengths[measured])) > 2 * len(kept):
        raise RecordingError(
            f"only {len(kept):,} of {given:,} quaternions are within {norm_tolerance:g} of unit"
            " length; check that the right columns or messages are read"
        )

    late = repairs["stamps out of order, sorted"] = int(np.sum(np.diff(raw.stamps_ns[kept]) < 0))
    if late:
        kept = kept[np.argsort(raw.stamps_ns[kept], kind="stable")]
    repeated = np.flatnonzero(np.diff(raw.stamps_ns[kept]) == 0)
    repairs["repeated stamps, later row kept"] = len(repeated)
    lost = np.sum(~_same_pose(raw, kept[repeated], kept[repeated + 1]))
    if run != "all" and lost > max(1, _MOST_OVERWRITTEN * len(kept)):
        raise RecordingError(
            f"{lost:,} of {len(kept):,} poses would be lost to a later row with the same stamp."
            " If they are of several bodies, choose one with --where. If the stamps are stuck or"
            " too coarse, skip them with --columns and give --input-rate, or keep the last pose"
            " of each with --run all"
        )
    kept = np.delete(kept, repeated)
    if run != "all" and _alternates(raw, kept):
        raise RecordingError(
            "the position jumps back and forth on every row, as if several bodies or publishers"
            " were mixed; choose one with --where, or keep them all with --run all"
        )
    return kept, repairs


def _are_copies(raw: Recording, runs: list[Rows]) -> bool:
    """Whether each run only repeats the first, as when a file was joined to itself."""
    return all(
        np.array_equal(raw.stamps_ns[runs[0]], raw.stamps_ns[rows])
        and _same_pose(raw, runs[0], rows).all()
        for rows in runs[1:]
    )


def _same_pose(raw: Recording, a: Rows, b: Rows) -> NDArray[np.bool_]:
    parts = (part for part in (raw.orientations, raw.positions) if part is not None)
    return np.logical_and.reduce([(part[a] == part[b]).all(axis=1) for part in parts])


def _alternates(raw: Recording, rows: Rows) -> bool:
    """Whether the rows take turns between places far apart."""
    fewest, most = _ALTERNATING_ROWS
    if raw.positions is None or len(rows) < fewest:
        return False
    rows = rows[max(len(rows) - most, 0) // 2 :][:most]  # By the middle, every body has started.
    points = raw.positions[rows]
    step, *returns = (
        median(_lengths(points[apart:] - points[:-apart])) for apart in range(1, _MOST_BODIES + 1)
    )
    interval = median(np.diff(raw.stamps_ns[rows])) / 1e9
    return bool(step > _ALTERNATING_SPEED * interval and step > _ALTERNATING_RATIO * min(returns))


def _lengths(vectors: Floats) -> Floats:
    """Unlike the library's `norm`, lets NaN through: here it marks a row to drop."""
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
