"""What every kind of storage file offers."""

from collections.abc import Collection, Iterator
from typing import NamedTuple, Protocol

# A topic's name, the time of receipt in nanoseconds, and the serialised message.
RawMessage = tuple[str, int, bytes]

DEFINITION_FORMATS = ("ros1msg", "ros2msg", "ros2idl")  # A recorder that has none says "unknown".


class Topic(NamedTuple):
    name: str
    type: str  # With its package, as in "geometry_msgs/msg/Pose".
    definition: str | None  # None if the file has none. A message without fields has an empty one.
    encoding: str
    messages: int


class Storage(Protocol):
    """One open file. `cut` says that it was never finished, so that its end may be lost.

    `missing` counts the messages known to be lost before the last one that can be read.
    """

    topics: list[Topic]
    cut: bool
    missing: int

    def messages(self, topics: Collection[str]) -> Iterator[RawMessage]:
        """In the order of writing. Sorted by time, the runs of a simulator would be shuffled."""
