"""The `interp_marker` executable: a 6-DOF marker in RViz that sets the target, and the trail."""

import argparse
import math
import sys
import time
from collections.abc import Sequence
from typing import Any

from geometry_msgs.msg import PoseStamped, Quaternion
from interactive_markers import InteractiveMarkerServer
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from std_msgs.msg import Header
from visualization_msgs.msg import InteractiveMarker, MarkerArray
from visualization_msgs.msg import InteractiveMarkerControl as Control
from visualization_msgs.msg import InteractiveMarkerFeedback as Feedback

from .. import process
from ..inlet import Inlet
from .demo_publisher import TARGET_QOS
from .marker_trail import Trail

_NAME = "target"
_DRAW_RATE = 30
_TRAIL_SECONDS = 3
_RELEASED_SECONDS = 0.5  # Time for the output to set off after the last drag.


class MarkerNode(Node):
    """Reads the output only while somebody watches, so that otherwise it need not be published."""

    def __init__(self, frame: str) -> None:
        super().__init__("quat_interp_marker")
        self._server = InteractiveMarkerServer(self, "target_marker")
        self._server.insert(_six_axis_marker(frame), feedback_callback=self._on_feedback)
        self._server.applyChanges()
        self._trail = Trail(_DRAW_RATE * _TRAIL_SECONDS)
        self._trail_publisher = self.create_publisher(MarkerArray, "smoothed_trail", 1)
        self._targets: Any = None
        self._outputs: Inlet | None = None
        self._previous_pose: Any = None
        self._touched_at: float | None = None  # Set until the output has reached the marker.
        self._dragged_to: Any = None
        self._held = False
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._draw_timer = self.create_timer(1 / _DRAW_RATE, self._draw, clock=steady)
        self._draw_timer.cancel()
        self.create_timer(0.25, self._look_for_watchers, clock=steady)

    def destroy_node(self) -> None:
        self._server.shutdown()
        super().destroy_node()

    def _on_feedback(self, feedback: Feedback) -> None:
        if self._targets is None:  # Until now we were no source, and must not look like a rival.
            self._targets = self.create_publisher(PoseStamped, "target_pose", TARGET_QOS)
        if self._touched_at is None:
            self._dragged_to = feedback.pose
        self._touched_at = time.monotonic()
        if feedback.event_type in (Feedback.MOUSE_DOWN, Feedback.MOUSE_UP):
            self._held = feedback.event_type == Feedback.MOUSE_DOWN
        if feedback.pose != self._dragged_to:  # RViz also reports a pose for a mere click.
            self._dragged_to = feedback.pose
            # RViz's own stamp may be zero or old.
            stamp = self.get_clock().now().to_msg()
            header = Header(stamp=stamp, frame_id=feedback.header.frame_id)
            self._targets.publish(PoseStamped(header=header, pose=feedback.pose))

    def _look_for_watchers(self) -> None:
        shown = (self._trail_publisher, self._server.update_pub)
        watched = any(publisher.get_subscription_count() for publisher in shown)
        if watched and self._outputs is None:
            self._outputs = Inlet(self, PoseStamped, "smoothed_pose", 1, "best_effort")
            self._draw_timer.reset()
        elif not watched and self._outputs is not None:
            self._draw_timer.cancel()
            self._outputs.close()
            self._outputs = None
            self._trail.clear()
            self._held = False

    def _draw(self) -> None:
        for data, _ in self._outputs.take() if self._outputs else ():
            output = deserialize_message(data, PoseStamped)
            self._keep_marker_on(output)
            if self._trail_publisher.get_subscription_count():
                self._trail.add(output)
                self._trail_publisher.publish(self._trail.markers())

    def _keep_marker_on(self, output: PoseStamped) -> None:
        """So that a drag starts where the robot is, and a touch does not send it far."""
        at_rest, self._previous_pose = output.pose == self._previous_pose, output.pose
        if self._touched_at is not None:
            just_touched = time.monotonic() - self._touched_at < _RELEASED_SECONDS
            if self._held or just_touched or not at_rest:
                return
            self._touched_at = None
        if output.pose != self._server.get(_NAME).pose:
            self._server.setPose(_NAME, output.pose, Header(frame_id=output.header.frame_id))
            self._server.applyChanges()


def _six_axis_marker(frame: str) -> InteractiveMarker:
    marker = InteractiveMarker(header=Header(frame_id=frame), name=_NAME, scale=0.3)
    # A control acts along its own x axis; RViz draws the arrows and rings.
    half = math.sqrt(0.5)
    x_turned_to = {
        "x": Quaternion(),
        "y": Quaternion(z=half, w=half),
        "z": Quaternion(y=-half, w=half),
    }
    marker.controls = [
        Control(name=f"{verb}_{axis}", interaction_mode=mode, orientation=orientation)
        for axis, orientation in x_turned_to.items()
        for verb, mode in (("move", Control.MOVE_AXIS), ("rotate", Control.ROTATE_AXIS))
    ]
    return marker


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="interp_marker", description=__doc__)
    parser.add_argument(
        "--frame", default="world", help="where the marker waits for an output (default: world)"
    )
    parser.add_argument("--ros-args", nargs=argparse.REMAINDER, default=[], help="as for any node")
    args = parser.parse_args(argv)
    return process.run(lambda: MarkerNode(args.frame), ["--ros-args", *args.ros_args])


if __name__ == "__main__":
    sys.exit(main())
