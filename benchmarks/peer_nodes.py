"""The two nodes that people write by hand, as well as they reasonably would.

Each slerps from where it is to the newest target over the stream's interval, on an rclpy timer,
and publishes the pose and its transform (or, fed on target_tf, every body's transform).
Neither limits, checks or reports anything.

python -m benchmarks.peer_nodes (plain | scipy) --ros-args -p rate:=1000
"""

import math
import sys

from geometry_msgs.msg import PoseStamped, TransformStamped
from rclpy.node import Node

from quat_interp.ros.process import run
from tf2_msgs.msg import TFMessage


class PlainTrack:
    """A precomputed slerp in pure Python, written into messages that are reused."""

    def __init__(self, child, q, p):
        self.q, self.p = q, p
        self.pose, self.transform = PoseStamped(), TransformStamped(child_frame_id=child)
        self.pose.header.frame_id = "world"
        self.transform.header = self.pose.header
        self.pose.pose.orientation = self.transform.transform.rotation

    def retarget(self, q, p):
        dot = sum(a * b for a, b in zip(self.q, q, strict=True))
        self.angle = max(math.acos(min(abs(dot), 1.0)), 1e-9)
        self.scale = 1 / math.sin(self.angle)
        self.ends = (*self.q, *(q if dot >= 0 else [-part for part in q]), *self.p, *p)

    def transform_at(self, t, stamp):
        ax, ay, az, aw, bx, by, bz, bw, x0, y0, z0, x1, y1, z1 = self.ends
        a, b = math.sin((1 - t) * self.angle) * self.scale, math.sin(t * self.angle) * self.scale
        self.q = a * ax + b * bx, a * ay + b * by, a * az + b * bz, a * aw + b * bw
        self.p = x0 + t * (x1 - x0), y0 + t * (y1 - y0), z0 + t * (z1 - z0)
        message = self.transform
        message.header.stamp = stamp
        q, p = message.transform.rotation, message.transform.translation
        q.x, q.y, q.z, q.w = self.q
        p.x, p.y, p.z = self.p
        return message

    def pose_from(self, transform):
        p = self.pose.pose.position
        p.x, p.y, p.z = self.p
        return self.pose


class ScipyTrack:
    """SciPy's Slerp, built once for each target, and new messages on each tick."""

    def __init__(self, child, q, p):
        from scipy.spatial import transform

        self.scipy, self.child, self.q, self.p = transform, child, q, p

    def retarget(self, q, p):
        self.slerp = self.scipy.Slerp([0, 1], self.scipy.Rotation.from_quat([self.q, q]))
        self.ends = list(zip(self.p, p, strict=True))

    def transform_at(self, t, stamp):
        self.q = self.slerp(t).as_quat().tolist()
        self.p = [start + t * (end - start) for start, end in self.ends]
        message = TransformStamped(child_frame_id=self.child)
        message.header.stamp, message.header.frame_id = stamp, "world"
        q, p = message.transform.rotation, message.transform.translation
        q.x, q.y, q.z, q.w = self.q
        p.x, p.y, p.z = self.p
        return message

    def pose_from(self, transform):
        message = PoseStamped(header=transform.header)
        message.pose.orientation = transform.transform.rotation
        message.pose.position.x, message.pose.position.y, message.pose.position.z = self.p
        return message


class HandWritten(Node):
    INTERVAL_NS = 100_000_000

    def __init__(self, track_type):
        super().__init__("hand_written")
        self.track_type, self.tracks, self.started_ns = track_type, {}, 0
        self.poses = self.create_publisher(PoseStamped, "smoothed_pose", 10)
        self.transforms = self.create_publisher(TFMessage, "/tf", 100)
        self.create_subscription(PoseStamped, "target_pose", self.on_pose, 10)
        self.create_subscription(TFMessage, "target_tf", self.on_transforms, 10)
        self.create_timer(1 / self.declare_parameter("rate", 100).value, self.tick)

    def on_pose(self, message):
        self.started_ns = self.get_clock().now().nanoseconds
        self.retarget("smoothed", message.pose.orientation, message.pose.position)

    def on_transforms(self, message):
        self.started_ns = self.get_clock().now().nanoseconds
        for each in message.transforms:
            child = each.child_frame_id + "_smoothed"
            self.retarget(child, each.transform.rotation, each.transform.translation)

    def retarget(self, child, q, p):
        q, p = (q.x, q.y, q.z, q.w), (p.x, p.y, p.z)
        if child not in self.tracks:
            self.tracks[child] = self.track_type(child, q, p)
        self.tracks[child].retarget(q, p)

    def tick(self):
        if not self.tracks:
            return
        now = self.get_clock().now()
        t, stamp = min((now.nanoseconds - self.started_ns) / self.INTERVAL_NS, 1.0), now.to_msg()
        transforms = [track.transform_at(t, stamp) for track in self.tracks.values()]
        if "smoothed" in self.tracks:
            self.poses.publish(self.tracks["smoothed"].pose_from(transforms[0]))
        self.transforms.publish(TFMessage(transforms=transforms))


def spin(node, stop):
    """As rclpy.spin does it: a timeout would cost the executor a timer on each call."""
    from rclpy.executors import SingleThreadedExecutor

    executor = SingleThreadedExecutor()
    executor.add_node(node)
    while not stop.asked:
        executor.spin_once()
    return 0


if __name__ == "__main__":
    chosen = {"plain": PlainTrack, "scipy": ScipyTrack}[sys.argv[1]]
    sys.exit(run(lambda: HandWritten(chosen), sys.argv[2:], spin))
