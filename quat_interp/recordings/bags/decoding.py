"""From a topic's bytes to messages. Only the types of the topics that are read are looked at."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from rosbags.typesys import (
    Stores,
    TypesysError,
    get_types_from_idl,
    get_types_from_msg,
    get_typestore,
)

from ..recording import RecordingError
from .storage import Topic


def decoder(topic: Topic, is_standard: bool) -> Callable[[bytes], Any]:
    """`is_standard` says that the type is the same in every distro, so needs no definition."""
    if topic.encoding not in ("cdr", "ros1"):
        raise RecordingError(f"{topic.name} is encoded as {topic.encoding!r}, not as ROS messages")
    store = get_typestore(Stores.ROS2_HUMBLE)
    if topic.definition is not None and (topic.encoding == "ros1" or not is_standard):
        store = get_typestore(Stores.EMPTY)
        try:
            store.register(_types(topic.definition, topic.type))
        except TypesysError:
            raise RecordingError(
                f"cannot understand the definition of {topic.type}, the type of {topic.name}"
            ) from None
    if topic.type not in store.fielddefs:
        raise RecordingError(f"the bag does not define {topic.type}, the type of {topic.name}")
    decode = store.deserialize_cdr if topic.encoding == "cdr" else store.deserialize_ros1
    return partial(decode, typename=topic.type)


def _types(definition: str, name: str) -> Any:
    _, *parts = re.split(r"={80}\nIDL: .*\n", definition)
    if not parts:
        return get_types_from_msg(definition, name)
    return dict(each for part in parts for each in get_types_from_idl(part).items())
