"""Moves targets between frames with tf2, listening to /tf only while there is a need."""

import math
import struct
from contextlib import suppress
from typing import Any, TypeVar

from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from rclpy.time import Time

from tf2_msgs.msg import TFMessage

from ..motion import TargetRefused
from ..rotation import floats
from . import decoding
from .inlet import Inlet
from .targets import Floats, Target, Waypoints

try:
    import tf2_ros
except ImportError:
    tf2_ros = None

# Where tf has nothing for a stamp (it is slow, we have only begun to listen, or the stamp is from
# another clock), its newest transform serves if it is this near to the stamp or to now.
_RECENT_NS = 2_000_000_000
_PROMPT_NS = 100_000_000
_MAX_TRANSFORMS = 10_000

Moved = TypeVar("Moved", Target, Waypoints)


class NoTransform(LookupError):
    """tf2 cannot relate two frames, at least not yet."""


def pose_of(message: Any) -> tuple[Floats, Floats]:
    """The orientation and position in a TransformStamped."""
    q, p = message.transform.rotation, message.transform.translation
    return (q.x, q.y, q.z, q.w), (p.x, p.y, p.z)


def fill(message: Any, child: bytes, pose: Target) -> Any:
    """Write a transform into a TransformStamped, which is far cheaper than making one."""
    header, q, p = message.header, message.transform.rotation, message.transform.translation
    header.stamp.sec, header.stamp.nanosec = divmod(pose.stamp_ns, 1_000_000_000)
    header.frame_id = pose.frame.decode(errors="replace")
    message.child_frame_id = child.decode(errors="replace")
    q.x, q.y, q.z, q.w = pose.orientation
    p.x, p.y, p.z = pose.position or (0.0, 0.0, 0.0)
    return message


def _is_sound(child: bytes, pose: Target) -> bool:
    """tf2 would log each of the others, unthrottled, and drop it."""
    names = {b"", child.lstrip(b"/"), pose.frame.lstrip(b"/")}
    finite = math.isfinite(sum(pose.position or ()))
    return len(names) == 3 and finite and 0.5 < math.hypot(*pose.orientation) < 2.0


class Frames:
    """A tf2_ros buffer, fed by the tick: the executor would spend far more on our own /tf."""

    available = tf2_ros is not None

    def __init__(self, node: Node) -> None:
        self._node = node
        self._buffer: Any = None
        self._inlets: tuple[Inlet, ...] = ()
        self._moves_targets = False
        self._message = TransformStamped()

    @property
    def listening(self) -> bool:
        return bool(self._inlets)

    def listen(self) -> None:
        """Put what has arrived into the buffer."""
        for inlet, is_static in zip(self._inlets, (False, True), strict=False):
            store = self._buffer.set_transform_static if is_static else self._buffer.set_transform
            for data, _ in inlet.take():
                with suppress(TargetRefused, struct.error):
                    for child, target in decoding.transforms(data, _MAX_TRANSFORMS):
                        if _is_sound(child, target):
                            store(fill(self._message, child, target), "default_authority")

    def forget(self) -> None:
        """Drop every transform that is not static, queued ones too."""
        if self._inlets:
            self._inlets[0].take()
            self._buffer.clear()

    def latest_pose(self, parent: str, frame: str) -> tuple[Floats, Floats]:
        """Where `frame` is. Stops listening afterwards, unless targets need it."""
        pose = pose_of(self._look_up(parent, frame, 0))
        if not self._moves_targets:
            for inlet in self._inlets:
                inlet.close()
            self._inlets, self._buffer = (), None
        return pose

    def express(self, target: Moved, frame: str, parent: str, clock_ns: int) -> Moved:
        """`target`, given in `frame`, as seen from `parent` at its stamp. `clock_ns` is now."""
        self._moves_targets = True
        try:
            found = self._look_up(parent, frame, max(target.stamp_ns, 0))
        except NoTransform:
            found = self._look_up(parent, frame, 0)
            newest_ns = Time.from_msg(found.header.stamp).nanoseconds
            age_ns, lead_ns = clock_ns - newest_ns, target.stamp_ns - newest_ns
            if min(abs(age_ns), abs(lead_ns)) > _RECENT_NS:
                raise NoTransform(f"the newest one is {age_ns * 1e-9:.1f} s old") from None
            if age_ns < _PROMPT_NS and 0 < lead_ns < age_ns + _PROMPT_NS:
                raise  # The next transform is due any moment, and will be exact.
        turn, (x, y, z) = pose_of(found)

        def place(point: Floats) -> Floats:
            dx, dy, dz = floats.rotate(turn, point)
            return x + dx, y + dy, z + dz

        if isinstance(target, Waypoints):
            return target._replace(
                orientations=[floats.multiply(turn, q) for q in target.orientations],
                positions=[place(point) for point in target.positions],
            )
        # Velocities are left out: they lack the motion of one frame against the other.
        orientation = floats.multiply(turn, target.orientation)
        position = None if target.position is None else place(target.position)
        return Target(target.frame, target.stamp_ns, orientation, position)

    def _look_up(self, parent: str, frame: str, stamp_ns: int) -> Any:
        if tf2_ros is None:
            raise NoTransform("tf2_ros is not installed")
        if not self._inlets:
            self._buffer = tf2_ros.Buffer()
            self._inlets = (
                Inlet(self._node, TFMessage, "/tf", 100, "reliable"),
                Inlet(self._node, TFMessage, "/tf_static", 100, "reliable", "transient_local"),
            )
        try:
            return self._buffer.lookup_transform_core(parent, frame, Time(nanoseconds=stamp_ns))
        except tf2_ros.TransformException as error:
            raise NoTransform(" ".join(str(error).split())) from None
