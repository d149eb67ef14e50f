"""One line of a table, split into fields by whichever separator its author used."""

import csv
import re
from datetime import datetime

from ..recording import RecordingError

SEPARATORS = (",", ";", "\t", "|", None)  # None is any run of white space.
FROM_DATE = "e-9"  # Ends a date that became seconds. It suits decimal points and commas alike.

_NO_VALUE = re.compile(r"|na|n/a|nat|null|none", re.IGNORECASE)
_SPREADSHEET_ERROR = re.compile(r'\s*"?#(N/A|NAME\?|(VALUE|REF|NUM|NULL|DIV/0)!)')
_DATE = re.compile(
    r"(?<!\S)(?:(\d{1,4})([-/. ])(\d\d?(?! )|[a-z]{3})\2(\d{1,4})[T _]+)?(\d\d?):(\d\d):(\d\d)"
    r"(?:[.,](\d+))?(?: ?([AP])M)?(?: ?Z| UTC|(?: (?=.{5}$))?([+-]\d\d):?(\d\d)?)?(?!\S)",
    re.IGNORECASE,
)
_MONTHS = "---janfebmaraprmayjunjulaugsepoctnovdec"


def is_number(field: str) -> bool:
    try:
        float(field.replace(",", "."))
    except ValueError:
        return False
    return field.isascii() and "_" not in field


def plain_number(field: str, line_number: int, index: int) -> str:
    if "," not in field and is_number(field):
        return field
    if _NO_VALUE.fullmatch(field) or _SPREADSHEET_ERROR.match(field):
        return "nan"
    raise RecordingError(
        f"line {line_number}, column {index + 1}: {field[:40]!r} is not a plain number"
        + ", nor a date whose day and month are certain, as in 2025-03-01 10:00:00" * (":" in field)
    )


def is_comment(line: str) -> bool:
    is_marked = line.lstrip().lstrip('"').startswith(("#", "%", "//"))
    return is_marked and not _SPREADSHEET_ERROR.match(line)


def split(line: str, separator: str | None) -> list[str]:
    line = line.partition(" # ")[0].replace("\N{MINUS SIGN}", "-")
    if separator is None:
        line = _DATE.sub(_as_seconds, line) if ":" in line else line
        return [field.strip('"') for field in line.split()]
    try:
        fields = next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # A huge field or a NUL: left whole, it is refused with its line number.
        fields = [line]
    fields = [field.strip() for field in fields]
    return [_as_seconds(d) if ":" in f and (d := _DATE.fullmatch(f)) else f for f in fields]


def best_split(line: str) -> tuple[str | None, list[str]]:
    """The separator that finds the most numbers in `line`, and the fields it gives."""
    options = ((separator, split(line, separator)) for separator in SEPARATORS)
    return max(options, key=lambda option: sum(map(is_number, option[1])))


def _as_seconds(date: re.Match[str]) -> str:
    """Unix time, in UTC unless a zone is given. A doubtful date stays text, in one field."""
    a, mark, b, c, hour, minute, second, part, half, zone, zone_minutes = date.groups("")
    month = max(_MONTHS.find(b.lower()), 0) // 3 if b.isalpha() else int(b or 1)
    year, day = map(int, (a, c) if len(a) == 4 else (c or 1970, a or 1))
    if len(a) < 4 and mark != "." and month != day and b.isdigit():  # Month first or day first?
        month, day = sorted((month, day)) if max(month, day) > 12 else (0, 0)
    hours = int(hour) % 12 + 12 * (half in "Pp") if half else int(hour)
    try:
        clock = datetime(year if year > 99 else 0, month, day, hours, int(minute), int(second))
    except ValueError:
        return date[0].replace(" ", "T")
    ahead = 3600 * int(zone or 0) + 60 * int(zone[:1] + (zone_minutes or "0"))
    seconds = int((clock - datetime(1970, 1, 1)).total_seconds()) - ahead
    return f"{seconds * 10**9 + int(part.ljust(9, '0')[:9])}{FROM_DATE}"
