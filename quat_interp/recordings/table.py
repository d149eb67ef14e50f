"""Rows of numbers from a text file as people save it, whatever the columns mean."""

import os
import warnings
from collections.abc import Iterator, Sequence
from typing import TextIO

import numpy as np

from .fields import SPREADSHEET_ERROR, best_split, is_comment, is_number, plain_number, split
from .header import Heading, add_heading, choose_header
from .recording import Floats, Progress, RecordingError, Stamps
from .stamps import parse_stamps

_BLOCK_CHARACTERS = 1 << 20
_LONGEST_LINE = 100_000
_LONGEST_PREAMBLE = 10_000  # Lines.
_STAMP_TEXT = "S48"


class Table:
    """An open file, read as far as its first row of numbers.

    `header` is the line above that row which names its columns, if any; it may be a comment.
    """

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.first_line = 0
        self.preamble: list[str] = []
        self.later_headers: list[tuple[list[str], int]] = []  # In comments among the rows read.
        headings: list[Heading] = []
        while line := stream.readline(_LONGEST_LINE):
            self.first_line += 1
            if "\0" in line or len(line) == _LONGEST_LINE:
                raise RecordingError("not a table in UTF-8 text; save it as UTF-8 or ASCII")
            if self.first_line > _LONGEST_PREAMBLE:
                raise RecordingError(f"no rows of numbers in the first {_LONGEST_PREAMBLE:,} lines")
            self._first_text = line
            self.separator, self.first_row = best_split(line)
            if not is_comment(line) and _is_data(self.first_row, headings):
                self.header, self.header_line = choose_header(headings, self.first_row)
                return
            self.preamble.append(line)
            add_heading(headings, line, self.first_line)
        raise RecordingError("no rows of numbers")

    def read(
        self, time_index: int | None, time_unit: str, indices: Sequence[int], progress: Progress
    ) -> Iterator[tuple[Stamps, Floats]]:
        """Yield the stamps and the columns at `indices`, a block of rows at a time."""
        kinds = ["f8" if index in indices else "U1" for index in range(len(self.first_row))]
        if time_index is not None:
            kinds[time_index] = _STAMP_TEXT
        row_type = np.dtype([(str(index), kind) for index, kind in enumerate(kinds)])
        size = os.fstat(self._stream.fileno()).st_size

        def parse(lines: list[str], separator: str | None) -> tuple[Stamps, Floats]:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # NumPy warns of a block that is all comments.
                rows = np.loadtxt(lines, row_type, delimiter=separator, ndmin=1)
            values = np.empty((len(rows), len(indices)))
            for place, index in enumerate(indices):
                values[:, place] = rows[str(index)]
            if time_index is None:
                return np.zeros(len(rows), np.int64), values
            return parse_stamps(rows[str(time_index)], time_unit), values

        line_number, characters = self.first_line, 0
        lines = [self._first_text, *self._stream.readlines(_BLOCK_CHARACTERS)]
        while lines:
            try:
                self._look_at_comments(lines, line_number)
                block = parse(lines, self.separator)
            except ValueError:
                block = parse(list(self._cleaned(lines, line_number, kinds)), ",")
            yield block
            line_number += len(lines)
            characters += sum(map(len, lines))
            progress(characters / max(size, characters))
            lines = self._stream.readlines(_BLOCK_CHARACTERS)

    def _look_at_comments(self, lines: list[str], first_line: int) -> None:
        """Note those that are headers. ValueError for a row that NumPy would take for a comment."""
        text = "".join(lines)
        if "#" not in text and "%" not in text and "/" not in text:
            return
        for line_number, line in enumerate(lines, first_line):
            if is_comment(line):
                headings: list[Heading] = []
                add_heading(headings, line, line_number)
                if (header := choose_header(headings, self.first_row))[0]:
                    self.later_headers.append(header)
        if any(map(SPREADSHEET_ERROR.match, lines)):
            raise ValueError

    def _cleaned(self, lines: list[str], first_line: int, kinds: list[str]) -> Iterator[str]:
        """Lines that NumPy would not take, as plain CSV; or RecordingError naming the bad one."""
        width = len(kinds)
        for line_number, line in enumerate(lines, first_line):
            separator, fields = self.separator, split(line, self.separator)
            if len(fields) != width:
                separator, fields = best_split(line)
            if is_comment(line) or not any(fields) or fields == self.header:
                continue
            if any(fields[width:]) or any(self.first_row[len(fields) :]):
                raise RecordingError(
                    f"line {line_number} has {len(fields)} values, but line {self.first_line}"
                    f" has {width}: {line.strip()[:60]!r}"
                )
            fields += [""] * (width - len(fields))
            # Beside a decimal point, or a comma as separator, a comma might group thousands.
            if separator != "," and "." not in line:
                fields = [field.replace(",", ".") for field in fields]
            yield ",".join(
                "" if kind == "U1" else plain_number(fields[index], line_number, index)
                for index, kind in enumerate(kinds)
            )


def _is_data(row: list[str], headings: list[Heading]) -> bool:
    """Whether a line is a row, even a damaged one, and not a title with a number in it."""
    fields = [field for field in row if field]
    numbers = sum(map(is_number, fields))
    under_header = bool(headings) and len(fields) == len(headings[-1].names)
    return numbers > 0 and (
        under_header or is_number(fields[0]) or numbers > max(3, len(fields) / 2)
    )
