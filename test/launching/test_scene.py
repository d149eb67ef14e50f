"""What RViz is told to show, on a clock of the test's own. No ROS."""

import math

import numpy as np
import pytest

from quat_interp.ros.tools.view.framed_pose import FramedPose, drawable
from quat_interp.ros.tools.view.latest_tf import STATIC, LatestTf
from quat_interp.ros.tools.view.pending_path import PendingPath
from quat_interp.ros.tools.view.scene import MAX_BODIES_DRAWN, Scene
from quat_interp.settings import Settings


def at(x=0.0, y=0.0, yaw=0.0, frame="base"):
    half = math.radians(yaw) / 2
    return FramedPose(frame, (0.0, 0.0, math.sin(half), math.cos(half)), (x, y, 0.0))


def turned(yaw, frame="base"):
    return at(yaw=yaw, frame=frame)._replace(position=None)


def assert_same(pose, expected):
    assert pose.frame == expected.frame
    assert pose.orientation == pytest.approx(expected.orientation)
    assert pose.position == (expected.position and pytest.approx(expected.position))


def scene_of(**settings):
    scene = Scene("world", 0)
    scene.settings = Settings(**settings)
    return scene


def picture_with(scene, now, output):
    scene.keep_time(now)
    scene.hear_output(now, output)
    return scene.picture(now)


def test_tf_is_followed_up_one_branch_and_down_another_while_it_is_fresh():
    tf = LatestTf()
    tf.set("base", at(1, 0, 90, "world"), STATIC)
    tf.set("camera", at(1, 2, 0, "world"), 5)
    pose, time = tf.look_up("base", "camera", since=4)
    assert_same(pose, at(2, 0, -90))
    assert time == 5
    assert tf.look_up("base", "camera", since=6) is None
    tf.set("world", at(frame="base"), STATIC)
    assert tf.look_up("base", "elsewhere", since=0) is None


@pytest.mark.parametrize("bad", [math.nan, math.inf, 1e200])
def test_numbers_that_are_no_pose_are_not_drawn(bad):
    assert drawable("base", (0, 0, 0, 1), (bad, 0, 0)) is None
    assert drawable("base", (0, 0, bad, 1), None) is None
    assert drawable("base", (0, 0, 0, 0), None) is None


def test_the_handle_is_on_the_robot_until_there_is_an_output():
    scene = scene_of(parent_frame="base", start_frame="tool0")
    assert scene.picture(9).handle is None
    assert "tool0" in scene.picture(9).caption
    scene.tf.set("tool0", at(0.5, 0.2, 90), 10)
    picture = scene.picture(10)
    assert_same(picture.handle, at(0.5, 0.2, 90))
    assert picture.robot == picture.handle and picture.main.output is None
    assert picture_with(scene, 11, at(0.6)).handle == at(0.6)
    assert scene.picture(20).handle is None, "both the output and tf have stopped"


def test_no_handle_is_offered_in_a_guessed_frame():
    scene = scene_of(start_frame="tool0")
    scene.tf.set("tool0", at(0.5, frame="world"), 10)
    assert scene.picture(10).handle is None
    assert "parent_frame" in scene.picture(10).caption


@pytest.mark.parametrize(("time", "x"), [(STATIC, 0.9), (10, 0.5)])
def test_with_silent_commands_a_live_robot_beats_the_output_on_tf(time, x):
    scene = scene_of(parent_frame="base", start_frame="tool0")
    scene.tf.set("tool0", at(0.5), time)
    scene.tf.set("smoothed", at(0.9), 10)
    assert_same(scene.picture(10).handle, at(x))


def test_a_drag_must_not_fight_a_jog():
    scene = scene_of()
    scene.hear_jog(10.0)
    assert scene.picture(11.0).steered and not scene.picture(13.0).steered


def test_a_static_start_frame_is_no_place_for_the_handle_once_the_output_has_left_it():
    scene = scene_of(parent_frame="base", start_frame="home")
    scene.tf.set("home", at(0.5), STATIC)
    assert_same(scene.picture(1).handle, at(0.5))
    picture_with(scene, 2, at(0.9))
    assert scene.picture(10).handle is None


@pytest.mark.parametrize("position", [None, (0.0, 0.0, 0.0)])
def test_zeros_on_tf_are_a_position_only_if_the_node_has_one(position):
    scene = scene_of(start_orientation=(0, 0, 0, 1), start_position=position)
    scene.tf.set("smoothed", at(frame="world"), 10)
    assert scene.picture(10).handle.position == position


def test_there_is_no_handle_while_no_pose_is_known():
    scene = scene_of()
    assert scene.picture(0.1).caption == "", "an output may still be discovered"
    assert scene.picture(10).handle is None, "a robot may follow /tf from anywhere"
    assert "start_orientation" in scene.picture(10).caption
    picture_with(scene, 11, at(0.6))
    assert scene.picture(20).handle is None, "a reset leaves the robot where the output was"
    assert scene_of(start_position=(1, 0, 0)).picture(10).handle is None
    assert Scene("world", 0).picture(10).handle is None


def test_a_dragged_handle_stays_until_the_node_has_settled():
    scene = scene_of()
    picture_with(scene, 1, at(0))
    scene.hear_target(1, at(0.3), dragged=True)
    on_hold = picture_with(scene, 60, at(0))
    assert_same(on_hold.handle, at(0.3))
    assert on_hold.main.target == on_hold.handle and not on_hold.steered
    scene.settled = True  # Somewhere else: the target was refused.
    refused = picture_with(scene, 61, at(0))
    assert refused.handle == at(0) and refused.main.target is None


def test_another_sender_takes_over_from_a_drag():
    scene = scene_of()
    picture_with(scene, 1, at(0))
    scene.hear_target(1, at(0.3), dragged=True)
    scene.hear_target(1, at(0.7))
    assert picture_with(scene, 2, at(0.1)).steered
    later = picture_with(scene, 9, at(0.1))
    assert not later.steered and later.handle == at(0.1)
    assert_same(later.main.target, at(0.7))


def test_an_orientation_leaves_the_position_alone():
    scene = scene_of()
    picture_with(scene, 1, at(0.2))
    scene.hear_target(1, turned(40, frame=""))
    assert_same(picture_with(scene, 1.1, turned(0)).main.target, at(0.2, yaw=40))
    scene.hear_target(1.2, at(0.5))
    scene.hear_target(1.2, turned(50))
    assert_same(scene.picture(1.2).main.target, at(0.5, yaw=50))


def test_a_target_in_another_frame_stays_where_it_was_on_arrival():
    scene = scene_of(parent_frame="base")
    scene.hear_target(1, at(0.5, frame="camera"))
    assert scene.picture(1).main.target is None
    scene.tf.set("camera", at(1, 0, 90), 1)
    scene.hear_target(1, at(0.5, frame="camera"))
    scene.tf.set("camera", at(7), 1.1)
    assert_same(scene.picture(1.1).main.target, at(1, 0.5, 90))


def test_the_trail_fades_with_age_and_is_cleared_when_the_clock_loops():
    scene = scene_of()
    for step in range(100):
        trail = picture_with(scene, step / 10, at(step)).main.trail
    strengths = [strength for strength, _ in trail]
    assert strengths == sorted(strengths) and strengths[0] < 0.05 and strengths[-1] == 1
    assert len(trail) in (30, 31)
    for _ in range(9):
        assert len(picture_with(scene, 9.9, at(99)).main.trail) == len(trail), "a paused clock"
    assert picture_with(scene, 1, at(0)).main.trail == [(1, at(0))]


def test_bodies_are_drawn_only_with_an_output_and_only_so_many():
    scene = scene_of()
    scene.hear_body_target(1, "a_stranger", at(5))
    for index in range(50):
        scene.hear_body_target(1, f"b{index:02}", at(index))
        scene.tf.set(f"b{index:02}_smoothed", at(index, 1), 1)
    picture = scene.picture(1)
    assert picture.frame == "base" and len(picture.others) == MAX_BODIES_DRAWN
    assert_same(picture.others[3].target, at(3))
    assert_same(picture.others[3].output, at(3, 1))
    assert scene.picture(9).others == []


@pytest.mark.parametrize("first_stamp", [0, 1000])
@pytest.mark.parametrize("pace", [1, 0.3])
def test_a_path_of_two_laps_shrinks_with_the_output_however_slowly_it_plays(first_stamp, pace):
    def on_circle(seconds):
        return at(0.3 * math.cos(seconds * math.pi), 0.3 * math.sin(seconds * math.pi))

    times = np.linspace(0, 4, 41)
    path = PendingPath(1000, times + first_stamp, [on_circle(time) for time in times])
    for played in np.arange(0.01, 4, 0.03):
        path.advance(1000 + played / pace, on_circle(played))
        assert abs(len(path.remaining) - (times > played).sum()) <= 1


def test_a_path_that_turns_on_the_spot_waits_for_a_held_output():
    path = PendingPath(0, range(5), [at(yaw=30 * step) for step in range(5)])
    path.advance(60, at(yaw=45))
    assert path.remaining == [at(yaw=60), at(yaw=90), at(yaw=120)]
