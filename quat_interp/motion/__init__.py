"""The engine: targets in, smooth poses out. It imports no ROS and reads no clock."""

from ..settings import SETTINGS, SettingError, Settings, read_params_file
from .gate import TargetRefused
from .path_gate import MAX_WAYPOINTS
from .pose import Sample
from .smoother import Smoother, Status

__all__ = [
    "MAX_WAYPOINTS",
    "SETTINGS",
    "Sample",
    "SettingError",
    "Settings",
    "Smoother",
    "Status",
    "TargetRefused",
    "read_params_file",
]
