"""The output arrives, and does not pass the targets it was given."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from quat_interp import Smoother
from support.motion import AT_HOME, IDENTITY, along_x, limits, path, run, stream, target, z


@pytest.mark.parametrize("hz", [100, 1000])
@pytest.mark.parametrize("goals", [(-0.25, 0.14, 0.06), (0.3, -0.2, -0.11), (0.0, 0.5, 0.3)])
def test_a_nearer_goal_does_not_release_the_brake(goals, hz):
    events = [along_x(time, x) for time, x in zip((0, 0.41, 0.72), goals, strict=True)]
    x = run(events, 2, hz=hz, **AT_HOME).positions[:, 0]
    assert min(goals) - 1e-6 <= x.min() and x.max() <= max(goals) + 1e-6
    assert x[-1] == goals[-1]


@pytest.mark.parametrize("as_path", [True, False])
@pytest.mark.parametrize(("hz", "metres", "degrees"), [(10, 0.065, 7), (30, -0.02, 15)])
def test_a_step_amid_creeping_is_not_passed(as_path, hz, metres, degrees):
    index = np.arange(1, 31)
    share = index / 650 + (index > 15)
    quats, positions = [z(degrees * s) for s in share], [(metres * s, 0, 0) for s in share]
    times = index / hz
    events = [target(t, q, p, stamp=t) for t, q, p in zip(times, quats, positions, strict=True)]
    trace = run(
        [path(0, times, quats, positions)] if as_path else events, 5, mode="timed", **AT_HOME
    )
    trace.assert_within_limits()
    for course in (trace.positions[:, 0] / metres, trace.yaw / degrees):
        assert course.max() < share[-1] + 1e-4
        assert (np.maximum.accumulate(course) - course).max() < 1e-3, "it turned back"


def test_a_noisy_stream_that_stops_smoothly_is_not_passed():
    times = np.arange(270) / 90
    yaws = 60 * np.sin(np.minimum(times, 1) * math.pi / 2) ** 2
    yaws += np.random.default_rng(0).normal(0, 0.01, len(times))
    events = [target(t, z(yaw), stamp=t) for t, yaw in zip(times, yaws, strict=True)]
    assert run(events, 4, mode="timed").yaw.max() < yaws.max() + 0.01


@pytest.mark.parametrize("delay", [None, 0, 0.02, 0.05, 0.08])
@pytest.mark.parametrize(("hz", "speed"), [(100, 1.0), (30, 1.4), (500, 0.3)])
def test_timed_does_not_pass_a_stream_that_stops_dead(delay, hz, speed):
    events = [along_x(k / hz, speed * k / hz, stamp=k / hz) for k in range(1, hz + 1)]
    trace = run(events, 2, mode="timed", delay=delay)
    trace.assert_within_limits()
    assert trace.positions[:, 0].max() < speed + 1e-5 and trace.settled[-1]


@pytest.mark.parametrize("speed", [0.3, 1.3])
def test_the_automatic_delay_leaves_room_to_brake_without_lagging(speed):
    events = [along_x(k / 100, speed * k / 100, stamp=k / 100) for k in range(1, 301)]
    trace = run(events, 3, mode="timed").between(2, 3)
    delay = trace.smoother.status().delay
    assert delay < 0.13
    assert trace.positions[:, 0] == pytest.approx(speed * (trace.times - delay), abs=1e-5)


@pytest.mark.parametrize(("speed", "hz"), [(0.001, 3), (0.0002, 5), (0.01, 2.5)])
def test_a_crawling_stream_comes_out_even(speed, hz):
    events = [along_x(k / hz, speed * k / hz) for k in range(round(6 * hz))]
    speeds = run(events, 5).between(2.5, 5).sizes("linear")[0]
    assert speeds == pytest.approx(speed, rel=0.05)


@pytest.mark.parametrize("mode", ["slerp", "predict", "timed"])
@pytest.mark.parametrize("pitch", [90, -90])
def test_a_level_camera_looking_straight_down_stays_still(mode, pitch):
    down = Rotation.from_euler("xyz", (0, pitch, 40), degrees=True)
    noise = Rotation.from_rotvec(np.random.default_rng(0).normal(0, math.radians(0.05), (90, 3)))
    events = [target(k / 30, q) for k, q in enumerate((noise * down).as_quat())]
    trace = run(events, 3, hz=200, mode=mode, keep_level=True)
    assert np.degrees((trace.rotations * down.inv()).magnitude()).max() < 0.4


def test_predict_keeps_a_level_pitch_within_a_quarter_turn():
    events = stream(lambda t: (0, min(1.5 * t, math.pi / 2), 0), 10, 1.1)
    trace = run(events, 2.5, mode="predict", keep_level=True, start_orientation=IDENTITY)
    trace.assert_within_limits()
    assert trace.rotations.apply((0, 0, 1))[:, 2].min() > -1e-6, "it went over the top"


@pytest.mark.parametrize("at", np.arange(0.06, 0.3, 0.02))
def test_a_hold_late_in_a_fastest_move_does_not_pass_its_goal(at):
    events = [target(0, z(68)), (at, Smoother.hold)]
    assert run(events, 0.6, hz=100, **AT_HOME, **limits((18, 190, 1100))).yaw.max() < 68.03


def test_a_position_slowed_to_end_with_a_turn_hurries_once_that_turn_is_off():
    events = [target(0, z(170), (0.05, 0, 0)), target(0.1, IDENTITY)]
    assert run(events, settle=9, max_angular_velocity=0.5, **AT_HOME).arrival < 0.6


@pytest.mark.parametrize("when", np.arange(0.62, 0.72, 0.02))
def test_a_slow_streams_next_target_does_not_ease_the_output_past_it_while_braking(when):
    events = [target(0, z(80)), target(when, z(80.001))]
    assert run(events, 1.5, timeout=1, start_orientation=IDENTITY).yaw.max() < 80.1
