"""The output topics. One that nobody reads is neither packed nor published."""

from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import PoseStamped, QuaternionStamped, TwistStamped
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_policy_name_from_kind
from std_msgs.msg import Bool

from tf2_msgs.msg import TFMessage

from ..motion import Sample
from . import encoding
from .body import Body
from .encoding import pack_pose, pack_quaternion, pack_twist, stamped
from .qos_events import PublisherEventCallbacks

ZERO = (0.0, 0.0, 0.0)

Send = Callable[[bytes], None]


def tf_message(packed_stamp: bytes, bodies: list[Body]) -> bytes:
    """The newest samples of these bodies as a TFMessage; empty if none has one."""
    poses = [
        (body.ids, pack_pose(*(sample.position or ZERO), *sample.orientation))
        for body in bodies
        if (sample := body.sample) is not None
    ]
    return encoding.transforms(packed_stamp, poses) if poses else b""


class Outputs:
    def __init__(self, node: Node) -> None:
        self._node = node
        self.pose_publishers = (
            self._publisher(PoseStamped, "smoothed_pose", 10),
            self._publisher(QuaternionStamped, "smoothed_orientation", 10),
            self._publisher(TwistStamped, "smoothed_twist", 10),
        )
        self._publishers = (*self.pose_publishers, self._publisher(TFMessage, "/tf", 100))
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._settled_publisher = self._publisher(Bool, "settled", latched)
        self._parent, self._packed_parent = "", b""
        self.settled: bool | None = None
        self.last_tf = b""
        self.find_readers()

    def find_readers(self) -> None:
        senders: list[Send | None] = [
            publisher.handle.publish_raw if publisher.handle.get_subscription_count() else None
            for publisher in self._publishers
        ]
        self._send_pose, self._send_orientation, self._send_twist, self._send_tf = senders

    def publish_sample(self, packed_stamp: bytes, parent: str, sample: Sample) -> None:
        if parent is not self._parent:
            self._parent, self._packed_parent = parent, encoding.frame_ids(parent)
        frame, orientation, position = self._packed_parent, sample.orientation, sample.position
        if self._send_pose and position is not None:
            self._send_pose(stamped(packed_stamp, frame, pack_pose(*position, *orientation)))
        if self._send_orientation:
            self._send_orientation(stamped(packed_stamp, frame, pack_quaternion(*orientation)))
        if self._send_twist:
            twist = pack_twist(*(sample.linear_velocity or ZERO), *sample.angular_velocity)
            self._send_twist(stamped(packed_stamp, frame, twist))

    def publish_tf(self, packed_stamp: bytes, bodies: list[Body]) -> None:
        if self._send_tf and (message := tf_message(packed_stamp, bodies)):
            self._send_tf(message)
            self.last_tf = message

    def publish_settled(self, settled: bool) -> None:
        self.settled = settled
        self._settled_publisher.publish(Bool(data=settled))

    def _publisher(self, message_type: type, topic: str, qos: QoSProfile | int) -> Any:
        def on_mismatch(event: Any) -> None:
            policy = qos_policy_name_from_kind(event.last_policy_kind).removesuffix("_QOS_POLICY")
            self._node.get_logger().warning(
                f"A subscriber to {publisher.topic_name} will receive nothing:"
                f" its QoS {policy.lower()} does not match"
            )

        events = PublisherEventCallbacks(incompatible_qos=on_mismatch, use_default_callbacks=False)
        publisher = self._node.create_publisher(message_type, topic, qos, event_callbacks=events)
        return publisher
