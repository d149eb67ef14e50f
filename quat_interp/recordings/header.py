"""Which of the titles and comments above a table names its columns."""

import re
from typing import NamedTuple

from .columns import Column, find_roles
from .fields import SEPARATORS, is_comment, split

_ORIENTATION_ROLES = {"qx", "qw", "q1", "roll", "yaw", "r11"}
_TELLING_UNITS = {"s", "ms", "ns", "min", "m", "mm", "cm", "km", "in", "ft", "rad", "deg", "°"}


class Heading(NamedTuple):
    """A line that has at least one word we know as a column's name."""

    names: list[str]
    line_number: int
    is_comment: bool


def add_heading(headings: list[Heading], line: str, line_number: int) -> None:
    """Note `line` if it may be the header, or a row of units under it."""
    text = re.sub(r"^\s*(#+|//|%(?!time,))\s*([\w ]+:\s)?", "", line)
    text = re.sub(r" (?=[\[(])", "", text)  # Keep a unit with its name.
    options = (split(text, separator) for separator in SEPARATORS)
    names = max(options, key=lambda names: len(find_roles(names)))
    if headings and len(names) == len(headings[-1].names) and _are_units(names):
        headings[-1].names[:] = map("{}[{}]".format, headings[-1].names, names)
    elif find_roles(names):
        headings.append(Heading(names, line_number, is_comment(line)))


def choose_header(headings: list[Heading], first_row: list[str]) -> tuple[list[str], int]:
    """The header's names and line number; no names if every heading is only prose."""
    best: tuple[list[str], int] = ([], 0)
    most = 0
    for names, line_number, comment in headings:
        roles = find_roles(names)
        if comment and len(names) > len(first_row):  # "# columns are t x y z ..."
            names = names[min(_first_index(roles), len(names) - len(first_row)) :]
        fits = len(names) == len(first_row) and (not comment or _first_index(roles) == 0)
        names_poses = len(roles) > 2 and roles.keys() & _ORIENTATION_ROLES
        if (names_poses or (fits and "time" in roles)) and (len(roles) >= most or not comment):
            best, most = (names, line_number), len(roles)
    return best


def _first_index(roles: dict[str, list[Column]]) -> int:
    return min(column.index for columns in roles.values() for column in columns)


def _are_units(fields: list[str]) -> bool:
    units = [field.strip("[]()").lower() for field in fields]
    return all(len(unit) < 8 for unit in units) and bool(_TELLING_UNITS & set(units))
