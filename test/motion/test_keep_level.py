import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from support.motion import IDENTITY, limits, run, target

AIMED = (-0.353553, 0.353553, 0.612372, 0.612372)  # Yaw 90, pitch 60, no roll.


def roll(trace):
    return trace.rotations.as_euler("xyz", degrees=True)[:, 0]


@pytest.mark.parametrize("limited", [True, False])
def test_slerp_between_level_poses_rolls_and_keep_level_does_not(limited):
    settings = {"start_orientation": IDENTITY, "duration": 2, "limits": limited}
    free = run([target(0, AIMED)], 2.2, **settings)
    assert roll(free)[1000] == pytest.approx(-14.548, abs=1e-3)
    level = run([target(0, AIMED)], 2.2, keep_level=True, **settings)
    assert abs(roll(level)).max() < 1e-9
    assert level.quats[1000] == pytest.approx((-0.099046, 0.239118, 0.369644, 0.892399), abs=2e-6)


def test_a_target_loses_its_roll_and_keeps_its_aim():
    rolled = Rotation.from_euler("xyz", (35, 20, -140), degrees=True)
    trace = run([target(0, rolled.as_quat())], 0.1, keep_level=True)
    assert abs(roll(trace)).max() < 1e-9
    assert trace.rotations[-1].apply((1, 0, 0)) == pytest.approx(rolled.apply((1, 0, 0)))


@pytest.mark.parametrize("seed", range(10))
def test_a_rolled_start_pose_is_levelled_within_the_limits(seed):
    random = np.random.default_rng(seed)
    start, *goals = Rotation.from_quat(random.normal(size=(3, 4))).as_quat()
    values = ((2.5, 17, 500), (10, 30, 100))[seed % 2]
    events = [target(0, goals[0]), target(0.4, goals[1])]
    trace = run(events, 7, keep_level=True, start_orientation=start, **limits(values))
    assert abs(trace.quats[0] @ start) == pytest.approx(1, abs=1e-12)
    trace.assert_within_limits()
    assert abs(roll(trace)[-1]) < 1e-9
