"""A pose that knows its frame, and the little arithmetic that the view does with one."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ....rotation import floats
from ...wire.targets import is_roughly_unit

Floats = Sequence[float]

ORIGIN = (0.0, 0.0, 0.0)
IDENTITY = (0.0, 0.0, 0.0, 1.0)

# RViz works in 32-bit floats, and its renderer aborts on a box whose squared size overflows them.
_FURTHEST = 1e12


class FramedPose(NamedTuple):
    """`position` is None where only the orientation is known."""

    frame: str
    orientation: Floats = IDENTITY
    position: Floats | None = None

    def point(self, offset: Floats = ORIGIN) -> Floats:
        """Where a point of the body is. With no position the body is at the origin, as on /tf."""
        turned = floats.rotate(self.orientation, offset)
        return tuple(a + b for a, b in zip(self.position or ORIGIN, turned, strict=True))

    def carry(self, inner: "FramedPose") -> "FramedPose":
        """`inner`, which is given in this body's axes, in this pose's frame."""
        position = None if inner.position is None else self.point(inner.position)
        orientation = floats.multiply(self.orientation, inner.orientation)
        return FramedPose(self.frame, orientation, position)

    def inverse(self, own_frame: str) -> "FramedPose":
        back = floats.conjugate(self.orientation)
        return FramedPose(own_frame, back, floats.rotate(back, [-x for x in self.point()]))


def drawable(frame: str, orientation: Floats, position: Floats | None) -> FramedPose | None:
    """The pose with a unit quaternion, or None if its numbers are no pose."""
    if is_roughly_unit(orientation) and math.hypot(*position or ()) < _FURTHEST:
        return FramedPose(frame, floats.normalize(orientation), position)
    return None
