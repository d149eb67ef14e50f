"""A body's frames and its start, with the answers of tf given by the test."""

import pytest
import rclpy

from quat_interp.ros.bodies.body import MAX_WAITING, BodyContext
from quat_interp.ros.bodies.main_body import MainBody
from quat_interp.ros.bodies.outcomes import Outcome
from quat_interp.ros.bodies.tf_links import NoTransform, StaleTransform
from quat_interp.ros.clock import NodeClock
from quat_interp.ros.health.dropouts import Dropouts
from quat_interp.ros.health.log import ThrottledLog
from quat_interp.ros.routing import MOST_PER_SECOND, STREAM_DEPTH, FloodLimit
from quat_interp.ros.wire.targets import GripperPositions, Target, Twist, Waypoints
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

    def robot_pose(parent, frame, now_ns):
        return look_up(parent, frame), frame == "home"

    def make_body(**settings):
        log, clock = ThrottledLog(node.get_logger()), NodeClock(node, 1)
        return MainBody(BodyContext(Settings(**settings), clock, log, look_up, 1e9), robot_pose)

    yield make_body
    node.destroy_node()


def goal(frame, x, degrees=0):
    return Target(frame, 0, yaw(degrees), (x, 0.0, 0.0))


def motion(body):
    """The first and last positions of three seconds."""
    samples = [body.step(NOW + tick * TICK) for tick in range(300)]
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
    body.context.tf_wait_seconds = 0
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
    assert "would be a feedback loop" in body.refusal.reason


@pytest.mark.parametrize(
    "tf_error", [NoTransform("absent"), StaleTransform("stopped"), (yaw(0), (1e9, 0.0, 0.0))]
)
def test_the_first_move_begins_at_the_robot_and_again_after_a_reset(make_body, poses, tf_error):
    body = make_body(start_frame="home", start_position=(5, 5, 5))
    for x in (0.3, -0.4):
        poses["home"] = tf_error
        body.offer(NOW, goal(b"base", 0.9), "test")
        body.offer(NOW, goal(b"base", 0.1), "test")
        assert body.step(NOW - 2 * TICK) is None
        assert body.awaiting_start and body.robot.tf_error
        poses["home"] = yaw(0), (x, 0.0, 0.0)
        assert motion(body) == [(x, 0, 0), (0.1, 0, 0)]
        body.reset()


class Run:
    """Ticks a body whose robot is at `x`, and follows the commands unless told not to."""

    def __init__(self, body, poses):
        self.body, self.poses, self.now, self.x = body, poses, NOW, 0.0

    def ticks(self, count, follows=True, tf_lives=True):
        commands = []
        for _ in range(count):
            self.poses["tool"] = (yaw(0), (self.x, 0, 0)) if tf_lives else StaleTransform("stopped")
            self.now += TICK
            if command := self.body.step(self.now):
                commands.append(command.position[0])
                self.x = commands[-1] if follows else self.x
        return commands

    def send(self, x, stamp_ns=0, frame=b"base"):
        self.body.offer(self.now, goal(frame, x)._replace(stamp_ns=stamp_ns), "test")

    def hold(self, holding):
        self.body.context.holding = holding
        self.body.apply_hold()

    def outcomes(self):
        return self.body.outcomes.take(self.now)


@pytest.fixture
def make_run(make_body, poses):
    def make_run(**settings):
        given = {"parent_frame": "base", "start_frame": "tool", "max_linear_velocity": 0.5}
        run = Run(make_body(**given | settings), poses)
        assert not run.ticks(5)
        return run

    return make_run


def test_the_robot_is_read_afresh_for_the_first_command_however_fast_the_tick(make_run, poses):
    run = make_run(rate=1000)
    poses["tool"] = yaw(0), (0.25, 0, 0)
    run.send(0.3)
    assert run.body.step(run.now + TICK // 10).position == (0.25, 0, 0)


def test_a_robot_that_is_moved_is_noticed_within_a_hundredth_of_a_second(make_run, poses):
    run = make_run(rate=1000)
    run.send(0.0)
    run.ticks(100)
    poses["tool"] = yaw(0), (0.25, 0, 0)
    commands = [run.body.step(run.now + tick * TICK // 10) for tick in range(1, 11)]
    assert all(commands[:-1]) and commands[-1] is None and run.body.is_displaced


@pytest.mark.parametrize("moved", [0.0, 0.25])
def test_a_robot_whose_tf_stops_gets_no_commands_until_it_is_known_to_be_near(make_run, moved):
    run = make_run()
    run.send(1.0, NOW)
    before = run.ticks(50)[-1]
    braking = run.ticks(200, tf_lives=False)
    assert len(braking) < 20 and braking[-1] < before + 0.03 and run.body.robot.tf_error
    run.x -= moved
    after = run.ticks(300)
    assert run.body.is_displaced == bool(moved) and not run.body.robot.tf_error
    if moved:
        assert not after and run.outcomes() == [(NOW, Outcome.FAILED)]
    else:
        assert after[0] == pytest.approx(braking[-1], abs=1e-3) and after[-1] == 1.0
        assert run.outcomes() == [(NOW, Outcome.SUCCEEDED)]


def test_with_tracking_off_only_the_start_needs_the_robots_tf(make_run):
    run = make_run(max_tracking_distance=0, max_tracking_angle=0)
    run.send(0.5)
    assert not run.ticks(20, tf_lives=False)
    run.ticks(5)
    assert run.ticks(200, tf_lives=False)[-1] == 0.5 and not run.body.robot.tf_error


def test_the_robots_tf_coming_back_does_not_end_a_hold(make_run):
    run = make_run()
    run.send(0.0)
    run.ticks(5)
    run.hold(True)
    run.send(0.5)
    run.ticks(20, tf_lives=False)
    assert set(run.ticks(50)) == {0.0}


def test_relative_takes_its_parent_from_a_target_that_comes_before_the_start(make_run):
    run = make_run(parent_frame=None, relative=True)
    run.x = 0.4
    run.send(7.0)
    assert set(run.ticks(10)) == {0.4}
    run.send(7.05)
    assert run.ticks(100)[-1] == pytest.approx(0.45)


def test_a_joystick_at_rest_starts_no_commands_and_the_robots_frame_is_the_childs(make_run):
    run = make_run()
    run.body.jog(run.now, Twist(b"tool", (0.0, 0.0, 0.0), (0.0, 0.0, 0.0)))
    assert not run.ticks(10)
    for _ in range(10):
        run.body.jog(run.now, Twist(b"tool", (0.0, 0.0, 0.0), (0.1, 0.0, 0.0)))
        run.ticks(2)
    assert run.x == pytest.approx(0.017, abs=0.003)


@pytest.mark.parametrize(("x", "outcome"), [(0.2005, Outcome.SUCCEEDED), (0.202, Outcome.FAILED)])
def test_a_goal_beyond_a_wall_does_not_succeed(make_run, x, outcome):
    run = make_run(workspace_min=(-1, -1, -1), workspace_max=(0.2, 1, 1))
    run.send(x, NOW)
    assert max(run.ticks(200)) == 0.2 and run.outcomes() == [(NOW, outcome)]


def test_a_relative_target_is_outside_the_workspace_where_the_clutch_puts_it(make_run):
    run = make_run(relative=True, workspace_min=(-0.05, -1, -1), workspace_max=(1, 1, 1))
    run.send(7.0)
    run.ticks(30)
    assert not run.body.is_outside and run.outcomes() == [(0, Outcome.SUCCEEDED)]
    run.send(6.92, NOW)
    assert min(run.ticks(200)) == -0.05
    assert run.body.is_outside and run.outcomes() == [(NOW, Outcome.FAILED)]
    run.hold(True)
    assert not run.body.is_outside  # The clutch has dropped that target.


def test_a_goal_that_the_clutch_drops_or_a_reset_forgets_does_not_succeed(make_run):
    run = make_run(relative=True)
    run.hold(True)
    run.send(0.1, NOW)
    run.hold(False)
    run.ticks(50)
    run.send(0.1, NOW + 1, b"nowhere")
    run.body.reset()
    assert run.outcomes() == [(NOW, Outcome.REPLACED), (NOW + 1, Outcome.REPLACED)]


def test_a_gripper_value_waits_with_its_pose_for_tf_and_is_refused_with_it(make_run, poses):
    run = make_run()
    run.send(0.0)
    run.send(0.2, NOW, b"camera")
    run.body.set_gripper(run.now, GripperPositions(NOW, (), [(1.0,)]))
    run.ticks(50)
    run.body.drop_waiting("there is no camera")
    run.ticks(50)
    assert run.body.sample.gripper is None and "pose with its stamp" in run.body.refusal.reason


@pytest.mark.parametrize(
    ("gaps", "is_expected", "count"),
    [
        ([100], False, 0),
        ([100, 100, 100, 100], False, 0),
        ([2, 2, 2, 45, 2], False, 0),
        ([2, 2, 2, 60, 2], False, 1),
        ([2, 2, 2, 100, 2, 2, 300], False, 2),
        ([2, 2, 2, 100], True, 0),
    ],
)
def test_each_silence_of_a_stream_counts_once(make_run, gaps, is_expected, count):
    """`gaps` are the ticks after each target."""
    run = make_run()
    dropouts = Dropouts(run.body)
    for gap in gaps:
        run.send(0.0)
        for _ in range(gap):
            run.ticks(1)
            dropouts.check(run.now, is_expected)
    assert dropouts.count == count


def test_a_flood_is_thinned_to_its_allowance_and_a_burst_is_not():
    limit = FloodLimit()
    assert limit.surplus(STREAM_DEPTH, 1.0) == 0
    taken = sum(20 - limit.surplus(20, 1 + tick / 500) for tick in range(1, 501))
    assert taken == pytest.approx(MOST_PER_SECOND, abs=1)
    assert limit.surplus(3, 2.0) == 2  # The newest always gets through.
