"""Messages straight from the leaf pages of a sqlite3 file, where SQLite cannot reach them.

SQLite finds a table's leaves through interior pages, which it adds as the table grows. So a cut can
take those and leave every earlier leaf whole. The layout is in SQLite's "Database File Format".
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

from ..recording import RecordingError

Row = tuple[int, int, int, bytes]  # The id, the topic's id, the time of receipt and the data.

# A table leaf's first byte. An overflow page begins with a page number, which would be this high
# only in a file of over 200 million pages.
_TABLE_LEAF = b"\x0d"
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8, 8: 0, 9: 0}  # By type; 8 is 0 and 9 is 1.
_FIRST_BLOB_TYPE = 12


class Leaves:
    def __init__(self, file: BinaryIO, page_size: int) -> None:
        self._file, self._page_size = file, page_size
        header = self._page(1)
        self._usable = page_size - header[20]
        self._has_free_pages = any(header[36:40])
        self._pages = written = file.seek(0, 2) // page_size
        while written and not any(self._page(written)):
            written -= 1
        if written < self._pages:  # Never written; and the zeros may begin inside the page before.
            self._pages = written - self._page(written).endswith(b"\0")

    def rows_after(self, last: int) -> Iterator[Row]:
        """The whole messages with an id over `last`, in order."""
        firsts = []
        for number in range(2, self._pages + 1):
            if first := next(self._rows(number, last), None):
                firsts.append((first[0], number))
        if firsts and self._has_free_pages:  # A freed leaf looks like one in use.
            raise RecordingError(
                "the file is cut off or damaged, and the messages that are left cannot be told"
                " from ones that were deleted from it; try the .recover command of sqlite3"
            )
        for _, number in sorted(firsts):
            for row in self._rows(number, last):
                last = row[0]
                yield row

    def _page(self, number: int) -> bytes:
        self._file.seek((number - 1) * self._page_size)
        return self._file.read(self._page_size)

    def _rows(self, number: int, after: int) -> Iterator[Row]:
        page = self._page(number)
        count = int.from_bytes(page[3:5], "big")
        if not page.startswith(_TABLE_LEAF) or 8 + 2 * count > len(page):
            return
        for start in struct.unpack_from(f">{count}H", page, 8):
            with suppress(IndexError):  # The cell runs off its page, or into one that is lost.
                size, start = _varint(page, start)
                row_id, start = _varint(page, start)
                if row_id > after and (message := _message(self._record(page, start, size))):
                    yield row_id, *message

    def _record(self, page: bytes, start: int, size: int) -> bytes:
        """A record that is too long for its leaf goes on in a chain of overflow pages."""
        most, least, room = (
            self._usable - 35,
            (self._usable - 12) * 32 // 255 - 23,
            self._usable - 4,
        )
        if size <= most:
            return page[start : start + size]
        local = least + (size - least) % room
        stop = start + (local if local <= most else least)
        record, link, seen = bytearray(page[start:stop]), page[stop : stop + 4], set()
        while len(record) < size:
            number = int.from_bytes(link, "big")
            if not 1 < number <= self._pages or number in seen:
                raise IndexError(number)
            seen.add(number)
            page = self._page(number)
            link = page[:4]
            record += page[4 : self._usable]
        return bytes(record[:size])


def _message(record: bytes) -> tuple[int, int, bytes] | None:
    """Of a bag's tables, only `messages` has a key, two integers and a blob."""
    header_size, start = _varint(record, 0)
    types = []
    while start < header_size:
        kind, start = _varint(record, start)
        types.append(kind)
    if len(types) != 4 or types[0] or not {*types[1:3]} <= _INTEGER_BYTES.keys():
        return None
    numbers = []
    for kind in types[1:3]:
        field = record[start : (start := start + _INTEGER_BYTES[kind])]
        numbers.append(int.from_bytes(field, "big", signed=True) + (kind == 9))
    is_whole_blob = types[3] == _FIRST_BLOB_TYPE + 2 * (len(record) - start)
    return (numbers[0], numbers[1], record[start:]) if is_whole_blob else None


def _varint(data: bytes, start: int) -> tuple[int, int]:
    """The number at `start`, and where it ends: seven bits a byte, and all eight of a ninth."""
    value = 0
    for at in range(start, start + 8):
        value = value << 7 | data[at] & 0x7F
        if data[at] < 0x80:
            return value, at + 1
    return value << 8 | data[start + 8], start + 9
