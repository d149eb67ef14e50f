"""The names of the node's relative topics, for code that must not import ROS."""

INPUTS = (
    "target_pose",
    "target_orientation",
    "target_imu",
    "target_odom",
    "target_path",
    "target_tf",
)
OUTPUTS = ("smoothed_pose", "smoothed_orientation", "smoothed_twist", "settled")
