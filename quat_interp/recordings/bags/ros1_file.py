"""A ROS 1 bag."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack
from pathlib import Path

from rosbags.rosbag1 import Reader, ReaderError

from ..recording import RecordingError
from .storage import RawMessage, Topic


class Ros1File:
    cut = False
    missing = 0

    def __init__(self, path: Path, stack: ExitStack) -> None:
        try:
            self._reader = stack.enter_context(Reader(path))
        except ReaderError as error:
            raise RecordingError(
                f"{error} If this ROS 1 bag was cut off, run 'rosbag reindex'"
            ) from None
        self.topics = [
            Topic(each.topic, each.msgtype, each.msgdef.data, "ros1", each.msgcount)
            for each in self._reader.connections
        ]

    def messages(self, topics: Collection[str]) -> Iterator[RawMessage]:
        if wanted := [each for each in self._reader.connections if each.topic in topics]:
            for connection, received_ns, data in self._reader.messages(wanted):
                yield connection.topic, received_ns, data
