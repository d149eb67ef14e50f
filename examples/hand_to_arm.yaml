# A 30 Hz hand tracker drives an arm controller that wants poses at 1 kHz:
#
#   ros2 launch quat_interp interp.launch.py params_file:=examples/hand_to_arm.yaml \
#       target_pose:=/hand/pose smoothed_pose:=/arm/command engage:=/hand/clutch
#
# The arm moves as the hand moves, from wherever each of them is. While the clutch is false the arm
# stays put, so that the hand can be brought back.
#
# After a start or a restart, the arm stays put until the clutch is heard true. A clutch that is
# already down counts if it is published continuously or latched; otherwise release it and press it
# again. After ~/hold, ~/resume ends the hold only once the clutch is true.
/**:
  ros__parameters:
    rate: 1000.0
    tf_rate: 50.0
    mode: predict             # Least lag. Use slerp if the arm must never pass the hand.
    parent_frame: base_link   # Hand poses in another frame are transformed into this one.
    start_frame: tool0        # The output starts at the arm, and waits for it if it is blocked.
    relative: true
    position_scale: 1.0       # Lower it for fine work.
    workspace_min: [0.2, -0.5, 0.02]  # 20 mm above a table at z = 0. Measure your own.
    workspace_max: [0.8, 0.5, 0.8]
    reject_outliers: true
    stop_when_stale: true     # If the tracker dies, the commands end and the arm's watchdog acts.
                              # With predict the arm first runs on (about 60 mm at 0.5 m/s), and
                              # after `timeout` moves back to the last target; slerp does not.
    max_angular_velocity: 1.5
    max_angular_acceleration: 10.0
    max_angular_jerk: 300.0
    max_linear_velocity: 0.75
    max_linear_acceleration: 5.0
    max_linear_jerk: 150.0
    max_target_distance: 3.0  # A target further than this from the output is refused.
