# A learned policy that sends overlapping chunks of stamped poses on target_path.
# Send each chunk's gripper positions on target_gripper_path.
# Set start_frame, parent_frame and the workspace as for arm.yaml.
/**:
  ros__parameters:
    rate: 500.0
    tf_rate: 50.0
    mode: timed
    path_blend: 1.0  # A chunk's length in seconds. Evens out the chunks' disagreement.
    max_angular_velocity: 2.0
    max_angular_acceleration: 15.0
    max_angular_jerk: 500.0
    max_linear_velocity: 1.0
    max_linear_acceleration: 8.0
    max_linear_jerk: 250.0
    max_target_distance: 3.0
