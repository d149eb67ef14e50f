"""Targets as the node passes them around, and the reasons it turns one away."""

from collections.abc import Sequence
from typing import NamedTuple

Floats = tuple[float, ...]

MAX_FRAME_BYTES = 255


class Refused(ValueError):
    """A message that the node cannot use. `cause` is the word that diagnostics count it under."""

    def __init__(self, cause: str, reason: str) -> None:
        super().__init__(reason)
        self.cause = cause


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
    raise Refused(
        "frame",
        f"frame id {frame_id[:60]!r} is not printable text of at most {MAX_FRAME_BYTES} bytes",
    )
