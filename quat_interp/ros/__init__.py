"""The ROS 2 node. It translates messages to and from the engine and keeps the time.

A target comes in through `transport`, is decoded by `wire`, and is handed by `routing` to one of
the `bodies`. `loop` steps their engines and publishes. `health` watches from another thread.
"""
