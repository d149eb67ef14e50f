"""From rows as they were recorded to rows that can be interpolated."""

from dataclasses import replace

import numpy as np

from .. import rotation
from .recording import Floats, Recording, RecordingError
from .stamps import MISSING

NORM_TOLERANCE = 0.1
SIGN_FLIPS = "sign flips undone"

# A unit quaternion's computed length is this close to 1. Dividing by it again would change
# last bits, and our own files would not read back exactly.
_ROUNDING = 5e-16


def tidy(raw: Recording, norm_tolerance: float = NORM_TOLERANCE) -> Recording:
    """Drop unusable rows, sort, keep the last row of each stamp, normalise and undo sign flips.

    Takes over `raw`'s arrays. Raises RecordingError if no row is left.
    """
    if raw.positions is not None and np.isnan(raw.positions).all():
        raw = replace(raw, positions=None)
    finite = (raw.stamps_ns != MISSING) & np.isfinite(raw.orientations).all(axis=1)
    if raw.positions is not None:
        finite &= np.isfinite(raw.positions).all(axis=1)
    usable = finite & (np.abs(_lengths(raw.orientations) - 1) <= norm_tolerance)
    repairs = raw.repairs | {
        "rows dropped for NaN, infinite or missing values": np.sum(~finite),
        "rows dropped for a quaternion far from unit length": np.sum(finite & ~usable),
    }
    if not usable.any():
        causes = "".join(f"; {what}: {count:,}" for what, count in repairs.items() if count)
        raise RecordingError(f"no usable rows{causes}")

    kept = np.flatnonzero(usable)
    repairs["stamps out of order, sorted"] = np.sum(np.diff(raw.stamps_ns[kept]) < 0)
    kept = kept[np.argsort(raw.stamps_ns[kept], kind="stable")]
    last_of_its_stamp = np.append(np.diff(raw.stamps_ns[kept]) > 0, True)
    repairs["repeated stamps, later row kept"] = np.sum(~last_of_its_stamp)
    rows = raw.rows(kept[last_of_its_stamp]) if any(repairs.values()) else raw

    orientations = rows.orientations
    lengths = _lengths(orientations)
    errors = np.abs(lengths - 1)
    orientations /= np.where(errors > _ROUNDING, lengths, 1.0)[:, None]
    repairs[SIGN_FLIPS] = np.sum(np.einsum("ij,ij->i", orientations[:-1], orientations[1:]) < 0)
    return replace(
        rows,
        orientations=rotation.make_continuous(orientations)
        if repairs[SIGN_FLIPS]
        else orientations,
        repairs={what: int(count) for what, count in repairs.items() if count},
        norm_error=float(errors.max()),
    )


def _lengths(quaternions: Floats) -> Floats:
    """Unlike the library's `norm`, lets NaN through: here it marks a row to drop."""
    return np.sqrt(np.einsum("ij,ij->i", quaternions, quaternions))
