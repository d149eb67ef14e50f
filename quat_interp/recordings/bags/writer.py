"""Recordings as ROS 2 bags, written by `rosbags` without ROS."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Final

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from ..recording import Recording, RecordingError

_TYPES_AND_TOPICS = {
    "pose": ("geometry_msgs/msg/PoseStamped", "/pose"),
    "quaternion": ("geometry_msgs/msg/QuaternionStamped", "/orientation"),
    "imu": ("sensor_msgs/msg/Imu", "/imu"),
    "odometry": ("nav_msgs/msg/Odometry", "/odom"),
    "tf": ("tf2_msgs/msg/TFMessage", "/tf"),
}
_BAG_VERSION: Final = 8  # Version 9 changed the metadata in a way that Humble cannot read.
_STORE = get_typestore(Stores.ROS2_HUMBLE)


def write_bag(
    path: Path, blocks: Iterator[Recording], storage: str, kind: str | None, topic: str | None
) -> None:
    """Write a bag folder at `path`, or a lone storage file if its name ends in .mcap or .db3."""
    # rosbags puts the path into a URI as it is, and would then write some other file.
    if storage == "sqlite3" and (found := re.search(r"[#?]|%[0-9A-Fa-f]{2}", str(path))):
        raise RecordingError(f"a sqlite3 bag cannot have {found[0]!r} in its path; rename it")
    first = next(blocks)
    kind = kind or ("quaternion" if first.positions is None else "pose")
    message_type, default_topic = _TYPES_AND_TOPICS[kind]
    topic = "/" + (topic or default_topic).removeprefix("/")
    if not re.fullmatch(r"(/[A-Za-z_][A-Za-z0-9_]*)+", topic):
        raise RecordingError(f"{topic!r} is not a ROS topic name")
    message, header, orientation, position = _template(
        kind, first.parent_frame or "world", first.child_frame or "body"
    )
    lone_file = path.suffix.lower() in (".mcap", ".db3")
    # The file takes its folder's name, and notes that name inside itself.
    folder = path.with_name(path.name + ".parts") / path.stem if lone_file else path
    plugin = StoragePlugin[storage.upper()]
    with Writer(folder, version=_BAG_VERSION, storage_plugin=plugin) as bag:
        connection = bag.add_connection(topic, message_type, typestore=_STORE)
        for block in itertools.chain([first], blocks):
            if block.stamps_ns[0] < 0 or block.stamps_ns[-1] >= 2**31 * 10**9:
                raise RecordingError("a bag holds only stamps from 0 to 2,147,483,647 s")
            positions = np.zeros((len(block), 3)) if block.positions is None else block.positions
            rows = block.stamps_ns.tolist(), block.orientations.tolist(), positions.tolist()
            for stamp_ns, q, p in zip(*rows, strict=True):
                header.stamp.sec, header.stamp.nanosec = divmod(stamp_ns, 1_000_000_000)
                orientation.x, orientation.y, orientation.z, orientation.w = q
                position.x, position.y, position.z = p
                bag.write(connection, stamp_ns, _STORE.serialize_cdr(message, message_type))
    if lone_file:
        (folder / "metadata.yaml").unlink()
        next(folder.iterdir()).rename(path)
        folder.rmdir()
        folder.parent.rmdir()


def _template(kind: str, parent: str, child: str) -> tuple[Any, Any, Any, Any]:
    """One message to reuse for every row, and its header, orientation and position."""

    def new(name: str, *fields: Any, package: str = "geometry_msgs") -> Any:
        return _STORE.types[f"{package}/msg/{name}"](*fields)

    stamp = new("Time", 0, 0, package="builtin_interfaces")
    header = new("Header", stamp, child if kind == "imu" else parent, package="std_msgs")
    orientation, zero = new("Quaternion", 0.0, 0.0, 0.0, 1.0), new("Vector3", 0.0, 0.0, 0.0)
    position = new("Vector3" if kind == "tf" else "Point", 0.0, 0.0, 0.0)
    if kind == "pose":
        message = new("PoseStamped", header, new("Pose", position, orientation))
    elif kind == "quaternion":
        message = new("QuaternionStamped", header, orientation)
    elif kind == "imu":
        absent = np.array([-1.0] + [0.0] * 8)
        fields = header, orientation, np.zeros(9), zero, absent, zero, absent
        message = new("Imu", *fields, package="sensor_msgs")
    elif kind == "odometry":
        pose = new("PoseWithCovariance", new("Pose", position, orientation), np.zeros(36))
        twist = new("TwistWithCovariance", new("Twist", zero, zero), np.zeros(36))
        message = new("Odometry", header, child, pose, twist, package="nav_msgs")
    else:
        transform = new("TransformStamped", header, child, new("Transform", position, orientation))
        message = new("TFMessage", [transform], package="tf2_msgs")
    return message, header, orientation, position
