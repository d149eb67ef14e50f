"""What each kind of ROS message gives a recording."""

from array import array
from typing import Any

import numpy as np

from .. import rotation
from .recording import Floats, Recording, RecordingError

_NONE = (np.nan,) * 3
_RECEIVED = "unstamped messages, taken as received"


def _xyz(vector: Any) -> tuple[float, ...]:
    return vector.x, vector.y, vector.z


def _row(q: Any, position: Any = None, *rates: tuple[float, ...]) -> tuple[float, ...]:
    """Orientation, position, and angular and linear velocity in body axes: 13 numbers."""
    spin, velocity = (*rates, _NONE, _NONE)[:2]
    return (q.x, q.y, q.z, q.w, *(_NONE if position is None else _xyz(position)), *spin, *velocity)


def _rate(vector: Any, covariance: Floats) -> tuple[float, ...]:
    """All zeros with zero covariance, or a covariance of -1, means that none was given."""
    rate = _xyz(vector)
    return rate if covariance[0] != -1 and (any(rate) or covariance.any()) else _NONE


def _imu_row(imu: Any) -> tuple[float, ...]:
    if imu.orientation_covariance[0] == -1:  # The sensor has no orientation estimate.
        return (np.nan,) * 13
    return _row(imu.orientation, None, _rate(imu.angular_velocity, imu.angular_velocity_covariance))


def _odometry_row(odometry: Any) -> tuple[float, ...]:
    pose, twist, covariance = odometry.pose.pose, odometry.twist.twist, odometry.twist.covariance
    rates = _rate(twist.angular, covariance), _rate(twist.linear, covariance)
    return _row(pose.orientation, pose.position, *rates)


ROWS = {
    "PoseStamped": lambda m: _row(m.pose.orientation, m.pose.position),
    "PoseWithCovarianceStamped": lambda m: _row(m.pose.pose.orientation, m.pose.pose.position),
    "Pose": lambda m: _row(m.orientation, m.position),
    "QuaternionStamped": lambda m: _row(m.quaternion),
    "Quaternion": _row,
    "TransformStamped": lambda m: _row(m.transform.rotation, m.transform.translation),
    "Imu": _imu_row,
    "Odometry": _odometry_row,
}


class Track:
    """The rows of one topic or one tf edge, packed as they come."""

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self._stamps, self._numbers = array("q"), array("d")
        self._frames: set[tuple[str, str]] = set()
        self._unstamped = 0

    def add(self, message: Any, received_ns: int) -> None:
        stamp_ns = header_stamp_ns(message)
        self._unstamped += not stamp_ns
        self._stamps.append(stamp_ns or received_ns)
        self._numbers.extend(ROWS[self._kind](message))
        self._frames.add(frames_of(message))

    def recording(self, name: str) -> Recording:
        # An empty frame id says nothing, so it conflicts with no other.
        frames = sorted(pair for pair in self._frames if any(pair)) or [("", "")]
        if len(frames) > 1:
            listed = " and ".join(" -> ".join(filter(None, pair)) for pair in frames[:2])
            raise RecordingError(f"{name} mixes poses of different frames: {listed}")
        # An Imu's frame names the sensor, not the world.
        parent, child = frames[0][::-1] if self._kind == "Imu" else frames[0]
        numbers = np.frombuffer(self._numbers).reshape(-1, 13)
        orientations = numbers[:, :4].copy()
        if self._kind == "Imu" and np.isnan(orientations).all():
            raise RecordingError(f"{name} has no orientation (orientation_covariance[0] is -1)")
        return Recording(
            np.array(self._stamps, np.int64),
            orientations,
            numbers[:, 4:7].copy(),
            _in_parent_axes(orientations, numbers[:, 7:10]),
            _in_parent_axes(orientations, numbers[:, 10:13]),
            parent,
            child,
            f"{self._kind} on {name}",
            {_RECEIVED: self._unstamped},
        )


def header_stamp_ns(message: Any) -> int:
    """Zero if the message has no header or its stamp was not filled in."""
    stamp = getattr(getattr(message, "header", None), "stamp", None)
    return 0 if stamp is None else stamp.sec * 1_000_000_000 + stamp.nanosec


def frames_of(message: Any) -> tuple[str, str]:
    parent = message.header.frame_id if hasattr(message, "header") else ""
    return parent.lstrip("/"), getattr(message, "child_frame_id", "").lstrip("/")


def _in_parent_axes(orientations: Floats, rates: Floats) -> Floats | None:
    lengths = np.linalg.norm(orientations, axis=1, keepdims=True)
    given = np.isfinite(rates).all(axis=1) & np.isfinite(lengths[:, 0]) & (lengths[:, 0] > 0.01)
    if not given.any():
        return None
    turned = np.full_like(rates, np.nan)
    turned[given] = rotation.rotate(orientations[given] / lengths[given], rates[given])
    return turned
