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
from .storage import DEFINITION_FORMATS, RawMessage, Topic


class SqliteFile:
    def __init__(self, path: Path, stack: ExitStack) -> None:
        beside = (path.with_name(path.name + ending) for ending in ("-wal", "-journal"))
        journals = [each for each in beside if each.exists() and each.stat().st_size]
        size, page_size, pages = path.stat().st_size, *_page_size_and_count(path)
        self.cut = bool(journals) or size < page_size * pages or not size
        self.topics: list[Topic] = []
        self._names: dict[int, str] = {}
        if not size and not journals:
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

        definitions = {}
        with suppress(sqlite3.OperationalError):  # Humble records none.
            query = (
                "SELECT topic_type, encoding, encoded_message_definition FROM message_definitions"
            )
            rows = connection.execute(query)
            definitions = {kind: text for kind, form, text in rows if form in DEFINITION_FORMATS}
        counts = Counter(topic for _, topic in self._rows("topic_id", "1"))
        query = "SELECT id, name, type, serialization_format FROM topics"
        for number, name, kind, encoding in connection.execute(query):
            self._names[number] = name
            definition = definitions.get(kind)
            self.topics.append(Topic(name, kind, definition, encoding, counts[number]))

    def messages(self, topics: Collection[str]) -> Iterator[RawMessage]:
        if numbers := ",".join(f"{n:d}" for n, name in self._names.items() if name in topics):
            rows = self._rows("topic_id, timestamp, data", f"topic_id IN ({numbers})")
            yield from ((self._names[topic], stamp, data) for _, topic, stamp, data in rows)

    def _rows(self, columns: str, condition: str) -> Iterator[Any]:
        """The id and `columns` of the messages, up to the first that cannot be read."""
        query = f"SELECT id, {columns} FROM messages WHERE {condition} AND id > ? ORDER BY id"
        last = -1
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
                yield from self._database.execute(query + " LIMIT 1", [last]).fetchall()

    def _check_little_follows(self, last_read: int) -> None:
        """Damage near the end is what a crash leaves. Before the middle, it would cost too much."""
        with suppress(sqlite3.DatabaseError):
            (count,) = self._database.execute("SELECT max(id) FROM messages").fetchone()
            if count > 2 * last_read:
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
