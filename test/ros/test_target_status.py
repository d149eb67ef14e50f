"""A sender can tell what became of its goal, and a stream is not answered target by target."""

import pytest
from action_msgs.msg import GoalStatus
from nav_msgs.msg import Path

from quat_interp.ros.bodies.outcomes import Outcome, Outcomes
from quat_interp.ros.wire.targets import Target
from support.ros_motion import headed, is_at, path, pose, yaw
from support.ros_simulation import Simulation

SUCCEEDED, CANCELED, ABORTED = (
    GoalStatus.STATUS_SUCCEEDED,
    GoalStatus.STATUS_CANCELED,
    GoalStatus.STATUS_ABORTED,
)


def test_goals_and_paths_succeed_are_replaced_or_are_refused(start):
    simulation = Simulation(rig := start(use_sim_time=True))
    statuses, paths = rig.record(GoalStatus, "target_status"), rig.publisher(Path, "target_path")
    simulation.send(0)
    simulation.begin(1.0)

    def answers_are(*expected):
        simulation.run_until(lambda: len(statuses) >= len(expected))
        simulation.run(0.25)
        assert [(s.goal_info.stamp, s.status) for s in statuses.drain()[0]] == [
            (message.header.stamp, status) for message, status in expected
        ]

    def sent(message, publisher=simulation.targets):
        publisher.publish(headed(message, message.header.frame_id, simulation.now))
        simulation.run(0.05)
        return message

    simulation.run(0.25)
    statuses.clear()  # The first may have gone out before we were discovered.
    first, second = sent(pose(yaw(90))), sent(pose(yaw(20)))
    answers_are((first, CANCELED), (second, SUCCEEDED))
    good, bad = sent(pose(yaw(60))), sent(pose((0, 0, 0, 0)))
    answers_are((bad, ABORTED), (good, SUCCEEDED))
    answers_are((sent(path([(0, 60), (0.5, 40)]), paths), SUCCEEDED))
    mixed = path([(0, 40), (0.5, 0)])
    mixed.poses[1].header.frame_id = "other"
    answers_are((sent(mixed, paths), ABORTED))
    answers_are((sent(pose(yaw(0), frame="nowhere")), ABORTED))
    assert is_at(simulation.poses.last, yaw(40))

    cut_short = sent(path([(0, 40), (5, 0)]), paths)
    simulation.go_to(0.5)  # As a bag that loops.
    answers_are((cut_short, ABORTED))


@pytest.mark.parametrize("outcome", [None, Outcome.SUCCEEDED, Outcome.FAILED])
@pytest.mark.parametrize("gap_ms", [1, 33, 190])
def test_a_stream_is_answered_only_at_its_ends(gap_ms, outcome):
    outcomes, sent = Outcomes(), []
    times_ns = range(10**9, 10**9 + 100 * gap_ms * 10**6, gap_ms * 10**6)
    for now_ns in times_ns:
        outcomes.hear(now_ns)
        outcomes.begin(Target(b"", now_ns, yaw(0)))
        if outcome:
            outcomes.end(outcome)
        sent += outcomes.take(now_ns)
    assert len(sent) <= 2
    outcomes.end(Outcome.SUCCEEDED)
    assert outcomes.take(now_ns + 200_000_000)[-1] == (now_ns, outcome or Outcome.SUCCEEDED)


def test_a_sender_that_awaits_each_answer_gets_each():
    outcomes, answers, is_awaited = Outcomes(), 0, False
    for now_ns in range(10**9, 2 * 10**9, 10**7):
        if not is_awaited:
            outcomes.hear(now_ns)
            outcomes.add(now_ns, Outcome.SUCCEEDED)
        is_awaited = not outcomes.take(now_ns)
        answers += not is_awaited
    assert answers == 14  # Three in every 0.23 s.


def test_a_target_that_is_sent_again_does_not_replace_itself():
    outcomes = Outcomes()
    for _ in range(2):
        outcomes.begin(Target(b"", 5, yaw(0)))
    assert not outcomes.unsent
