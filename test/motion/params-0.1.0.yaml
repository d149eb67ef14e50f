# Every setting of release 0.1.0. Users keep such files, so this one never changes.
/**:
  ros__parameters:
    rate: 500
    tf_rate: auto
    mode: timed
    duration: 0
    easing: linear
    delay: auto
    timeout: 0.5
    limits: true
    max_angular_velocity: 2.5
    max_angular_acceleration: 17
    max_angular_jerk: 500
    max_linear_velocity: 1.5
    max_linear_acceleration: 9
    max_linear_jerk: 250
    start_orientation: [0.0, 0.0, 0.6, 0.8]
    start_position: [0.3, 0.0, 0.5]
    start_frame: none
    keep_level: false
    reject_outliers: false
    outlier_angle: 0.35
    outlier_distance: 0.2
    input_norm_tolerance: 0.1
    max_target_distance: 1000
    precision: float64
    nlerp_threshold: auto
    renormalize_period: auto
    renormalize_tolerance: auto
    tf2_check_period: 1
    tf2_check_tolerance: auto
    parent_frame: auto
    child_frame: smoothed
    target_reliability: auto
    target_durability: volatile
    body_frames: ["marker_*"]
    body_suffix: _smoothed
    body_timeout: 5
    max_bodies: 1000
