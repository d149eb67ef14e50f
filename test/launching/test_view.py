"""The markers that interp_marker draws beside the real node, and the RViz config for them."""

import math

import pytest
import yaml

pytest.importorskip("rclpy")

from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, QuaternionStamped
from nav_msgs.msg import Odometry, Path
from sensor_msgs.msg import Imu
from visualization_msgs.msg import Marker, MarkerArray

from quat_interp.ros.frames import view_frame
from quat_interp.ros.tools.view.drawing import Canvas
from quat_interp.ros.tools.view.framed_pose import FramedPose
from quat_interp.ros.tools.view.scene import BodyPicture, Picture
from support.installing import CHECKOUT
from support.ros_motion import (
    frames_in,
    headed,
    is_at,
    numbers,
    pose,
    quaternion,
    tf,
    transform,
    yaw,
)
from support.ros_rig import BEST_EFFORT, LATCHED, Rig
from tf2_msgs.msg import TFMessage

MARKER = ("-m", "quat_interp.ros.tools.marker_node")
CONFIG = yaml.safe_load((CHECKOUT / "config/interp.rviz").read_text())["Visualization Manager"]
DISPLAYS = {display["Class"].partition("/")[2]: display for display in CONFIG["Displays"]}
TOPIC = DISPLAYS["MarkerArray"]["Topic"]["Value"]


def watch(rig):
    rig.spawn(*MARKER)
    return rig.record(MarkerArray, TOPIC)


def drawn(pictures, namespace):
    markers = pictures.last.markers if pictures.last else []
    return [m for m in markers if m.ns == namespace and m.action == Marker.ADD]


def shows(pictures, namespace, orientation, position):
    poses = (PoseStamped(pose=marker.pose) for marker in drawn(pictures, namespace))
    return any(is_at(each, orientation, position, within=1e-6) for each in poses)


def test_the_config_shows_the_markers_in_the_view_frame_and_can_drag():
    assert CONFIG["Global Options"]["Fixed Frame"] == view_frame("/") != view_frame("/left")
    assert DISPLAYS["MarkerArray"]["Enabled"] and DISPLAYS["InteractiveMarkers"]["Enabled"]
    assert CONFIG["Tools"][0]["Class"] == "rviz_default_plugins/Interact"


def test_the_labels_keep_apart_wherever_the_target_is():
    for centimetres in range(-60, 61):
        target = FramedPose("base", position=(0, 0, centimetres / 100))
        markers = Canvas().draw(Picture("base", BodyPicture(FramedPose("base"), target))).markers
        first, second = (marker for marker in markers if marker.ns == "labels")
        assert abs(first.pose.position.z - second.pose.position.z) > 2 * first.scale.z


def as_odometry(message):
    odometry = Odometry(header=message.header)
    odometry.pose.pose = message.pose
    return odometry


def with_covariance(message):
    return PoseWithCovarianceStamped(header=message.header, pose=as_odometry(message).pose)


SENT = pose(yaw(90), (1, 2, 3), frame="base")
INPUTS = {
    "target_pose": (SENT, (1, 2, 3)),
    "target_pose_with_covariance": (with_covariance(SENT), (1, 2, 3)),
    "target_odom": (as_odometry(SENT), (1, 2, 3)),
    "target_orientation": (quaternion(yaw(90), frame="base"), (0, 0, 0)),
    "target_imu": (headed(Imu(orientation=SENT.pose.orientation), "sensor"), (0, 0, 0)),
    "target_tf": (tf(transform("cup", yaw(90), (1, 2, 3), frame="base")), (1, 2, 3)),
}


@pytest.mark.parametrize("topic", INPUTS)
def test_every_input_is_drawn_and_the_view_moves_to_its_frame(network, topic):
    message, (x, y, z) = INPUTS[topic]
    frame = "world" if topic == "target_imu" else "base"
    with Rig(network) as rig:
        pictures = watch(rig)
        static = rig.record(TFMessage, "tf_static", LATCHED)
        sender = rig.publisher(type(message), topic, BEST_EFFORT)
        outline = rig.until(
            lambda: shows(pictures, "output", yaw(90), (x, y, z)) and drawn(pictures, "target"),
            meanwhile=lambda: sender.publish(message),
        )[0]
        assert outline.header.frame_id == frame
        assert numbers(outline.points[0]) == pytest.approx((x, y + 0.144, z)), "its nose"
        leaf = view_frame(rig.namespace)
        rig.until(lambda: [t.header.frame_id for t in frames_in(static, leaf)][-1:] == [frame])


def test_a_turn_on_the_spot_leaves_a_trail_that_rviz_will_blend(network):
    with Rig(network, start_orientation="[0,0,0,1]", max_angular_velocity=0.1) as rig:
        pictures = watch(rig)
        sender = rig.publisher(QuaternionStamped, "target_orientation")
        rig.until(lambda: sender.get_subscription_count() == 2)
        sender.publish(quaternion(yaw(170)))
        (trail,) = rig.until(
            lambda: [m for m in drawn(pictures, "trail") if m.colors[0].a < 0.1 < m.colors[-1].a]
        )
        alphas = [color.a for color in trail.colors]
        assert len(alphas) == len(trail.points) and alphas == sorted(alphas)
        assert alphas[-1] < 0.99, "RViz takes the last point's word for the whole line"


def test_a_path_is_drawn_until_it_has_been_travelled(network):
    with Rig(network, start_orientation="[0,0,0,1]", start_position="[0,0,0]") as rig:
        pictures = watch(rig)
        sender = rig.publisher(Path, "target_path")
        rig.until(lambda: sender.get_subscription_count() == 2 and drawn(pictures, "output"))
        rig.call("hold")
        poses = [pose(yaw(0), (step / 10, step % 2 / 10, 0), at=step / 2) for step in range(5)]
        path = headed(Path(poses=poses))
        line, *_ = rig.until(
            lambda: drawn(pictures, "path"), meanwhile=lambda: sender.publish(path), every=0.5
        )
        assert [point.x for point in line.points][-4:] == pytest.approx([0.1, 0.2, 0.3, 0.4])
        rig.call("resume")
        rig.until(lambda: shows(pictures, "output", yaw(0), (0.4, 0, 0)))
        rig.until(lambda: not drawn(pictures, "path"))
        history = [marker for picture in pictures.messages for marker in picture.markers]
        assert any(m.ns == "path" and m.action == Marker.DELETE for m in history)


def test_bad_targets_are_not_drawn_and_do_not_stop_the_picture(network):
    with Rig(network) as rig:
        pictures = watch(rig)
        poses, paths = rig.publisher(PoseStamped, "target_pose"), rig.publisher(Path, "target_path")
        rig.until(lambda: poses.get_subscription_count() == paths.get_subscription_count() == 2)
        for bad in (
            pose((0, 0, 0, 0)),
            pose(yaw(0), (math.nan, 0, 0)),
            pose(yaw(0), (1e300, 0, 0)),
        ):
            for sender, message in ((poses, bad), (paths, Path(poses=[bad])), (paths, Path())):
                sender.publish(message)
                count = len(pictures) + 3
                rig.until(lambda count=count: len(pictures) > count)
        assert {m.ns for picture in pictures.messages for m in picture.markers} <= {"caption"}


def test_the_output_is_read_only_while_somebody_watches(network):
    with Rig(network) as rig:
        marker = rig.spawn(*MARKER)
        rig.until(lambda: rig.node.count_publishers(TOPIC))
        rig.sleep(0.6)
        assert rig.node.count_subscribers("smoothed_pose") == 0
        watcher = rig.node.create_subscription(MarkerArray, TOPIC, lambda _: None, 1)
        rig.until(lambda: rig.node.count_subscribers("smoothed_pose") == 1)
        rig.node.destroy_subscription(watcher)
        rig.until(lambda: rig.node.count_subscribers("smoothed_pose") == 0)
        assert marker.stop() == 0 and "Traceback" not in marker.log, marker.log


def test_a_caption_keeps_its_lines_and_has_spaces_narrower_than_a_letter_is_high():
    (marker,) = Canvas().draw(Picture("base", caption="No target yet")).markers
    assert marker.text == "No target yet" and 0 < marker.scale.x < marker.scale.z
