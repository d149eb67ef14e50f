"""Smooth orientations and poses at a fixed rate from slow or irregular targets.

`Smoother` is the node's engine without ROS. The rest of the maths is in `quat_interp.rotation`.
"""

from .motion import Sample, SettingError, Smoother, SmootherBatch, TargetRefused
from .rotation import Slerp, nlerp, resample, slerp

__all__ = [
    "Sample",
    "SettingError",
    "Slerp",
    "Smoother",
    "SmootherBatch",
    "TargetRefused",
    "nlerp",
    "resample",
    "slerp",
]
