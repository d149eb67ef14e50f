"""The two channels of a pose, and the samples they give."""

from math import isfinite
from struct import Struct
from typing import NamedTuple

from ..rotation import to_euler
from ..rotation.floats import Quaternion
from ..settings import Settings
from .channel import Channel
from .modes.mode import Move
from .renormalizer import Renormalizer
from .spaces import LevelRotations, Rotations, Space
from .vectors import ZERO, Point, Vector
from .waypoints import Waypoints

_POSITIONS, _ROTATIONS, _LEVEL = Space(), Rotations(), LevelRotations()
_FLOAT32 = Struct("4f")


class Sample(NamedTuple):
    """One output. Velocities are along the parent frame's axes."""

    time_ns: int
    orientation: Quaternion
    position: Vector | None  # None until a target or the start pose gives one.
    angular_velocity: Vector
    linear_velocity: Vector
    settled: bool  # At rest on the newest target, with no waypoints pending.


class Pose:
    """Each channel exists from the moment its value is first known, and starts on that value."""

    def __init__(self, renormalizer: Renormalizer) -> None:
        self.orientation: Channel | None = None
        self.position: Channel | None = None
        self.channels: list[Channel] = []
        self.last: Sample | None = None
        self._renormalizer = renormalizer

    def place(self, orientation: Point | None, position: Vector | None, settings: Settings) -> None:
        """Put the output somewhere, keeping any goal it has."""
        if orientation is not None:
            space = _LEVEL if settings.keep_level else _ROTATIONS
            point = to_euler(orientation) if settings.keep_level else orientation
            self.orientation = _placed(self.orientation, space, point, settings)
        if position is not None:
            self.position = _placed(self.position, _POSITIONS, position, settings)
        self.channels = [channel for channel in (self.orientation, self.position) if channel]

    def open(self, orientation: Point, position: Vector | None, settings: Settings) -> None:
        """Start whichever channels are not yet known on a target."""
        if self.orientation is None:
            if settings.keep_level:
                orientation = _LEVEL.leave(_LEVEL.enter(orientation, None)[0], ZERO)[0]
            self.place(orientation, None, settings)
        if self.position is None and position is not None:
            self.place(None, position, settings)

    @property
    def has_waypoints(self) -> bool:
        return any(isinstance(channel.reference, Waypoints) for channel in self.channels)

    def moves(
        self,
        values: tuple[Point, Vector | None],
        velocities: tuple[Vector | None, Vector | None] = (None, None),
        positions_apart: int = 1,
    ) -> list[Move]:
        """A target's orientation and position, each in its channel's space."""
        turning, moving = self.orientation, self.position
        assert turning is not None
        moves = [Move(turning, *turning.space.enter(values[0], velocities[0]))]
        if moving is not None and values[1] is not None:
            moves.append(Move(moving, values[1], velocities[1], positions_apart))
        return moves

    def sample(self, now_ns: int, settings: Settings) -> Sample:
        turning, moving = self.orientation, self.position
        assert turning is not None
        output = turning.output
        if turning.space is _ROTATIONS:
            q = output.point = self._renormalizer.apply(output.point, settings)
            angular_velocity = output.velocity
        else:
            q, angular_velocity = turning.space.leave(output.point, output.velocity)
        if not isfinite(sum(q) if moving is None else sum(q) + sum(moving.output.point)):
            raise FloatingPointError("the output is not finite, which is a bug: please report it")
        if settings.precision == "float32":
            q = _FLOAT32.unpack(_FLOAT32.pack(*q))
        if self.last is not None:
            (x, y, z, w), (a, b, c, d) = q, self.last.orientation
            if x * a + y * b + z * c + w * d < 0.0:
                q = -x, -y, -z, -w
        if moving is None:
            self.last = Sample(now_ns, q, None, angular_velocity, ZERO, turning.settled)
        else:
            output, settled = moving.output, turning.settled and moving.settled
            self.last = Sample(now_ns, q, output.point, angular_velocity, output.velocity, settled)
        return self.last


def _placed(channel: Channel | None, space: Space, point: Point, settings: Settings) -> Channel:
    placed = Channel(space, point, settings)
    if channel is None:
        return placed
    channel.output = placed.output
    return channel
