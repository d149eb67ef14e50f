"""Checks a whole path at once, quickly enough not to hold up the tick."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..rotation.floats import Quaternion
from ..settings import Settings
from .gate import TargetRefused, check_pose
from .renormalizer import UNIT_ROUNDING
from .ticks import nanoseconds
from .vectors import Vector

MAX_WAYPOINTS = 10_000


class Path(NamedTuple):
    stamps_ns: list[int]
    orientations: list[Quaternion]
    positions: list[Vector] | None

    def pose(self, index: int) -> tuple[Quaternion, Vector | None]:
        return self.orientations[index], self.positions[index] if self.positions else None


def check_path(
    stamps_ns: Sequence[int],
    orientations: Sequence[Sequence[float]],
    positions: Sequence[Sequence[float]] | None,
    output: Vector | None,
    settings: Settings,
) -> Path:
    count = len(stamps_ns)
    if count == 0:
        raise TargetRefused("empty_path", "path has no poses")
    if count > MAX_WAYPOINTS:
        message = f"path has {count} poses; the limit is {MAX_WAYPOINTS}"
        raise TargetRefused("path_too_long", message)
    stamps = np.asarray(stamps_ns)
    if stamps.dtype.kind != "i":
        stamps = np.array([nanoseconds(stamp, "stamps_ns") for stamp in stamps_ns])
    if (falls := np.flatnonzero(np.diff(stamps) <= 0)).size:
        message = f"path pose {falls[0] + 1}: its stamp is not later than the one before"
        raise TargetRefused("unordered_path", message)
    quats = _table(orientations, (count, 4), "orientation")
    places = None if positions is None else _table(positions, (count, 3), "position")

    # If any pose is bad then one of the most extreme is, and argmax also finds a NaN.
    with np.errstate(all="ignore"):
        norms = np.linalg.norm(quats, axis=1)
        suspects = [0, int(abs(norms - 1.0).argmax())]
        if places is not None:
            suspects.append(int(np.linalg.norm(places - (output or places[0]), axis=1).argmax()))
    for index in suspects:
        try:
            place = None if places is None else places[index].tolist()
            checked = check_pose(quats[index].tolist(), place, output, settings)
        except TargetRefused as refusal:
            raise TargetRefused(refusal.cause, f"path pose {index}: {refusal}") from None
        output = output or checked[1]
    norms[abs(norms - 1.0) < UNIT_ROUNDING] = 1.0
    return Path(stamps.tolist(), _rows(quats / norms[:, None]), _rows(places))


def _table(rows: Sequence[Sequence[float]], shape: tuple[int, int], what: str) -> Any:
    try:
        table = np.asarray(rows, dtype=float)
    except (TypeError, ValueError):
        table = np.empty(0)
    if table.shape != shape:
        message = f"path must have one {what} of {shape[1]} numbers for each stamp"
        raise TargetRefused("malformed", message)
    return table


def _rows(table: Any) -> Any:
    return None if table is None else list(zip(*table.T.tolist(), strict=True))
