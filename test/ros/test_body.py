"""A body's frames and its start, with the answers of tf given by the test."""

import pytest
import rclpy

from quat_interp.ros.bodies.body import MAX_WAITING, BodyContext
from quat_interp.ros.bodies.main_body import MainBody
from quat_interp.ros.bodies.tf_links import NoTransform, StaleTransform
from quat_interp.ros.clock import NodeClock
from quat_interp.ros.health.log import ThrottledLog
from quat_interp.ros.routing import MOST_PER_SECOND, STREAM_DEPTH, FloodLimit
from quat_interp.ros.wire.targets import Target, Waypoints
from quat_interp.settings import Settings
from support.ros_motion import yaw

NOW, TICK = 10**10, 10**7
CAMERA = yaw(90), (1.0, 0.0, 0.0)


@pytest.fixture
def poses():
    """Each frame's pose in the parent, or the error that looking it up raises."""
    return {}


@pytest.fixture
def make_body(network, poses):
    node = rclpy.create_node("body", context=network.context, start_parameter_services=False)

    def look_up(parent, frame, *_):
        if isinstance(found := poses.get(frame, NoTransform("no such frame")), Exception):
            raise found
        return found

    def make_body(**settings):
        log, clock = ThrottledLog(node.get_logger()), NodeClock(node, 1)
        return MainBody(BodyContext(Settings(**settings), clock, log, look_up, 1e9), look_up)

    yield make_body
    node.destroy_node()


def goal(frame, x, degrees=0):
    return Target(frame, 0, yaw(degrees), (x, 0.0, 0.0))


def motion(body):
    """The first and last positions of three seconds."""
    samples = [body.smoother.step(NOW + tick * TICK) for tick in range(300)]
    return [pytest.approx(samples[index].position, abs=1e-9) for index in (0, -1)]


@pytest.mark.parametrize(
    "target", [goal(b"camera", 0.2), Waypoints(b"camera", 0, [0], [yaw(0)], [(0.2, 0.0, 0.0)])]
)
def test_a_target_waits_for_its_transform_and_is_then_moved_by_it(make_body, poses, target):
    body = make_body(parent_frame="map")
    body.offer(NOW, target, "test")
    assert body.waiting and body.smoother.step(NOW) is None
    poses["camera"] = CAMERA
    body.retry(NOW)
    assert motion(body)[1] == (1, 0.2, 0)
    assert body.smoother.step(NOW + 300 * TICK).orientation == pytest.approx(yaw(90))


def test_a_stale_transform_is_reported_at_once_and_its_target_refused_in_the_end(make_body, poses):
    body, poses["camera"] = make_body(parent_frame="map"), StaleTransform("it stopped")
    body.offer(NOW, goal(b"camera", 0.2), "test")
    assert "it stopped" in body.context.log.take_incidents()["tf_wait"]
    body.context.tf_patience = 0
    body.retry(NOW)
    assert not body.waiting and "'camera' to parent_frame 'map'" in body.refusal.reason
    body.offer(NOW, goal(b"map", 0.2), "test")
    assert body.refusal is None


def test_waiting_targets_are_bounded_and_never_follow_a_newer_one(make_body, poses):
    body = make_body(parent_frame="map")
    for _ in range(MAX_WAITING + 10):
        body.offer(NOW, goal(b"camera", 0.2), "test")
    assert len(body.waiting) == MAX_WAITING
    body.offer(NOW, goal(b"map", 0.5), "test")
    poses["camera"] = CAMERA
    body.retry(NOW)
    assert motion(body)[1] == (0.5, 0, 0) and body.refusal is None


@pytest.mark.parametrize("settings", [{}, {"parent_frame": "map"}, {"start_frame": "tool"}])
def test_a_target_in_the_outputs_own_frame_is_refused(make_body, poses, settings):
    body, poses["grip"] = make_body(child_frame="grip", **settings), CAMERA
    body.offer(NOW, goal(b"map", 0.0), "test")
    assert not body.offer(NOW, goal(b"/grip", 0.1), "test")
    assert "would chase itself" in body.refusal.reason


@pytest.mark.parametrize(
    "trouble", [NoTransform("absent"), StaleTransform("stopped"), (yaw(0), (1e9, 0.0, 0.0))]
)
def test_the_first_move_begins_at_the_robot_and_again_after_a_reset(make_body, poses, trouble):
    body = make_body(start_frame="tool", start_position=(5, 5, 5))
    for x in (0.3, -0.4):
        poses["tool"] = trouble
        body.offer(NOW, goal(b"base", 0.9), "test")
        body.offer(NOW, goal(b"base", 0.1), "test")
        body.try_to_start(NOW)
        assert body.awaiting_start and body.start_trouble
        poses["tool"] = yaw(0), (x, 0.0, 0.0)
        body.try_to_start(NOW)
        assert not body.awaiting_start and motion(body) == [(x, 0, 0), (0.1, 0, 0)]
        body.reset()


def test_a_flood_is_thinned_to_its_allowance_and_a_burst_is_not():
    limit = FloodLimit()
    assert limit.surplus(STREAM_DEPTH, 1.0) == 0
    taken = sum(20 - limit.surplus(20, 1 + tick / 500) for tick in range(1, 501))
    assert taken == pytest.approx(MOST_PER_SECOND, abs=1)
    assert limit.surplus(3, 2.0) == 2  # The newest always gets through.
