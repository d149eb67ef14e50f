"""The engine: targets in, smooth poses out. It imports no ROS and reads no clock."""

from .gate import TargetRefused
from .params_file import read_params_file
from .path_gate import MAX_WAYPOINTS
from .pose import Sample
from .settings import SETTINGS, SettingError, Settings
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
