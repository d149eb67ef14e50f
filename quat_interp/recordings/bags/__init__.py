"""Poses in ROS bags, read and written without ROS."""

from ..recording import missing_extra

try:
    import mcap  # noqa: F401
    import rosbags.typesys  # noqa: F401
except ImportError:
    raise missing_extra("rosbags mcap", "bags", "bags") from None
