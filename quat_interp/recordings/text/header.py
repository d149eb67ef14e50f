"""Which of the titles and comments above a table names its columns."""

import re
from collections.abc import Iterable

from .columns import EULER, MATRIX, QUATERNION, ROTVEC, find_roles
from .fields import SEPARATORS, is_comment, split

_TURNING = (*QUATERNION, *EULER, *ROTVEC, *MATRIX, "numbered")
_TELLING_UNITS = {"s", "ms", "ns", "min", "m", "mm", "cm", "km", "in", "ft", "rad", "deg", "°"}


def find_header(lines: Iterable[str], width: int | None) -> tuple[list[str], int]:
    """The names for rows of `width` values (None: of any), and their line's index; or no names."""
    best: tuple[list[str], int] = ([], -1)
    most = 0
    for index, line in enumerate(lines):
        text = re.sub(r"^\s*(#+|//|%(?!time,))\s*([\w ]+:\s)?", "", line)
        text = re.sub(r" (?=[\[(])", "", text)  # Keep a unit with its name.
        options = [split(text, separator) for separator in SEPARATORS]
        for units in options:
            if len(units) == len(best[0]) and _are_units(units):
                best = list(map("{}[{}]".format, best[0], units)), best[1]
                break
        else:
            names = max(
                options, key=lambda names: (len(find_roles(names)), len(names) == width, len(names))
            )
            roles, comment = find_roles(names), is_comment(line)
            first = min((c.place for columns in roles.values() for c in columns), default=0)
            if comment and width and len(names) > width:  # "# columns are t x y z ..."
                names = names[min(first, len(names) - width) :]
            fits = width in (None, len(names)) and "time" in roles and not (comment and first)
            names_poses = sum(len(roles.get(role, [])) for role in _TURNING) >= 3
            if (names_poses or fits) and (len(roles) >= most or not comment):
                best, most = (names, index), len(roles)
    return best


def _are_units(fields: list[str]) -> bool:
    units = [field.strip("[]()").lower().replace("\ufffd", "°") for field in fields]
    return all(len(unit) < 8 for unit in units) and bool(_TELLING_UNITS & set(units))
