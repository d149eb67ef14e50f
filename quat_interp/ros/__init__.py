"""The ROS 2 node. It translates messages to and from the engine and keeps the time."""
