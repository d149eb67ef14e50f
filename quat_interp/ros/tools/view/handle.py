"""The interactive marker in RViz, and the targets that dragging it sends."""

import time
from collections import deque
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import PoseStamped, QuaternionStamped
from interactive_markers import InteractiveMarkerServer
from rclpy.node import Node
from rclpy.qos import QoSProfile
from std_msgs.msg import Header
from visualization_msgs.msg import InteractiveMarkerFeedback as Feedback

from ...transport.target_topics import TARGET_QOS
from .drag import Drag
from .drawing import pose_message
from .framed_pose import FramedPose, drawable
from .handle_shape import NAME, handle_marker

# The server's default of 1 loses presses and releases, which come right behind a pose.
_FEEDBACK_QOS = QoSProfile(depth=100)
_REMEMBERED_TARGETS = 100  # Seconds' worth; each comes back on its topic within one picture.


class Handle:
    def __init__(self, node: Node, on_target: Callable[[FramedPose], None]) -> None:
        self._node, self._on_target = node, on_target
        self._server = InteractiveMarkerServer(
            node, "target_marker", feedback_sub_qos=_FEEDBACK_QOS
        )
        self._drag = Drag()
        self._home: FramedPose | None = None
        self._sent: deque[FramedPose] = deque(maxlen=_REMEMBERED_TARGETS)
        self._publishers: dict[str, Any] = {}

    @property
    def is_watched(self) -> bool:
        return bool(self._server.update_pub.get_subscription_count())

    def has_sent(self, pose: FramedPose) -> bool:
        return pose in self._sent

    def place(self, home: FramedPose | None, steered: bool) -> None:
        """Put the handle where a drag should start. While others steer, only a drag keeps it."""
        old, server = self._home, self._server
        self._home = home = None if steered and not self._drag.held else home
        if home is None:
            self._withdraw()
            return
        if last := self._drag.finish(time.monotonic()):
            self._publish(last, Header(frame_id=last.frame))  # A zero stamp ends the stream.
        if old is None or (old.position is None) != (home.position is None):
            self._drag.cancel()
            server.insert(handle_marker(home), feedback_callback=self._on_feedback)
        elif not self._drag.held:
            shown, pose = server.get(NAME), pose_message(home)
            if (shown.header.frame_id, shown.pose) != (home.frame, pose):
                server.setPose(NAME, pose, Header(frame_id=home.frame))
        server.applyChanges()

    def close(self) -> None:
        self._server.shutdown()

    def _withdraw(self) -> None:
        self._drag.cancel()
        self._server.erase(NAME)
        self._server.applyChanges()
        # The targets are latched, and a restarted node must not be handed an old drag.
        while self._publishers:
            self._node.destroy_publisher(self._publishers.popitem()[1])

    def _on_feedback(self, feedback: Feedback) -> None:
        p, q = feedback.pose.position, feedback.pose.orientation
        reported = drawable(feedback.header.frame_id, (q.x, q.y, q.z, q.w), (p.x, p.y, p.z))
        if self._home is None or reported is None:
            return
        self._publisher(self._home)  # At the first touch, so that the node finds it in time.
        if feedback.event_type == Feedback.MOUSE_DOWN:
            self._drag.release()
        if target := self._drag.move(time.monotonic(), reported, self._home):
            stamp = self._node.get_clock().now().to_msg()  # RViz's own may be zero or old.
            self._publish(target, Header(stamp=stamp, frame_id=target.frame))
            self._home = target
        if feedback.event_type == Feedback.MOUSE_UP:
            self._drag.release()

    def _publish(self, target: FramedPose, header: Header) -> None:
        pose = pose_message(target)
        if target.position is None:
            message = QuaternionStamped(header=header, quaternion=pose.orientation)
        else:
            message = PoseStamped(header=header, pose=pose)
        self._publisher(target).publish(message)
        if heard := drawable(*target):
            self._sent.append(heard)
        self._on_target(target)

    def _publisher(self, pose: FramedPose) -> Any:
        kind, topic = PoseStamped, "target_pose"
        if pose.position is None:
            kind, topic = QuaternionStamped, "target_orientation"
        if topic not in self._publishers:
            self._publishers[topic] = self._node.create_publisher(kind, topic, TARGET_QOS)
        return self._publishers[topic]
