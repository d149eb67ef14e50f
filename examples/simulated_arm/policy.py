"""Stands in for a learned policy: it sees how far the pick has got, and plans the next second."""

from typing import NamedTuple

import numpy as np

from .script import pose_at

PICK = [
    (0.0, 0.45, 0.0, 0.25, 0),
    (1.2, 0.5, 0.2, 0.12, 30),  # Over the cube.
    (1.6, 0.5, 0.2, 0.01, 30),  # Around it.
    (2.0, 0.5, 0.2, 0.01, 30),
    (2.8, 0.5, 0.2, 0.15, 30),
]
GRIP_TIME = 1.6
STEP, CHUNK_LENGTH, NOISE = 0.05, 20, 0.001  # Seconds, poses, metres on each axis.


class Waypoint(NamedTuple):
    stamp_ns: int
    orientation: tuple
    position: np.ndarray
    gripper: tuple


class Policy:
    def __init__(self):
        self._step, self._random = 0, np.random.default_rng(0)

    def chunk(self, now_ns, tool_position):
        self._step = self._step_nearest(tool_position)
        offset = self._random.normal(0, NOISE, 3)  # Each chunk disagrees a little with the last.
        waypoints = []
        for ahead in range(1, CHUNK_LENGTH + 1):
            time = (self._step + ahead) * STEP
            orientation, position = pose_at(PICK, time)
            stamp_ns, gripper = now_ns + round(ahead * STEP * 1e9), (float(time >= GRIP_TIME),)
            waypoints.append(Waypoint(stamp_ns, orientation, position + offset, gripper))
        return waypoints

    def _step_nearest(self, position):
        """The last step, of the next few, that is about as near to the tool as any."""
        steps = self._step + np.arange(CHUNK_LENGTH // 2)
        planned = np.array([pose_at(PICK, step * STEP)[1] for step in steps])
        distances = np.linalg.norm(planned - position, axis=1)
        return steps[distances < distances.min() + NOISE][-1]
