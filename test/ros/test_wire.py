"""Our reading and writing of serialised messages, against rclpy's."""

import math
import struct

import pytest
from geometry_msgs.msg import PoseStamped, QuaternionStamped, TwistStamped
from nav_msgs.msg import Odometry, Path
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import Imu, JointState
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint, MultiDOFJointTrajectory

from quat_interp import TargetRefused
from quat_interp.ros.wire import decode, encode
from quat_interp.ros.wire.targets import Target, frame_name
from support.ros_motion import fill, headed, numbers, pose, quaternion, tf, transform, twist, yaw
from tf2_msgs.msg import TFMessage

Q, P = (0.1, 0.2, 0.3, 0.4), (5.0, 6.0, 7.0)
AT, AT_NS = 12.5, 12_500_000_000
# Each length lands on another alignment.
NAMES = ["f" * length for length in range(9)] + ["händ"]


@pytest.mark.parametrize("frame", NAMES)
def test_reads_what_rclpy_writes(frame):
    header, raw = {"frame": frame, "at": AT}, frame.encode()
    assert decode.pose(serialize_message(pose(Q, P, **header))) == Target(raw, AT_NS, Q, P)
    assert decode.orientation(serialize_message(quaternion(Q, **header))) == Target(raw, AT_NS, Q)
    message = tf(*(transform(child, Q, P, **header) for child in NAMES))
    assert decode.transforms(serialize_message(message), 10) == [
        (child.encode(), Target(raw, AT_NS, Q, P)) for child in NAMES
    ]
    poses = [pose(Q, P, frame=frame, at=1), pose(yaw(0), frame="", at=2)]
    assert decode.path(serialize_message(headed(Path(poses=poses), **header))) == (
        (raw, AT_NS, [10**9, 2 * 10**9], [Q, yaw(0)], [P, (0, 0, 0)])
    )


@pytest.mark.parametrize("frame", NAMES)
def test_rclpy_reads_what_we_write(frame):
    header, stamp = {"frame": frame, "at": AT}, encode.stamp(AT_NS)

    def read(numbers, kind):
        return deserialize_message(encode.stamped(stamp, encode.frame_ids(frame), numbers), kind)

    assert read(encode.pack_pose(*P, *Q), PoseStamped) == pose(Q, P, **header)
    assert read(encode.pack_quaternion(*Q), QuaternionStamped) == quaternion(Q, **header)
    twist = headed(TwistStamped(), **header)
    fill(twist.twist.linear, P)
    fill(twist.twist.angular, Q[:3])
    assert read(encode.pack_twist(*P, *Q[:3]), TwistStamped) == twist
    for first in range(len(NAMES)):
        poses = [(encode.TransformIds(frame, c), encode.pack_pose(*P, *Q)) for c in NAMES]
        assert deserialize_message(encode.transforms(stamp, poses[first:]), TFMessage) == tf(
            *(transform(child, Q, P, **header) for child in NAMES[first:])
        )


@pytest.mark.parametrize("name", NAMES)
def test_reads_twists_and_grippers_as_rclpy_writes_them(name):
    header, names = {"frame": name, "at": AT}, [name, "b"]
    assert decode.twist(serialize_message(twist(P, Q[:3], **header))) == (name.encode(), Q[:3], P)
    for given in (names, []):
        state = headed(JointState(name=given, position=[1.0, 2.0], effort=[9.0]), **header)
        assert decode.joint_state(serialize_message(state)) == (AT_NS, tuple(given), [(1, 2)])
    extras = {}, {"velocities": [8.0, 8.0]}, {"accelerations": [7.0]}, {"effort": [6.0]}, {}
    points = [JointTrajectoryPoint(positions=[i / 2, 3.0], **more) for i, more in enumerate(extras)]
    message = headed(JointTrajectory(joint_names=names, points=points), **header)
    rows = [(i / 2, 3) for i in range(5)]
    assert decode.joint_trajectory(serialize_message(message)) == (AT_NS, tuple(names), rows)


@pytest.mark.parametrize(
    ("position", "reason"), [([math.nan], "not finite"), ([0.0] * 65, "65 joints; the limit is 64")]
)
def test_a_bad_gripper_is_refused(position, reason):
    with pytest.raises(TargetRefused, match=reason):
        decode.joint_state(serialize_message(JointState(position=position)))


@pytest.mark.parametrize("name", NAMES)
def test_rclpy_reads_our_setpoints_and_grippers(name):
    stamp, rates = encode.stamp(AT_NS), tuple(map(float, range(12)))
    for names in ((name, "b"), ()):
        data = encode.stamped(stamp, encode.joint_ids(names, 2), encode.pack_joints((1.0, 2.0)))
        expected = headed(JointState(name=list(names), position=[1.0, 2.0]), "", AT)
        assert deserialize_message(data, JointState) == expected
    for child in NAMES:
        packed = encode.pack_setpoint(P + Q, rates[:6], rates[6:])
        data = encode.stamped(stamp, encode.setpoint_ids(name, child), packed)
        message = deserialize_message(data, MultiDOFJointTrajectory)
        assert (message.header, message.joint_names) == (pose(Q, frame=name, at=AT).header, [child])
        (point,) = message.points
        assert point.transforms == [transform(child, Q, P).transform]
        twists = (*point.velocities, *point.accelerations)
        assert sum((numbers(each.linear) + numbers(each.angular) for each in twists), ()) == rates


@pytest.mark.parametrize("child", NAMES)
def test_odometry_rates_turn_from_body_to_parent_axes(child):
    message = headed(Odometry(child_frame_id=child), "odom", AT)
    fill(message.pose.pose.orientation, yaw(90))
    fill(message.pose.pose.position, P)
    fill(message.twist.twist.linear, (2, 0, 0))
    fill(message.twist.twist.angular, (0, 3, 0))
    target = decode.odometry(serialize_message(message))
    assert target[:4] == (b"odom", AT_NS, yaw(90), P)
    assert target.linear_velocity == pytest.approx((0, 2, 0))
    assert target.angular_velocity == pytest.approx((-3, 0, 0))


def test_odometry_zeros_are_a_rate_only_with_a_covariance():
    message = Odometry()
    message.twist.covariance[35] = 0.01
    assert decode.odometry(serialize_message(message))[4:] == ((0, 0, 0), None)


@pytest.mark.parametrize(
    ("rate", "variance", "expected"),
    [
        ((1, 0, 0), 0.0, (0, 1, 0)),
        ((0, 0, 0), 0.1, (0, 0, 0)),
        ((0, 0, 0), 0.0, None),
        ((1, 0, 0), -1.0, None),
        ((math.nan, 0, 0), 0.1, None),
    ],
)
def test_imu_rate(rate, variance, expected):
    message = headed(Imu(), "imu_link", AT)
    fill(message.orientation, [1.05 * part for part in yaw(90)])
    fill(message.angular_velocity, rate)
    message.angular_velocity_covariance[0] = variance
    target = decode.imu(serialize_message(message))
    assert (target.frame, target.stamp_ns, target.position) == (b"", AT_NS, None)
    assert target.angular_velocity == (expected and pytest.approx(expected))


def test_imu_without_orientation_is_not_read_as_the_identity():
    message = Imu()
    message.orientation_covariance[0] = -1.0
    with pytest.raises(TargetRefused, match="no orientation"):
        decode.imu(serialize_message(message))


def test_path_in_two_frames_is_refused():
    message = headed(Path(poses=[pose(Q, frame="odom")]), "map")
    with pytest.raises(TargetRefused, match="'map' and 'odom'"):
        decode.path(serialize_message(message))


def test_oversized_messages_are_refused_by_their_count_alone():
    empty = serialize_message(headed(Path(), "map"))
    with pytest.raises(TargetRefused, match="1000000 poses; the limit is 10000"):
        decode.path(empty[:20] + struct.pack("<I", 10**6))
    with pytest.raises(TargetRefused, match="the limit is 10"):
        decode.transforms(empty[:4] + struct.pack("<I", 11), 10)


def test_truncated_message_is_refused():
    data = serialize_message(pose(Q, P))
    for size in range(4, 80):
        with pytest.raises(TargetRefused, match="truncated"):
            decode.pose(data[:size])


@pytest.mark.parametrize("frame_id", [b"\xff\xfe", b"a\0b", b"a\nb", b"x" * 256])
def test_odd_frame_ids_are_refused(frame_id):
    with pytest.raises(TargetRefused, match="frame id"):
        frame_name(frame_id)
