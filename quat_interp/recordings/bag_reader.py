"""Poses and stamps from ROS bags (mcap, sqlite3 and ROS 1), read by `rosbags` without ROS."""

from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from .bag_messages import ROWS, Track, frames_of, header_stamp_ns
from .frames import chain_frames
from .recording import (
    Progress,
    Recording,
    RecordingError,
    Stamps,
    check_sqlite_path,
    missing_extra,
    no_progress,
)

try:
    from rosbags.highlevel import AnyReader
    from rosbags.typesys import Stores, get_typestore
except ImportError:
    raise missing_extra("rosbags", "bags", "bags") from None

_TF = "TFMessage"


def read_bag(
    path: Path, topic: str | None, frames: Sequence[str] | None, progress: Progress
) -> Recording:
    """One topic or tf pair, untidied. With neither given, the only one there is."""
    with _open(path) as bag:
        kinds = _kinds(bag)
        if not frames:
            topic = _choose(kinds, topic, [name for name in kinds if kinds[name] in ROWS])
            if kinds[topic] != _TF:
                if kinds[topic] not in ROWS:
                    raise RecordingError(f"{topic} is {kinds[topic]}, which holds no orientation")
                track = Track(kinds[topic])
                for _, received_ns, message in _messages(bag, [topic], progress):
                    track.add(message, received_ns)
                return track.recording(topic)
        return _read_tf(bag, kinds, topic, frames, progress)


def read_bag_stamps(path: Path, topic: str | None) -> Stamps:
    """Header stamps of any topic; for a message without one, the time it was received."""
    with _open(path) as bag:
        kinds = _kinds(bag)
        topic = _choose(kinds, topic, list(kinds), "as BAG:TOPIC")
        stamps = array("q")
        for _, received_ns, message in _messages(bag, [topic], no_progress):
            parts = message.transforms if kinds[topic] == _TF else [message]
            stamps.extend(header_stamp_ns(part) or received_ns for part in parts)
        return np.array(stamps, np.int64)


def _read_tf(
    bag: AnyReader,
    kinds: dict[str, str],
    topic: str | None,
    frames: Sequence[str] | None,
    progress: Progress,
) -> Recording:
    topics = [name for name in kinds if kinds[name] == _TF]
    if topic and frames:
        topic = _choose(kinds, topic, topics)
    topics = [name for name in topics if topic in (None, name) or name.endswith("tf_static")]
    if not topics:
        raise RecordingError(f"no tf in the bag; it has {_listed(kinds, list(kinds))}")
    tracks: dict[tuple[str, str], Track] = {}
    static = set()
    for name, received_ns, message in _messages(bag, topics, progress):
        for transform in message.transforms:
            edge = frames_of(transform)
            if edge not in tracks:
                tracks[edge] = Track("TransformStamped")
            tracks[edge].add(transform, received_ns)
            if name.endswith("tf_static"):
                static.add(edge)
    edges = {edge: track.recording("tf") for edge, track in tracks.items()}
    return chain_frames(edges, static, frames)


@contextmanager
def _open(path: Path) -> Iterator[AnyReader]:
    if path.suffix == ".db3" or any(path.glob("*.db3")):
        check_sqlite_path(path)
    if path.is_dir() and not (path / "metadata.yaml").is_file():
        raise RecordingError(
            "a folder without metadata.yaml is no bag; name its .mcap or .db3 file"
        )
    try:
        # Bags from Humble and before may carry no message definitions.
        with AnyReader([path], default_typestore=get_typestore(Stores.ROS2_HUMBLE)) as bag:
            yield bag
    except (RecordingError, OSError):
        raise
    except Exception as error:  # Damage surfaces as any of the storage libraries' own errors.
        raise RecordingError(f"cannot read the bag: {type(error).__name__}: {error}") from error


def _kinds(bag: AnyReader) -> dict[str, str]:
    """The short type name of each topic that has messages."""
    names = {
        each.topic: each.msgtype.rpartition("/")[2] for each in bag.connections if each.msgcount
    }
    return dict(sorted(names.items()))


def _choose(
    kinds: dict[str, str], topic: str | None, suitable: list[str], how: str = "with --topic"
) -> str:
    if topic:
        for spelling in (topic, "/" + topic, topic.lstrip("/")):
            if spelling in kinds:
                return spelling
        raise RecordingError(f"no messages on {topic}; it has {_listed(kinds, list(kinds))}")
    tf = [name for name in kinds if kinds[name] == _TF and not name.endswith("tf_static")]
    suitable = suitable or tf
    if not suitable:
        raise RecordingError(f"no topic holds orientations; it has {_listed(kinds, list(kinds))}")
    if len(suitable) > 1:
        raise RecordingError(f"choose a topic {how}: {_listed(kinds, suitable)}")
    return suitable[0]


def _listed(kinds: dict[str, str], topics: list[str]) -> str:
    return ", ".join(f"{name} ({kinds[name]})" for name in topics) or "no messages"


def _messages(
    bag: AnyReader, topics: list[str], progress: Progress
) -> Iterator[tuple[str, int, Any]]:
    connections = [each for each in bag.connections if each.topic in topics]
    for each in connections:
        if each.msgtype not in bag.typestore.fielddefs:
            raise RecordingError(
                f"the bag does not define {each.msgtype}, the type of {each.topic}"
            )
    total = sum(each.msgcount for each in connections)
    for done, (connection, received_ns, data) in enumerate(bag.messages(connections)):
        if done % 256 == 0:
            progress(done / total)
        yield connection.topic, received_ns, bag.deserialize(data, connection.msgtype)
