"""What a simulated arm does under the output. Each bound is broken with its feature off."""

import numpy as np
import pytest

pytest.importorskip("mujoco")

from benchmarks import chunks
from examples.simulated_arm import blocked, feed_forward, measures, pick, teleoperation
from examples.simulated_arm.__main__ import main


@pytest.fixture(scope="module")
def by_hand():
    return teleoperation.run()


def row(log, time):
    return np.searchsorted(log.time, time)


def test_the_tool_slides_over_the_table_and_never_presses_on_it(by_hand):
    unbounded = teleoperation.run(workspace_min=None, workspace_max=None)
    assert measures.peak_force(by_hand) == 0 and measures.peak_force(unbounded) > 40
    assert by_hand.tool[:, 2].min() == pytest.approx(0.02, abs=0.001)
    assert by_hand.tool[row(by_hand, 2.4)] == pytest.approx((0.45, 0.2, 0.02), abs=0.002)


def test_the_clutch_moves_nothing_and_the_hand_then_carries_on_from_there(by_hand):
    absolute = teleoperation.run(relative=False)
    # The tracker's noise is still followed once the clutch is back in.
    assert measures.clutch_travel(by_hand) < 0.003 and measures.clutch_travel(absolute) > 0.25
    assert by_hand.tool[-1] == pytest.approx((0.45, 0.2, 0.12), abs=0.002)


def test_feeding_velocity_and_then_acceleration_forward_cuts_the_tools_error(by_hand):
    pose_only, with_velocity = (
        measures.tracking_error(teleoperation.run(send))
        for send in (feed_forward.pose_only, feed_forward.with_velocity)
    )
    assert with_velocity < 0.003 < pose_only / 4
    assert measures.tracking_error(by_hand) < 0.7 * with_velocity


def test_a_blocked_arm_presses_with_a_bounded_force_and_does_not_lunge_when_freed():
    watched, unwatched = blocked.run(), blocked.run(is_measured=False)
    assert 30 < measures.peak_force(watched) < 100 < measures.peak_force(unwatched)
    fastest = 1.1 * 0.75  # The preset's speed limit, and the controller's overshoot.
    assert measures.speed_on_release(watched) < fastest < measures.speed_on_release(unwatched)
    assert watched.tool[-1] == pytest.approx(blocked.TARGETS[-1][1:4], abs=0.001)


def test_a_paused_pick_stays_on_its_path_and_grips_at_the_cube():
    played, streamed = pick.run(), pick.run(as_paths=False, mode="slerp")
    paused, resumed = (row(played, ns / 1e9) for ns in (pick.PAUSE_NS.start, pick.PAUSE_NS.stop))
    speed = measures.speed(played)
    assert speed[paused] > 0.2 and speed[row(played, 1.3) : resumed].max() < 0.002
    # The policy's own chunks are off by 1 mm on each axis.
    assert measures.distance_off_path(played) < 0.004 < measures.distance_off_path(streamed)
    assert measures.grip_miss(played) < 0.003 and measures.grip_miss(streamed) > 0.05
    assert np.count_nonzero(np.diff(played.gripper)) == 1
    assert measures.cube_lift(played) == pytest.approx(0.14, abs=0.005)


def test_it_is_the_pause_that_takes_single_targets_off_the_path():
    unpaused = pick.run(as_paths=False, pause_ns=range(-1, -1), mode="slerp")
    assert measures.distance_off_path(unpaused) < 0.004 and measures.grip_miss(unpaused) < 0.05


def test_blended_chunks_move_the_tool_as_truly_as_ensembling_and_with_less_jerk():
    for linear, ensembled, unblended, blended in zip(*chunks.tool_figures(4, 6), strict=True):
        assert blended[0] < 1.1 * ensembled[0] < unblended[0]
        assert blended[1] < 0.5 * min(linear[1], ensembled[1])


def test_the_command_prints_and_draws_every_scene(tmp_path, capsys):
    pytest.importorskip("matplotlib")
    main(["--plot", str(tmp_path / "arm.png")])
    rows = [line.split()[-2:] for line in capsys.readouterr().out.splitlines()[1:]]
    assert rows and all(float(on) < float(off) for on, off in rows)
    assert (tmp_path / "arm.png").read_bytes().startswith(b"\x89PNG")
