"""`relative`: follows how the targets change, from where the output is."""

from math import hypot, inf
from typing import Any

from ...rotation import floats
from ..engine import Engine
from ..intake.checks import Target, TargetRefused

# A gap longer than this, in seconds, and than so many usual gaps, is a dropout.
_SHORTEST_DROPOUT, _DROPOUT_GAPS = 0.1, 4.0


class Clutch:
    def __init__(self) -> None:
        self._anchors: list[Any] = [None, None]  # For each channel: a target, and where it maps to.
        self._last: list[Any] = [
            None,
            None,
        ]  # When the last target came, that target, and its image.

    @property
    def is_released(self) -> bool:
        return self._last[0] is None

    def release(self) -> None:
        """The next target is anchored to the output."""
        self._anchors, self._last = [None, None], [None, None]

    def image_of(self, engine: Engine, now: float, target: Target) -> Target:
        settings, pose = engine.settings, engine.pose()
        if pose[0] is None or (target.has_position and pose[1] is None):
            raise TargetRefused("no_start", "relative needs a start pose, to move from")
        values = floats.normalize(target.orientation), target.position
        used = range(1 + target.has_position)
        channels = engine.body.orientation, engine.body.position
        has_slipped = False
        for index in used:
            if last := self._last[index]:
                patience = max(_SHORTEST_DROPOUT, _DROPOUT_GAPS * channels[index].stream.interval)
                if channels[index].stream.count < 2.0:
                    patience = inf
                has_slipped |= now - last[0] > min(patience, settings.timeout)
                has_slipped |= hypot(*_STEPS[index](last[1], values[index])) > channels[index].leap
        images = [target.orientation, target.position]
        for index in used:
            last, scale = self._last[index], settings.position_scale
            if last is None or has_slipped:
                self._anchors[index] = values[index], last[2] if last else pose[index]
            elif index and scale != last[3]:
                self._anchors[index] = last[1:3]
            origin, image = self._anchors[index]
            step = _STEPS[index](origin, values[index])
            if index:
                image = tuple(x + scale * dx for x, dx in zip(image, step, strict=True))
            elif any(step):
                image = floats.turn(image, step)
            images[index], self._last[index] = image, (now, values[index], image, scale)
        velocity: Any = tuple(settings.position_scale * v for v in target.linear_velocity)
        return target._replace(orientation=images[0], position=images[1], linear_velocity=velocity)


_STEPS: Any = floats.rotvec_between, lambda a, b: (b[0] - a[0], b[1] - a[1], b[2] - a[2])
