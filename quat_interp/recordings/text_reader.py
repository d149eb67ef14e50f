"""TUM, EuRoC, KITTI and CSV files: all are tables, and differ in what the columns are called."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import numpy as np

from .. import rotation
from .columns import (
    EULER,
    KITTI,
    MATRIX,
    METRES_PER,
    POSITION,
    QUATERNION,
    RADIANS_PER,
    Column,
    find_roles,
    pose_columns,
    time_columns,
)
from .fields import is_number
from .recording import Floats, Progress, Recording, RecordingError, Stamps, no_progress
from .stamps import LARGEST_NS, MISSING, TIME_UNITS
from .table import Table

FIXED_COLUMNS = {
    "tum": ("t", *POSITION, *QUATERNION),
    "euroc": ("t_ns", *POSITION, "qw", "qx", "qy", "qz"),
    "kitti": KITTI,
}
_TITLES = {"tum": "TUM", "euroc": "EuRoC", "kitti": "KITTI", "csv": "CSV"}
TEXT_FORMATS = tuple(_TITLES)

# PoseStamped, QuaternionStamped and Imu as `ros2 topic echo --csv` prints them, by their width.
_ECHO_COLUMNS = {10: "sec,nanosec,_,x,y,z,qx,qy,qz,qw"} | dict.fromkeys(
    (7, 40), "sec,nanosec,_,qx,qy,qz,qw"
)

_ASK_TIME_UNIT = "name the unit in the header, as in time_ms, or with --time-unit"


@dataclass(frozen=True)
class Hints:
    """What the user says of a file, where the file itself does not."""

    format: str | None = None
    columns: str | None = None
    time_unit: str | None = None
    angle_unit: str | None = None


def read_text(path: Path, hints: Hints, progress: Progress) -> tuple[Recording, bool]:
    """The file's rows, untidied, and whether it has stamps of its own."""
    with _open(path) as stream:
        table = Table(stream)
        layout, columns = _layout(table, path.suffix.lower(), hints)
        stamps, values = _load(table, columns, hints.time_unit, layout == "csv", progress)
    for names, line_number in [] if hints.columns else table.later_headers:
        if _disagrees(find_roles(names), columns):
            raise RecordingError(
                f"the header on line {line_number} changes the order of the columns"
            )

    title = _TITLES[layout]
    if "qw" in columns:
        orientations = values(QUATERNION)
    elif "yaw" in columns:
        units = [hints.angle_unit or columns[role].unit for role in EULER]
        orientations = _from_euler(values(EULER), units)
        title += f", roll pitch yaw in {units[0] or 'rad'}"
    else:
        orientations = _from_matrices(values(MATRIX))
    positions = None
    if "x" in columns:
        positions = values(POSITION)
        positions *= [_in_unit(METRES_PER, columns[axis].unit or "m") for axis in POSITION]
    return Recording(stamps, orientations, positions, layout=title), "time" in columns


def read_text_stamps(path: Path, time_unit: str | None = None) -> Stamps:
    """The time column of any table, else its first, in file order."""
    with _open(path) as stream:
        table = Table(stream)
        columns = time_columns(
            find_roles(["sec", "nanosec"] if _is_topic_echo(table) else table.header)
        )
        if not columns and len(table.first_row) == len(KITTI):
            raise RecordingError("KITTI rows hold no stamps; use the times file")
        if (
            not columns
            and table.separator == ","
            and re.fullmatch(r"\d+,\d+", ",".join(table.first_row))
        ):
            raise RecordingError(
                f"line {table.first_line} may be one stamp with a decimal comma, or two columns;"
                " use decimal points, or add a header"
            )
        named = bool(columns)
        columns = columns or {"time": Column(0, "", "")}
        return _load(table, columns, time_unit, named, no_progress)[0]


def _open(path: Path) -> TextIO:
    return open(path, encoding="utf-8-sig", errors="replace")


def _layout(table: Table, suffix: str, hints: Hints) -> tuple[str, dict[str, Column]]:
    """The format's name and where each role is, from the user, the header or the row's shape."""
    filled = [index for index, field in enumerate(table.first_row) if field]
    margin, width = filled[0], filled[-1] + 1
    roles = find_roles(table.header)
    named = hints.columns
    if not (named or hints.format) and _is_topic_echo(table):
        named = _ECHO_COLUMNS.get(width)
    if named:
        layout, names = "csv", named.replace(",", " ").split()
        columns = pose_columns(find_roles(names))
    elif hints.format == "csv" or (not hints.format and table.header):
        if not table.header:
            raise RecordingError("no header names the columns; name them with --columns")
        names, columns = table.header, pose_columns(roles)
        layout = _named_format(columns, table)
        if layout == "euroc":
            columns["time"] = Column(0, names[0], columns["time"].unit or "ns")
    else:
        layout = hints.format or _unnamed_format(table, width - margin, suffix)
        names = [""] * margin + list(FIXED_COLUMNS[layout])
        columns = pose_columns(find_roles(names))
        if _disagrees(roles, columns):
            raise RecordingError(
                f"the header on line {table.header_line} is not in {_TITLES[layout]} order;"
                " leave out --format to follow the header"
            )

    if garbled := [column.name for column in columns.values() if "\ufffd" in column.name]:
        raise RecordingError(f"the column {garbled[0]!r} is not in UTF-8; save the file as UTF-8")
    used = sorted(column.index for column in columns.values())
    more_may_follow = layout == "euroc" or (named and width > len(names))
    fits = width <= len(names) <= len(table.first_row) or used == list(range(width))
    if used[-1] >= len(table.first_row) or not (fits or more_may_follow):
        raise RecordingError(
            f"line {table.first_line} has {width} values, but {len(names)} are expected:"
            f" {' '.join(names)[:200]}"
        )
    return layout, columns


def _disagrees(roles: dict[str, list[Column]], columns: dict[str, Column]) -> bool:
    return any(role in roles and roles[role][0].index != columns[role].index for role in columns)


def _is_topic_echo(table: Table) -> bool:
    """Whether rows begin as `ros2 topic echo --csv` begins them: seconds, nanoseconds, frame."""
    row = table.first_row
    has_stamp = bool(re.fullmatch(r"\d{1,10},\d{1,9}", ",".join(row[:2])))
    return (
        not table.header
        and table.separator == ","
        and has_stamp
        and len(row) > 2
        and not is_number(row[2])
    )


def _named_format(columns: dict[str, Column], table: Table) -> str:
    order = sorted(columns, key=lambda role: columns[role].index)
    if order[0] == "time" and "qw" in columns and columns["qw"].name.lower().startswith("q_rs_w"):
        return "euroc"
    return "tum" if order == ["time", *POSITION, *QUATERNION] and not table.separator else "csv"


def _unnamed_format(table: Table, width: int, suffix: str) -> str:
    if width == len(KITTI) or suffix == ".kitti":
        return "kitti"
    stamp = next(filter(None, table.first_row))
    could_be_euroc = stamp.isdigit() and len(stamp) > (9 if table.separator == "," else 17)
    if re.search(r"w\W*q?x\W*q?y\W*q?z", " ".join(table.preamble).lower()):
        raise RecordingError(
            "the text above the rows puts w first, but is no header; name the columns with"
            " --columns, such as t,x,y,z,qw,qx,qy,qz"
        )
    spreadsheet = suffix == ".csv" and table.separator is not None
    if suffix == ".tum" or (width in (7, 8, 9) and not could_be_euroc and not spreadsheet):
        return "tum"
    raise RecordingError(
        f"line {table.first_line} has {width} values and no header says which is which; give"
        " --format tum (t x y z qx qy qz qw), --format euroc (ns x y z qw qx qy qz) or --columns"
    )


def _load(
    table: Table, columns: dict[str, Column], unit: str | None, any_unit: bool, progress: Progress
) -> tuple[Stamps, Callable[[Sequence[str]], Floats]]:
    """The stamps, and a function that gives the other columns by their roles.

    `any_unit` says that the format does not imply seconds.
    """
    time = columns.get("time")
    stated_unit = unit or (time.unit if time else "s")
    if time and time.index >= len(table.first_row):
        raise RecordingError(f"line {table.first_line} has no value for {time.name!r}")
    first = table.first_row[time.index] if time else ""
    # Unix time in nanoseconds is the one reading of so large a number.
    in_nanoseconds = is_number(first) and float(first.replace(",", ".").lstrip("−")) > 1e17
    unit = stated_unit or ("ns" if in_nanoseconds else "s")
    _in_unit(TIME_UNITS, unit)
    roles = [role for role in columns if role != "time"]
    indices = [columns[role].index for role in roles]
    try:
        blocks = list(table.read(time.index if time else None, unit, indices, progress))
    except OverflowError:
        raise RecordingError(
            f"stamps above {LARGEST_NS / TIME_UNITS[unit]:.2g} cannot be in {unit};"
            f" {_ASK_TIME_UNIT}"
        ) from None
    stamps = np.concatenate([block[0] for block in blocks])

    def values(wanted: Sequence[str]) -> Floats:
        places = [roles.index(role) for role in wanted]
        return np.concatenate([block[1].take(places, axis=1) for block in blocks])

    if "nanoseconds" in roles:
        parts = values(["nanoseconds"])[:, 0]
        known = (np.abs(parts) < 1e9) & (stamps != MISSING)
        stamps = np.where(known, stamps + np.where(known, parts, 0).astype(np.int64), MISSING)
    elif any_unit and not stated_unit and unit == "s" and _look_like_ticks(stamps):
        raise RecordingError(f"whole stamps so far apart may not be seconds; {_ASK_TIME_UNIT}")
    return stamps, values


def _look_like_ticks(stamps: Stamps) -> bool:
    """Milliseconds or microseconds since boot, read as seconds, are whole and many apart."""
    stamps = stamps[stamps != MISSING]
    return len(stamps) > 3 and not (stamps % 10**9).any() and np.median(np.diff(stamps)) >= 3e9


def _in_unit(factors: dict[str, float], unit: str) -> float:
    if unit not in factors:
        raise RecordingError(f"the unit {unit!r} is not one of {', '.join(factors)}")
    return factors[unit]


def _from_euler(angles: Floats, units: list[str]) -> Floats:
    known = np.isfinite(angles).all(axis=1)
    largest = np.abs(angles[known]).max(initial=0.0)
    if not all(units) and largest > 6.3:
        raise RecordingError(
            f"an angle of {largest:g} is more than a turn in radians; name the unit in the"
            " header, as in roll_deg, or with --angle-unit"
        )
    radians = angles[known] * [_in_unit(RADIANS_PER, unit or "rad") for unit in units]
    orientations = np.full((len(angles), 4), np.nan)
    orientations[known] = rotation.from_euler(radians)
    return orientations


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
