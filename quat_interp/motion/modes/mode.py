"""What a mode is given and what it must do."""

from typing import NamedTuple, Protocol

from ...settings import Settings
from ..channel import Channel
from ..stream import Stream
from ..vectors import Point, Vector


class Move(NamedTuple):
    """One channel's part of a target, in that channel's space."""

    channel: Channel
    point: Point
    velocity: Vector | None = None
    targets_apart: int = 1  # More where only some of a stream's targets have a position.


class Arrival(NamedTuple):
    now_ns: int
    tick_ns: int  # The last tick, which is when the outputs had their present state.
    stream: Stream
    settings: Settings


class Mode(Protocol):
    def receive(self, moves: list[Move], arrival: Arrival) -> None:
        """Aim each channel for its part of a new target."""
