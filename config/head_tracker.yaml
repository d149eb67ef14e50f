# An IMU or head tracker that drives a display or a frame, not a motor: least lag, with limits
# above anything a head or hand does.
/**:
  ros__parameters:
    rate: 250.0
    mode: predict
    smoothness: 0.5  # Nearly the least error, with much less shaking than 0.
    timeout: 0.25
    max_angular_velocity: 30.0
    max_angular_acceleration: 1000.0
    max_angular_jerk: 100000.0
    max_linear_velocity: 8.0
    max_linear_acceleration: 200.0
    max_linear_jerk: 20000.0
