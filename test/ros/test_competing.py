"""Two senders of one target, and two nodes on one output: found by their messages alone."""

import math
import random
import signal

import pytest
from geometry_msgs.msg import PoseStamped, QuaternionStamped

from quat_interp.ros.health.competing_sources import CompetingSources
from quat_interp.ros.wire.targets import Target
from support.ros_motion import pose, quaternion, tf, transform, yaw
from support.ros_rig import NODE
from tf2_msgs.msg import TFMessage

WARNING = "Several sources send targets"


def ever_competing(*senders, numbered=False, seconds=20):
    """Each sender is (rate, x at a time, first second, last second). The graph lists two."""
    sent = sorted(
        (index / rate + 0.001 * order, index, x)
        for order, (rate, x, first, last) in enumerate(senders)
        for index in range(round(first * rate), round(min(last, seconds) * rate))
    )
    sources, found = CompetingSources(), False
    for at, index, x in sent:
        info = {"publication_sequence_number": index + 1 if numbered else None}
        sources.note(at, "/pose", 2, info, Target(b"", 0, yaw(0), (x(at), 0.0, 0.0)))
        found |= bool(sources.topics(at))
    assert not sources.topics(seconds + 6)
    return found


@pytest.mark.parametrize("numbered", [False, True])
@pytest.mark.parametrize("rates", [(30, 30), (100, 10), (200, 1), (10, 7)])
@pytest.mark.parametrize("apart", [0.1, 2.0])
def test_two_senders_are_found(numbered, rates, apart):
    def swing(at):
        return 0.02 * math.sin(at)

    first, second = (rates[0], swing, 0, 20), (rates[1], lambda at: swing(at) + apart, 0, 20)
    assert ever_competing(first, second, numbered=numbered)


@pytest.mark.parametrize("numbered", [False, True])
@pytest.mark.parametrize("noise", [0, 0.001, 0.02])
@pytest.mark.parametrize("rate", [3, 100])
def test_one_sender_at_a_time_is_not_though_noisy_and_restarting(numbered, noise, rate):
    draw = random.Random(1).gauss

    def swing(at):
        return 0.1 * math.sin(3 * at) + draw(0, noise)

    restarts = [(rate, swing, first, first + 9) for first in range(0, 60, 10)]
    assert not ever_competing(*restarts, numbered=numbered, seconds=60)


def test_without_numbers_senders_that_agree_are_left_alone():
    assert not ever_competing((30, lambda at: 0.0, 0, 20), (30, lambda at: 0.001, 0, 20))


@pytest.mark.parametrize(
    ("kind", "topic", "make"),
    [(PoseStamped, "target_pose", pose), (QuaternionStamped, "target_orientation", quaternion)],
)
def test_competing_sources_are_named(start, kind, topic, make):
    rig = start()
    first, second = rig.publisher(PoseStamped, "target_pose"), rig.publisher(kind, topic)

    def both():
        first.publish(pose(yaw(0)))
        second.publish(make(yaw(1)))

    report = rig.diagnosis(lambda report: WARNING in report["message"], meanwhile=both)
    assert f"tester on {rig.namespace}/{topic}" in report["message"]
    assert rig.log.count(WARNING) == 1


def test_two_senders_on_target_tf_compete_only_over_the_same_frame(start):
    rig = start()
    first, second = (rig.publisher(TFMessage, "target_tf") for _ in range(2))

    def send(other):
        first.publish(tf(transform("cup", yaw(0)), transform("cup", yaw(0))))
        second.publish(tf(transform(other, yaw(0), (0.3, 0, 0))))

    for _ in range(2):
        rig.diagnosis(lambda report: report["bodies"] == "2", meanwhile=lambda: send("plate"))
    assert WARNING not in rig.log
    rig.until_logged(f"{WARNING} for 'cup_smoothed'", meanwhile=lambda: send("cup"))


def test_silent_dead_and_unrelated_publishers_raise_no_warning(start):
    rig = start(rate=500)
    poses = rig.record(PoseStamped, "smoothed_pose")
    rig.publisher(PoseStamped, "target_pose")
    rig.publisher(PoseStamped, "smoothed_pose", wait=False)
    robot = rig.publisher(TFMessage, "tf", wait=False)
    killed = rig.spawn("-m", "support.ros_actor", "swing", 50)
    rig.until_count(poses, 100)
    killed.stop(signal.SIGKILL)
    rig.spawn("-m", "support.ros_actor", "swing", 50)
    wheel = tf(transform("wheel", yaw(0), frame="smoothed"))
    rig.diagnosis(lambda report: report["settled"] == "false")
    for _ in range(3):
        rig.diagnosis(meanwhile=lambda: robot.publish(wheel))
    assert WARNING not in rig.log and "Another node" not in rig.log


def test_a_second_node_on_the_same_topic_and_frame_is_reported(start):
    rig = start()
    twin = rig.spawn(*NODE, "--ros-args", "-r", "__node:=twin")
    targets = rig.publisher(PoseStamped, "target_pose")
    rig.until(lambda: targets.get_subscription_count() == 2)
    targets.publish(pose(yaw(0)))
    rig.until_logged(f"Another node also publishes {rig.namespace}/smoothed_pose")
    rig.until_logged("Another node also publishes the frame 'smoothed'")
    twin.stop(signal.SIGKILL)  # The graph goes on listing it.
    rig.diagnosis(lambda report: "Another node" not in report["message"])
