"""The target topics: takes what has arrived and hands it to the bodies."""

import struct
import time
from collections import deque
from collections.abc import Callable
from itertools import cycle

from geometry_msgs.msg import PoseStamped, QuaternionStamped
from nav_msgs.msg import Odometry, Path
from rclpy.node import Node
from sensor_msgs.msg import Imu

from tf2_msgs.msg import TFMessage

from ..motion import TargetRefused
from . import decoding
from .body import Body
from .bulk_inlet import BulkInlet
from .fleet import Fleet
from .inlet import Inlet
from .merging import Delivery
from .targets import Target, Waypoints

_STREAM_DEPTH, _PATH_DEPTH = 50, 10
_MOST_PER_SECOND = 2000
_STREAMS = (
    ("target_pose", PoseStamped, decoding.pose),
    ("target_orientation", QuaternionStamped, decoding.orientation),
    ("target_imu", Imu, decoding.imu),
    ("target_odom", Odometry, decoding.odometry),
)

# Sources are rivals when they take over from each other this often within this many seconds.
_RIVAL_SWITCHES, _RIVAL_SECONDS = 4, 5.0


class Inputs:
    def __init__(self, node: Node, body: Body, fleet: Fleet) -> None:
        self._body, self._fleet = body, fleet
        self._timeline, self._journal = body.shared.timeline, body.shared.journal
        settings = body.shared.settings
        qos = settings.target_reliability, settings.target_durability
        self._decoders: dict[Inlet, Callable[[bytes], Target | Waypoints]] = {
            Inlet(node, message_type, topic, _STREAM_DEPTH, *qos): decode
            for topic, message_type, decode in _STREAMS
        }
        self._path_inlet = BulkInlet(node, Path, "target_path", _PATH_DEPTH, *qos)
        self._decoders[self._path_inlet] = decoding.path
        # Each body may come in a message of its own.
        self._tf_inlet = Inlet(node, TFMessage, "target_tf", max(settings.max_bodies, 100), *qos)
        self.inlets = [*self._decoders, self._tf_inlet]
        self._to_survey = cycle(self.inlets)
        self._connected: list[Inlet] = []
        self.to_wait_on: list[Inlet] = []
        self._allowance, self._allowed_at = 0.0, 0.0
        self._source: Inlet | None = None
        self._sequence_number = 0
        self._switches: deque[tuple[float, Inlet]] = deque(maxlen=_RIVAL_SWITCHES)

    def survey(self) -> None:
        """Note which topics have publishers. Reading the graph is dear, so topics take turns."""
        next(self._to_survey).survey()
        self._connected = [inlet for inlet in self.inlets if inlet.publishers]
        self.to_wait_on = [inlet for inlet in self._connected if inlet is not self._path_inlet]

    def take(self, sweep: bool) -> list[tuple[Inlet, Delivery]]:
        """New messages, from topics with a publisher; a `sweep` looks at the others too."""
        taken = []
        for inlet in self.inlets if sweep else self._connected:
            for delivery in inlet.take():
                taken.append((inlet, delivery))
        return taken

    def deliver(
        self, taken: list[tuple[Inlet, Delivery]], earliest_ns: int, now_ns: int, own_tf: bytes
    ) -> None:
        """Pass messages on in order of arrival, which is held between the two times given."""
        timeline, transforms = self._timeline, []
        surplus = self._surplus(sum(inlet is not self._tf_inlet for inlet, _ in taken))
        for arrival_ns, inlet, (data, info) in _by_arrival(taken):
            if timeline.simulated or not arrival_ns:
                arrival_ns = now_ns
            arrival_ns = min(max(arrival_ns - timeline.shift_ns, earliest_ns), now_ns)
            if inlet is self._tf_inlet:
                if data != own_tf:
                    transforms.append((arrival_ns, data))
                continue
            if (surplus := surplus - 1) >= 0 and inlet is not self._path_inlet:
                continue
            source = f"a target on {inlet.topic}"
            try:
                target = self._decoders[inlet](data)
            except (TargetRefused, struct.error) as error:
                self._journal.refuse(getattr(error, "cause", "malformed"), source, error)
                continue
            self._note_source(inlet, info.get("publication_sequence_number"))
            self._body.offer(arrival_ns, target, source)
        if transforms:
            self._fleet.hear(transforms)

    def close(self) -> None:
        for inlet in self.inlets:
            inlet.close()

    def rivals(self) -> list[str]:
        """The topics whose publishers keep taking the output from each other."""
        switches = self._switches
        if len(switches) < _RIVAL_SWITCHES or time.monotonic() - switches[0][0] > _RIVAL_SECONDS:
            return []
        return sorted({inlet.topic for _, inlet in switches})

    def _surplus(self, count: int) -> int:
        """How many of `count` targets to pass over: none of a burst, the oldest of a flood."""
        now = time.monotonic()
        earned = (now - self._allowed_at) * _MOST_PER_SECOND
        allowance = min(self._allowance + earned, _STREAM_DEPTH)
        used = min(count, max(int(allowance), 1))
        self._allowance, self._allowed_at = max(allowance - used, 0.0), now
        return count - used

    def _note_source(self, inlet: Inlet, sequence_number: int | None) -> None:
        # rclpy does not say who sent a message, but one publisher's numbers only rise.
        # Humble gives no numbers, so there any second publisher counts.
        rose = sequence_number is not None and sequence_number > self._sequence_number
        if inlet is not self._source or (not rose and inlet.publishers > 1):
            self._switches.append((time.monotonic(), inlet))
        self._source, self._sequence_number = inlet, sequence_number or 0


def _by_arrival(taken: list[tuple[Inlet, Delivery]]) -> list[tuple[int, Inlet, Delivery]]:
    """Interleave the topics by arrival time, keeping each topic's own order."""
    timed, previous, arrival_ns = [], None, 0
    for inlet, delivery in taken:
        floor_ns = arrival_ns if inlet is previous else 0
        previous, arrival_ns = inlet, max(delivery[1]["received_timestamp"], floor_ns)
        timed.append((arrival_ns, inlet, delivery))
    return sorted(timed, key=lambda item: item[0])
