"""Trajectory files and ROS 2 bags: reading, tidying, resampling and writing."""

from .reading import read_recording, read_stamps
from .recording import Recording, RecordingError
from .writing import write_recording

__all__ = ["Recording", "RecordingError", "read_recording", "read_stamps", "write_recording"]
