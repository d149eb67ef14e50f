"""Writes the output messages as bytes (little-endian CDR), with the frame ids packed once."""

from struct import Struct, pack

ZERO = (0.0, 0.0, 0.0)  # Stands for a position or velocity that is not known.
_PREAMBLE = b"\x00\x01\x00\x00"

_stamp = Struct("<iI").pack
_count = Struct("<I").pack
pack_quaternion = Struct("<4d").pack
pack_twist = Struct("<6d").pack
pack_pose = Struct("<7d").pack


def stamp(time_ns: int) -> bytes:
    return _stamp(*divmod(time_ns, 1_000_000_000))


def frame_ids(*names: str, offset: int = 0) -> bytes:
    """What lies between a stamp, `offset` bytes into a message, and the doubles that follow."""
    packed = b""
    for name in names:
        text = name.encode() + b"\0"
        packed += bytes(-len(packed) % 4) + pack("<I", len(text)) + text
    return packed + bytes(-(offset + len(packed)) % 8)


def stamped(packed_stamp: bytes, packed_frame: bytes, numbers: bytes) -> bytes:
    """A message of a header and doubles: PoseStamped, QuaternionStamped or TwistStamped."""
    return _PREAMBLE + packed_stamp + packed_frame + numbers


class TransformIds:
    """A transform's two frame ids. The first of a message follows a count, which shifts it."""

    __slots__ = ("first", "later")

    def __init__(self, parent: str, child: str) -> None:
        self.first = frame_ids(parent, child, offset=4)
        self.later = frame_ids(parent, child)


def transforms(packed_stamp: bytes, poses: list[tuple[TransformIds, bytes]]) -> bytes:
    """A TFMessage of one or more packed poses."""
    parts = [_PREAMBLE, _count(len(poses))]
    for ids, numbers in poses:
        parts += packed_stamp, ids.later, numbers
    parts[3] = poses[0][0].first
    return b"".join(parts)
