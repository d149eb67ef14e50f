"""A gripper value comes out at the pose that it was sent with, whichever message is first."""

import pytest
from nav_msgs.msg import Path
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from quat_interp import TargetRefused
from quat_interp.ros.bodies.gripper_pairing import GripperPairing
from quat_interp.ros.wire.targets import GripperPositions, Waypoints
from support.ros_motion import headed, parts, path_through, pose, stamp_ns, yaw
from support.ros_simulation import Simulation

MS = 10**6


@pytest.mark.parametrize("gripper_first", [False, True])
def test_it_closes_where_it_was_told_to_however_slow_the_limits(start, gripper_first):
    simulation = Simulation(rig := start(use_sim_time=True, max_linear_velocity=0.2))
    output, paths = rig.record(JointState, "smoothed_gripper"), rig.publisher(Path, "target_path")
    values = rig.publisher(JointState, "target_gripper")
    trajectories = rig.publisher(JointTrajectory, "target_gripper_path")
    simulation.send(0)
    simulation.begin(1.0)
    values.publish(JointState(name=["finger"], position=[0.08]))
    simulation.run_until(lambda: output.last)

    def place_where_it_becomes(value, *pairs):
        for publisher, message in reversed(pairs) if gripper_first else pairs:
            publisher.publish(message)
            simulation.run(0.03)
        simulation.run_until(lambda: output.last.position[0] == value)
        simulation.run(0.01)
        when = next(stamp_ns(each) for each in output.messages if each.position[0] == value)
        return next(parts(each)[1] for each in simulation.poses.messages if stamp_ns(each) == when)

    goal = pose(yaw(0), (0.2, 0, 0), at=simulation.now)
    closed = headed(JointState(name=["finger"], position=[0.01]), at=simulation.now)
    place = place_where_it_becomes(0.01, (simulation.targets, goal), (values, closed))
    assert place == pytest.approx((0.2, 0, 0), abs=0.003)

    path = path_through([(0.2, y, 0) for y in (0, 0.1, 0.2, 0.3)], 0.1, at=simulation.now)
    points = [JointTrajectoryPoint(positions=[value]) for value in (0.01, 0.01, 0.05, 0.05)]
    opening = JointTrajectory(header=path.header, joint_names=["finger"], points=points)
    place = place_where_it_becomes(0.05, (paths, path), (trajectories, opening))
    assert place == pytest.approx((0.2, 0.2, 0), abs=0.003)
    assert output.last.name == ["finger"] and "Refused" not in rig.log


def test_a_value_with_no_pose_of_its_own_comes_out_after_a_tenth_of_a_second():
    pairing = GripperPairing(pytest.fail)
    pairing.hear_values(0, GripperPositions(9, (), [(1.0,)]))
    assert not list(pairing.due(99 * MS, 5, awaits_tf=False))
    assert list(pairing.due(100 * MS, 5, awaits_tf=False)) == [(1.0,)]
    assert not pairing.is_waiting


def test_joints_are_put_in_one_order_and_others_are_refused():
    pairing = GripperPairing(pytest.fail)
    pairing.hear_values(0, GripperPositions(0, ("a", "b"), [(1, 2)]))
    pairing.hear_values(0, GripperPositions(0, ("b", "a"), [(4, 3)]))
    assert list(pairing.due(0, 0, awaits_tf=False)) == [(1, 2), (3, 4)]
    for names, row, reason in (
        (("a", "c"), (1, 2), r"\['a', 'c'\], but earlier messages had \['a', 'b'\]"),
        (("a", "b"), (1,), "one position for each"),
        ((), (), "one position for each"),
    ):
        with pytest.raises(TargetRefused, match=reason):
            pairing.hear_values(0, GripperPositions(0, names, [row]))


def test_a_gripper_path_that_fits_no_path_is_refused():
    reasons = []
    pairing, path = GripperPairing(reasons.append), Waypoints(b"", 7, [0, 1], [], [])
    with pytest.raises(TargetRefused, match="header stamp"):
        pairing.hear_path(0, GripperPositions(0, (), [(1,)]))
    pairing.hear_path(0, GripperPositions(7, (), [(1,)]))
    assert pairing.rows_for(path) is None and "1 points, but its path has 2" in reasons.pop()
    pairing.hear_path(0, GripperPositions(8, (), [(1,), (2,)]))
    assert pairing.rows_for(path) is None
    assert not list(pairing.due(1000 * MS, 7, awaits_tf=False)) and not reasons
    assert not list(pairing.due(1001 * MS, 7, awaits_tf=False)) and "no path" in reasons.pop()
