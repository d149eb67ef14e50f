"""The `interp_demo` executable: publishes slow targets for the node to smooth."""

import argparse
import sys
from collections.abc import Sequence
from functools import partial

from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion, QuaternionStamped
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.time import Time
from std_msgs.msg import Header

from ...recordings import read_recording
from .. import process
from ..frames import DEFAULT_PARENT
from ..transport.target_topics import TARGET_QOS
from .demo_motion import DEMO_RATE, BuiltInMotion, DemoTarget, Playback


class DemoPublisher(Node):
    """Starts once somebody listens, and ends with the recording unless it loops."""

    def __init__(self, recording: str | None, rate: str, frame: str, loop: bool = False) -> None:
        period = 1 / DEMO_RATE.parse(rate)
        self._motion: BuiltInMotion | Playback = BuiltInMotion()
        source = "the built-in motion"
        if recording is not None:
            rows = read_recording(recording)
            self._motion, source = Playback(rows), f"{recording}, {rows.summary()},"
        super().__init__("quat_interp_demo")
        self._frame, self._loop = frame, loop
        self._start_ns: int | None = None
        self.newest: DemoTarget | None = None
        self.published = 0
        self._exit_status = 0
        if self._motion.at(0).position is None:
            message_type, topic = QuaternionStamped, "target_orientation"
        else:
            message_type, topic = PoseStamped, "target_pose"
        self._publisher = self.create_publisher(message_type, topic, TARGET_QOS)
        self.create_timer(period, self._tick)
        self.get_logger().info(f"Playing {source} at {rate} Hz on {self._publisher.topic_name}")

    def serve(self, stop: process.Stop) -> int:
        self._stop = stop
        return process.spin(self, stop) or self._exit_status

    def _tick(self) -> None:
        now_ns = self.get_clock().now().nanoseconds
        if self._start_ns is None or now_ns < self._start_ns:
            if not (now_ns and self._publisher.get_subscription_count()):
                return
            self._start_ns, self.newest = now_ns, None
        elapsed_ns = now_ns - self._start_ns
        target = self._motion.at(elapsed_ns)
        if target != self.newest:
            self._publish(target, self._start_ns + target.time_ns)
        if elapsed_ns >= self._motion.duration_ns:
            self._start_ns = None
            if not self._loop:
                self._publisher.wait_for_all_acked(Duration(seconds=1))
                self._stop.ask()

    def _publish(self, target: DemoTarget, stamp_ns: int) -> None:
        header = Header(stamp=Time(nanoseconds=stamp_ns).to_msg(), frame_id=self._frame)
        x, y, z, w = target.orientation
        orientation = Quaternion(x=x, y=y, z=z, w=w)
        if target.position is None:
            self._publisher.publish(QuaternionStamped(header=header, quaternion=orientation))
        else:
            x, y, z = target.position
            pose = Pose(position=Point(x=x, y=y, z=z), orientation=orientation)
            self._publisher.publish(PoseStamped(header=header, pose=pose))
        self.newest = target
        self.published += 1


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="interp_demo", description="Publish moving targets.")
    parser.add_argument(
        "recording",
        nargs="?",
        help="a trajectory file, BAG:TOPIC or BAG:PARENT,CHILD; default: a built-in motion",
    )
    parser.add_argument("--rate", default=DEMO_RATE.shown_default, help="Hz (default: %(default)s)")
    parser.add_argument(
        "--frame", default=DEFAULT_PARENT, help="the targets' frame (default: %(default)s)"
    )
    parser.add_argument("--loop", action="store_true", help="start the recording again at its end")
    parser.add_argument("--ros-args", nargs=argparse.REMAINDER, default=[], help="as for any node")
    args = parser.parse_args(argv)
    make_node = partial(DemoPublisher, args.recording, args.rate, args.frame, args.loop)
    return process.run(make_node, ["--ros-args", *args.ros_args], DemoPublisher.serve)


if __name__ == "__main__":
    sys.exit(main())
