# A camera gimbal: a level horizon, and starts and stops soft enough to watch.
/**:
  ros__parameters:
    rate: 200.0
    tf_rate: 50.0
    mode: slerp
    keep_level: true
    max_angular_velocity: 2.0
    max_angular_acceleration: 6.0
    max_angular_jerk: 60.0
