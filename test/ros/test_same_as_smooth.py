"""The node and `quat-interp smooth` make the same motion of the same messages."""

import math

import numpy as np
import pytest
from geometry_msgs.msg import QuaternionStamped
from nav_msgs.msg import Odometry
from rclpy.serialization import serialize_message
from sensor_msgs.msg import Imu

from quat_interp.cli.main import main
from quat_interp.recordings import read_recording
from support import ros_motion as m
from support.ros_simulation import Simulation

rosbag2 = pytest.importorskip("rosbags.rosbag2", reason="bags need rosbags")
typesys = pytest.importorskip("rosbags.typesys")
pytest.importorskip("mcap", reason="bags need mcap")

FIRST, INTERVAL, COUNT = 8.0, 0.1, 9


def odometry(row):
    """In turn: only the linear twist is filled in; one half is marked unknown; then the other."""
    message, seconds = m.headed(Odometry(child_frame_id="base"), "/odom"), row * INTERVAL
    m.fill(message.pose.pose.orientation, m.yaw(math.degrees(0.8 * seconds)))
    m.fill(message.pose.pose.position, (0.3 * seconds, 0, 0))
    m.fill(message.twist.twist.linear, (0.3, -0.1, 0))
    if row % 3:
        m.fill(message.twist.twist.angular, (0, 0, 0.5))
    message.twist.covariance[(0, 0, 21)[row % 3]] = (0.01, -1, -1)[row % 3]
    return message


def imu(row):
    """In turn: the rate is not filled in; it is given; it is marked unknown."""
    message = m.headed(Imu(), "imu_link")
    m.fill(message.orientation, m.yaw(4 * row))
    m.fill(message.angular_velocity, (0.2 * (row % 3), 0, 0.6 * (row % 3)))
    message.angular_velocity_covariance[0] = (0, 0, -1)[row % 3]
    return message


def smoothed_from_a_bag(folder, messages):
    store = typesys.get_typestore(typesys.Stores.ROS2_HUMBLE)
    kind = type(messages[0])
    with rosbag2.Writer(folder / "bag", version=9) as bag:
        name = f"{kind.__module__.split('.')[0]}/msg/{kind.__name__}"
        connection = bag.add_connection("/targets", name, typestore=store)
        for message in messages:
            bag.write(connection, m.stamp_ns(message), serialize_message(message))
    output = str(folder / "out.csv")
    assert main(["smooth", str(folder / "bag"), "-o", output, "--mode", "predict"]) == 0
    return read_recording(output)


@pytest.mark.parametrize(("topic", "make"), [("target_odom", odometry), ("target_imu", imu)])
def test_the_same_messages_give_the_same_motion(start, tmp_path, topic, make):
    messages = [make(row) for row in range(COUNT)]
    for row, message in enumerate(messages):
        # Just after a tick, so that both take it between the same two.
        message.header.stamp = m.stamp(FIRST + row * INTERVAL + bool(row) * 1e-9)
    expected = smoothed_from_a_bag(tmp_path, messages)

    simulation = Simulation(rig := start(use_sim_time=True, mode="predict"))
    simulation.ticks = output = rig.record(QuaternionStamped, "smoothed_orientation")
    targets = rig.publisher(type(messages[0]), topic)
    for _ in range(2):  # By then the node has looked at the graph, and found us.
        rig.diagnosis()
    targets.publish(messages[0])
    simulation.go_to(FIRST)
    for message in messages[1:]:
        simulation.run(INTERVAL)
        targets.publish(message)
    simulation.run((expected.stamps_ns[-1] * 1e-9) - simulation.now)

    assert [m.stamp_ns(each) for each in output.messages] == expected.stamps_ns.tolist()
    orientations = [m.parts(each)[0] for each in output.messages]
    assert abs(m.turns(orientations, expected.orientations)).max() < 1e-6
    if topic == "target_odom":
        rig.until(lambda: len(simulation.poses) == len(expected))
        positions = [m.parts(each)[1] for each in simulation.poses.messages]
        assert abs(np.subtract(positions, expected.positions)).max() < 1e-6
