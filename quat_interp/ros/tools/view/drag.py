"""Turns what the mouse does to RViz's handle into targets. Free of ROS."""

import math
from typing import NamedTuple

from ....rotation import floats
from .framed_pose import FramedPose

# RViz reports a moved pose for a mere click, and a finger on the button moves the mouse by a
# pixel. At the default zoom, these are a little over one pixel along an arrow or a ring.
_CLICK_METRES, _CLICK_RADIANS = 0.003, math.radians(1.5)
# Longer than a frame of a slow RViz, and shorter than the node's default `timeout`.
_PAUSE_SECONDS = 0.15
# A grab ends after this long without feedback, since RViz may die or its release may be lost.
_ABANDONED_SECONDS = 5.0


class _Grab(NamedTuple):
    reported: FramedPose  # Where RViz had the handle.
    home: FramedPose  # Where it belonged.


class Drag:
    """A target is the handle's true place plus the mouse's move, never RViz's own pose.

    So a nudge stays a nudge when RViz's picture is late, or its 32-bit numbers are too coarse.
    """

    def __init__(self) -> None:
        self._grab: _Grab | None = None
        self._last_reported: FramedPose | None = None  # None until it is more than a click.
        self._heard_at = self._moved_at = -math.inf
        self._unfinished: FramedPose | None = None

    @property
    def held(self) -> bool:
        return self._grab is not None

    def release(self) -> None:
        self._grab = self._last_reported = None

    def cancel(self) -> None:
        """Let go, and send nothing more."""
        self.release()
        self._unfinished = None

    def move(self, now: float, reported: FramedPose, home: FramedPose) -> FramedPose | None:
        """The target for the pose that RViz reports, if it calls for one. The first one grabs."""
        self._heard_at = now
        if self._grab is None:
            self._grab = _Grab(reported, home)
        start, base = self._grab
        if not reported.frame == start.frame == base.frame == home.frame:
            self.release()
            return None
        shift = [new - old for old, new in zip(start.point(), reported.point(), strict=True)]
        turn = floats.multiply(reported.orientation, floats.conjugate(start.orientation))
        angle = floats.angle_between(start.orientation, reported.orientation)
        is_click = math.hypot(*shift) < _CLICK_METRES and angle < _CLICK_RADIANS
        if reported == self._last_reported or (is_click and self._last_reported is None):
            return None
        position = base.position and tuple(a + b for a, b in zip(base.position, shift, strict=True))
        orientation = floats.normalize(floats.multiply(turn, base.orientation))
        self._last_reported, self._moved_at = reported, now
        self._unfinished = FramedPose(base.frame, orientation, position)
        return self._unfinished

    def finish(self, now: float) -> FramedPose | None:
        """The last target, once, when the mouse has let go or paused: that stream is over."""
        if now - self._heard_at > _ABANDONED_SECONDS:
            self.release()
        if self.held and now - self._moved_at < _PAUSE_SECONDS:
            return None
        last, self._unfinished = self._unfinished, None
        return last
