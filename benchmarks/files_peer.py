"""The script people write to resample a TUM file: `python files_peer.py IN OUT RATE`."""

import sys

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

if __name__ == "__main__":
    rows = np.loadtxt(sys.argv[1])
    times = rows[:, 0]
    new_times = times[0] + np.arange(0, times[-1] - times[0], 1 / float(sys.argv[3]))
    orientations = Slerp(times, Rotation.from_quat(rows[:, 4:]))(new_times).as_quat()
    positions = [np.interp(new_times, times, axis) for axis in rows[:, 1:4].T]
    np.savetxt(sys.argv[2], np.column_stack([new_times, *positions, orientations]))
