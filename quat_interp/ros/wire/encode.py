"""Writes the output messages as bytes (little-endian CDR), with the frame ids packed once."""

from collections.abc import Sequence
from functools import lru_cache
from struct import Struct, pack

from ...messages import Floats

ZERO = (0.0, 0.0, 0.0)  # Stands for a position or velocity that is not known.
_PREAMBLE = b"\x00\x01\x00\x00"

_stamp = Struct("<iI").pack
_count = Struct("<I").pack
pack_quaternion = Struct("<4d").pack
pack_twist = Struct("<6d").pack
pack_pose = Struct("<7d").pack
# A transform, a sequence of one velocity, one of one acceleration, and a zero time_from_start.
_setpoint = Struct("<7dI4x6dI4x6d8x").pack


def stamp(time_ns: int) -> bytes:
    return _stamp(*divmod(time_ns, 1_000_000_000))


def frame_ids(*names: str, offset: int = 0) -> bytes:
    """What lies between a stamp, `offset` bytes into a message, and the doubles that follow."""
    return _before_doubles(names, offset)


def setpoint_ids(parent: str, child: str) -> bytes:
    """The same for a MultiDOFJointTrajectory of one point, whose one joint is `child`."""
    return _before_doubles((parent, 1, child, 1, 1))


def pack_setpoint(pose: Floats, velocity: Floats, acceleration: Floats) -> bytes:
    return _setpoint(*pose, 1, *velocity, 1, *acceleration)


@lru_cache(maxsize=1)
def joint_ids(names: tuple[str, ...], count: int) -> bytes:
    """The same for a JointState of `count` positions."""
    return _before_doubles(("", len(names), *names, count))


def pack_joints(positions: Floats) -> bytes:
    """With no velocities or efforts."""
    return pack(f"<{len(positions)}d8x", *positions)


def _before_doubles(fields: Sequence[str | int], offset: int = 0) -> bytes:
    """Strings, and the lengths of sequences."""
    packed = b""
    for field in fields:
        packed += bytes(-len(packed) % 4)
        if isinstance(field, str):
            text = field.encode() + b"\0"
            packed += _count(len(text)) + text
        else:
            packed += _count(field)
    return packed + bytes(-(offset + len(packed)) % 8)


def stamped(packed_stamp: bytes, packed_frame: bytes, numbers: bytes) -> bytes:
    """A message of a stamp, the ids that follow it and doubles, such as a PoseStamped."""
    return _PREAMBLE + packed_stamp + packed_frame + numbers


class TransformIds:
    """A transform's two frame ids. The first of a message follows a count, which shifts it."""

    __slots__ = ("child", "first", "later", "parent")

    def __init__(self, parent: str, child: str) -> None:
        self.parent, self.child = parent.encode(), child.encode()
        self.first = frame_ids(parent, child, offset=4)
        self.later = frame_ids(parent, child)


def transforms(packed_stamp: bytes, poses: list[tuple[TransformIds, bytes]]) -> bytes:
    """A TFMessage of one or more packed poses."""
    parts = [_PREAMBLE, _count(len(poses))]
    for ids, numbers in poses:
        parts += packed_stamp, ids.later, numbers
    parts[3] = poses[0][0].first
    return b"".join(parts)
