"""Bags built message by message with rosbags, independently of our writer."""

import numpy as np
import pytest

typesys = pytest.importorskip("rosbags.typesys", reason="bags need rosbags")
pytest.importorskip("mcap", reason="bags need mcap")
rosbag2 = pytest.importorskip("rosbags.rosbag2")

STORE = typesys.get_typestore(typesys.Stores.ROS2_JAZZY)
_TYPES = {name.rpartition("/")[2]: kind for name, kind in STORE.types.items()}


def new(name, *fields):
    return _TYPES[name](*fields)


def header(stamp_ns, frame="map"):
    return new("Header", new("Time", *divmod(int(stamp_ns), 10**9)), frame)


def pose(q, position=(0.0, 0.0, 0.0)):
    return new("Pose", new("Point", *position), new("Quaternion", *q))


def pose_stamped(stamp_ns, q, frame="map", position=(0.0, 0.0, 0.0)):
    return new("PoseStamped", header(stamp_ns, frame), pose(q, position))


def imu(stamp_ns, q, spin=(0.0, 0.0, 0.0), has_orientation=True):
    covariance = np.zeros(9) if has_orientation else np.array([-1.0] + [0.0] * 8)
    rates = new("Vector3", *spin), np.zeros(9), new("Vector3", 0.0, 0.0, 9.8), np.zeros(9)
    return new("Imu", header(stamp_ns, "imu_link"), new("Quaternion", *q), covariance, *rates)


def odometry(stamp_ns, q, velocity):
    twist = new("Twist", new("Vector3", *velocity), new("Vector3", 0.0, 0.0, 0.0))
    parts = (
        new("PoseWithCovariance", pose(q), np.zeros(36)),
        new("TwistWithCovariance", twist, np.zeros(36)),
    )
    return new("Odometry", header(stamp_ns, "odom"), "base_link", *parts)


def image(stamp_ns):
    return new("Image", header(stamp_ns, "camera"), 2, 2, "mono8", 0, 2, np.zeros(4, np.uint8))


def tf(stamp_ns, parent, child, q, position=(0.0, 0.0, 0.0)):
    transform = new("Transform", new("Vector3", *position), new("Quaternion", *q))
    return new("TFMessage", [new("TransformStamped", header(stamp_ns, parent), child, transform)])


def serialized(message):
    return bytes(STORE.serialize_cdr(message, message.__msgtype__))


def write_bag(path, messages, storage="mcap", in_order=False, compression="none"):
    """`messages` holds (topic, time received in ns, message), to be sorted unless `in_order`."""
    plugin = rosbag2.StoragePlugin[storage.upper()]
    bag = rosbag2.Writer(path, version=9, storage_plugin=plugin)
    bag.set_compression(
        rosbag2.CompressionMode[compression.upper()], rosbag2.CompressionFormat.ZSTD
    )
    with bag:
        connections = {}
        for topic, received_ns, message in sorted(
            messages, key=lambda each: 0 if in_order else each[1]
        ):
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = bag.add_connection(topic, kind, typestore=STORE)
            bag.write(connections[topic], int(received_ns), serialized(message))
    return path
