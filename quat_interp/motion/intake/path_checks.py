"""Checks a whole path at once, quickly enough not to hold up the tick."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..ticks import nanoseconds
from .checks import TargetRefused

MAX_WAYPOINTS = 10_000
# No arm stops and starts again in this time. A pose repeated so briefly means no pause.
_LONGEST_STUTTER_NS = 110_000_000


class Path(NamedTuple):
    """One row for each waypoint."""

    stamps_ns: NDArray[Any]
    orientations: NDArray[Any]
    positions: NDArray[Any] | None
    grippers: NDArray[Any] | None

    def repeats(self, other: "Path | None") -> bool:
        """Whether it has the same poses at the same times."""
        return other is not None and all(map(np.array_equal, self[:3], other[:3]))  # type: ignore[arg-type]


def check_path(
    stamps_ns: Sequence[int],
    orientations: Sequence[Sequence[float]],
    positions: Sequence[Sequence[float]] | None,
    grippers: Sequence[Sequence[float]] | None,
    output: Sequence[float] | None,
    check_pose: Callable[..., object],
) -> Path:
    """`check_pose(orientation, position)` raises TargetRefused for a bad one."""
    count = len(stamps_ns)
    if count == 0:
        raise TargetRefused("empty_path", "path has no poses")
    if count > MAX_WAYPOINTS:
        message = f"path has {count} poses; the limit is {MAX_WAYPOINTS}"
        raise TargetRefused("path_too_long", message)
    stamps = np.array(stamps_ns)
    if stamps.dtype.kind != "i":
        stamps = np.array([nanoseconds(stamp, "stamps_ns") for stamp in stamps_ns])
    if (falls := np.flatnonzero(np.diff(stamps) <= 0)).size:
        message = f"path pose {falls[0] + 1}: its stamp is not later than the one before"
        raise TargetRefused("unordered_path", message)
    quats = table(orientations, (count, 4), "orientation")
    places = None if positions is None else table(positions, (count, 3), "position")

    # If any pose is bad then one of the most extreme is, and argmax also finds a NaN.
    with np.errstate(all="ignore"):
        suspects = [0, int(abs(np.linalg.norm(quats, axis=1) - 1.0).argmax())]
        if places is not None:
            suspects.append(int(np.linalg.norm(places - (output or places[0]), axis=1).argmax()))
    for index in dict.fromkeys(suspects):
        try:
            check_pose(quats[index].tolist(), None if places is None else places[index].tolist())
        except TargetRefused as refusal:
            raise TargetRefused(refusal.cause, f"path pose {index}: {refusal}") from None
    grips = None if grippers is None else table(grippers, (count, None), "gripper")
    if grips is not None and not np.isfinite(grips).all():
        index = np.isfinite(grips).all(axis=1).argmin()
        raise TargetRefused("not_finite", f"path pose {index}: its gripper is not finite")
    return Path(stamps, quats, places, grips)


def table(
    rows: Sequence[Sequence[float]], shape: tuple[int, int | None], what: str
) -> NDArray[Any]:
    try:
        result = np.array(rows, dtype=float)
    except (TypeError, ValueError):
        result = np.empty(0)
    if (
        result.ndim != 2
        or not result.size
        or result.shape != (shape[0], shape[1] or result.shape[1])
    ):
        message = (
            f"path must have one {what} of {shape[1] or 'equally many'} numbers for each stamp"
        )
        raise TargetRefused("malformed", message)
    return result


def not_stutters(path: Path) -> NDArray[Any]:
    """Marks the waypoints to keep: all but repeats that are too brief to be a pause."""
    poses = np.c_[tuple(part for part in path[1:3] if part is not None)]
    firsts = np.flatnonzero(np.r_[True, np.diff(poses, axis=0).any(axis=1)])
    lasts = np.r_[firsts[1:], len(poses)] - 1
    is_pause = path.stamps_ns[lasts] - path.stamps_ns[firsts] > _LONGEST_STUTTER_NS
    if path.grippers is not None:
        is_pause |= (path.grippers[firsts] != path.grippers[lasts]).any(axis=1)
    is_kept = np.repeat(is_pause, lasts - firsts + 1)
    is_kept[[*firsts, -1]] = True
    return is_kept
