"""The position never leaves its box."""

import numpy as np
import pytest

from quat_interp import SettingError, Smoother
from support.motion import AT_HOME, IDENTITY, limits, path, run, target, z

MODES = pytest.mark.parametrize("mode", ["slerp", "predict", "timed"])
OVER_A_TABLE = {"workspace_min": (-1, -1, 0.1), "workspace_max": (1, 1, 1)}
ABOVE = {"start_orientation": IDENTITY, "start_position": (0, 0, 0.5)}


def hand(course, until, hz=30):
    return [target(t, IDENTITY, course(t), stamp=t) for t in np.arange(until * hz) / hz]


@MODES
@pytest.mark.parametrize("limited", [True, False])
def test_a_hand_that_stops_dead_on_the_table_does_not_take_the_output_through(mode, limited):
    events = hand(lambda t: (0.1 * t, 0, max(0.5 - 0.7 * t, 0.1)), 1.5)
    trace = run(events, 2.5, mode=mode, limits=limited, **OVER_A_TABLE, **ABOVE)
    assert trace.positions[:, 2].min() == 0.1 and trace.settled[-1]
    if limited:
        trace.assert_within_limits()


@MODES
def test_targets_outside_slide_along_the_wall(mode):
    events = hand(lambda t: (0.3 * t, 0, 0.5 - 0.6 * t), 2.5)
    trace = run(events, 2.4, mode=mode, **OVER_A_TABLE, **ABOVE)
    trace.assert_within_limits()
    assert trace.between(1.4, 2.4).positions[:, 2] == pytest.approx(0.1, abs=1e-5)
    assert trace.between(0.5, 1.4).rates("linear")[0][:, 0].min() > 0.15
    assert trace.between(1.4, 2.4).rates("linear")[0][:, 0] == pytest.approx(0.3, rel=0.05)


@MODES
def test_from_a_start_outside_it_only_moves_inwards(mode):
    events = hand(lambda t: (0.2 * t, 0, -0.5 + 0.3 * np.sin(8 * t)), 2)
    start = ABOVE | {"start_position": (0, 0, -0.2)}
    heights = run(events, 3, mode=mode, **OVER_A_TABLE, **start).positions[:, 2]
    assert heights[0] == -0.2 and heights[-1] == 0.1
    assert np.diff(np.minimum(heights, 0.1)).min() > -1e-9


def test_a_path_through_the_table_is_played_along_it():
    places = [(0.1 * k, 0, 0.5 - 0.15 * k + 0.012 * k * k) for k in range(1, 10)]
    box = OVER_A_TABLE | {"workspace_min": (-1, -1, 0.15)}
    trace = run([path(0, 0.2 * np.arange(1, 10), [IDENTITY] * 9, places)], settle=4, **box, **ABOVE)
    trace.assert_within_limits()
    assert trace.positions[:, 2].min() == 0.15 and trace.samples[-1].position[0] == places[-1][0]


def test_a_lone_move_to_a_wall_is_still_straight():
    trace = run([target(0, IDENTITY, (0.3, 0, 0.1))], settle=2, **OVER_A_TABLE, **ABOVE)
    assert trace.positions[:, 0] / 0.3 == pytest.approx(
        (0.5 - trace.positions[:, 2]) / 0.4, abs=1e-9
    )


def test_one_corner_is_enough_and_crossed_corners_are_refused():
    trace = run(
        [target(0, IDENTITY, (5, 0, -1))], settle=9, hz=100, workspace_min=(0, 0, 0), **ABOVE
    )
    assert trace.samples[-1].position == (5, 0, 0)
    with pytest.raises(SettingError, match="must not exceed workspace_max"):
        Smoother(workspace_min=(0, 0, 1), workspace_max=(1, 1, 0))


def test_nearing_the_speed_limit_leaves_jerk_for_a_wall():
    box = {"workspace_min": (-0.1, -0.1, -0.1), "workspace_max": (0.1, 0.021, 0.1)}
    twist = 0.12, lambda s: s.set_twist(120_000_000, (0, 0, 0), (-0.1, 0.2, 0.3))
    events = [target(0, z(33), (-0.06, 0.1, -0.086)), twist]
    soft = limits((2.5, 3.8), (0.27, 9, 45))
    assert run(events, 1, hz=100, **box, **soft, **AT_HOME).positions[:, 1].max() <= 0.021


@pytest.mark.parametrize("relative", [False, True])
def test_the_status_says_when_the_newest_target_is_outside(relative):
    smoother, seen = Smoother(workspace_min=(-1, -1, -0.05), relative=relative, **AT_HOME), []
    for tick, height in enumerate((0, -0.0505, -0.08, -0.02)):
        smoother.set_target(tick * 10_000_000, IDENTITY, (0, 0, height + 5 * relative))
        smoother.step(tick * 10_000_000)
        seen.append(smoother.status().outside_workspace)
    assert seen == [False, False, True, False]
