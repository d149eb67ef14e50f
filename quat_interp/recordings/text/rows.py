"""The values in a table's rows. NumPy reads plain blocks, and the others are cleaned for it."""

import os
import sys
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np

from ..recording import Progress, RecordingError
from .columns import XYZW, Column
from .fields import best_split, find_decimal_mark, is_comment, plain_number, split
from .stamps import parse_stamps
from .table import BLOCK_CHARACTERS, Table, column_names

Block = dict[int, Any]  # Some rows, as an array for each column's place.

_NUMBER, _STAMP, _LABEL, _UNREAD = "f8", "S48", "O", "U1"
_ROWS_TO_COMPARE = 3  # If fewer rows set the pattern, a shorter number does not show a cut.
_ENOUGH_DECIMALS = 7  # A cut after this many changes nothing that was measured.
_WHOLE_QUATERNION = 1e-6  # One whose length is this near 1 has lost no digit that matters.


class RowReader:
    """Reads `columns` as numbers, or as stamps if they have `units_ns`; and `labels` as text."""

    def __init__(
        self,
        table: Table,
        columns: dict[str, Column],
        units_ns: dict[int, float | None],
        labels: Collection[int],
    ) -> None:
        self._table, self._units_ns = table, units_ns
        self._numbers = [column.place for column in columns.values()]
        self._quaternion = [columns[role].place for role in XYZW if role in columns]
        self._kinds = dict.fromkeys(labels, _LABEL)
        self._kinds |= {p: _STAMP if p in units_ns else _NUMBER for p in self._numbers}
        places = range(len(table.first_row))
        self._row_type = np.dtype([(str(p), self._kinds.get(p, _UNREAD)) for p in places])
        # A point is decimal between commas, and in a lone column of seconds.
        is_list_of_counts = len(places) == 1 and not set(units_ns.values()) <= {None, 1e9}
        self._decimal_mark = "." if table.separator == "," and not is_list_of_counts else ""

    def read(self, progress: Progress) -> tuple[Block, bool]:
        """All whole rows, and whether a last one was dropped as cut off."""
        stream, lines, number = self._table.stream, self._table.lines, self._table.first_line
        size, done = os.fstat(stream.fileno()).st_size, 0
        blocks, above = list[Block](), list[str]()
        while lines:
            is_ended = lines[-1].endswith("\n") or not (blocks or lines[1:])
            tail = "" if is_ended else lines.pop()
            blocks.append(self._parse(lines, number))
            number, above = number + len(lines), (above + lines)[-_ROWS_TO_COMPARE:]
            done += sum(map(len, lines))
            progress(done / max(size, done, 1))
            lines = stream.readlines(BLOCK_CHARACTERS)
        try:
            last = self._parse([tail], number)
            is_cut = "\0" in tail or self._ends_short(tail, last, above)
        except RecordingError:
            is_cut = True
        blocks += [] if is_cut else [last]
        return {p: np.concatenate([block.pop(p) for block in blocks]) for p in self._kinds}, is_cut

    def _parse(self, lines: list[str], first_line: int) -> Block:
        table, text, rows = self._table, "".join(lines), lines
        if "#" in text or "%" in text or "//" in text:
            rows = ["" if is_comment(line) else line for line in lines]
            for number, line in enumerate(lines, first_line):
                if is_comment(line):
                    table.headers[number] = column_names(line, len(table.first_row))
        self._decimal_mark = self._decimal_mark or find_decimal_mark(rows, table.separator)
        if any(map(str.strip, rows)) and (self._decimal_mark == "." or "." not in text):
            with suppress(ValueError, IndexError):  # NumPy 1.21 meets a short row with the second.
                return self._block(np.loadtxt(rows, self._row_type, None, table.separator, ndmin=1))
        cleaned = (self._cleaned(line, number) for number, line in enumerate(rows, first_line))
        return self._block(np.array([row for row in cleaned if row], self._row_type))

    def _block(self, rows: Any) -> Block:
        block = {p: parse_stamps(rows[str(p)], unit) for p, unit in self._units_ns.items()}
        block |= {p: rows[str(p)].copy() for p in self._numbers if p not in block}
        labels = self._kinds.keys() - block  # Interned, a million rows share one string.
        return block | {p: np.array([*map(sys.intern, rows[str(p)])], object) for p in labels}

    def _cleaned(self, line: str, number: int) -> tuple[str, ...]:
        """A row in plain fields, empty for a line without data. Raises for a bad row."""
        table, width = self._table, len(self._table.first_row)
        fields = split(line, table.separator)
        fields = fields if len(fields) == width else best_split(line)[1]
        if not any(fields) or fields == table.header:
            return ()
        if any(fields[width:]) or any(table.first_row[len(fields) :]):
            raise RecordingError(
                f"line {number} has {len(fields)} values, but line {table.first_line}"
                f" has {width}: {line.strip()[:60]!r}"
            )
        fields = (fields + [""] * width)[:width]
        try:
            for place in self._numbers:
                fields[place] = plain_number(fields[place], self._decimal_mark)
        except ValueError as reason:
            cell = f"line {number}, column {place + 1}: {fields[place][:40]!r}"
            raise RecordingError(f"{cell} {reason}") from None
        return tuple(fields)

    def _ends_short(self, line: str, row: Block, above: list[str]) -> bool:
        """Whether a line ends in a number that is read, and has fewer digits than those above."""
        own, *others = (split(each, self._table.separator) or [""] for each in (line, *above))
        place = len(own) - 1
        if place not in self._numbers or not len(row[place]) or len(others) < _ROWS_TO_COMPARE:
            return False
        length = np.linalg.norm([row[each] for each in self._quaternion])
        is_whole = place in self._quaternion and abs(length - 1) < _WHOLE_QUATERNION
        return not is_whole and _digits(own[-1]) < min(_digits(other[-1]) for other in others)


def _digits(number: str) -> tuple[bool, int]:
    """Whether a number has decimals, and how many of its last digits a cut could change."""
    _, point, digits = number.lstrip("-").replace(",", ".").rpartition(".")
    is_fraction = point and "e" not in digits.lower()
    return bool(point), min(len(digits), _ENOUGH_DECIMALS) if is_fraction else len(digits)
