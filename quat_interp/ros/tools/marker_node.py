"""The `interp_marker` executable: draws the node's targets and output in RViz, with a handle."""

import argparse
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from geometry_msgs.msg import TransformStamped
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from visualization_msgs.msg import MarkerArray

from tf2_msgs.msg import TFMessage

from ...settings.params_file import NODE_NAME
from .. import process
from ..frames import DEFAULT_PARENT, view_frame
from .view.drawing import Canvas
from .view.framed_pose import FramedPose
from .view.listener import Listener
from .view.node_settings import NodeSettings
from .view.scene import Scene

if TYPE_CHECKING:
    from .view.handle import Handle

_DRAW_RATE = 30  # RViz's own default.
_SURVEY_SECONDS = 0.25  # How soon a new watcher or sender is noticed.
_SETTINGS_SECONDS = 1.0  # How soon a restarted node's settings are.


class MarkerNode(Node):
    """Listens only while somebody watches, so that otherwise the output need not be published."""

    def __init__(self, frame: str, node_name: str) -> None:
        super().__init__("quat_interp_marker")
        self._default_frame, self._parent = frame, ""
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._static_tf = self.create_publisher(TFMessage, "/tf_static", latched)
        self._put_view_on(frame)
        self._markers = self.create_publisher(MarkerArray, "interp_markers", 1)
        self._canvas, self._scene = Canvas(), Scene(frame, self._now())
        self._listener: Listener | None = None
        self._node_settings = NodeSettings(self, node_name)
        self._handle: Handle | None = None
        if find_spec("interactive_markers"):
            from .view import handle

            self._handle = handle.Handle(self, self._on_dragged)
        else:
            self.get_logger().warning("Install interactive_markers to drag targets in RViz")
        steady = Clock(clock_type=ClockType.STEADY_TIME)  # Goes on when /clock pauses.
        self._draw_timer = self.create_timer(1 / _DRAW_RATE, self._draw, clock=steady)
        self._draw_timer.cancel()
        self.create_timer(_SURVEY_SECONDS, self._survey, clock=steady)
        self.create_timer(_SETTINGS_SECONDS, self._node_settings.ask, clock=steady)

    def destroy_node(self) -> None:
        if self._handle:
            self._handle.close()
        super().destroy_node()

    def _now(self) -> float:
        return float(self.get_clock().now().nanoseconds * 1e-9)

    def _survey(self) -> None:
        handle = self._handle
        watched = self._markers.get_subscription_count() or (handle and handle.is_watched)
        if watched and self._listener is None:
            self._scene = Scene(self._default_frame, self._now())
            self._listener = Listener(self, self._scene, self._is_from_handle)
            self._draw_timer.reset()
        elif not watched and self._listener:
            self._draw_timer.cancel()
            self._listener.close()
            self._listener = None
            if handle:
                handle.place(None, steered=False)
        if self._listener:
            self._listener.survey()

    def _draw(self) -> None:
        if self._listener is None:
            return
        now, scene = self._now(), self._scene
        scene.keep_time(now)
        scene.settings = self._node_settings.settings
        self._listener.listen(now)
        picture = scene.picture(now)
        self._put_view_on(picture.frame)
        if self._handle:
            self._handle.place(picture.handle, picture.steered)
        if self._markers.get_subscription_count():
            self._markers.publish(self._canvas.draw(picture))

    def _is_from_handle(self, target: FramedPose) -> bool:
        return self._handle is not None and self._handle.has_sent(target)

    def _on_dragged(self, target: FramedPose) -> None:
        self._scene.hear_target(self._now(), target, dragged=True)

    def _put_view_on(self, parent: str) -> None:
        leaf = view_frame(self.get_namespace())
        if parent not in (self._parent, leaf):
            self._parent = parent
            transform = TransformStamped(child_frame_id=leaf)
            transform.header.frame_id = parent
            self._static_tf.publish(TFMessage(transforms=[transform]))


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="interp_marker", description=__doc__)
    parser.add_argument(
        "--frame",
        default=DEFAULT_PARENT,
        help="the frame shown until the node has one (default: %(default)s)",
    )
    parser.add_argument(
        "--node", default=NODE_NAME, help="the name of the node to show (default: %(default)s)"
    )
    parser.add_argument("--ros-args", nargs=argparse.REMAINDER, default=[], help="as for any node")
    args = parser.parse_args(argv)
    return process.run(lambda: MarkerNode(args.frame, args.node), ["--ros-args", *args.ros_args])


if __name__ == "__main__":
    sys.exit(main())
