"""What each kind of ROS message gives a recording."""

from array import array
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...messages import Reading, frame_name, read_imu, read_odometry
from ..clock import sent_or_received
from ..recording import Floats, Recording

IMU = "sensor_msgs/msg/Imu"
TRANSFORM = "geometry_msgs/msg/TransformStamped"
TF_TYPES = {"tf2_msgs/msg/TFMessage", "tf/msg/tfMessage"}

_NONE = (np.nan,) * 3
_LOST = Reading((np.nan,) * 4)


def _xyz(vector: Any) -> tuple[float, ...]:
    return vector.x, vector.y, vector.z


def _xyzw(q: Any) -> tuple[float, ...]:
    return q.x, q.y, q.z, q.w


def _pose(pose: Any) -> Reading:
    return Reading(_xyzw(pose.orientation), _xyz(pose.position))


def _imu(imu: Any) -> Reading:
    spin = _xyz(imu.angular_velocity), imu.angular_velocity_covariance.tolist()
    return read_imu(_xyzw(imu.orientation), imu.orientation_covariance, *spin) or _LOST


def _odometry(odometry: Any) -> Reading:
    pose, twist = odometry.pose.pose, odometry.twist.twist
    rates = _xyz(twist.angular), _xyz(twist.linear), odometry.twist.covariance.tolist()
    return read_odometry(_xyzw(pose.orientation), _xyz(pose.position), *rates)


ROWS: dict[str, Callable[[Any], Reading]] = {
    "geometry_msgs/msg/PoseStamped": lambda m: _pose(m.pose),
    "geometry_msgs/msg/PoseWithCovarianceStamped": lambda m: _pose(m.pose.pose),
    "geometry_msgs/msg/Pose": _pose,
    "geometry_msgs/msg/QuaternionStamped": lambda m: Reading(_xyzw(m.quaternion)),
    "geometry_msgs/msg/Quaternion": lambda m: Reading(_xyzw(m)),
    TRANSFORM: lambda m: Reading(_xyzw(m.transform.rotation), _xyz(m.transform.translation)),
    IMU: _imu,
    "nav_msgs/msg/Odometry": _odometry,
}


class Track:
    """The rows of one topic or one tf frame, packed as they come.

    `frames` lists each pair of frame ids that came, and `frames_of_rows` is an index into it.
    """

    def __init__(self, message_type: str) -> None:
        self._read = ROWS[message_type]
        self._sent, self._received, self._pairs = array("q"), array("q"), array("q")
        self._numbers = array("d")
        self._frames: dict[tuple[str, str], int] = {}

    def add(self, message: Any, received_ns: int) -> None:
        self._sent.append(header_stamp_ns(message))
        self._received.append(received_ns)
        self._pairs.append(self._frames.setdefault(_frame_ids(message), len(self._frames)))
        q, position, spin, velocity = self._read(message)
        self._numbers.extend(q + (position or _NONE) + (spin or _NONE) + (velocity or _NONE))

    @property
    def frames(self) -> list[tuple[str, str]]:
        return [(frame_name(parent), frame_name(child)) for parent, child in self._frames]

    @property
    def frames_of_rows(self) -> NDArray[np.int64]:
        return np.array(self._pairs, np.int64)

    def recording(self) -> Recording:
        """Untidied, and without frames."""
        stamps, repairs = sent_or_received(np.array(self._sent), np.array(self._received))
        numbers = np.frombuffer(self._numbers).reshape(len(stamps), -1)
        q, position, spin, velocity = np.hsplit(numbers, [4, 7, 10])
        rates = _if_given(spin), _if_given(velocity)
        return Recording(stamps, q.copy(), position.copy(), *rates, repairs=repairs)


def header_stamp_ns(message: Any) -> int:
    """Zero if the message has no header or its stamp was not filled in."""
    stamp = getattr(getattr(message, "header", None), "stamp", None)
    return getattr(stamp, "sec", 0) * 1_000_000_000 + getattr(stamp, "nanosec", 0)


def _frame_ids(message: Any) -> tuple[str, str]:
    parent = message.header.frame_id if hasattr(message, "header") else ""
    return parent, getattr(message, "child_frame_id", "")


def _if_given(rates: Floats) -> Floats | None:
    return None if np.isnan(rates).all() else rates.copy()
