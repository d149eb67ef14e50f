"""What a bag holds, for someone who has to choose from it."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from ...messages import frame_name
from ..recording import no_progress
from .bag import Bag, open_bag
from .messages import ROWS, TF_TYPES

# About a second's decoding. A list is not worth waiting for an hour of tf to be read.
_MOST_TF_MESSAGES = 20_000


def read_contents(path: Path) -> list[str]:
    """A line for each topic, and under a tf topic one for each pair of frames."""
    with open_bag(path) as bag:
        width = max(map(len, bag.topics), default=0)
        lines = ["Topics and their messages (* holds orientations):"]
        for name, topic in bag.topics.items():
            mark = "*" if topic.type in ROWS or topic.type in TF_TYPES else " "
            lines.append(f"{mark} {name:{width}} {topic.messages:>9,}  {topic.type}")
            if topic.type in TF_TYPES:
                lines += [f"    {pair}" for pair in tf_pairs(bag, [name])]
        return lines


def tf_pairs(bag: Bag, topics: Iterable[str]) -> list[str]:
    """Each "parent -> child" on these tf topics, and then "..." if there may be more."""
    pairs, is_all = set(), True
    for topic in topics:
        is_all &= bag.topics[topic].messages <= _MOST_TF_MESSAGES
        try:
            for *_, message in islice(bag.messages([topic], no_progress), _MOST_TF_MESSAGES):
                pairs |= {(t.header.frame_id, t.child_frame_id) for t in message.transforms}
        except Exception:  # Damaged tf is reported when it is read, and must not hide the choice.
            is_all = False
    named = {f"{frame_name(parent)} -> {frame_name(child)}" for parent, child in pairs}
    return sorted(named) + ["..."] * (not is_all)
