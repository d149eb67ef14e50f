"""Keeps the output near the robot's own pose."""

from math import inf
from typing import Any

import numpy as np

from ...rotation import floats
from ..engine import Engine
from ..sample import Sample

# A wait ends once the robot is within this share of the distance that began it.
_CAUGHT_UP = 0.8
# A robot that has come this much nearer, as a share of that distance, is still on its way.
_PROGRESS = 0.02


class Robot:
    def __init__(self) -> None:
        self.pose: tuple[Any, Any] = None, None
        self.is_far = self.is_awaited = False
        self._nearest, self._progressed = inf, 0.0  # Since the output has been left alone.

    def watch(self, engine: Engine, now: float, sample: Sample, is_idle: bool) -> bool:
        """Judge the output. True if something else has moved the robot.

        `is_idle`: the output rests, and is on hold or has no targets coming.
        """
        settings = engine.settings
        allowed = settings.max_tracking_angle, settings.max_tracking_distance
        pose, velocities = sample[1:3], sample[3:5]
        ways = _ways(pose, self.pose)
        shares = [
            np.hypot.reduce(way) / most if most else 0.0
            for way, most in zip(ways, allowed, strict=True)
        ]
        threshold = _CAUGHT_UP if self.is_far else 1.0
        self.is_far = max(shares) > threshold
        # A move that leads back towards the robot is let through, or nothing could free it.
        self.is_awaited = self.is_far and any(
            share > threshold and (np.dot(way, wish) <= 0.0 or np.dot(way, velocity) < 0.0)
            for share, way, wish, velocity in zip(
                shares, ways, _ways(pose, engine.aim()), velocities, strict=True
            )
        )
        if not is_idle or max(shares) < self._nearest - _PROGRESS:
            self._nearest, self._progressed = max(shares) if is_idle else inf, now
        has_left = self._nearest <= 1.0 or now - self._progressed > settings.timeout
        return is_idle and max(shares) > 1.0 and has_left


def _ways(pose: tuple[Any, Any], other: tuple[Any, Any]) -> list[Any]:
    turn = floats.rotvec_between(pose[0], other[0])
    if pose[1] is None or other[1] is None:
        return [turn, (0.0, 0.0, 0.0)]
    return [turn, tuple(b - a for a, b in zip(pose[1], other[1], strict=True))]
