"""Finds others who steer our output, or publish it as well."""

import struct
from contextlib import suppress

from rclpy.node import Node

from tf2_msgs.msg import TFMessage

from . import decoding
from .inlet import Inlet
from .loop import Loop
from .targets import Refused

_TF_SAMPLE_DEPTH = 1000
_MOST_DECODED = 2000  # Transforms in one sample, so that a busy /tf costs little.


class Rivals:
    """Call `look` about once a second, from the executor."""

    def __init__(self, node: Node, loop: Loop) -> None:
        self._node, self._loop = node, loop
        self._listener: Inlet | None = None
        self._tf_publishers = 1
        self._shared_frame: str | None = None

    def look(self) -> dict[str, str]:
        """A description of each kind of rivalry that there is now."""
        node, loop, problems = self._node, self._loop, {}
        with loop.lock:
            topics = loop.inputs.rivals()
            frames = {body.child for body in loop.bodies() if body.sample is not None}
        if topics:
            senders = [
                f"{info.node_name} on {topic}"
                for topic in topics
                for info in node.get_publishers_info_by_topic(topic)
            ]
            problems["rival_input"] = "Rival sources fight over one output: " + ", ".join(senders)
        for publisher in loop.outputs.pose_publishers:
            topic = publisher.topic_name
            if loop.main.child in frames and node.count_publishers(topic) > 1:
                problems.setdefault("rival_output", f"A rival node also publishes {topic}")
        self._sample_tf(frames if loop.shared.settings.tf_rate else set())
        if self._shared_frame:
            problems["rival_frame"] = (
                f"A rival node also publishes the frame {self._shared_frame!r} on /tf:"
                " change child_frame or body_suffix"
            )
        return problems

    def _sample_tf(self, frames: set[str]) -> None:
        """Listen from one call to the next, and only when /tf has gained or lost a publisher."""
        outputs = self._loop.outputs
        if self._listener is not None:
            messages = [data for data, _ in self._listener.take()]
            self._listener.close()
            ours, outputs.tf_hashes, self._listener = outputs.tf_hashes or (), None, None
            self._shared_frame = _first_of(frames, [m for m in messages if hash(m) not in ours])
            return
        count = self._node.count_publishers(outputs.tf_publisher.topic_name) if frames else 1
        if count <= 1:
            self._shared_frame = None
        elif count != self._tf_publishers:
            outputs.tf_hashes = set()
            self._listener = Inlet(self._node, TFMessage, "/tf", _TF_SAMPLE_DEPTH, "best_effort")
        self._tf_publishers = count


def _first_of(frames: set[str], messages: list[bytes]) -> str | None:
    budget = _MOST_DECODED
    for data in reversed(messages):
        with suppress(Refused, struct.error):
            for child, _ in decoding.transforms(data, _MOST_DECODED):
                if (name := child.decode(errors="replace").lstrip("/")) in frames:
                    return name
                budget -= 1
        if budget <= 0:
            break
    return None
