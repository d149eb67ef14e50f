from geometry_msgs.msg import Pose, PoseStamped
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Imu

from support.ros_motion import frames_in, is_at, pose, tf, transform, yaw
from support.ros_rig import BEST_EFFORT, LATCHED
from tf2_msgs.msg import TFMessage


def test_both_kinds_of_publisher_are_heard_and_no_message_counts_twice(start):
    rig = start()
    poses = rig.record(PoseStamped, "smoothed_pose", QoSProfile(depth=10))
    lossy = rig.publisher(PoseStamped, "target_pose", BEST_EFFORT)
    rig.until(lambda: is_at(poses.last, yaw(10)), meanwhile=lambda: lossy.publish(pose(yaw(10))))

    reliable = rig.publisher(PoseStamped, "target_pose")
    rig.until(lambda: reliable.get_subscription_count() == 2)
    reliable.publish(pose(yaw(15)))
    rig.until(lambda: is_at(poses.last, yaw(15)))
    for _ in range(20):
        reliable.publish(pose((0, 0, 0, 0)))
        rig.sleep(0.005)
    reliable.publish(pose(yaw(20)))
    rig.until(lambda: is_at(poses.last, yaw(20)))
    assert rig.diagnosis()["refused"] == "20"
    assert "Cannot receive" not in rig.log
    rig.diagnosis()
    assert rig.log.count(f"Receiving best-effort on {rig.namespace}/target_pose") == 1


def test_publisher_of_the_wrong_type_is_named(start):
    rig = start()
    rig.publisher(Pose, "target_pose", wait=False)
    rig.until_logged("it sends geometry_msgs/msg/Pose, not geometry_msgs/msg/PoseStamped")


def test_a_publisher_on_the_wrong_input_is_told_the_right_one(start):
    rig = start("-r", "target_pose:=imu")
    rig.publisher(Imu, "imu", BEST_EFFORT, wait=False)
    rig.until_logged("not geometry_msgs/msg/PoseStamped. The input for that type is target_imu")
    assert f"Waiting for a target on {rig.namespace}/imu\n" in rig.log
    assert "Receiving best-effort" not in rig.log


def test_latched_goal_sent_before_the_node_and_mismatches_named(start):
    rig = start(target_durability="transient_local", target_reliability="reliable")
    latched = rig.publisher(PoseStamped, "target_pose", LATCHED, wait=False)
    latched.publish(pose(yaw(25)))
    poses = rig.record(PoseStamped, "smoothed_pose", BEST_EFFORT)
    rig.until(lambda: is_at(poses.last, yaw(25)))

    rig.publisher(PoseStamped, "target_pose", wait=False)
    rig.until_logged(f"publisher on {rig.namespace}/target_pose: its QoS durability")
    rig.node.create_subscription(PoseStamped, "smoothed_pose", lambda _: None, LATCHED)
    rig.until_logged("smoothed_pose will receive nothing: its QoS durability")
    rig.diagnosis(lambda report: "target_durability" in report["message"])


def test_best_effort_publisher_is_heard_on_a_name_that_is_itself_remapped(start):
    rig = start("-r", "target_tf:=markers", "-r", "markers:=elsewhere")
    output, lossy = rig.record(TFMessage, "tf"), rig.publisher(TFMessage, "markers", BEST_EFFORT)
    message = tf(transform("cup", yaw(5)))
    rig.until(lambda: frames_in(output, "cup_smoothed"), meanwhile=lambda: lossy.publish(message))


def test_qos_overrides_of_an_output_are_honoured_and_other_nodes_are_ignored(start):
    overrides = {
        "qos_overrides./arm_command.publisher.reliability": "best_effort",
        "qos_overrides./scan.subscription.depth": 1,
    }
    rig = start("-r", "smoothed_pose:=/arm_command", **overrides)

    def ours():
        publishers = rig.node.get_publishers_info_by_topic("/arm_command")
        return [each for each in publishers if each.node_namespace == rig.namespace]

    assert rig.until(ours)[0].qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT
    rig.until_logged("Ignoring qos_overrides./scan.subscription.depth")
