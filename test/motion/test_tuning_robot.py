"""When the output waits for the robot, when it lets go of it, and when the gripper acts."""

import numpy as np
import pytest

from quat_interp import Smoother
from support.motion import AT_HOME, IDENTITY, ns, run, target, z


def watched(robot, until):
    """The status at each tick of a move to x = 1, while the robot is measured at `robot(time)`."""
    smoother, seen = Smoother(), []
    smoother.set_measured(0, IDENTITY, (0, 0, 0))
    smoother.set_target(0, IDENTITY, (1, 0, 0))
    sample = smoother.step(0)
    for time in np.arange(1, round(100 * until)) / 100:
        smoother.set_measured(ns(time), IDENTITY, (robot(time, sample.position[0]), 0, 0))
        sample = smoother.step(ns(time)) or sample
        seen.append(smoother.status())
    return seen


def test_noise_at_the_tracking_distance_does_not_make_the_wait_flicker():
    random = np.random.default_rng(0)
    seen = watched(lambda t, command: max(command - 0.1, 0) + random.normal(0, 0.002), 1)
    assert np.count_nonzero(np.diff([status.waiting_for_robot for status in seen])) == 1


def test_a_robot_that_only_creeps_after_a_held_output_is_let_go():
    smoother = Smoother()
    smoother.set_measured(0, IDENTITY, (0, 0, 0))
    smoother.set_target(0, IDENTITY, (1, 0, 0))
    for tick in range(200):
        smoother.set_measured(ns(tick / 100), IDENTITY, (1e-6 * tick, 0, 0))
        if tick == 50:
            smoother.hold()
        smoother.step(ns(tick / 100))
    assert smoother.status().displacements == 1


@pytest.mark.parametrize("kind", ["turn", "shift"])
def test_the_gripper_does_not_wait_for_the_last_creep_of_a_move(kind):
    pose = (z(20), None) if kind == "turn" else (IDENTITY, (0.1, 0, 0))
    trace = run([target(0, *pose, gripper=[1])], 1.1, duration=1, easing="min_jerk", **AT_HOME)
    closed = trace.times[[sample.gripper for sample in trace.samples].index((1.0,))]
    assert 0.8 < closed < 0.95


@pytest.mark.parametrize(("speed", "waits"), [(0.2, True), (-0.2, False)])
def test_a_jog_back_towards_a_blocked_robot_is_let_through(speed, waits):
    smoother = Smoother()
    for tick in range(150):
        smoother.set_measured(ns(tick / 100), IDENTITY, (0, 0, 0))
        smoother.set_twist(ns(tick / 100), (0, 0, 0), (0.2 if tick < 100 else speed, 0, 0))
        sample = smoother.step(ns(tick / 100))
    assert (sample.position[0] > 0.1) == waits
