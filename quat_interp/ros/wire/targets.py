"""Targets as the node passes them around, and the frame ids it accepts."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ... import messages
from ...messages import Floats
from ...motion import TargetRefused
from ...rotation import floats

Pose = tuple[Floats, Floats]
"""An orientation and a position."""

MAX_FRAME_BYTES = 255


class Target(NamedTuple):
    """One pose. `frame` is as it came off the wire; velocities are in that frame's axes."""

    frame: bytes
    stamp_ns: int
    orientation: Floats
    position: Floats | None = None
    angular_velocity: Floats | None = None
    linear_velocity: Floats | None = None

    def transformed(self, frame_pose: Pose) -> "Target":
        """Without its velocities, which lack the motion of one frame against the other."""
        orientation = floats.multiply(frame_pose[0], self.orientation)
        position = self.position and _moved(frame_pose, self.position)
        return Target(self.frame, self.stamp_ns, orientation, position)


class Waypoints(NamedTuple):
    """A path. `stamp_ns` is its header's, the time at which `frame` is looked up."""

    frame: bytes
    stamp_ns: int
    stamps_ns: Sequence[int]
    orientations: Sequence[Floats]
    positions: Sequence[Floats]

    def transformed(self, frame_pose: Pose) -> "Waypoints":
        return self._replace(
            orientations=[floats.multiply(frame_pose[0], q) for q in self.orientations],
            positions=[_moved(frame_pose, point) for point in self.positions],
        )


class Twist(NamedTuple):
    """Velocities along the axes of `frame`."""

    frame: bytes
    angular: Floats
    linear: Floats


class GripperPositions(NamedTuple):
    """Gripper positions: one row, or one for each pose of a path. `names` may be empty."""

    stamp_ns: int
    names: tuple[str, ...]
    rows: list[Floats]


def _moved(frame_pose: Pose, point: Floats) -> Floats:
    turn, (x, y, z) = frame_pose
    dx, dy, dz = floats.rotate(turn, point)
    return x + dx, y + dy, z + dz


def is_roughly_unit(orientation: Sequence[float]) -> bool:
    """A quaternion that is further from unit length is a mistake, and not rounding."""
    return 0.5 < math.hypot(*orientation) < 2.0


def frame_name(frame_id: bytes) -> str:
    """A frame id as tf2 knows it, without a leading slash. Empty stays empty."""
    if len(frame_id) <= MAX_FRAME_BYTES:
        name = frame_id.decode(errors="replace")
        if name.isprintable() and "\N{REPLACEMENT CHARACTER}" not in name:
            return messages.frame_name(name)
    raise TargetRefused(
        "frame",
        f"frame id {frame_id[:60]!r} is not printable text of at most {MAX_FRAME_BYTES} bytes",
    )
