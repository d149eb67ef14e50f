"""The engine: targets in, smooth poses out. It imports no ROS and reads no clock."""
