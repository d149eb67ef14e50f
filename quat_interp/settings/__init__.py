"""The settings: one table, the readers of its values, and params files."""

from .checked import SETTINGS, Settings, find_setting
from .params_file import read_params_file
from .setting import Setting, SettingError

__all__ = ["SETTINGS", "Setting", "SettingError", "Settings", "find_setting", "read_params_file"]
