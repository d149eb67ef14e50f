"""The handle beside the real node, with this process doing what RViz does."""

import pytest
import yaml

pytest.importorskip("interactive_markers", reason="needs an installed ROS 2")

from geometry_msgs.msg import PoseStamped, QuaternionStamped
from visualization_msgs.msg import InteractiveMarkerFeedback as Feedback
from visualization_msgs.msg import InteractiveMarkerUpdate
from visualization_msgs.srv import GetInteractiveMarkers

from support.installing import CHECKOUT
from support.ros_motion import assert_safe, is_at, pose, quaternion, stamp_ns, tf, transform, yaw
from support.ros_rig import LATCHED, Rig
from tf2_msgs.msg import TFMessage

CONFIG = yaml.safe_load((CHECKOUT / "config/interp.rviz").read_text())["Visualization Manager"]
KEY = "Interactive Markers Namespace"
(SERVER,) = (display[KEY] for display in CONFIG["Displays"] if KEY in display)
START = {"start_orientation": "[0,0,0,1]", "start_position": "[0.5,0,0]"}


class Mouse:
    def __init__(self, rig):
        self._rig = rig
        rig.spawn("-m", "quat_interp.ros.tools.marker_node")
        rig.record(InteractiveMarkerUpdate, f"{SERVER}/update")
        self._feedback = rig.publisher(Feedback, f"{SERVER}/feedback")
        service = f"{SERVER}/get_interactive_markers"
        self._client = rig.node.create_client(GetInteractiveMarkers, service)
        rig.until(self._client.service_is_ready)

    def handle(self):
        """The interactive marker, or None while there is none."""
        client = self._client
        client.call_async(GetInteractiveMarkers.Request())
        answer = self._rig.until(lambda: client.handle.take_response(client.srv_type.Response)[1])
        return next(iter(answer.markers), None)

    def is_on(self, orientation, position):
        handle = self.handle()
        return handle and is_at(PoseStamped(pose=handle.pose), orientation, position)

    def drag(self, poses):
        self._rig.sleep(1.1)  # The server ignores a new client during a marker's first second.
        events = [(Feedback.POSE_UPDATE, poses[0]), (Feedback.MOUSE_DOWN, poses[0])]
        events += [(Feedback.POSE_UPDATE, each) for each in poses]
        for event_type, at in [*events, (Feedback.MOUSE_UP, poses[-1])]:
            event = Feedback(header=at.header, pose=at.pose, event_type=event_type)
            event.marker_name, event.client_id = "target", "rviz"
            self._feedback.publish(event)
            self._rig.sleep(0.02)


def along_x(start, end, orientation=(0, 0, 0, 1), **header):
    steps = (start + (end - start) * step / 20 for step in range(21))
    return [pose(orientation, (x, 0, 0), **header) for x in steps]


def test_a_drag_moves_the_output_and_a_click_does_not(network):
    with Rig(network, **START) as rig:
        mouse = Mouse(rig)
        rig.until(lambda: mouse.is_on(yaw(0), (0.5, 0, 0)))
        assert rig.node.count_publishers("target_pose") == 0
        mouse.drag(along_x(0.5, 0.50002))
        targets = rig.record(PoseStamped, "target_pose", LATCHED)
        outputs = rig.record(PoseStamped, "smoothed_pose")
        mouse.drag(along_x(0.5, 0.50002))
        assert len(targets) == 0

        mouse.drag(along_x(0.5, 0.7))
        rig.until(lambda: is_at(outputs.last, yaw(0), (0.7, 0, 0)))
        assert_safe(outputs.messages)
        rig.until(lambda: stamp_ns(targets.last) == 0, "the end of the stream")
        *_, last, end = targets.messages
        assert stamp_ns(last) > 0 and last.pose == end.pose
        assert "stopped" not in rig.diagnosis(lambda report: report["stale"] == "true")["message"]


def test_on_hold_the_handle_stays_where_resume_will_go(network):
    with Rig(network, **START) as rig:
        mouse, outputs = Mouse(rig), rig.record(PoseStamped, "smoothed_pose")
        rig.until(mouse.handle)
        mouse.drag(along_x(0.5, 0.6))
        rig.until(lambda: is_at(outputs.last, yaw(0), (0.6, 0, 0)))
        rig.call("hold")
        mouse.drag(along_x(0.6, 0.8))
        rig.sleep(1.5)
        assert mouse.is_on(yaw(0), (0.8, 0, 0)) and is_at(outputs.last, yaw(0), (0.6, 0, 0))
        rig.call("resume")
        rig.until(lambda: is_at(outputs.last, yaw(0), (0.8, 0, 0)))
        rig.call("reset")
        rig.until(lambda: not mouse.handle() and not rig.node.count_publishers("target_pose"))


def test_the_handle_starts_on_the_robot_and_a_nudge_stays_near_it(network):
    with Rig(network, parent_frame="base", start_frame="tool0") as rig:
        mouse, outputs = Mouse(rig), rig.record(PoseStamped, "smoothed_pose")
        rig.sleep(3)
        assert mouse.handle() is None
        robot = rig.publisher(TFMessage, "tf_static", LATCHED)
        robot.publish(tf(transform("tool0", yaw(90), (0.77, 0, 0), frame="base")))
        rig.until(lambda: mouse.is_on(yaw(90), (0.77, 0, 0)))
        mouse.drag(along_x(0, 0.02, frame="base"))  # As an RViz whose picture is out of date.
        rig.until(lambda: is_at(outputs.last, yaw(90), (0.79, 0, 0)))
        assert max(abs(m.pose.position.x - 0.77) for m in outputs.messages) < 0.021


def test_an_output_with_no_position_gets_rings_that_give_it_none(network):
    with Rig(network) as rig:
        mouse, poses = Mouse(rig), rig.record(PoseStamped, "smoothed_pose")
        outputs = rig.record(QuaternionStamped, "smoothed_orientation")
        sender = rig.publisher(QuaternionStamped, "target_orientation")
        rig.until(lambda: outputs.last, meanwhile=lambda: sender.publish(quaternion(yaw(90))))
        rig.until(lambda: mouse.is_on(yaw(90), (0, 0, 0)))
        assert {control.name[:-2] for control in mouse.handle().controls} == {"rotate"}
        mouse.drag([pose(yaw(degrees)) for degrees in range(90, 111)])
        rig.until(lambda: is_at(outputs.last, yaw(110)))
        assert len(poses) == 0
