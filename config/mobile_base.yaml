# A mobile base's localisation: fills in between slow fixes and eases their corrections.
# The limits must be above what the base can do, or the output falls behind it.
# For AMCL:
#
#   ros2 launch quat_interp interp.launch.py params_file:=mobile_base \
#       target_pose_with_covariance:=/amcl_pose
/**:
  ros__parameters:
    rate: 50.0
    mode: predict
    smoothness: 2.0  # Half the jerk, for a quarter more error.
    timeout: 1.5
    max_angular_velocity: 3.0
    max_angular_acceleration: 10.0
    max_angular_jerk: 100.0
    max_linear_velocity: 3.0
    max_linear_acceleration: 5.0
    max_linear_jerk: 50.0
