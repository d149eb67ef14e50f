"""The engine: targets in, smooth poses out. It imports no ROS and reads no clock."""

from ..settings import SETTINGS, SettingError, Settings, read_params_file
from .batch import Samples, SmootherBatch
from .intake.checks import TargetRefused
from .intake.path_checks import MAX_WAYPOINTS
from .sample import Sample, Status
from .smoother import Smoother

__all__ = [
    "MAX_WAYPOINTS",
    "SETTINGS",
    "Sample",
    "Samples",
    "SettingError",
    "Settings",
    "Smoother",
    "SmootherBatch",
    "Status",
    "TargetRefused",
    "read_params_file",
]
