"""Looks frames up with tf2, listening to /tf only while there is a need."""

import math
from contextlib import suppress
from typing import Any

from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from rclpy.time import Time

from tf2_msgs.msg import TFMessage

from ...motion import TargetRefused
from ..clock import NodeClock
from ..health.log import ThrottledLog
from ..transport.polled import PolledSubscription
from ..wire import decode
from ..wire.encode import ZERO
from ..wire.targets import Pose, Target, is_roughly_unit
from .tf_links import NoTransform, TfLinks

try:
    import tf2_ros
except ImportError:
    tf2_ros = None

_DEPTH = 100  # As tf2's own listener.


def pose_of(message: Any) -> Pose:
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
    p.x, p.y, p.z = pose.position or ZERO
    return message


def _is_valid(child: bytes, pose: Target) -> bool:
    """tf2 would drop an invalid transform too, but log each one without throttling."""
    child, parent = child.lstrip(b"/"), pose.frame.lstrip(b"/")
    has_frames = bool(child and parent) and child != parent
    is_finite = math.isfinite(sum(pose.position or ()))
    return has_frames and is_finite and is_roughly_unit(pose.orientation)


class TfLookups:
    """A tf2_ros buffer, fed by the tick: the executor would spend far more on our own /tf."""

    def __init__(self, node: Node, clock: NodeClock, log: ThrottledLog) -> None:
        self._node, self._clock, self._log = node, clock, log
        self._buffer: Any = None
        self._links = TfLinks()
        self._topics: tuple[PolledSubscription, ...] = ()
        self._message = TransformStamped()
        self._transforms_targets = False
        self.listening = False

    def listen(self, now_ns: int) -> None:
        """Put what has arrived into the buffer."""
        heard_ns = self._clock.to_stamp(now_ns)
        for topic, is_static in zip(self._topics, (False, True), strict=False):
            for data, _ in topic.take():
                with suppress(TargetRefused):
                    for child, transform in decode.transforms(data):
                        if _is_valid(child, transform):
                            self._links.record(child, transform, heard_ns, is_static)
                            self._store(child, transform, is_static)

    def forget(self) -> None:
        """Drop every transform that is not static, queued ones too."""
        if self.listening:
            self._topics[0].take()
            self._buffer = tf2_ros.Buffer()  # What `clear` keeps differs between distros.
            for child, transform in self._links.keep_only_static():
                self._store(child, transform, is_static=True)

    def robot_pose(self, parent: str, frame: str, now_ns: int) -> tuple[Pose, bool]:
        """Where `frame` is now, and whether it is static: then only targets need us to listen."""
        pose = self._newest(parent, frame, 0, now_ns)
        is_static = self._links.is_static(parent, frame)
        if is_static and not self._transforms_targets:
            for topic in self._topics:
                topic.close()
            self._topics, self._buffer, self._links, self.listening = (), None, TfLinks(), False
        return pose, is_static

    def target_frame(self, parent: str, frame: str, child: str, stamp_ns: int, now_ns: int) -> Pose:
        """Where the frame of a target for the output `child` was at its stamp (0: now)."""
        self._transforms_targets = True
        if self._links.passes_through(parent, frame, child):
            raise TargetRefused(
                "frame",
                f"its frame {frame!r} moves with the output {child!r},"
                " which would be a feedback loop",
            )
        if stamp_ns > 0:
            with suppress(NoTransform):
                return self._look_up(parent, frame, stamp_ns)
        return self._newest(parent, frame, max(stamp_ns, 0), now_ns)

    def _newest(self, parent: str, frame: str, stamp_ns: int, now_ns: int) -> Pose:
        if lag := self._links.check_newest(parent, frame, stamp_ns, self._clock.to_stamp(now_ns)):
            text = (
                f"tf from {frame!r} to {parent!r} is {lag:.1f} s behind; using the latest transform"
            )
            self._log.incident("tf_lag", text)
        return self._look_up(parent, frame, 0)

    def _look_up(self, parent: str, frame: str, stamp_ns: int) -> Pose:
        if tf2_ros is None:
            raise NoTransform("tf2_ros is not installed")
        if not self.listening:
            self._buffer, self.listening, node = tf2_ros.Buffer(), True, self._node
            self._topics = (
                PolledSubscription(node, TFMessage, "/tf", _DEPTH, "reliable"),
                PolledSubscription(
                    node, TFMessage, "/tf_static", _DEPTH, "reliable", "transient_local"
                ),
            )
        try:
            found = self._buffer.lookup_transform_core(parent, frame, Time(nanoseconds=stamp_ns))
        except tf2_ros.TransformException as error:
            raise NoTransform(" ".join(str(error).split())) from None
        return pose_of(found)

    def _store(self, child: bytes, transform: Target, is_static: bool) -> None:
        store = self._buffer.set_transform_static if is_static else self._buffer.set_transform
        store(fill(self._message, child, transform), "default_authority")
