"""Targets as the node passes them around, and the frame ids it accepts."""

from collections.abc import Sequence
from typing import NamedTuple

from ..motion import TargetRefused

Floats = tuple[float, ...]

MAX_FRAME_BYTES = 255


class Target(NamedTuple):
    """One pose. `frame` is as it came off the wire; velocities are in that frame's axes."""

    frame: bytes
    stamp_ns: int
    orientation: Floats
    position: Floats | None = None
    angular_velocity: Floats | None = None
    linear_velocity: Floats | None = None


class Waypoints(NamedTuple):
    """A path. `stamp_ns` is its header's, the time at which `frame` is looked up."""

    frame: bytes
    stamp_ns: int
    stamps_ns: Sequence[int]
    orientations: Sequence[Floats]
    positions: Sequence[Floats]


def frame_name(frame_id: bytes) -> str:
    """A frame id as tf2 knows it, without a leading slash. Empty stays empty."""
    if len(frame_id) <= MAX_FRAME_BYTES:
        name = frame_id.decode(errors="replace").lstrip("/")
        if name.isprintable() and "\N{REPLACEMENT CHARACTER}" not in name:
            return name.strip()
    raise TargetRefused(
        "frame",
        f"frame id {frame_id[:60]!r} is not printable text of at most {MAX_FRAME_BYTES} bytes",
    )
