"""Where the rows of a text file begin, and which line above them names the columns."""

import re
from typing import TextIO

from ..recording import RecordingError
from .columns import ORIENTATIONS, Column, find_roles
from .fields import SEPARATORS, best_split, is_comment, is_number, split

BLOCK_CHARACTERS = 1 << 20

_LONGEST_LINE = 100_000
_LONGEST_PREAMBLE = 10_000  # Lines.
_LONGEST_NOTES = 40  # Lines from a note that looks like a row, such as a rate, to the header.
_SPACE_OR_UNIT = re.compile(r"\s|[\[(](?!\d).*")  # The index in q[0] is part of the name.
_ORIENTATION_ROLES = set().union(*ORIENTATIONS, ["numbered"])
_COMMON_UNITS = {"s", "ms", "ns", "min", "m", "mm", "cm", "km", "in", "ft", "rad", "deg", "°"}


class Table:
    """An open file. `lines` are its first block of rows, and `stream` has the rest.

    `header` names the columns, and may be empty. `notes` is all other text above the rows.
    `headers` has every header met so far, by line number.
    """

    def __init__(self, stream: TextIO, skip_lines: int) -> None:
        head = stream.read(BLOCK_CHARACTERS) + stream.readline(BLOCK_CHARACTERS)
        lines = re.findall(".*\n|.+", head)
        start, self.separator, self.first_row = _find_first_row(lines, skip_lines)
        self.stream, self.lines, self.first_line = stream, lines[start:], start + 1
        self.header, index = _find_header(lines[:start], len(self.first_row))
        self.headers = {index + 1: self.header}
        self.notes = "".join(line for place, line in enumerate(lines[:start]) if place != index)

    def place_of(self, column: str) -> int:
        """Where a column is, given its heading, with or without the unit, or its number from 1."""
        width = len(self.first_row)
        for names in self.header[:width], map(str, range(1, width + 1)):
            wanted, *plain = (_SPACE_OR_UNIT.sub("", name).lower() for name in (column, *names))
            if plain.count(wanted) == 1:
                return plain.index(wanted)
        raise RecordingError(f"no single column is called {column!r}; give its number, from 1")

    def check_order(self, columns: dict[str, Column]) -> None:
        """Raise RecordingError if a header has one of these roles in another place."""
        for line, names in self.headers.items():
            roles = find_roles(names)
            if any(r in roles and roles[r][0].place != c.place for r, c in columns.items()):
                raise RecordingError(f"the header on line {line} has the columns in another order")


def column_names(line: str, width: int | None) -> list[str]:
    """The names in a header for rows of `width` values (None: of any). Other lines have none."""
    options = _splits(line)
    names = max(options, key=lambda each: (len(find_roles(each)), len(each) == width, len(each)))
    roles = find_roles(names)
    places = (column.place for columns in roles.values() for column in columns)
    prose = min(places, default=0) if is_comment(line) else 0  # As in "# columns are t x y z".
    names = names[min(prose, max(len(names) - width, 0)) :] if width else names
    names_poses = sum(len(roles.get(role, [])) for role in _ORIENTATION_ROLES) >= 3
    names_stamps = "time" in roles and width in (None, len(names)) and not prose
    return names if names_poses or names_stamps else []


def _find_header(lines: list[str], width: int) -> tuple[list[str], int]:
    """The last header, with any row of units below it, and its index; or no names and -1."""
    header, at = list[str](), -1
    for index, line in enumerate(lines):
        names = column_names(line, width)
        if units := [each for each in _splits(line) if _are_units(each, len(header))]:
            header = list(map("{}[{}]".format, header, units[0]))
        elif names and (not is_comment(line) or len(find_roles(names)) >= len(find_roles(header))):
            header, at = names, index
    return header, at


def _find_first_row(lines: list[str], skip: int) -> tuple[int, str | None, list[str]]:
    """The first row's index, separator and fields. A damaged row counts, and a note does not."""
    header: list[str] = []
    for index, line in enumerate(lines[skip : skip + _LONGEST_PREAMBLE], skip):
        if "\0" in line.rstrip("\0") or len(line) > _LONGEST_LINE:
            raise RecordingError(f"line {index + 1} is not text; save the poses as CSV or a bag")
        separator, row = best_split(line, len(header))
        fields = [field for field in row if field]
        if is_comment(line) or not (numbers := sum(map(is_number, fields))):
            header = column_names(line, None) or header
        elif (
            len(fields) == len(header) or is_number(fields[0]) or numbers > max(3, len(fields) / 2)
        ):
            below = filter(_is_words, [] if header else lines[index + 1 : index + _LONGEST_NOTES])
            if len(_find_header(list(below), 0)[0]) in (0, numbers):  # A row would fill the header.
                return index, separator, row
    is_long = len(lines) > skip + _LONGEST_PREAMBLE
    raise RecordingError("no rows of numbers" + f" in {_LONGEST_PREAMBLE:,} lines" * is_long)


def _splits(line: str) -> list[list[str]]:
    """The words of a line by each separator, without a comment's mark and with units kept on."""
    text = re.sub(r"^\s*(#+|//|%(?!time,))\s*([\w ]+:\s)?| (?=[\[(])", "", line)
    return [split(text, separator) for separator in SEPARATORS]


def _are_units(fields: list[str], count: int) -> bool:
    units = {field.strip("[]()").lower().replace("\ufffd", "°") for field in fields}
    return len(fields) == count and all(len(u) < 8 for u in units) and bool(units & _COMMON_UNITS)


def _is_words(line: str) -> bool:
    return not is_comment(line) and not any(map(is_number, best_split(line)[1]))
