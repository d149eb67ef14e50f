"""The output topics. One that nobody reads is neither packed nor published."""

from collections.abc import Callable
from typing import Any

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped, QuaternionStamped, TwistStamped
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSPolicyKind, QoSProfile, qos_policy_name_from_kind
from rclpy.qos_overriding_options import QoSOverridingOptions
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool
from trajectory_msgs.msg import MultiDOFJointTrajectory

from tf2_msgs.msg import TFMessage

from ...messages import Floats
from ...motion import Sample
from ...settings import SettingError
from ..bodies.outcomes import Outcome
from ..health.log import ThrottledLog
from ..wire import encode
from ..wire.decode import END_OF_STAMPS_NS
from ..wire.encode import ZERO, frame_ids, pack_pose, pack_quaternion, pack_twist, stamped
from . import rclpy_internals

_COMMAND_DEPTH = 10  # A stalled subscriber loses old poses.
_TF_DEPTH = 100  # As tf2's own broadcaster.
_STATUS_DEPTH = 100  # Every target that waits for tf may be given up in one tick.
_STATUSES = {
    Outcome.SUCCEEDED: GoalStatus.STATUS_SUCCEEDED,
    Outcome.REPLACED: GoalStatus.STATUS_CANCELED,
    Outcome.FAILED: GoalStatus.STATUS_ABORTED,
}
# Not history: with keep_all, a stalled subscriber would block the tick.
_OVERRIDABLE = (QoSPolicyKind.DEPTH, QoSPolicyKind.RELIABILITY, QoSPolicyKind.DURABILITY)


def create_publisher(
    node: Node, log: ThrottledLog, message_type: type, name: str, qos: QoSProfile | int
) -> Any:
    """A publisher that honours `qos_overrides` and reports a subscriber that it cannot reach."""

    def on_mismatch(event: Any) -> None:
        policy = qos_policy_name_from_kind(event.last_policy_kind).removesuffix("_QOS_POLICY")
        log.incident(
            f"subscriber to {name}",
            f"A subscriber to {publisher.topic_name} will receive nothing:"
            f" its QoS {policy.lower()} does not match",
        )

    try:
        publisher = node.create_publisher(
            message_type,
            name,
            qos,
            event_callbacks=rclpy_internals.on_incompatible_subscriber(on_mismatch),
            qos_overriding_options=QoSOverridingOptions(_OVERRIDABLE),
        )
    except (RuntimeError, AssertionError, TypeError) as error:
        raise SettingError(f"cannot publish {name} with its qos_overrides: {error}") from None
    return publisher


class RawPublisher:
    """`send` publishes bytes, and is None while nobody subscribes.

    While `on_sent` is set, it is shown each message too.
    """

    def __init__(
        self, node: Node, log: ThrottledLog, message_type: type, name: str, depth: int
    ) -> None:
        self._publisher = create_publisher(node, log, message_type, name, depth)
        self.message_type, self.name, self.topic = message_type, name, self._publisher.topic_name
        self.on_sent: Callable[[bytes], None] | None = None
        self.send: Callable[[bytes], None] | None = None

    def check_subscribers(self) -> None:
        send, on_sent = rclpy_internals.raw_sender(self._publisher), self.on_sent
        self.send = send
        if send and on_sent:

            def send_and_show(message: bytes) -> None:
                on_sent(message)
                send(message)

            self.send = send_and_show


class Publishers:
    """`commands` are the topics that a robot may follow."""

    def __init__(self, node: Node, log: ThrottledLog, child: str) -> None:
        self.commands: list[RawPublisher] = []

        def command(message_type: type, name: str) -> RawPublisher:
            self.commands.append(RawPublisher(node, log, message_type, name, _COMMAND_DEPTH))
            return self.commands[-1]

        self._pose = command(PoseStamped, "smoothed_pose")
        self._orientation = command(QuaternionStamped, "smoothed_orientation")
        self._twist = command(TwistStamped, "smoothed_twist")
        self._setpoint = command(MultiDOFJointTrajectory, "smoothed_setpoint")
        self._gripper = command(JointState, "smoothed_gripper")
        self._status = create_publisher(node, log, GoalStatus, "target_status", _STATUS_DEPTH)
        self.tf = RawPublisher(node, log, TFMessage, "/tf", _TF_DEPTH)
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._settled = create_publisher(node, log, Bool, "settled", latched)
        self._child, self._parent, self._packed_parent, self._setpoint_ids = child, "", b"", b""
        self.settled = False
        self.publish_settled(False)

    def check_subscribers(self) -> None:
        for publisher in (*self.commands, self.tf):
            publisher.check_subscribers()

    def publish_sample(self, packed_stamp: bytes, parent: str, sample: Sample) -> None:
        if parent is not self._parent:
            self._parent, self._packed_parent = parent, frame_ids(parent)
            self._setpoint_ids = encode.setpoint_ids(parent, self._child)
        frame, orientation, position = self._packed_parent, sample.orientation, sample.position
        if (send := self._pose.send) and position is not None:
            send(stamped(packed_stamp, frame, pack_pose(*position, *orientation)))
        if send := self._orientation.send:
            send(stamped(packed_stamp, frame, pack_quaternion(*orientation)))
        if send := self._twist.send:
            twist = pack_twist(*(sample.linear_velocity or ZERO), *sample.angular_velocity)
            send(stamped(packed_stamp, frame, twist))
        if (send := self._setpoint.send) and position is not None:
            numbers = encode.pack_setpoint(
                position + orientation,
                sample.linear_velocity + sample.angular_velocity,
                sample.linear_acceleration + sample.angular_acceleration,
            )
            send(stamped(packed_stamp, self._setpoint_ids, numbers))

    def publish_gripper(self, packed_stamp: bytes, names: tuple[str, ...], values: Floats) -> None:
        if send := self._gripper.send:
            ids = encode.joint_ids(names, len(values))
            send(stamped(packed_stamp, ids, encode.pack_joints(values)))

    def publish_outcome(self, stamp_ns: int, outcome: Outcome) -> None:
        message = GoalStatus(status=_STATUSES[outcome])
        stamp = message.goal_info.stamp
        # A sender's nanoseconds may be out of range, and so carry its seconds out of theirs.
        stamp.sec, stamp.nanosec = divmod(min(stamp_ns, END_OF_STAMPS_NS - 1), 1_000_000_000)
        self._status.publish(message)

    def publish_settled(self, settled: bool) -> None:
        self.settled = settled
        self._settled.publish(Bool(data=settled))
