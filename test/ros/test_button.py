"""A button that has not been heard yet holds the output."""

import pytest
from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from quat_interp.ros.holds import Holds
from quat_interp.ros.transport.latched import LatchedReader
from support.ros_motion import is_at, pose, yaw
from support.ros_rig import LATCHED, NODE

START = {"start_orientation": [0, 0, 0, 1], "start_position": [0, 0, 0]}


def resume(rig):
    return rig.request(Trigger, "resume", Trigger.Request()).message


def restart(rig, *arguments):
    """A new node, which finds the rig's publishers already there."""
    assert rig.process.stop() == 0
    rig.process = rig.spawn(*NODE, *arguments)


def test_a_remapped_button_holds_from_the_start_and_resume_does_not_overrule_it(start):
    rig = start("-r", "engage:=clutch", relative=True, **START)
    poses, hand = (
        rig.record(PoseStamped, "smoothed_pose"),
        rig.publisher(PoseStamped, "target_pose"),
    )
    assert resume(rig) == f"Still holding, until {rig.namespace}/clutch is true"
    for step in range(21):
        hand.publish(pose(yaw(0), (step / 100, 0, 0)))
    text = f"Holding until {rig.namespace}/clutch is true"
    rig.diagnosis(lambda report: text in report["message"])
    rig.until_logged(text)
    assert not len(poses)
    rig.publisher(Bool, "clutch").publish(Bool(data=True))
    rig.until(lambda: poses.last, meanwhile=lambda: hand.publish(pose(yaw(0), (0.2, 0, 0))))
    rig.until_count(poses, 20)
    assert all(is_at(each, yaw(0), (0, 0, 0)) for each in poses.messages)


def test_a_restart_with_the_button_released_commands_nothing(start):
    rig = start()
    button, hand = rig.publisher(Bool, "engage"), rig.publisher(PoseStamped, "target_pose")
    button.publish(Bool(data=False))
    poses = rig.record(PoseStamped, "smoothed_pose")
    restart(rig)
    rig.until_logged("engage is true", meanwhile=lambda: hand.publish(pose(yaw(30))))
    assert "Still holding" in resume(rig) and not len(poses)
    button.publish(Bool(data=True))
    rig.until(lambda: is_at(poses.last, yaw(30)))


@pytest.mark.parametrize("is_down", [True, False])
def test_a_latched_button_is_taken_as_it_was_last_sent(start, is_down):
    rig = start()
    button, hand = rig.publisher(Bool, "engage", LATCHED), rig.publisher(PoseStamped, "target_pose")
    for is_pressed in (True, True, True, not is_down, is_down):
        button.publish(Bool(data=is_pressed))
    poses = rig.record(PoseStamped, "smoothed_pose")
    restart(rig)
    rig.until_logged("Waiting for a target")
    said = "Following" if is_down else "Waiting for the hold to end"
    rig.diagnosis(
        lambda report: report["message"].startswith(said),
        meanwhile=lambda: hand.publish(pose(yaw(30))),
    )
    assert bool(len(poses)) == is_down


def test_a_history_that_comes_in_parts_gives_only_its_last_message(monkeypatch):
    pressed, released = (b"1", {"source_timestamp": 1}), (b"0", {"source_timestamp": 2})
    parts = iter([[pressed], [], [released], [], []])

    class Replay:
        def __init__(self, *arguments):
            self.take = parts.__next__

    monkeypatch.setattr("quat_interp.ros.transport.latched.PolledSubscription", Replay)
    reader = LatchedReader(None, Bool, "engage")
    found = [reader.read(seconds) for seconds in (1.0, 1.02, 1.04, 1.2, 1.3)]
    assert found == [None, None, None, released, None]


def test_a_button_that_left_unheard_can_be_overruled_until_it_is_back():
    holds = Holds()
    holds.expect_button(has_sender=True)
    holds.resume(button_has_sender=True)
    assert holds.holding
    holds.resume(button_has_sender=False)
    assert not (holds.holding or holds.button_is_awaited)
    holds.expect_button(has_sender=True)
    assert holds.holding
    holds.hear_button(0, True, 0.5)
    holds.expect_button(has_sender=True)
    assert not holds.holding
