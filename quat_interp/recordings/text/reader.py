"""TUM, EuRoC, KITTI and CSV files: all are tables, and differ in what the columns are called."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ... import rotation
from ..bodies import Label
from ..clock import sent_or_received
from ..hints import TEXT_FORMATS, Hints
from ..recording import (
    MISSING,
    Floats,
    Progress,
    Recording,
    RecordingError,
    Stamps,
    median,
    no_progress,
)
from ..units import SPELLINGS, UNITS, size_of
from .columns import EULER, MATRIX, POSITION, QUATERNION, ROTVEC, Column, find_roles
from .fields import FROM_DATE
from .layout import check_header, place_of, pose_layout, stamp_layout
from .stamps import UNIX_NS, parse_stamps
from .table import Block, Table

_CUT = "last lines dropped as cut off, having no line break"
_FEWEST_STEPS = 3  # Fewer make a list of goals, not a sensor's log.
_TYPED_STEP, _TYPED_END = 3, 60  # As milliseconds, such a list would be over in a blink.
_UNIX_STEP = 60  # Microseconds since boot grow as large as Unix time, but in longer steps.
_FULL_TURN = 6.3  # Radians, with room for rounding.
_WHOLE_QUATERNION = 1e-6  # One whose length is this near 1 has lost no digit that matters.


def read_text(path: Path, hints: Hints, progress: Progress) -> tuple[Recording, bool]:
    """The file's rows, untidied, and whether it has stamps of its own."""
    with _open(path, hints.skip_lines) as table:
        layout, columns = pose_layout(table, path.suffix.lower(), hints)
        if not hints.invert and {"IMAGE_ID", "CAMERA_ID"} <= set(map(str.upper, table.header)):
            raise RecordingError("COLMAP stores the world's pose in the camera; give --invert")
        declared = layout == "tum" and (table.header or hints.format or path.suffix == ".tum")
        data, repairs = _load(table, columns, hints, "s" * bool(declared), "--time-unit", progress)
    for line, names in {} if hints.columns else table.later_headers.items():
        check_header(names, line, columns)

    def values(roles: Sequence[str], kind: str = "", given: str | None = None) -> Floats:
        rows = np.column_stack([data.pop(role) for role in roles])
        if kind:
            units = [given or columns[role].unit for role in roles]
            if not all(units):
                _check_default_unit(kind, rows, table.notes)
            rows *= [size_of(unit, kind) for unit in units]
        return rows

    title = TEXT_FORMATS[layout]
    if "qw" in columns:
        orientations = values(QUATERNION)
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


def read_text_stamps(path: Path, unit: str | None, flag: str, usual_unit: str = "") -> Stamps:
    """The time column of any table, else its first, in file order. `flag` gives its unit."""
    with _open(path, 0) as table:
        hints = Hints(time_unit=unit, run="all")
        data, repairs = _load(table, stamp_layout(table), hints, usual_unit, flag, no_progress)
        return np.append(data["time"], np.full(repairs[_CUT], MISSING))


@contextmanager
def _open(path: Path, skip_lines: int) -> Iterator[Table]:
    with open(path, "rb") as file:
        encoding = json.detect_encoding(file.peek(4))
        yield Table(io.TextIOWrapper(file, encoding, errors="replace"), skip_lines)


def _load(
    table: Table, columns: dict[str, Column], hints: Hints, usual: str, flag: str, show: Progress
) -> tuple[Block, dict[str, int]]:
    """The chosen rows by role, and the repairs. `usual` is the format's unit of time, if any."""
    units = {
        role: "s" if table.first_row[place].endswith(FROM_DATE) else hints.time_unit or unit
        for role, (place, _, unit) in columns.items()
        if role in ("time", "received")
    }
    sizes = {role: size_of(unit, "time") if unit else None for role, unit in units.items()}
    chosen = {place_of(name, table): Label(name, value) for name, value in hints.where.items()}
    named = find_roles(table.header[: len(table.first_row)]).get("label", [])
    others = {place: Label(name) for place, name, _ in named if place not in chosen}
    labels = chosen | ({} if hints.run == "all" else others)
    kinds = dict.fromkeys(labels, "O")
    kinds |= {column.place: "S48" if role in units else "f8" for role, column in columns.items()}

    def convert(rows: Any) -> Block:
        block = {role: rows[str(column.place)] for role, column in columns.items()}
        block |= {role: parse_stamps(block[role], size) for role, size in sizes.items()}
        kept = np.arange(len(rows))
        for place, label in labels.items():
            kept = kept[label.select(rows[str(place)][kept])]
        return {role: column[kept] for role, column in block.items()}

    ask = f"give their unit with {flag}: s, ms, us, ns, or a multiple such as 100ns"
    blocks, repairs = [], {_CUT: 0}
    try:
        for block, doubtful in table.read(kinds, convert, show):
            if block is None or (doubtful and not _ends_in_a_whole_quaternion(block, columns)):
                repairs[_CUT] += 1
            else:
                blocks.append(block)
    except OverflowError:
        unit = units.get("time") or "seconds"
        raise RecordingError(f"the stamps are too large to be in {unit}; {ask}") from None
    for label in labels.values():
        label.check()
    data = {role: np.concatenate([block.pop(role) for block in blocks]) for role in columns}

    if "nanoseconds" in data and "time" in data:
        known = (np.abs(data["nanoseconds"]) < 1e9) & (data["time"] != MISSING)
        parts = np.where(known, data["nanoseconds"], 0).astype(np.int64)
        data["time"] = np.where(known, data["time"] + parts, MISSING)
    if "received" in data:
        data["time"], unstamped = sent_or_received(data["time"], data["received"])
        repairs |= unstamped
    if "time" in data and not (units["time"] or usual) and (step := _doubtful_step(data["time"])):
        raise RecordingError(f"stamps {step:g} apart may not be in seconds; {ask}")
    return data, repairs


def _ends_in_a_whole_quaternion(block: Block, columns: dict[str, Column]) -> bool:
    is_last = max(columns, key=lambda role: columns[role].place) in QUATERNION
    return is_last and abs(np.linalg.norm([block[q] for q in QUATERNION]) - 1) < _WHOLE_QUATERNION


def _doubtful_step(stamps: Stamps) -> float:
    """The usual step of stamps read as seconds, if they would do as milliseconds too; else 0."""
    steps = np.abs(np.diff(known := stamps[stamps != MISSING])) / 1e9
    if np.count_nonzero(steps) < _FEWEST_STEPS:
        return 0.0
    step, last = median(steps[steps > 0]), known.max() / 1e9
    is_typed = step < _TYPED_STEP and last <= _TYPED_END
    is_unix_time = step <= _UNIX_STEP and last >= UNIX_NS / 1e9
    return 0.0 if step < 1 or is_typed or is_unix_time else step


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
