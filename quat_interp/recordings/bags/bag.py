"""A bag's storage files as one stream of messages.

Each file describes itself, so metadata.yaml is used only for the list of files, and may be missing.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml
import zstandard

from ..recording import Progress, RecordingError, listed
from .decoding import decoder
from .mcap_file import McapFile
from .messages import ROWS, TF_TYPES
from .ros1_file import Ros1File
from .sqlite_file import SqliteFile
from .storage import Storage, Topic

_STORAGE_NAME = re.compile(r"(.+?)(?:_(\d+))?\.(?:mcap|db3)(\.zstd)?", re.IGNORECASE | re.DOTALL)
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"  # No serialised ROS 2 message begins so.
_MESSAGES_PER_REPORT = 256


class Bag:
    """`topics` has those with messages, by name."""

    def __init__(self, files: list[Storage]) -> None:
        self._files = files
        self.topics: dict[str, Topic] = {}
        self._mixed: dict[str, str] = {}
        topics = (each for file in files for each in file.topics if each.messages)
        for topic in sorted(topics, key=lambda each: each.name):
            # ROS 1, and the first recorders of ROS 2, leave "msg" out of a type's name.
            topic = topic._replace(type=re.sub(r"^(\w+)/(\w+)$", r"\1/msg/\2", topic.type))
            known = self.topics.get(topic.name, topic._replace(messages=0))
            self.topics[topic.name] = topic._replace(messages=known.messages + topic.messages)
            if known.type != topic.type and not {known.type, topic.type} <= TF_TYPES:
                self._mixed[topic.name] = f"{known.type} and {topic.type}"

    @property
    def repairs(self) -> dict[str, int]:
        counts = {
            "unfinished bag files, read up to the cut": sum(file.cut for file in self._files),
            "messages of any topic missing inside them": sum(file.missing for file in self._files),
        }
        return {what: count for what, count in counts.items() if count}

    def messages(self, names: Collection[str], show: Progress) -> Iterator[tuple[str, int, Any]]:
        """Each message on these topics, with its topic and time of receipt, as it was written."""
        if mixed := next((name for name in names if name in self._mixed), None):
            raise RecordingError(f"{mixed} has messages of two types: {self._mixed[mixed]}")
        topics = [self.topics[name] for name in names]
        decoders = {t.name: decoder(t, t.type in ROWS or t.type in TF_TYPES) for t in topics}
        total = sum(topic.messages for topic in topics)
        messages = (message for file in self._files for message in file.messages(decoders))
        for done, (name, received_ns, data) in enumerate(messages):
            if done % _MESSAGES_PER_REPORT == 0:
                show(done / total)
            if data[:4] == _ZSTD_MAGIC:
                data = zstandard.ZstdDecompressor().decompressobj().decompress(data)
            yield name, received_ns, decoders[name](data)

    def described(self, names: Collection[str] | None = None) -> str:
        """Topics with their types, for an error."""
        kinds = {name: self.topics[name].type for name in names or self.topics}
        short = {n: k.rpartition("/")[2] if k in ROWS else k for n, k in kinds.items()}
        return ", ".join(f"{name} ({kind})" for name, kind in short.items()) or "no messages"


@contextmanager
def open_bag(path: Path) -> Iterator[Bag]:
    try:
        with ExitStack() as stack:
            bag = Bag([_open(file, stack) for file in _files(path)])
            if not bag.topics and bag.repairs:
                raise RecordingError("the bag was cut off before its first whole message")
            yield bag
    except (RecordingError, OSError):
        raise
    except Exception as error:  # Damage surfaces as any of the storage libraries' own errors.
        raise RecordingError(f"cannot read the bag: {type(error).__name__}: {error}") from error


def _files(path: Path) -> list[Path]:
    """A bag's storage files, in the order of writing."""
    if not path.is_dir():
        return [path]
    names = []
    with suppress(FileNotFoundError, yaml.YAMLError, KeyError, TypeError):
        metadata = yaml.safe_load((path / "metadata.yaml").read_bytes())
        names = [
            Path(n).name for n in metadata["rosbag2_bagfile_information"]["relative_file_paths"]
        ]
    if missing := [name for name in names if not (path / name).is_file()]:
        raise RecordingError(
            f"metadata.yaml names files that are missing: {listed(missing)}; to read the rest,"
            " name one file, or move metadata.yaml away"
        )
    if names:
        return [path / name for name in names]

    found = [m for file in sorted(path.iterdir()) if (m := _STORAGE_NAME.fullmatch(file.name))]
    if not found:
        raise RecordingError("the folder is not a bag: it has no .mcap or .db3 file")
    # A file that is there both ways was being compressed when the recorder stopped.
    found = [m for m in found if not (m[3] and (path / m[0]).with_suffix("").exists())]
    if len(found) > 1 and not all(m[1] == found[0][1] and m[2] for m in found):
        raise RecordingError(
            f"the folder has several bags; name one: {listed(m[0] for m in found)}"
        )
    return [path / m[0] for m in sorted(found, key=lambda m: int(m[2] or 0))]


def _open(path: Path, stack: ExitStack) -> Storage:
    if path.suffix.lower() == ".zstd":
        plain = Path(stack.enter_context(TemporaryDirectory(prefix="quat-interp-")), path.stem)
        with open(path, "rb") as packed, open(plain, "wb") as unpacked:
            zstandard.ZstdDecompressor().copy_stream(packed, unpacked)
        path = plain
    if path.suffix.lower() == ".bag":
        return Ros1File(path, stack)
    if path.suffix.lower() == ".db3":
        return SqliteFile(path, stack)
    return McapFile(stack.enter_context(open(path, "rb")))
