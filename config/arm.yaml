# A robot arm's Cartesian controller, fed by teleoperation or goals.
# Set start_frame to the tool frame and parent_frame to the base, so that the first move begins
# where the arm really is, and the output waits for an arm that is blocked.
# Check the limits against your arm's data sheet.
/**:
  ros__parameters:
    rate: 1000.0
    tf_rate: 50.0
    mode: slerp
    max_angular_velocity: 1.5
    max_angular_acceleration: 10.0
    max_angular_jerk: 300.0
    max_linear_velocity: 0.75
    max_linear_acceleration: 5.0
    max_linear_jerk: 150.0
    max_target_distance: 3.0
    reject_outliers: true
    # A blocked arm presses with its stiffness times this. Keep it above the arm's usual lag:
    # max_tracking_distance: 0.03
    # A box in parent_frame that the tool never leaves. Measure your own:
    # workspace_min: [0.2, -0.5, 0.02]
    # workspace_max: [0.8, 0.5, 0.8]
