"""A publisher or subscriber in a process of its own, for tests to kill, stop or drown in.

python -m support.ros_actor (swing RATE | listen) --ros-args ...
"""

import math
import sys
import time

import rclpy
from geometry_msgs.msg import PoseStamped
from rclpy.serialization import serialize_message

from support.ros_motion import pose, yaw
from tf2_msgs.msg import TFMessage


def swing(node, rate):
    """Swing 40 degrees either way every two seconds."""
    publisher = node.create_publisher(PoseStamped, "target_pose", 10)
    sines = [math.sin(2 * math.pi * i / 2000) for i in range(2000)]
    cycle = [serialize_message(pose(yaw(40 * sine), (0.1 * sine, 0, 0))) for sine in sines]
    start, sent = time.monotonic(), 0
    while rclpy.ok():
        publisher.publish(cycle[int(time.time() * 1000) % 2000])
        sent += 1
        if (wait := start + sent / rate - time.monotonic()) > 0:
            time.sleep(wait)


def listen(node):
    node.create_subscription(PoseStamped, "smoothed_pose", lambda _: print("heard", flush=True), 10)
    node.create_subscription(TFMessage, "/tf", lambda _: None, 100)
    rclpy.spin(node)


if __name__ == "__main__":
    rclpy.init()
    actor = rclpy.create_node(sys.argv[1])
    if sys.argv[1] == "swing":
        swing(actor, float(sys.argv[2]))
    else:
        listen(actor)
