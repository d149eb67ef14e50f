"""A sqlite3 storage file, with whatever a killed recorder left in it or in its journal."""

import os
import shutil
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..recording import RecordingError
from .sqlite_leaves import Leaves
from .storage import DEFINITION_FORMATS, RawMessage, Topic


class SqliteFile:
    def __init__(self, path: Path, stack: ExitStack) -> None:
        beside = (path.with_name(path.name + ending) for ending in ("-wal", "-journal"))
        journals = [each for each in beside if each.exists() and each.stat().st_size]
        size, page_size, pages = path.stat().st_size, *_page_size_and_count(path)
        self.cut = bool(journals) or size < page_size * max(pages, 1)
        self.topics: list[Topic] = []
        self._names: dict[int, str] = {}
        self.missing = 0
        if size < page_size and not journals:
            return
        options = "?immutable=1"
        if journals or size % page_size:
            # Applying a journal writes to the file, and half a page would read as zeros.
            folder = stack.enter_context(TemporaryDirectory(prefix="quat-interp-"))
            path, *_ = [Path(shutil.copyfile(p, Path(folder, p.name))) for p in (path, *journals)]
            os.truncate(path, size - size % page_size)
            options = ""
        connection = sqlite3.connect(path.absolute().as_uri() + options, uri=True)
        self._database = stack.enter_context(closing(connection))
        connection.execute("PRAGMA writable_schema = ON")  # Lets a file with pages missing open.
        self._path, self._page_size = path, page_size
        # SQLite would take a page that was half written for a whole one, and read its zeros.
        self._only_leaves = not journals and self._ends_unwritten()
        self.cut |= self._only_leaves

        counts = Counter[int]()
        last = 0
        for number, topic, *_ in self._rows("topic_id", "1"):
            counts[topic] += 1
            self.missing += number - last - 1
            last = number
        if not self.cut:  # Then gaps in the ids are messages that someone deleted.
            self.missing = 0
        definitions = self._definitions() if counts else {}
        for number, count in sorted(counts.items()):
            for name, kind, encoding in self._topic(number):
                self._names[number] = name
                self.topics.append(Topic(name, kind, definitions.get(kind), encoding, count))

    def messages(self, topics: Collection[str]) -> Iterator[RawMessage]:
        if numbers := ",".join(f"{n:d}" for n, name in self._names.items() if name in topics):
            rows = self._rows("topic_id, timestamp, data", f"topic_id IN ({numbers})")
            for _, topic, stamp, data in rows:
                if self._names.get(topic) in topics:
                    yield self._names[topic], stamp, data

    def _ends_unwritten(self) -> bool:
        """A finished file may end in zeros too, but then its last message can be found."""
        with open(self._path, "rb") as file:
            file.seek(-self._page_size, os.SEEK_END)
            return not any(file.read()) and self._highest_id() is None

    def _highest_id(self) -> int | None:
        """None if it cannot be read."""
        with suppress(sqlite3.DatabaseError):
            return self._database.execute("SELECT max(id) FROM messages").fetchone()[0] or 0
        return None

    def _definitions(self) -> dict[str, str]:
        """Humble records none, and a cut may take some. The standard types need none."""
        query = "SELECT topic_type, encoding, encoded_message_definition FROM message_definitions"
        definitions = {}
        with suppress(sqlite3.DatabaseError):
            for kind, form, text in self._database.execute(query):
                if form in DEFINITION_FORMATS:
                    definitions[kind] = text
        return definitions

    def _topic(self, number: int) -> list[tuple[str, str, str]]:
        query = "SELECT name, type, serialization_format FROM topics WHERE id = ?"
        try:
            return self._database.execute(query, [number]).fetchall()
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:
            raise RecordingError(
                "the file is cut off or damaged, and has messages but has lost the names and types"
                " of their topics; the .recover command of sqlite3 can save the bare messages"
            ) from None

    def _rows(self, columns: str, condition: str) -> Iterator[Any]:
        """The id and `columns` of the messages that meet `condition`.

        From the first that SQLite cannot read, every column of every message that is still whole.
        """
        query = f"SELECT id, {columns} FROM messages WHERE {condition} AND id > ? ORDER BY id"
        last = -1
        if self._only_leaves:
            yield from self._leaf_rows(last)
            return
        try:
            for row in self._database.execute(query, [last]):
                last = row[0]
                yield row
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:
            self.cut = True
            self._check_little_follows(last)
            with suppress(sqlite3.DatabaseError):  # The cursor reads ahead, and lost a good row.
                for row in self._database.execute(query + " LIMIT 1", [last]).fetchall():
                    last = row[0]
                    yield row
            yield from self._leaf_rows(last)

    def _leaf_rows(self, last_read: int) -> Iterator[Any]:
        with open(self._path, "rb") as file:
            yield from Leaves(file, self._page_size).rows_after(last_read)

    def _check_little_follows(self, last_read: int) -> None:
        """Damage near the end is what a crash leaves. Before the middle, it is something else."""
        if (count := self._highest_id()) and count > 2 * last_read:
            raise RecordingError(
                f"the file is damaged after message {max(last_read, 0):,} of {count:,};"
                " try the .recover command of sqlite3"
            )


def _page_size_and_count(path: Path) -> tuple[int, int]:
    with open(path, "rb") as file:
        header = file.read(32)
    if not b"SQLite format 3\0".startswith(header[:16]):
        raise RecordingError("not a sqlite3 file")
    page_size = int.from_bytes(header[16:18], "big")
    return page_size if page_size > 1 else 1 << 16, int.from_bytes(header[28:], "big")
