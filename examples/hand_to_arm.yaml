# A 30 Hz hand tracker drives an arm controller that wants poses at 1 kHz:
#
#   ros2 launch quat_interp interp.launch.py params_file:=examples/hand_to_arm.yaml \
#       target_pose:=/hand/pose smoothed_pose:=/arm/command
/**:
  ros__parameters:
    rate: 1000.0
    tf_rate: 50.0
    mode: predict             # Least lag. Use slerp if the arm must never pass the hand.
    parent_frame: base_link   # Hand poses in another frame are transformed into this one.
    start_frame: tool0        # Nothing is sent until tf says where the arm is.
    max_angular_velocity: 1.5
    max_angular_acceleration: 10.0
    max_angular_jerk: 300.0
    max_linear_velocity: 0.75
    max_linear_acceleration: 5.0
    max_linear_jerk: 150.0
    max_target_distance: 3.0  # A tracker glitch further off than this is refused.
