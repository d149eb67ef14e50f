rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 20000000000
  files:
  - duration:
      nanoseconds: 20000000000
    message_count: 5
    path: folder.mcap
    starting_time:
      nanoseconds_since_epoch: 5123456789
  message_count: 5
  relative_file_paths:
  - folder.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 5123456789
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 5
    topic_metadata:
      name: /pose
      offered_qos_profiles: ''
      serialization_format: cdr
      type: geometry_msgs/msg/PoseStamped
      type_description_hash: 
        RIHS01_10f3786d7d40fd2b54367835614bff85d4ad3b5dab62bf8bca0cc232d73b4cd8
  version: 8
