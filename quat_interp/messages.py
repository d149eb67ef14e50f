"""What the fields of a ROS message mean as a target. The node and the bag reader both ask here.

Arguments are a message's fields as plain numbers, covariances flat and whole. Needs no ROS.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from .rotation import floats

Floats = tuple[float, ...]

NO_ORIENTATION = "no orientation (orientation_covariance[0] is -1)"

# Outside these lengths a quaternion is refused at any `input_norm_tolerance`, and turns no rate.
_SHORTEST_QUATERNION, _LONGEST_QUATERNION = 0.01, 2.0


class Reading(NamedTuple):
    """A pose, with its velocities along the parent frame's axes. None: the sender gave none."""

    orientation: Floats
    position: Floats | None = None
    angular_velocity: Floats | None = None
    linear_velocity: Floats | None = None


def read_imu(
    orientation: Floats,
    orientation_covariance: Sequence[float],
    angular_velocity: Floats,
    angular_velocity_covariance: Sequence[float],
) -> Reading | None:
    """A sensor_msgs/Imu, or None if it has no orientation.

    Its frame id names the sensor, so it says nothing of the parent frame.
    """
    if orientation_covariance[0] == -1.0:
        return None
    angular = _rate(orientation, angular_velocity, angular_velocity_covariance[::4])
    return Reading(orientation, None, angular)


def read_odometry(
    orientation: Floats,
    position: Floats,
    angular_velocity: Floats,
    linear_velocity: Floats,
    twist_covariance: Sequence[float],
) -> Reading:
    """A nav_msgs/Odometry. Each half of its twist is judged by its own three variances."""
    variances = twist_covariance[::7]
    angular = _rate(orientation, angular_velocity, variances[3:])
    linear = _rate(orientation, linear_velocity, variances[:3])
    return Reading(orientation, position, angular, linear)


def frame_name(frame_id: str) -> str:
    """A frame id as tf2 knows it: without a leading slash. Empty names no frame."""
    return frame_id.strip().lstrip("/")


def _rate(orientation: Floats, in_body_axes: Floats, variances: Sequence[float]) -> Floats | None:
    """A negative variance marks a rate as unknown, and all zeros is one never filled in."""
    given = not min(variances) < 0.0 and (any(in_body_axes) or any(variances))
    usable = _SHORTEST_QUATERNION < math.hypot(*orientation) < _LONGEST_QUATERNION
    if given and usable and math.isfinite(math.hypot(*in_body_axes)):
        return floats.rotate(floats.normalize(orientation), in_body_axes)
    return None
