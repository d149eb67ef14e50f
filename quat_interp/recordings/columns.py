"""What each column of a text file holds, going by its name."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from .recording import RecordingError

POSITION = ("x", "y", "z")
QUATERNION = ("qx", "qy", "qz", "qw")
EULER = ("roll", "pitch", "yaw")
KITTI = ("r11", "r12", "r13", "x", "r21", "r22", "r23", "y", "r31", "r32", "r33", "z")
MATRIX = tuple(name for name in KITTI if name not in POSITION)

METRES_PER = {"m": 1.0, "cm": 0.01, "mm": 0.001}
RADIANS_PER = {"rad": 1.0, "deg": math.pi / 180}

_UNIT_SPELLINGS = {
    "s": "s sec secs second seconds",
    "ms": "ms msec millis millisecond milliseconds",
    "us": "us usec micros microsecond microseconds",
    "ns": "ns nsec nsecs nanos nanosec nanosecond nanoseconds",
    "m": "m meter meters metre metres",
    "cm": "cm",
    "mm": "mm",
    # Known only so that they are refused rather than taken for metres.
    "ft": "ft feet",
    "inch": "inch inches",
    "km": "km",
    "rad": "rad rads radian radians",
    "deg": "deg degs degree degrees",
}
_UNITS = {word: unit for unit, words in _UNIT_SPELLINGS.items() for word in words.split()}

_TURN = "q|quat|quaternion|ori|orient|orientation|rot|rotation|att|attitude"
_PLACE = "t|p|pos|pose|position|trans|translation|loc|location"
_PREFIX = r"(?:\w+_)?"
_FRAMES = r"(?:_\w+_|_)?"  # As in EuRoC's q_RS_w.
# Patterns for a name's lower-case words, joined by _ and without the unit. The first match wins.
_ROLES = [
    (re.compile(pattern), role)
    for pattern, role in (
        (r"\w*(cov|covariance|std|sigma|vel|velocity|twist|acc|acceleration)_\w*", ""),
        (rf"{_PREFIX}header_stamp", "stamp"),
        (rf"{_PREFIX}(?:time|timestamp|stamp)|t|ts|", "time"),
        (rf"{_PREFIX}(?:{_TURN}){_FRAMES}([xyzw])|([xyzw])_?(?:{_TURN})", "q{}"),
        (rf"{_PREFIX}(?:{_TURN})_?([0-4])", "q{}"),
        (rf"{_PREFIX}(?:{_PLACE}){_FRAMES}([xyz])|([xyz])_?(?:{_PLACE})", "{}"),
        (r"([xyzw])", "bare {}"),
        (r"q?_?([ijk])", "imaginary {}"),
        (rf"{_PREFIX}(roll|pitch|yaw)(?:_angle)?", "{}"),
        (r"(r[123][123])", "{}"),
        (r"[^_]+_([xyz])", "prefixed {}"),
    )
]


@dataclass(frozen=True)
class Column:
    index: int
    name: str
    unit: str  # Empty if the name gives none.


def find_roles(names: Sequence[str]) -> dict[str, list[Column]]:
    """The columns that could play each role: "time", "nanoseconds", "qx", "x", "roll"..."""
    roles: dict[str, list[Column]] = {}
    for index, name in enumerate(names):
        role, unit = _role_and_unit(name)
        if role:
            roles.setdefault(role, []).append(Column(index, name, unit))

    imaginary = [roles.pop(f"imaginary {axis}", []) for axis in "ijk"]
    if all(imaginary) and "qx" not in roles:
        roles |= zip(
            QUATERNION, [*imaginary, roles.pop("bare w", []) + roles.get("qw", [])], strict=True
        )
        roles = {role: columns for role, columns in roles.items() if columns}
    # ee_x is the position that goes with ee_qx or ee_yaw; gyro_x is not.
    turning = roles.get("qx") or roles.get("yaw") or []
    owners = {_first_word(column.name) for column in turning}
    for axis in POSITION:
        candidates = roles.pop(f"prefixed {axis}", [])
        owned = [column for column in candidates if _first_word(column.name) in owners]
        if owned and axis not in roles and f"bare {axis}" not in roles:
            roles[axis] = owned
    # Bare x y z are a quaternion's when a bare w goes with them, else a position.
    prefix = "q" if "bare w" in roles and "qw" not in roles else ""
    for axis in "xyzw":
        if bare := roles.pop(f"bare {axis}", None):
            roles.setdefault(prefix + axis, []).extend(bare)
    if "stamp" in roles:  # A message's own stamp beats the time it was received.
        roles["time"] = roles.pop("stamp")
    if [column.unit for column in roles.get("time", [])] == ["s", "ns"]:
        whole, part = (re.split(r"[\W_]+", column.name)[-1].lower() for column in roles["time"])
        if whole.startswith("sec") and part.startswith(("nsec", "nanosec")):
            roles["nanoseconds"] = [roles["time"].pop()]
    return roles


def pose_columns(roles: dict[str, list[Column]]) -> dict[str, Column]:
    """The one column for each role that makes up a pose, or RecordingError saying what is amiss."""
    complete = [group for group in (QUATERNION, EULER, MATRIX) if roles.keys() >= set(group)]
    if not complete:
        if "q1" in roles:
            cause = "numbered quaternion columns do not say whether w is first or last"
        else:
            cause = "no columns for qx, qy, qz and qw, or for roll, pitch and yaw"
        raise RecordingError(f"{cause}; name every column with --columns, such as t,qw,qx,qy,qz")
    absent = [axis for axis in POSITION if axis not in roles]
    if 0 < len(absent) < 3:
        raise RecordingError(f"the position has no column for {' or '.join(absent)}")
    return single_columns(roles, [*complete[0], *POSITION]) | time_columns(roles)


def time_columns(roles: dict[str, list[Column]]) -> dict[str, Column]:
    return single_columns(roles, ["time", "nanoseconds"])


def single_columns(roles: dict[str, list[Column]], wanted: Sequence[str]) -> dict[str, Column]:
    for role in wanted:
        if len(roles.get(role, [])) > 1:
            rivals = " and ".join(repr(column.name) for column in roles[role][:2])
            raise RecordingError(
                f"both {rivals} could be {role}; name the columns with --columns, _ to skip one"
            )
    return {role: roles[role][0] for role in wanted if role in roles}


def _first_word(name: str) -> str:
    return re.split(r"[\W_]+", name.lower())[0]


def _role_and_unit(name: str) -> tuple[str, str]:
    if len(name) > 200:
        return "", ""
    label, *bracketed = re.split(r"[\[(]", name.replace("°", " deg").replace("µ", "u"))
    words = re.findall("[a-z0-9]+", re.sub("(?<=[a-z])(?=[A-Z][a-z])", "_", label).lower())
    notes = [re.sub(r"[\W_]", "", note.lower()) for note in bracketed]
    if words and words[-1] in _UNITS:
        notes.append(words.pop())
    words += filter(str.isdigit, notes)  # An index, as in q[0].
    # Units that disagree make one that nothing accepts.
    unit = " and ".join(sorted({_UNITS.get(n, n) for n in notes if n and not n.isdigit()}))
    if not words and unit not in ("s", "ms", "us", "ns"):
        return "", ""
    if name in ("%time", "field.header.stamp"):  # As `rostopic echo -p` writes them.
        unit = "ns"
    for pattern, role in _ROLES:
        if match := pattern.fullmatch("_".join(words)):
            return role.format(match[match.lastindex or 0]), unit
    return "", ""
