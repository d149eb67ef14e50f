"""The names of the node's relative topics, for code that must not import ROS."""

# What starts the output.
TARGETS = (
    "target_pose",
    "target_pose_with_covariance",
    "target_orientation",
    "target_imu",
    "target_odom",
    "target_path",
    "target_twist",
    "target_tf",
)
INPUTS = (*TARGETS, "target_gripper", "target_gripper_path", "engage")
# What a robot may follow.
COMMANDS = (
    "smoothed_pose",
    "smoothed_orientation",
    "smoothed_twist",
    "smoothed_setpoint",
    "smoothed_gripper",
)
OUTPUTS = (*COMMANDS, "settled", "target_status")
