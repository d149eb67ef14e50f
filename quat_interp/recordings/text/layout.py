"""Which column of a table plays which role. Every layout comes down to a list of names."""

import re
from collections.abc import Sequence

from ..hints import Hints
from ..recording import RecordingError, listed
from .columns import EULER, KITTI, ORIENTATIONS, POSITION, ROTVEC, XYZW, Column, Roles, find_roles
from .fields import is_number
from .table import Table

_WXYZ = ("qw", "qx", "qy", "qz")
_CLOCKS = ("time", "received", "nanoseconds")
_TUM = ("time", *POSITION, *XYZW)
_FORMATS = {"tum": _TUM, "euroc": ("t_ns", *POSITION, *_WXYZ, "..."), "kitti": KITTI}
# PoseStamped, QuaternionStamped and Imu as `ros2 topic echo --csv` prints them, by their width.
_ECHO = {10: _TUM[1:], 7: XYZW, 40: (*XYZW, "...")}


def pose_layout(table: Table, suffix: str, hints: Hints) -> tuple[str, dict[str, Column]]:
    """The format's name, and the column of each role."""
    filled = [place for place, field in enumerate(table.first_row) if field]
    margin, width = filled[0], filled[-1] + 1
    layout, names, given = "csv", _own_names(table, width), list[int]()
    if hints.columns:
        names, given = _given_names(table, hints.columns)
    elif hints.format in _FORMATS or not (names or hints.format):
        layout = hints.format or _format_by_shape(table, suffix, width - margin)
        names = [""] * margin + list(_FORMATS[layout])
    elif any("q_rs_w" in name.lower() for name in names):
        layout, names = "euroc", [*names, "..."]

    columns = _pose_columns(find_roles(names), given)
    used = sorted(column.place for column in columns.values())
    fits = width <= len(names) <= len(table.first_row) or names[-1] == "..."
    if used[-1] >= len(table.first_row) or not (fits or used == list(range(width))):
        raise RecordingError(
            f"line {table.first_line} has {width} values, but there are {len(names)} names:"
            f" {' '.join(names)[:200]}; name every column, or end the names with ..."
        )
    order = tuple(sorted(columns, key=lambda role: columns[role].place))
    is_tum = names is table.header and order == _TUM and not table.separator
    return "tum" if is_tum else layout, columns


def stamp_layout(table: Table) -> dict[str, Column]:
    """The time column of any table, else its first."""
    if columns := _single_columns(find_roles(_own_names(table, 0)), _CLOCKS, "rename one"):
        if max(columns.values()).place >= len(table.first_row):
            raise RecordingError(f"line {table.first_line} has no value for the time")
        return columns
    if len(table.first_row) == len(KITTI):
        raise RecordingError("KITTI rows hold no stamps; use the times file")
    if re.fullmatch(r"\d+,\d+", str(table.separator).join(table.first_row)):
        raise RecordingError(
            f"line {table.first_line} may be one stamp with a decimal comma, or two columns;"
            " use decimal points, or add a header"
        )
    return {"time": Column(0, "", "")}


def _own_names(table: Table, width: int) -> list[str]:
    """The header, or else the names for rows that begin as `ros2 topic echo --csv` begins them."""
    start = re.match(r"\d{1,10},\d{1,9},([^,]*)", str(table.separator).join(table.first_row))
    if table.header or not start or is_number(start[1]):
        return table.header
    return ["sec", "nanosec", "frame_id", *_ECHO.get(width, ())]


def _given_names(table: Table, text: str) -> tuple[list[str], list[int]]:
    """The names after --columns, and the places that it names."""
    if "=" not in text:
        names = text.replace(",", " ").split()
        if "rw" not in names:
            names = [re.sub("^r([xyz])$", r"rotvec_\1", name) for name in names]
        return names, list(range(len(names)))
    given = {}
    for name, equals, column in (pair.strip().partition("=") for pair in text.split(",")):
        if not equals or (name != "_" and all("maybe" in role for role in find_roles([name]))):
            raise RecordingError(f"{name!r} in --columns is not like t=1, x=2, qw=3 or roll=4")
        given[table.place_of(column)] = name
    header = dict(enumerate(table.header)) | given
    return [header.get(place, "_") for place in range(len(table.first_row))], list(given)


def _format_by_shape(table: Table, suffix: str, width: int) -> str:
    stamp = next(filter(None, table.first_row))
    could_be_euroc = stamp.isdigit() and len(stamp) > (9 if table.separator == "," else 17)
    spreadsheet = suffix == ".csv" and table.separator is not None
    if width == len(KITTI) or suffix == ".kitti":
        return "kitti"
    if re.search(r"w\W*q?x\W*q?y\W*q?z", table.notes.lower()):
        cause = "the text above the rows puts w first, but does not name each column"
    elif suffix == ".tum" or (width == len(_TUM) and not could_be_euroc and not spreadsheet):
        return "tum"
    else:
        cause = f"line {table.first_line} has {width} values and no header says which is which"
    formats = ", --format tum (t x y z qx qy qz qw) or --format euroc (ns x y z qw qx qy qz)"
    fitting = formats if width == len(_TUM) or could_be_euroc else ""
    raise RecordingError(
        f"{cause}; give --columns{fitting}, or --skip-lines if the rows start lower"
    )


def _pose_columns(roles: Roles, given: list[int]) -> dict[str, Column]:
    """The one column for each role of a pose. Those at the places `given` beat the others."""
    roles = {r: [c for c in found if c.place in given] or found for r, found in roles.items()}
    if any(column.place in given for column in roles.get("received", [])):
        roles["time"], roles["nanoseconds"] = roles.pop("received"), []

    def each_axis(prefix: str) -> list[Column]:
        found = [roles.get(prefix + axis, []) for axis in POSITION]
        return [columns[0] for columns in found] if all(found) else []

    groups = [group for group in ORIENTATIONS if roles.keys() >= set(group)]
    if not groups and len(four := roles.get("numbered", [])) == 4:
        raise _choice(four, "do not say whether w is first or last", _WXYZ, XYZW)
    if not groups and (three := each_axis("q")):
        raise _choice(three, "lack a w, so may be a rotation vector or angles", ROTVEC, EULER)
    if not groups:
        raise RecordingError(
            "no columns for qx qy qz qw; give --columns, or --skip-lines if the rows start lower"
        )
    absent = [axis for axis in POSITION if axis not in roles]
    if 0 < len(absent) < 3:
        raise RecordingError(f"the position has no column for {' or '.join(absent)}")
    if absent and len(maybe := each_axis("maybe ") or roles.get("maybe position", [])) >= 3:
        raise _choice(maybe, "may be a position, or columns to skip", POSITION, "_" * len(maybe))
    orientation = max(groups, key=lambda group: roles[group[0]][0].place in given)
    remedy = "choose one, as in --columns {role}={number}"
    return _single_columns(roles, [*orientation, *POSITION, *_CLOCKS], remedy)


def _single_columns(roles: Roles, wanted: Sequence[str], remedy: str) -> dict[str, Column]:
    for role in wanted:
        if len(roles.get(role, [])) > 1 and role != "received":
            both = " and ".join(f"{c.name!r} (column {c.place + 1})" for c in roles[role][:2])
            remedy = remedy.format(role=role, number=roles[role][0].place + 1)
            raise RecordingError(f"both {both} could be {role}; {remedy}")
    return {role: roles[role][0] for role in wanted if roles.get(role)}


def _choice(columns: list[Column], doubt: str, *answers: Sequence[str]) -> RecordingError:
    """An error that offers the --columns for each way to read these columns."""
    pairs = (zip(names, columns, strict=False) for names in answers)
    flags = " or --columns ".join(",".join(f"{n}={c.place + 1}" for n, c in each) for each in pairs)
    return RecordingError(f"{listed(c.name for c in columns)} {doubt}; give --columns {flags}")
