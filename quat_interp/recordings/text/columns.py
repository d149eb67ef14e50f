"""What each column of a text file holds, going by its name."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..units import SPELLINGS, UNITS

POSITION = ("x", "y", "z")
XYZW = ("qx", "qy", "qz", "qw")
EULER = ("roll", "pitch", "yaw")
ROTVEC = ("rotvec_x", "rotvec_y", "rotvec_z")
KITTI = ("r11", "r12", "r13", "x", "r21", "r22", "r23", "y", "r31", "r32", "r33", "z")
MATRIX = tuple(name for name in KITTI if name not in POSITION)
ORIENTATIONS = (XYZW, EULER, ROTVEC, MATRIX)

_TURN = "q|quat|quaternion|ori|orient|orientation|rot|rotation|att|attitude"
_PLACE = "t|p|pos|pose|position|trans|translation|loc|location|tcp"
_OTHER = "(gyr|acc|mag|grav)[a-z]*|force|torque|omega|ang(le|ular)?|vel|rate|euler|bias"
_BODY = "episode|run|trial|body|object|robot|tracker|marker|tag|subject|sensor|device|hand"
_PREFIX = r"(?:\w+_)?"
_FRAMES = r"(?:_\w+_|_)?"  # As in EuRoC's q_RS_w.
# Patterns for a name's lower-case words, joined by _ and without the unit. The first match wins,
# and its last group fills in the role. An empty role is that of a column to ignore.
_ROLES = {
    r"(\w+_)?(lin|ang)?(cov(ariance)?|std|sigma|vel(ocity)?|twist|acc(eleration)?)_\w*": "",
    rf"{_PREFIX}header_stamp": "stamp",
    rf"{_PREFIX}(?:time|timestamp|stamp)|t|ts|": "time",
    r"date_?(time)?": "date",
    rf"(?:{_BODY})_?(?:id|index|idx|name|number)?|id|name|{_PREFIX}frame_id": "label",
    rf"{_PREFIX}(?:rotvec|rotation_vector|axis_angle)_?([xyz])": "rotvec_{}",
    rf"{_PREFIX}(?:{_TURN}){_FRAMES}([xyzw])|([xyzw])_?(?:{_TURN})": "q{}",
    rf"{_PREFIX}(?:{_TURN})_?([0-4])": "numbered",
    rf"{_PREFIX}(?:{_PLACE}){_FRAMES}([xyz])|([xyz])_?(?:{_PLACE})": "{}",
    r"([xyzw])": "bare {}",
    rf"q?_?([ijk])|{_PREFIX}(r[xyzw]|roll|pitch|yaw)(?:_angle)?|(r[123][123])": "{}",
    rf"{_PREFIX}(?:(?:{_OTHER})(?:_\w+|[xyz])|[agmvwf]_?[xyz]|index|hz)": "",
    r"(?:\w+_|\w*(?=[xyz]$))([xyz])|([xyz])(?:_\w+|\d+|[cm]?m)": "maybe {}",
    rf"{_PREFIX}(?:(?:{_PLACE})_?\d|east(?:ing)?|north(?:ing)?|up|down)": "maybe position",
}
# Roles that stand in for others, if the first is there and the one it stands for is not.
_STAND_INS = (
    {"j": "qy", "i": "qx", "k": "qz", "bare w": "qw"},
    {"bare w": "qw", "bare x": "qx", "bare y": "qy", "bare z": "qz"},
    {"rx": "qx", "ry": "qy", "rz": "qz", "rw": "qw"},
    {"stamp": "time"},
    {"date": "time"},
)


class Column(NamedTuple):
    place: int  # From 0.
    name: str
    unit: str  # Empty if the name gives none.


Roles = dict[str, list[Column]]


def find_roles(names: Sequence[str]) -> Roles:
    """The columns that could play each role: "time", "nanoseconds", "qx", "x", "roll"..."""
    roles: Roles = {}
    for place, name in enumerate(names):
        role, unit = role_and_unit(name)
        if role:
            roles.setdefault(role, []).append(Column(place, name, unit))
    if "stamp" in roles and "time" in roles:  # Beside a message's own stamp.
        roles["received"] = roles.pop("time")
    for stand_ins in _STAND_INS:
        usable = [old for old, new in stand_ins.items() if old in roles and new not in roles]
        if next(iter(stand_ins)) in usable:
            roles |= {stand_ins[old]: roles.pop(old) for old in usable}
    # ee_x is the position that goes with ee_qx or ee_yaw.
    owners = {_words(column.name)[0] for role in ("qx", "yaw") for column in roles.get(role, [])}
    for axis in POSITION:
        starts = [[owner, axis] for owner in owners]
        owned = [c for c in roles.get(f"maybe {axis}", []) if _words(c.name)[:2] in starts]
        if found := roles.get(axis, []) + roles.pop(f"bare {axis}", []) + owned:
            roles[axis] = found
    clock = sorted(roles.get("time", []), key=lambda column: column.unit)
    if re.fullmatch(r"n(ano)?secs? secs?", " ".join(_words(each.name)[-1] for each in clock)):
        roles |= {"nanoseconds": clock[:1], "time": clock[1:]}
    return roles


def role_and_unit(name: str) -> tuple[str, str]:
    # In a file that is not Unicode, µ and ° arrive as the replacement character.
    spelled = re.sub("[°º\ufffd]+", " deg", re.sub("[µμ\ufffd](?=s)", "u", name[:200]))
    label, *bracketed = re.split(r"[\[(]", spelled)
    words = [word for word in _words(label) if word]
    notes = [re.sub(r"[\W_]", "", note.lower()) for note in bracketed]
    if words and words[-1] in SPELLINGS:
        notes.append(words.pop())
    words += filter(str.isdigit, notes)  # An index, as in q[0].
    # Units that disagree make one that nothing accepts.
    unit = " and ".join(sorted({SPELLINGS.get(n, n) for n in notes if n and not n.isdigit()}))
    if name in ("%time", "field.header.stamp"):  # As `rostopic echo -p` writes them.
        unit = "ns"
    for pattern, role in _ROLES.items() if words or unit in UNITS["time"] else []:
        if match := re.fullmatch(pattern, "_".join(words)):
            return role.format(match[match.lastindex or 0]), unit
    return "", unit


def _words(name: str) -> list[str]:
    return re.findall("[a-z0-9]+", re.sub("(?<=[a-z])(?=[A-Z][a-z])", "_", name).lower()) or [""]
