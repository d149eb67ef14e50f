"""`relative`: follows how the targets change, from where the output is."""

from math import hypot, inf
from typing import Any, NamedTuple

from ...rotation import floats
from ..engine import Engine
from ..intake.checks import Target, TargetRefused
from ..state import channels

# A gap longer than this, in seconds, and than so many usual gaps, is a dropout.
_SHORTEST_DROPOUT, _DROPOUT_GAPS = 0.1, 4.0
_STEPS: Any = floats.rotvec_between, lambda a, b: (b[0] - a[0], b[1] - a[1], b[2] - a[2])


class Mapped(NamedTuple):
    """One channel's part of a target, and the place that it stands for."""

    time: float
    value: Any
    image: Any
    scale: float


class Clutch:
    def __init__(self) -> None:
        self.release()

    @property
    def is_released(self) -> bool:
        return 0 not in self._newest

    def release(self) -> None:
        """The next target is anchored to the output."""
        self._anchors: dict[int, Mapped] = {}  # By channel.
        self._newest: dict[int, Mapped] = {}

    def image_of(self, engine: Engine, now: float, target: Target) -> Target:
        pose, scale = engine.pose(), engine.settings.position_scale
        if pose[0] is None or (target.has_position and pose[1] is None):
            raise TargetRefused("no_start", "relative needs a start pose, to move from")
        values = (floats.normalize(target.orientation), target.position)[: 1 + target.has_position]
        has_slipped = any(self._has_slipped(engine, now, *pair) for pair in enumerate(values))
        images = [target.orientation, target.position]
        for index, value in enumerate(values):
            last = self._newest.get(index)
            if last is None or has_slipped:
                self._anchors[index] = Mapped(
                    now, value, last.image if last else pose[index], scale
                )
            elif index and scale != last.scale:
                self._anchors[index] = last
            anchor = self._anchors[index]
            step, image = _STEPS[index](anchor.value, value), anchor.image
            if index:
                image = tuple(x + scale * dx for x, dx in zip(image, step, strict=True))
            elif any(step):
                image = floats.turn(image, step)
            images[index], self._newest[index] = image, Mapped(now, value, image, scale)
        velocity: Any = tuple(scale * v for v in target.linear_velocity)
        return target._replace(orientation=images[0], position=images[1], linear_velocity=velocity)

    def _has_slipped(self, engine: Engine, now: float, index: int, value: Any) -> bool:
        """Whether a dropout or a leap came before this value."""
        if (last := self._newest.get(index)) is None:
            return False
        channel, patience = channels(engine.body)[index], inf
        if channel.stream.count > 1.0:
            patience = max(_SHORTEST_DROPOUT, _DROPOUT_GAPS * channel.stream.interval)
        is_dropout = now - last.time > min(patience, engine.settings.timeout)
        return is_dropout or hypot(*_STEPS[index](last.value, value)) > channel.leap
