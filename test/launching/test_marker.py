"""The marker node beside the real node, with this process doing what RViz does."""

import time

import pytest

pytest.importorskip("interactive_markers", reason="needs an installed ROS 2")

from geometry_msgs.msg import PoseStamped
from visualization_msgs.msg import InteractiveMarkerFeedback as Feedback
from visualization_msgs.msg import InteractiveMarkerUpdate, MarkerArray

from support.ros_motion import assert_safe, is_at, numbers, pose, stamp_ns, yaw
from support.ros_rig import LATCHED, Rig


@pytest.fixture
def rig(network):
    with Rig(network) as rig:
        marker = rig.spawn("-m", "quat_interp.ros.tools.marker_node")
        yield rig
        assert marker.stop() == 0 and "Traceback" not in marker.log, marker.log


def test_a_drag_moves_the_output_and_a_click_does_not(rig):
    outputs = rig.record(PoseStamped, "smoothed_pose")
    feedback = rig.publisher(Feedback, "target_marker/feedback")
    assert rig.node.count_publishers("target_pose") == 0

    def send(event_type, degrees):
        at = pose(yaw(degrees), (degrees / 100, 0, 0))
        event = Feedback(header=at.header, pose=at.pose, event_type=event_type)
        event.marker_name, event.client_id = "target", "rviz"
        feedback.publish(event)
        rig.sleep(0.02)

    def click():
        for event_type in (Feedback.MOUSE_DOWN, Feedback.MOUSE_UP):
            send(Feedback.POSE_UPDATE, 0)
            send(event_type, 0)

    rig.until(lambda: rig.node.count_publishers("target_pose"), meanwhile=click)
    targets = rig.record(PoseStamped, "target_pose", LATCHED)
    for _ in range(5):
        click()
    assert len(targets) == len(outputs) == 0

    send(Feedback.MOUSE_DOWN, 0)
    for degrees in range(1, 41):
        send(Feedback.POSE_UPDATE, degrees)
    send(Feedback.MOUSE_UP, 40)
    rig.until(lambda: is_at(outputs.last, yaw(40), (0.4, 0, 0)))
    assert_safe(outputs.messages)
    assert abs(stamp_ns(targets.last) * 1e-9 - time.time()) < 60


def test_the_marker_sits_on_the_output_and_a_trail_fades_behind_it(rig):
    updates = rig.record(InteractiveMarkerUpdate, "target_marker/update")
    trail = rig.record(MarkerArray, "smoothed_trail")
    targets = rig.publisher(PoseStamped, "target_pose")
    for x in (1.0, 1.5):
        targets.publish(pose(yaw(90), (x, 0, 0), frame="base"))
        rig.until(lambda x=x: trail.last and trail.last.markers and _tip(trail.last)[0] == x)
    rig.until(lambda: updates.last.poses[0].pose.position.x == 1.5)
    assert updates.last.poses[0].header.frame_id == "base"
    origin, x_axis = trail.last.markers
    assert numbers(x_axis.points[-1]) == pytest.approx((1.5, 0.2, 0))
    alphas = [color.a for color in origin.colors]
    assert alphas == sorted(alphas) and (alphas[0], alphas[-1]) == (0, 1)
    assert len(alphas) == len(origin.points) and origin.header.frame_id == "base"


def _tip(trail):
    return numbers(trail.markers[0].points[-1])


def test_the_output_is_read_only_while_somebody_watches(rig):
    rig.until(lambda: rig.node.count_publishers("smoothed_trail"))
    rig.sleep(0.6)
    assert rig.node.count_subscribers("smoothed_pose") == 0
    watcher = rig.node.create_subscription(MarkerArray, "smoothed_trail", lambda _: None, 1)
    rig.until(lambda: rig.node.count_subscribers("smoothed_pose") == 1)
    rig.node.destroy_subscription(watcher)
    rig.until(lambda: rig.node.count_subscribers("smoothed_pose") == 0)
