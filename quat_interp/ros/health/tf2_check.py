"""Has the real tf2 interpolate the live segment and read back the transform that we send."""

import math
from typing import Any

from geometry_msgs.msg import TransformStamped
from rclpy.serialization import deserialize_message
from rclpy.time import Time

from tf2_msgs.msg import TFMessage

from ...motion import Sample
from ...rotation import Slerp, floats
from ..bodies.tf_lookups import fill, pose_of, tf2_ros
from ..wire.encode import ZERO
from ..wire.targets import Target

# Every method agrees at the ends and the midpoint. NLERP strays furthest near these fractions.
_FRACTIONS = (0.21, 0.79)
_POSITION_TOLERANCE = 1e-9  # Metres. tf2 only stores the position, so it may add rounding.
_SECOND_NS = 1_000_000_000
_NEARLY_HALF_TURN = math.pi - 1e-3  # Past this, rounding picks tf2's arc.


class Tf2Check:
    """`state` is unavailable, waiting, passed or failed; `failure` is the last there was."""

    def __init__(self) -> None:
        self._buffer: Any = None if tf2_ros is None else tf2_ros.Buffer()
        self.state = "unavailable" if tf2_ros is None else "waiting"
        self.checks = 0
        self.failures = 0
        self.error = 0.0
        self.failure = ""

    def run(self, segment: Slerp | None, sent: bytes, sample: Sample, tolerance: float) -> None:
        """Check `segment`, and that the TFMessage `sent` holds `sample`."""
        if self._buffer is None:
            return
        try:
            errors = {"the transform read back from tf2": self._read_back_error(sent, sample)}
            if segment is not None and segment.angle < _NEARLY_HALF_TURN:
                what = f"tf2's slerp of a segment of {math.degrees(segment.angle):.3g} deg"
                errors[what] = self.slerp_error(segment)
            faults = [
                f"{what} differs by {error:.2g} rad (tf2_check_tolerance is {tolerance:g})"
                for what, error in errors.items()
                if not error <= tolerance
            ]
            self.error = max(errors.values())
        except tf2_ros.TransformException as error:
            faults = [f"tf2 rejects the published transform: {error}"]
        self.checks += 1
        self.state = "failed" if faults else "passed"
        if faults:
            self.failures += 1
            self.failure = "tf2 cross-check failed: " + "; ".join(faults)

    def slerp_error(self, segment: Slerp) -> float:
        """The worst angle between `segment` and tf2's interpolation of its ends."""
        self._buffer.clear()
        for seconds, orientation in ((1, segment.start), (2, segment.end)):
            keyframe = Target(b"origin", seconds * _SECOND_NS, tuple(map(float, orientation)))
            self._buffer.set_transform(
                fill(TransformStamped(), b"segment", keyframe), "quat_interp"
            )
        errors = []
        for fraction in _FRACTIONS:
            when = Time(nanoseconds=round((1 + fraction) * _SECOND_NS))
            theirs, _ = pose_of(self._buffer.lookup_transform_core("origin", "segment", when))
            errors.append(floats.angle_between(theirs, segment(fraction)))
        return max(errors)

    def _read_back_error(self, sent: bytes, sample: Sample) -> float:
        (transform,) = deserialize_message(sent, TFMessage).transforms
        self._buffer.clear()
        self._buffer.set_transform(transform, "quat_interp")
        found = self._buffer.lookup_transform_core(
            transform.header.frame_id,
            transform.child_frame_id,
            Time.from_msg(transform.header.stamp),
        )
        orientation, position = pose_of(found)
        if not math.dist(position, sample.position or ZERO) <= _POSITION_TOLERANCE:
            return math.inf
        return floats.angle_between(orientation, sample.orientation)
