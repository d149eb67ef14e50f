"""TUM, EuRoC, KITTI and CSV files: all are tables, and differ in what the columns are called."""

import io
import json
import re
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from ... import rotation
from ..bodies import rows_with_label
from ..clock import sent_or_received
from ..hints import TEXT_FORMATS, Hints
from ..recording import MISSING, Floats, Progress, Recording, RecordingError, Stamps, no_progress
from ..units import SPELLINGS, UNITS, size_of
from .columns import EULER, MATRIX, POSITION, ROTVEC, XYZW, Column, find_roles, role_and_unit
from .fields import FROM_DATE
from .layout import pose_layout, stamp_layout
from .rows import RowReader
from .stamps import doubtful_step
from .table import Table

_CUT = "last line dropped because it was cut off"
_FULL_TURN = 6.3  # Radians, with room for rounding.


def read_text(path: Path, hints: Hints, progress: Progress) -> tuple[Recording, bool]:
    """The file's rows, untidied, and whether it has stamps of its own."""
    with _open(path) as stream:
        table, suffix = Table(stream, hints.skip_lines), path.suffix.lower()
        layout, columns = pose_layout(table, suffix, hints)
        if not hints.invert and {"IMAGE_ID", "CAMERA_ID"} <= set(map(str.upper, table.header)):
            raise RecordingError("COLMAP stores the world's pose in the camera; give --invert")
        for role, (place, name, unit) in columns.items():  # A new name keeps the header's unit.
            unit = unit or role_and_unit("".join(table.header[place : place + 1]))[1]
            is_euroc_time = layout == "euroc" and role == "time"
            columns[role] = Column(place, name, unit or ("ns" if is_euroc_time else ""))
        says_tum = layout == "tum" and bool(table.header or hints.format or suffix == ".tum")
        data, repairs = _load(table, columns, hints, says_tum, "--time-unit", progress)
    if not hints.columns:
        table.check_order(columns)

    def values(roles: tuple[str, ...], kind: str = "", given: str | None = None) -> Floats:
        rows = np.column_stack([data.pop(role) for role in roles])
        if kind:
            units = [given or columns[role].unit for role in roles]
            if not all(units):
                _check_default_unit(kind, rows, table.notes)
            rows *= [size_of(unit, kind) for unit in units]
        return rows

    title = TEXT_FORMATS[layout]
    if "qw" in columns:
        orientations = values(XYZW)
    elif "r11" in columns:
        orientations = _from_matrices(values(MATRIX))
    else:
        roles, name = (EULER, "roll pitch yaw") if "yaw" in columns else (ROTVEC, "rotation vector")
        angles = values(roles, "angle", hints.angle_unit)
        known = np.isfinite(angles).all(axis=1, keepdims=True)
        convert = rotation.from_euler if roles == EULER else rotation.from_rotvec
        orientations = np.where(known, convert(np.where(known, angles, 0.0)), np.nan)
        title += f", {name} in {hints.angle_unit or columns[roles[0]].unit or 'rad'}"
    positions = values(POSITION, "length", hints.length_unit) if "x" in columns else None
    stamps = data.get("time", np.zeros(len(orientations), np.int64))
    return Recording(stamps, orientations, positions, layout=title, repairs=repairs), "time" in data


def read_text_stamps(path: Path, unit: str | None, flag: str) -> Stamps:
    """The time column of any table, else its first, in file order. `flag` gives its unit."""
    in_seconds = path.name.lower().endswith(("times.txt", ".tum"))  # As in KITTI and TUM.
    with _open(path) as stream:
        table, hints = Table(stream, 0), Hints(time_unit=unit, run="all")
        data, repairs = _load(table, stamp_layout(table), hints, in_seconds, flag, no_progress)
    return np.append(data["time"], np.full(repairs[_CUT], MISSING))


def _open(path: Path) -> TextIO:
    file = open(path, "rb")  # noqa: SIM115 (closed with the text stream)
    return io.TextIOWrapper(file, json.detect_encoding(file.peek(4)), errors="replace")


def _load(
    table: Table, columns: dict[str, Column], hints: Hints, seconds: bool, flag: str, show: Progress
) -> tuple[dict[str, Any], dict[str, int]]:
    """The chosen rows by role, and the repairs. `seconds` says that the format counts in them."""
    units = {
        place: "s" if table.first_row[place].endswith(FROM_DATE) else hints.time_unit or unit
        for role, (place, _, unit) in columns.items()
        if role in ("time", "received")
    }
    labels = {table.place_of(name): (name, value) for name, value in hints.where.items()}
    for place, name, _ in find_roles(table.header[: len(table.first_row)]).get("label", []):
        if hints.run != "all":
            labels.setdefault(place, (name, None))
    sizes = {place: size_of(unit, "time") if unit else None for place, unit in units.items()}
    ask = f"give their unit with {flag}: s, ms, us, ns, or a multiple such as 100ns or 24h"
    try:
        values, is_cut = RowReader(table, columns, sizes, labels).read(show)
    except OverflowError:
        unit = units[columns["time"].place] or "seconds"
        raise RecordingError(f"the stamps are too large to be in {unit}; {ask}") from None
    for place, (name, wanted) in labels.items():
        if not (chosen := rows_with_label(name, values[place], wanted)).all():
            values = {each: column[chosen] for each, column in values.items()}
    data, repairs = {role: values[c.place] for role, c in columns.items()}, {_CUT: int(is_cut)}

    if "nanoseconds" in data and "time" in data:
        known = (np.abs(data["nanoseconds"]) < 1e9) & (data["time"] != MISSING)
        parts = np.where(known, data["nanoseconds"], 0).astype(np.int64)
        data["time"] = np.where(known, data["time"] + parts, MISSING)
    if "received" in data:
        data["time"], unstamped = sent_or_received(data["time"], data["received"])
        repairs |= unstamped
    lacks_unit = "time" in data and not (units[columns["time"].place] or seconds)
    if lacks_unit and (step := doubtful_step(data["time"])):
        raise RecordingError(f"stamps {step:g} apart may not be in seconds; {ask}")
    return data, repairs


def _check_default_unit(kind: str, rows: Floats, notes: str) -> None:
    """Raise RecordingError unless metres or radians are the one plausible reading."""
    words = re.findall(r"(?<![\da-z])(?<!\d )[a-z]+", notes.lower())  # "5 mm" is a size, no unit.
    other = next((w for w in words if SPELLINGS.get(w) in list(UNITS[kind])[1:]), None)
    if other:
        raise RecordingError(
            f"the text above the rows mentions {other!r}; if that is the unit give --{kind}-unit"
            f" {SPELLINGS[other]}, and if not --{kind}-unit {next(iter(UNITS[kind]))}"
        )
    if kind == "angle" and (largest := np.abs(rows[np.isfinite(rows)]).max(initial=0)) > _FULL_TURN:
        raise RecordingError(f"{largest:g} is over a turn in radians; give --angle-unit deg or rad")


def _from_matrices(elements: Floats) -> Floats:
    lost = ~np.isfinite(elements).all(axis=1) | ~elements.any(axis=1)
    matrices = elements.reshape(-1, 3, 3)
    matrices[lost] = np.eye(3)  # Stand-ins, so that an error names the true row.
    try:
        orientations = np.array(rotation.from_matrix(matrices))
    except ValueError as error:
        raise RecordingError(f"not KITTI poses (counting rows from 0): {error}") from None
    orientations[lost] = np.nan
    return orientations
