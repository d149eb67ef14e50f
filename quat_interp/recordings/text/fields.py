"""A line as fields, and a field as a number, however their author spelled them."""

import csv
import re
import unicodedata
from datetime import datetime

SEPARATORS = (",", ";", "\t", "|", None)  # None is any run of white space.
FROM_DATE = "e-9"  # Ends a date that became seconds. It suits decimal points and commas alike.

_SPREADSHEET_ERROR = r"#(N/A|NAME\?|(VALUE|REF|NUM|NULL|DIV/0)!)"
_NO_VALUE = re.compile(rf"|na|n/a|nat|null|none|{_SPREADSHEET_ERROR}", re.IGNORECASE)
_COMMENT = re.compile(rf'\s*"?(?!{_SPREADSHEET_ERROR})(#|%|//)')
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_DATE = re.compile(
    r"(?<!\S)(?:(\d{1,4})([-/. ])(\d\d?(?! )|[a-z]{3})\2(\d{1,4})[T _]+)?(\d\d?):(\d\d):(\d\d)"
    r"(?:[.,](\d+))?(?: ?([AP])M)?(?: ?Z| UTC|(?: (?=.{5}$))?([+-]\d\d):?(\d\d)?)?(?!\S)",
    re.IGNORECASE,
)
_MONTHS = "---janfebmaraprmayjunjulaugsepoctnovdec"


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line))


def is_number(field: str) -> bool:
    try:
        float(unicodedata.normalize("NFKC", field).replace(",", "."))
    except ValueError:
        return False
    return "_" not in field


def split(line: str, separator: str | None) -> list[str]:
    """The fields of a line, with each date as seconds."""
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


def best_split(line: str, width: int = 0) -> tuple[str | None, list[str]]:
    """The separator that finds the most numbers, in `width` fields if it can; and those fields."""
    options = [(separator, split(line, separator)) for separator in SEPARATORS]
    fitting = [each for each in options if len(each[1]) == width and any(map(is_number, each[1]))]
    return max(fitting or options, key=lambda each: sum(map(is_number, each[1])))


def find_decimal_mark(lines: list[str], separator: str | None) -> str:
    """The point or comma of the first number in which it cannot group thousands; else empty."""
    fields = (f for line in lines if "." in line or "," in line for f in split(line, separator))
    for field in filter(is_number, fields):
        # Spreadsheets group thousands, and they do not separate fields by spaces.
        is_certain = not _MAYBE_THOUSANDS.fullmatch(field) or (not separator and "." in field)
        if is_certain and (mark := re.search("[.,]", field)):
            return mark[0]
    return ""


def plain_number(field: str, decimal_mark: str) -> str:
    """The field as NumPy reads numbers. Raises ValueError with the reason if it is none."""
    if not decimal_mark and _MAYBE_THOUSANDS.fullmatch(field):
        raise ValueError(
            f"may have decimals or a thousands separator; write {field}0 if it has decimals,"
            " or else save the file without thousands separators"
        )
    if field.isascii() and is_number(field) and ("." if decimal_mark == "," else ",") not in field:
        return field.replace(",", ".")
    if _NO_VALUE.fullmatch(field):
        return "nan"
    if ":" in field:
        raise ValueError("is not a date whose day and month are certain, as in 2025-03-01 10:00:00")
    raise ValueError(f"is not a plain number such as -1234{decimal_mark or '.'}5")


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
