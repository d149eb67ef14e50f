"""Which column of a table plays which role: from the user, the header or the row's shape."""

import re

from ..hints import Hints
from ..recording import RecordingError
from .columns import (
    CLOCKS,
    KITTI,
    POSITION,
    QUATERNION,
    ROTVEC,
    Column,
    find_roles,
    pose_columns,
    role_and_unit,
    single_columns,
)
from .fields import is_number
from .table import Table

_TUM = ("time", *POSITION, *QUATERNION)
_FIXED = {"tum": _TUM, "euroc": ("t_ns", *POSITION, "qw", "qx", "qy", "qz", "..."), "kitti": KITTI}
# PoseStamped, QuaternionStamped and Imu as `ros2 topic echo --csv` prints them, by their width.
_ECHO_STAMP = ("sec", "nanosec", "frame_id")
_ECHO = {10: _TUM[1:], 7: QUATERNION, 40: (*QUATERNION, "...")}


def pose_layout(table: Table, suffix: str, hints: Hints) -> tuple[str, dict[str, Column]]:
    """The format's name, and the column of each role."""
    filled = [place for place, field in enumerate(table.first_row) if field]
    margin, width = filled[0], filled[-1] + 1
    layout, names, given = "csv", table.header, list[int]()
    if hints.columns:
        names, given = _given_names(table, hints.columns)
    elif not hints.format and _is_topic_echo(table) and width in _ECHO:
        names = [*_ECHO_STAMP, *_ECHO[width]]
    elif hints.format == "csv" and not names:
        raise RecordingError("no header names the columns; name them with --columns")
    elif hints.format in _FIXED or not names:
        layout = hints.format or _by_shape(table, suffix, width - margin)
        names = [""] * margin + list(_FIXED[layout])

    columns = pose_columns(find_roles(names), given)
    order = tuple(sorted(columns, key=lambda role: columns[role].place))
    used = [columns[role].place for role in order]
    if names is table.header and "qw" in columns and "q_rs_w" in columns["qw"].name.lower():
        layout, names = "euroc", [*names, "..."]
    elif names is table.header and order == _TUM and not table.separator:
        layout = "tum"
    fits = width <= len(names) <= len(table.first_row) or names[-1] == "..."
    if used[-1] >= len(table.first_row) or not (fits or used == list(range(width))):
        raise RecordingError(
            f"line {table.first_line} has {width} values, but there are {len(names)} names:"
            f" {' '.join(names)[:200]}; name every column, or end the names with ..."
        )
    if not hints.columns:
        check_header(table.header, table.header_line, columns)
    for role, (place, name, unit) in columns.items():  # A new name keeps the header's unit.
        unit = unit or role_and_unit("".join(table.header[place : place + 1]))[1]
        columns[role] = Column(place, name, unit or "ns" * (layout == "euroc" and role == "time"))
    return layout, columns


def stamp_layout(table: Table) -> dict[str, Column]:
    """The time column of any table, else its first."""
    roles = find_roles(_ECHO_STAMP if _is_topic_echo(table) else table.header)
    if "time" not in roles and len(table.first_row) == len(KITTI):
        raise RecordingError("KITTI rows hold no stamps; use the times file")
    if "time" not in roles and re.fullmatch(r"\d+,\d+", str(table.separator).join(table.first_row)):
        raise RecordingError(
            f"line {table.first_line} may be one stamp with a decimal comma, or two columns;"
            " use decimal points, or add a header"
        )
    columns = single_columns(roles, CLOCKS) or {"time": Column(0, "", "")}
    if max(columns.values()).place >= len(table.first_row):
        raise RecordingError(f"line {table.first_line} has no value for the time")
    return columns


def check_header(names: list[str], line: int, columns: dict[str, Column]) -> None:
    roles = find_roles(names)
    if any(role in roles and roles[role][0].place != columns[role].place for role in columns):
        raise RecordingError(f"the header on line {line} has the columns in another order")


def place_of(column: str, table: Table) -> int:
    """Where a column is, given its name in the header or its number from 1."""
    for names in table.header, map(str, range(1, len(table.first_row) + 1)):
        plain = [re.sub(r"\s|[\[(].*", "", name).lower() for name in (column, *names)]
        if plain[1:].count(plain[0]) == 1 and plain.index(plain[0], 1) <= len(table.first_row):
            return plain.index(plain[0], 1) - 1
    raise RecordingError(f"no single column is called {column!r}; give its number, from 1")


def _given_names(table: Table, text: str) -> tuple[list[str], list[int]]:
    """The names after --columns, and the places that it names."""
    if "=" not in text:
        names = text.replace(",", " ").split()
        if "rw" not in names:
            names = [dict(zip(("rx", "ry", "rz"), ROTVEC, strict=True)).get(n, n) for n in names]
        return names, list(range(len(names)))
    pairs = [pair.partition("=") for pair in text.split(",")]
    for name, equals, _ in pairs:
        if not equals or (name != "_" and re.fullmatch("|some .*", role_and_unit(name)[0])):
            raise RecordingError(f"{name!r} in --columns is not like t=1, x=2, qw=3 or roll=4")
    given = {place_of(column, table): name.strip() for name, _, column in pairs}
    header = dict(enumerate(table.header)) | given
    return [header.get(place, "_") for place in range(len(table.first_row))], list(given)


def _is_topic_echo(table: Table) -> bool:
    """Whether rows begin as `ros2 topic echo --csv` begins them: seconds, nanoseconds, frame."""
    start = re.match(r"\d{1,10},\d{1,9},([^,]*)", str(table.separator).join(table.first_row))
    return not table.header and start is not None and not is_number(start[1])


def _by_shape(table: Table, suffix: str, width: int) -> str:
    stamp = next(filter(None, table.first_row))
    could_be_euroc = stamp.isdigit() and len(stamp) > (9 if table.separator == "," else 17)
    spreadsheet = suffix == ".csv" and table.separator is not None
    if width == len(KITTI) or suffix == ".kitti":
        return "kitti"
    if re.search(r"w\W*q?x\W*q?y\W*q?z", table.notes.lower()):
        cause = "the text above the rows puts w first, but is no header"
    elif suffix == ".tum" or (width == len(_TUM) and not could_be_euroc and not spreadsheet):
        return "tum"
    else:
        cause = f"line {table.first_line} has {width} values and no header says which is which"
    formats = ", --format tum (t x y z qx qy qz qw) or --format euroc (ns x y z qw qx qy qz)"
    fitting = formats * (width == len(_TUM) or (could_be_euroc and not _is_topic_echo(table)))
    raise RecordingError(f"{cause}; give --columns{fitting}, or --skip-lines if it is no row")
