"""Reads targets straight from serialised messages (little-endian CDR).

Building rclpy's message objects costs ten times as much, and would not let a huge path be
refused before it is unpacked. A message that cannot be read raises TargetRefused.
"""

import math
import struct
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from ... import messages
from ...messages import Floats
from ...motion import MAX_WAYPOINTS, TargetRefused
from .targets import GripperPositions, Target, Twist, Waypoints

MAX_TRANSFORMS = 10_000  # In one message. Decoding that many already takes a tick of 100 Hz.
MAX_JOINTS = 64  # Of a gripper. A five-fingered hand has 24.
PREAMBLE_BYTES = 4  # CDR aligns each number to its size, counting from the end of the preamble.
END_OF_STAMPS_NS = 2**31 * 1_000_000_000
_LITTLE_ENDIAN = b"\x00\x01"

_count_at = struct.Struct("<I").unpack_from
_stamp_and_length_at = struct.Struct("<iII").unpack_from
_quaternion_at = struct.Struct("<4d").unpack_from
_pose_at = struct.Struct("<7d").unpack_from
_twist_at = struct.Struct("<6d").unpack_from
_flag_at = struct.Struct("?").unpack_from
_imu_at = struct.Struct("<25d").unpack_from
_odometry_at = struct.Struct("<7d288x42d").unpack_from
_POSE_SIZE, _DURATION_SIZE = 56, 8

_Arguments = ParamSpec("_Arguments")
_Decoded = TypeVar("_Decoded")


def _refuses_truncated(read: Callable[_Arguments, _Decoded]) -> Callable[_Arguments, _Decoded]:
    @wraps(read)
    def checked(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Decoded:
        try:
            return read(*arguments, **keywords)
        except struct.error:
            raise TargetRefused("malformed", "the message is truncated") from None

    return checked


@_refuses_truncated
def orientation(data: bytes) -> Target:
    frame, stamp_ns, end = _first_header(data)
    return Target(frame, stamp_ns, _quaternion_at(data, _doubles_after(end)))


@_refuses_truncated
def pose(data: bytes) -> Target:
    """A PoseStamped, or a PoseWithCovarianceStamped, which begins with the same fields."""
    frame, stamp_ns, end = _first_header(data)
    numbers = _pose_at(data, _doubles_after(end))
    return Target(frame, stamp_ns, numbers[3:], numbers[:3])


@_refuses_truncated
def imu(data: bytes) -> Target:
    _, stamp_ns, end = _first_header(data)
    numbers = _imu_at(data, _doubles_after(end))
    reading = messages.read_imu(numbers[:4], numbers[4:13], numbers[13:16], numbers[16:])
    if reading is None:
        raise TargetRefused("no_orientation", f"it has {messages.NO_ORIENTATION}")
    return Target(b"", stamp_ns, *reading)


@_refuses_truncated
def odometry(data: bytes) -> Target:
    frame, stamp_ns, end = _first_header(data)
    _, end = _string(data, end)
    numbers = _odometry_at(data, _doubles_after(end))
    reading = messages.read_odometry(
        numbers[3:7], numbers[:3], numbers[10:13], numbers[7:10], numbers[13:]
    )
    return Target(frame, stamp_ns, *reading)


@_refuses_truncated
def path(data: bytes) -> Waypoints:
    frame, path_stamp_ns, end = _first_header(data)
    end += -end % 4
    (count,) = _count_at(data, end)
    if count > MAX_WAYPOINTS:
        raise TargetRefused("path", f"it has {count} poses; the limit is {MAX_WAYPOINTS}")
    end += 4
    frames, stamps_ns, orientations, positions = {frame}, [], [], []
    for _ in range(count):
        frame, stamp_ns, end = _header(data, end)
        end = _doubles_after(end)
        numbers = _pose_at(data, end)
        end += _POSE_SIZE
        frames.add(frame)
        stamps_ns.append(stamp_ns)
        orientations.append(numbers[3:])
        positions.append(numbers[:3])
    named = {frame.lstrip(b"/") for frame in frames} - {b""}
    if len(named) > 1:
        first, second = (frame[:60].decode(errors="replace") for frame in sorted(named)[:2])
        raise TargetRefused("frame", f"it mixes the frames {first!r} and {second!r}")
    return Waypoints(
        named.pop() if named else b"", path_stamp_ns, stamps_ns, orientations, positions
    )


@_refuses_truncated
def twist(data: bytes) -> Twist:
    frame, _, end = _first_header(data)
    numbers = _twist_at(data, _doubles_after(end))
    return Twist(frame, numbers[3:], numbers[:3])


@_refuses_truncated
def flag(data: bytes) -> bool:
    return bool(_flag_at(data, PREAMBLE_BYTES)[0])


@_refuses_truncated
def joint_state(data: bytes) -> GripperPositions:
    _, stamp_ns, end = _first_header(data)
    names, end = _joint_names(data, end)
    return _finite(GripperPositions(stamp_ns, names, [_joint_values(data, end)[0]]))


@_refuses_truncated
def joint_trajectory(data: bytes) -> GripperPositions:
    _, stamp_ns, end = _first_header(data)
    names, end = _joint_names(data, end)
    count, end = _length(data, end, MAX_WAYPOINTS, "points")
    rows = []
    for _ in range(count):
        positions, end = _joint_values(data, end)
        rows.append(positions)
        for _unused in ("velocities", "accelerations", "effort"):
            _, end = _joint_values(data, end)
        end += _DURATION_SIZE
    return _finite(GripperPositions(stamp_ns, names, rows))


def header_stamp(data: bytes) -> int:
    """The stamp of a message that cannot be read as a whole; 0 if not even that can."""
    return _stamp(data) if data.startswith(_LITTLE_ENDIAN) else 0


@_refuses_truncated
def transforms(data: bytes, limit: int = MAX_TRANSFORMS) -> list[tuple[bytes, Target]]:
    """Each child frame of a TFMessage with its pose. Refuses one of more than `limit`."""
    require_little_endian(data)
    (count,) = _count_at(data, PREAMBLE_BYTES)
    if count > limit:
        raise TargetRefused("too_many_bodies", f"it has {count} transforms; the limit is {limit}")
    end, result = PREAMBLE_BYTES + 4, []
    for _ in range(count):
        frame, stamp_ns, end = _header(data, end)
        child, end = _string(data, end)
        end = _doubles_after(end)
        numbers = _pose_at(data, end)
        end += _POSE_SIZE
        result.append((child, Target(frame, stamp_ns, numbers[3:], numbers[:3])))
    return result


def clock(data: bytes) -> int | None:
    """The time in a Clock message, or None if no stamp could hold it."""
    time_ns = _stamp(data)
    return time_ns if 0 <= time_ns < END_OF_STAMPS_NS else None


def _stamp(data: bytes) -> int:
    seconds, nanoseconds, _ = _stamp_and_length_at(data.ljust(16, b"\0"), PREAMBLE_BYTES)
    return int(seconds * 1_000_000_000 + nanoseconds)


def _length(data: bytes, start: int, limit: int, what: str) -> tuple[int, int]:
    start += -start % 4
    (count,) = _count_at(data, start)
    if count > limit:
        raise TargetRefused("gripper", f"it has {count} {what}; the limit is {limit}")
    return count, start + 4


def _joint_names(data: bytes, start: int) -> tuple[tuple[str, ...], int]:
    count, end = _length(data, start, MAX_JOINTS, "joints")
    names = []
    for _ in range(count):
        name, end = _string(data, end)
        names.append(name.decode(errors="replace"))
    return tuple(names), end


def _joint_values(data: bytes, start: int) -> tuple[Floats, int]:
    count, end = _length(data, start, MAX_JOINTS, "joints")
    if not count:  # An empty sequence is not aligned.
        return (), end
    end = _doubles_after(end)
    return struct.unpack_from(f"<{count}d", data, end), end + 8 * count


def _finite(gripper: GripperPositions) -> GripperPositions:
    if not all(math.isfinite(value) for row in gripper.rows for value in row):
        raise TargetRefused("not_finite", "a gripper position is not finite")
    return gripper


def require_little_endian(data: bytes) -> None:
    if not data.startswith(_LITTLE_ENDIAN):
        raise TargetRefused(
            "malformed", f"its encoding is 0x{data[:2].hex()}, not little-endian CDR"
        )


def _first_header(data: bytes) -> tuple[bytes, int, int]:
    require_little_endian(data)
    return _header(data, PREAMBLE_BYTES)


def _header(data: bytes, start: int) -> tuple[bytes, int, int]:
    seconds, nanoseconds, length = _stamp_and_length_at(data, start)
    end = start + 12 + length
    return data[start + 12 : end - 1], seconds * 1_000_000_000 + nanoseconds, end


def _string(data: bytes, start: int) -> tuple[bytes, int]:
    start += -start % 4
    end = start + 4 + _count_at(data, start)[0]
    return data[start + 4 : end - 1], end


def _doubles_after(end: int) -> int:
    return end + (PREAMBLE_BYTES - end) % 8
