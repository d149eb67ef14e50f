"""What the mouse does to the handle, and the targets that come of it. No ROS."""

import math

import numpy as np
import pytest

from quat_interp.ros.tools.view.drag import Drag
from quat_interp.ros.tools.view.framed_pose import FramedPose
from quat_interp.rotation import floats


def at(x=0.0, yaw=0.0, frame="base", roll=0.0):
    rolled = floats.from_rotvec((math.radians(roll), 0.0, 0.0))
    orientation = floats.multiply(floats.from_rotvec((0.0, 0.0, math.radians(yaw))), rolled)
    return FramedPose(frame, orientation, (x, 0.0, 0.0))


def assert_same(pose, expected):
    assert pose.frame == expected.frame
    assert pose.position == pytest.approx(expected.position, abs=1e-8, rel=0)
    assert floats.angle_between(pose.orientation, expected.orientation) < 1e-9


@pytest.mark.parametrize("slip", [at(0.50002), at(0.502), at(0.5, 0.001), at(0.5, -1)])
def test_a_click_sends_nothing_even_if_the_mouse_slips_a_pixel(slip):
    drag = Drag()
    assert [drag.move(0, pose, at(0.5)) for pose in (at(0.5), slip, slip)] == [None] * 3
    drag.release()
    assert drag.finish(1) is None


def test_once_dragging_the_smallest_move_counts():
    drag = Drag()
    drag.move(0, at(0), at(0))
    for x in (0.01, 0.0005, 0.0):
        assert_same(drag.move(0, at(x), at(0)), at(x))
    assert drag.move(0, at(0), at(0)) is None


def test_a_nudge_stays_a_nudge_when_rviz_shows_the_handle_elsewhere():
    drag, robot = Drag(), at(0.77, roll=90)
    drag.move(0, at(0), robot)
    assert_same(drag.move(0, at(0.01, 5), robot), at(0.78, 5, roll=90))


def test_a_turn_far_from_the_origin_keeps_the_position_that_32_bits_would_lose():
    drag, x = Drag(), 5_000_000.2
    drag.move(0, at(float(np.float32(x))), at(x))
    assert_same(drag.move(0, at(float(np.float32(x)), 30), at(x)), at(x, 30))


def test_an_output_with_no_position_is_given_none():
    drag, home = Drag(), at()._replace(position=None)
    drag.move(0, at(), home)
    assert drag.move(0, at(0.3, 20), home).position is None


@pytest.mark.parametrize(("reported", "home"), [("map", "base"), ("base", "map")])
def test_a_change_of_frame_ends_the_drag(reported, home):
    drag = Drag()
    drag.move(0, at(), at())
    assert drag.move(0, at(0.3, frame=reported), at(frame=home)) is None
    assert not drag.held


def test_the_stream_is_finished_once_at_each_pause_and_at_the_release():
    drag = Drag()
    drag.move(0, at(), at())
    first = drag.move(0, at(0.1), at())
    assert [drag.finish(now) for now in (0.03, 0.3, 0.4)] == [None, first, None]
    second = drag.move(0.5, at(0.2), first)
    assert_same(second, at(0.2))
    drag.release()
    assert [drag.finish(0.5), drag.finish(0.9)] == [second, None]


def test_a_lost_release_frees_the_handle_and_a_cancelled_drag_is_not_finished():
    drag = Drag()
    drag.move(0, at(), at())
    drag.finish(60)
    assert not drag.held
    assert drag.move(60, at(0.4), at(1.0)) is None
    assert_same(drag.move(60, at(0.5), at(1.0)), at(1.1))
    drag.cancel()
    assert drag.finish(61) is None
