"""One line of a table, split into fields by whichever separator its author used."""

import csv
import re

from .recording import RecordingError

SEPARATORS = (",", ";", "\t", "|", None)  # None is any run of white space.

_NO_VALUE = ("", "na", "n/a", "#n/a", "null", "none")
SPREADSHEET_ERROR = re.compile(r'\s*"?#(N/A|NAME\?|(VALUE|REF|NUM|NULL|DIV/0)!)')


def is_number(field: str) -> bool:
    try:
        float(field.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return False
    return field.replace("\N{MINUS SIGN}", "-").isascii() and "_" not in field


def plain_number(field: str, line_number: int, index: int) -> str:
    if field.lower() in _NO_VALUE or SPREADSHEET_ERROR.match(field):
        return "nan"
    if "," in field or not is_number(field):
        raise RecordingError(
            f"line {line_number}, column {index + 1}: {field[:40]!r} is not a plain number"
        )
    return field.replace("\N{MINUS SIGN}", "-")


def is_comment(line: str) -> bool:
    is_marked = line.lstrip().lstrip('"').startswith(("#", "%", "//"))
    return is_marked and not SPREADSHEET_ERROR.match(line)


def split(line: str, separator: str | None) -> list[str]:
    line = line.partition(" # ")[0]
    if separator is None:
        return [field.strip('"') for field in line.split()]
    try:
        fields = next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # A huge field or a NUL: left whole, it is refused with its line number.
        fields = [line]
    return [field.strip() for field in fields]


def best_split(line: str) -> tuple[str | None, list[str]]:
    """The separator that finds the most numbers in `line`, and the fields it gives."""
    options = ((separator, split(line, separator)) for separator in SEPARATORS)
    return max(options, key=lambda option: sum(map(is_number, option[1])))
