"""Rows of numbers from a text file as people save it, whatever the columns mean."""

import io
import os
from collections.abc import Callable, Iterator
from typing import Any, TextIO

import numpy as np

from ..recording import Progress, RecordingError
from .fields import best_split, is_comment, is_number, plain_number, split
from .header import find_header

Block = dict[str, Any]  # Some rows, as an array for each column.

_BLOCK_CHARACTERS = 1 << 20
_LONGEST_LINE = 100_000
_LONGEST_PREAMBLE = 10_000  # Lines.
_LONGEST_NOTES = 40  # Lines from a note that looks like a row, such as a rate, to the header.
_ROWS_TO_COMPARE = 3  # If fewer rows set the pattern, a shorter number is no sign of a cut.
_ENOUGH_DECIMALS = 7  # A cut after this many changes nothing that was measured.


class Table:
    """An open file, read as far as its first row of numbers.

    `header` is the line above that row which names its columns, if any; it may be a comment.
    """

    def __init__(self, stream: TextIO, skip_lines: int = 0) -> None:
        head = stream.read(_BLOCK_CHARACTERS) + stream.readline(_BLOCK_CHARACTERS)
        lines = io.StringIO(head).readlines()
        start = _find_first_row(lines, skip_lines)
        self.separator, self.first_row = best_split(lines[start])
        self._stream, self._lines, self.first_line = stream, lines[start:], start + 1
        self.header, index = find_header(lines[:start], len(self.first_row))
        self.header_line = index + 1
        self.notes = "".join(line for place, line in enumerate(lines[:start]) if place != index)
        self.later_headers: dict[int, list[str]] = {}  # In comments among the rows, by line.

    def read(
        self, kinds: dict[int, str], convert: Callable[[Any], Block], progress: Progress
    ) -> Iterator[tuple[Block | None, bool]]:
        """The columns whose NumPy `kinds` are given, through `convert`, a block at a time.

        With each comes whether it may be a last row that was cut off. If it surely is, it is None.
        """
        types = [kinds.get(place, "U1") for place in range(len(self.first_row))]
        row_type = np.dtype([(str(place), kind) for place, kind in enumerate(types)])
        size = os.fstat(self._stream.fileno()).st_size

        def parse(lines: list[str], first_line: int) -> Block:
            rows = self._without_comments(lines, first_line)
            try:
                if not any(map(str.strip, rows)):
                    raise ValueError  # NumPy would only warn.
                return convert(np.loadtxt(rows, row_type, None, self.separator, ndmin=1))
            except (ValueError, IndexError):  # NumPy 1.21 meets a short row with the second.
                return convert(np.array(list(self._cleaned(lines, first_line, types)), row_type))

        lines, number, characters = self._lines, self.first_line, 0
        recent: list[str] = []
        while lines:
            ended = lines[-1].endswith("\n") or number + len(lines) == self.first_line + 1
            tail = "" if ended else lines.pop()
            yield parse(lines, number), False
            number, recent = number + len(lines), (recent + lines)[-_ROWS_TO_COMPARE:]
            if tail.strip():
                try:
                    block = None if "\0" in tail else parse([tail], number)
                    yield block, self._ends_short(tail, recent, kinds)
                except RecordingError:
                    yield None, True
            characters += sum(map(len, lines))
            progress(characters / max(size, characters, 1))
            lines = self._stream.readlines(_BLOCK_CHARACTERS)

    def _ends_short(self, line: str, above: list[str], kinds: dict[int, str]) -> bool:
        """Whether a line ends in a number that is read, and has fewer digits than those above."""
        rows = [split(each, self.separator) or [""] for each in (line, *above)]
        ends = [row[-1].lstrip("-").replace(",", ".").rpartition(".") for row in rows]
        own, *others = [
            (point, len(digits) if "e" in digits.lower() else min(len(digits), _ENOUGH_DECIMALS))
            if point
            else ("", len(digits))
            for _, point, digits in ends
        ]
        is_read = kinds.get(len(rows[0]) - 1, "O") != "O"
        return is_read and len(others) == _ROWS_TO_COMPARE and own < min(others)

    def _without_comments(self, lines: list[str], first_line: int) -> list[str]:
        text = "".join(lines)
        if "#" not in text and "%" not in text and "//" not in text:
            return lines
        for number, line in enumerate(lines, first_line):
            if is_comment(line) and (names := find_header([line], len(self.first_row))[0]):
                self.later_headers[number] = names
        return [line for line in lines if not is_comment(line)]

    def _cleaned(self, lines: list[str], first_line: int, types: list[str]) -> Iterator[Any]:
        """Rows that NumPy would not take, in plain fields; or RecordingError naming the bad one."""
        width = len(types)
        for number, line in enumerate(lines, first_line):
            separator, fields = self.separator, split(line, self.separator)
            if len(fields) != width:
                separator, fields = best_split(line)
            if is_comment(line) or not any(fields) or fields == self.header:
                continue
            if any(fields[width:]) or any(self.first_row[len(fields) :]):
                raise RecordingError(
                    f"line {number} has {len(fields)} values, but line {self.first_line}"
                    f" has {width}: {line.strip()[:60]!r}"
                )
            fields += [""] * (width - len(fields))
            # Beside a decimal point, or a comma as separator, a comma might group thousands.
            if separator != "," and not any("." in field and is_number(field) for field in fields):
                fields = [field.replace(",", ".") for field in fields]
            yield tuple(
                fields[place] if kind in ("U1", "O") else plain_number(fields[place], number, place)
                for place, kind in enumerate(types)
            )


def _find_first_row(lines: list[str], skip: int) -> int:
    """The index of the first line that is a row, even a damaged one, and no note with a number."""
    header: list[str] = []
    for index, line in enumerate(lines[skip : skip + _LONGEST_PREAMBLE], skip):
        if "\0" in line.rstrip("\0") or len(line) > _LONGEST_LINE:
            raise RecordingError(f"line {index + 1} is not text; save the poses as CSV or a bag")
        fields = [field for field in best_split(line)[1] if field]
        if is_comment(line) or not (numbers := sum(map(is_number, fields))):
            header = find_header([line], None)[0] or header
        elif (
            len(fields) == len(header) or is_number(fields[0]) or numbers > max(3, len(fields) / 2)
        ):
            below = filter(_is_words, [] if header else lines[index + 1 : index + _LONGEST_NOTES])
            if len(find_header(below, 0)[0]) in (0, numbers):  # Above a header, a row is whole.
                return index
    is_long = len(lines) > skip + _LONGEST_PREAMBLE
    raise RecordingError("no rows of numbers" + f" in {_LONGEST_PREAMBLE:,} lines" * is_long)


def _is_words(line: str) -> bool:
    return not is_comment(line) and not any(map(is_number, best_split(line)[1]))
