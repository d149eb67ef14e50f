"""Physical outcomes, from an arm's log. All are in SI units."""

import numpy as np

from . import blocked, pick, teleoperation
from .policy import PICK


def speed(log):
    return np.linalg.norm(np.gradient(log.tool, log.time, axis=0), axis=1)


def peak_force(log):
    return log.force.max()


def tracking_error(log):
    """The RMS distance from the tool to its command."""
    return np.sqrt(np.mean(np.sum((log.tool - log.command) ** 2, axis=1)))


def clutch_travel(log):
    """How far the tool strays from when the clutch goes out until 0.8 s after it is back in."""
    begin, end = teleoperation.CLUTCH_OUT_NS / 1e9, teleoperation.CLUTCH_IN_NS / 1e9 + 0.8
    positions = log.tool[(begin <= log.time) & (log.time <= end)]
    return np.linalg.norm(positions - positions[0], axis=1).max()


def speed_on_release(log):
    return speed(log)[log.time >= blocked.RELEASE_NS / 1e9].max()


def distance_off_path(log):
    """The furthest that the tool gets from the straight legs of the pick."""
    corners = np.array(PICK)[:, 1:4]
    distances = []
    for start, leg in zip(corners, np.diff(corners, axis=0), strict=False):
        if leg.any():
            along = np.clip((log.tool - start) @ leg / (leg @ leg), 0, 1)
            distances.append(np.linalg.norm(log.tool - start - np.outer(along, leg), axis=1))
    return np.min(distances, axis=0).max()


def grip_miss(log):
    """How far the tool is from the grasp when the gripper is first told to close."""
    return np.linalg.norm(log.tool[np.argmax(log.gripper > 0.5)] - pick.GRASP)


def cube_lift(log):
    return log.cube[-1, 2] - log.cube[0, 2]
