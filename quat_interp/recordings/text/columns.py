"""What each column of a text file holds, going by its name."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ..recording import RecordingError
from ..units import SPELLINGS, UNITS

POSITION = ("x", "y", "z")
QUATERNION = ("qx", "qy", "qz", "qw")
EULER = ("roll", "pitch", "yaw")
ROTVEC = ("rotvec_x", "rotvec_y", "rotvec_z")
KITTI = ("r11", "r12", "r13", "x", "r21", "r22", "r23", "y", "r31", "r32", "r33", "z")
MATRIX = tuple(name for name in KITTI if name not in POSITION)
CLOCKS = ("time", "received", "nanoseconds")

_TURN = "q|quat|quaternion|ori|orient|orientation|rot|rotation|att|attitude"
_PLACE = "t|p|pos|pose|position|trans|translation|loc|location|tcp"
_OTHER = "(gyr|acc|mag|grav)[a-z]*|force|torque|omega|ang(le|ular)?|vel|rate|euler|bias"
_BODY = "episode|run|trial|body|object|robot|tracker|marker|tag|subject|sensor|device|hand"
_PREFIX = r"(?:\w+_)?"
_FRAMES = r"(?:_\w+_|_)?"  # As in EuRoC's q_RS_w.
# Patterns for a name's lower-case words, joined by _ and without the unit. The first match wins.
_ROLES = [
    (re.compile(pattern), role)
    for pattern, role in (
        (r"(\w+_)?(lin|ang)?(cov(ariance)?|std|sigma|vel(ocity)?|twist|acc(eleration)?)_\w*", ""),
        (rf"{_PREFIX}header_stamp", "stamp"),
        (rf"{_PREFIX}(?:time|timestamp|stamp)|t|ts|", "time"),
        (r"date_?(time)?", "date"),
        (rf"(?:{_BODY})_?(?:id|index|idx|name|number)?|id|name|{_PREFIX}frame_id", "label"),
        (rf"{_PREFIX}(?:rotvec|rotation_vector|axis_angle)_?([xyz])", "rotvec_{}"),
        (rf"{_PREFIX}(?:{_TURN}){_FRAMES}([xyzw])|([xyzw])_?(?:{_TURN})", "q{}"),
        (rf"{_PREFIX}(?:{_TURN})_?([0-4])", "numbered"),
        (rf"{_PREFIX}(?:{_PLACE}){_FRAMES}([xyz])|([xyz])_?(?:{_PLACE})", "{}"),
        (r"([xyzw])", "bare {}"),
        (rf"q?_?([ijk])|{_PREFIX}(r[xyzw])", "spare {}"),
        (rf"{_PREFIX}(roll|pitch|yaw)(?:_angle)?|(r[123][123])", "{}"),
        (rf"{_PREFIX}(?:(?:{_OTHER})(?:_\w+|[xyz])|[agmvwf]_?[xyz]|index|hz)", ""),  # No places.
        (r"(?:\w+_|\w*(?=[xyz]$))([xyz])|([xyz])(?:_\w+|\d+|[cm]?m)", "some {}"),
        (rf"{_PREFIX}(?:(?:{_PLACE})_?\d|east(?:ing)?|north(?:ing)?|up|down)", "some place"),
    )
]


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

    def rename(old: Sequence[str], new: Sequence[str]) -> None:
        if old[0] in roles and new[0] not in roles:
            pairs = zip(old, new, strict=True)
            roles.update({b: roles.pop(a) for a, b in pairs if a in roles and b not in roles})

    if "yaw" not in roles:
        rename(["spare rx", "spare ry", "spare rz", "spare rw"], QUATERNION)
    if "spare j" in roles:
        rename(["spare i", "spare j", "spare k", "bare w"], QUATERNION)
    if "bare w" in roles:  # Bare x y z are a quaternion's when a bare w goes with them.
        rename(["bare w", "bare x", "bare y", "bare z"], ["qw", "qx", "qy", "qz"])
    # ee_x is the position that goes with ee_qx or ee_yaw.
    owners = {_words(column.name)[0] for role in ("qx", "yaw") for column in roles.get(role, [])}
    for axis in POSITION:
        some = ((column, _words(column.name)) for column in roles.get(f"some {axis}", []))
        owned = [column for column, words in some if words[0] in owners and words[1:2] == [axis]]
        if found := roles.get(axis, []) + roles.pop(f"bare {axis}", []) + owned:
            roles[axis] = found
    if "stamp" in roles:  # A message's own stamp beats the time it was received.
        rename(["time"], ["received"])
        rename(["stamp"], ["time"])
    rename(["date"], ["time"])
    clock = sorted(roles.get("time", []), key=lambda column: column.unit)
    if re.fullmatch(r"n(ano)?secs? secs?", " ".join(_words(each.name)[-1] for each in clock)):
        roles |= {"nanoseconds": clock[:1], "time": clock[1:]}
    return roles


def pose_columns(roles: Roles, given: Collection[int] = ()) -> dict[str, Column]:
    """The one column for each role of a pose. Those at the places `given` beat their rivals."""
    roles = {r: [c for c in found if c.place in given] or found for r, found in roles.items()}
    if any(column.place in given for column in roles.get("received", [])):
        roles["time"], roles["nanoseconds"] = roles.pop("received"), []

    def example(names: Sequence[str], columns: Sequence[Column]) -> str:
        return ",".join(f"{n}={c.place + 1}" for n, c in zip(names, columns, strict=False))

    groups = [g for g in (QUATERNION, EULER, ROTVEC, MATRIX) if roles.keys() >= set(g)]
    three = [column for role in QUATERNION[:3] for column in roles.get(role, [])]
    if not groups and len(four := roles.get("numbered", [])) == 4:
        raise RecordingError(
            "numbered quaternion columns do not say whether w is first or last; give --columns"
            f" {example(('qw', *QUATERNION), four)} or --columns {example(QUATERNION, four)}"
        )
    if not groups and len(three) == 3:
        raise RecordingError(
            f"{three[0].name!r} begins no quaternion, as there is no w; for a rotation vector give"
            f" --columns {example(ROTVEC, three)}, or for angles --columns {example(EULER, three)}"
        )
    if not groups:
        raise RecordingError("no columns for qx, qy, qz and qw; name them with --columns")
    if absent := [axis for axis in POSITION if axis not in roles]:
        maybe = [roles[f"some {axis}"][0] for axis in POSITION if f"some {axis}" in roles]
        if len(absent) < 3:
            raise RecordingError(f"the position has no column for {' or '.join(absent)}")
        if len(maybe) == 3 or len(maybe := roles.get("some place", [])) >= 3:
            raise RecordingError(
                f"{maybe[0].name!r} may begin a position; if so give --columns"
                f" {example(POSITION, maybe)}, and if not {example('_' * len(maybe), maybe)}"
            )
    turn = max(groups, key=lambda group: roles[group[0]][0].place in given)
    return single_columns(roles, [*turn, *POSITION, *CLOCKS])


def single_columns(roles: Roles, wanted: Sequence[str]) -> dict[str, Column]:
    for role in wanted:
        if len(roles.get(role, [])) > 1 and role != "received":
            rivals = " and ".join(f"{c.name!r} (column {c.place + 1})" for c in roles[role][:2])
            raise RecordingError(
                f"both {rivals} could be {role}; choose with --columns NAME=NUMBER"
            )
    return {role: roles[role][0] for role in wanted if roles.get(role)}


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
    for pattern, role in _ROLES if words or unit in UNITS["time"] else []:
        if match := pattern.fullmatch("_".join(words)):
            return role.format(match[match.lastindex or 0]), unit
    return "", unit


def _words(name: str) -> list[str]:
    return re.findall("[a-z0-9]+", re.sub("(?<=[a-z])(?=[A-Z][a-z])", "_", name).lower()) or [""]
