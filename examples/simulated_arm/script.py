"""Made-up motion for the hand and the policy."""

import numpy as np

from quat_interp.rotation import from_euler


def pose_at(keyframes, time):
    """Ease from rest to rest through rows of: seconds, x, y, z, yaw in degrees."""
    times, *columns = np.transpose(keyframes)
    rows = np.arange(len(times))
    row, part = divmod(np.interp(time, times, rows), 1)
    eased = row + part**3 * (10 - 15 * part + 6 * part**2)
    *position, yaw = (float(np.interp(eased, rows, column)) for column in columns)
    return from_euler((0, 0, yaw), degrees=True), tuple(position)
