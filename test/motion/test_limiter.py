"""The limits hold whatever happens, and cost as little time as they can."""

import math

import numpy as np
import pytest

from support.motion import (
    AT_HOME,
    GENTLE,
    IDENTITY,
    angle,
    limits,
    path,
    run,
    stream,
    target,
    turned,
    z,
)


def random_limits(random):
    return tuple(10 ** random.uniform((-1, 0, 1), (1.5, 3, 5)))


def random_events(random, until):
    """Bursts, streams, reversals, half turns, paths and silences, at every scale."""
    events, time = [], 0.0
    rotvec, position = np.zeros(3), np.zeros(3)
    while time < until:
        gap, size = 10 ** random.uniform(-3.5, -0.2), 10 ** random.uniform(-4, 0.5)
        heading, poses = random.normal(0, size, (2, 3)), []
        for _ in range(random.integers(1, 12)):
            heading = heading * random.choice((1, 1, 1, -1, 0)) + random.normal(
                0, 0.2 * size, (2, 3)
            )
            rotvec, position = rotvec + heading[0], position + 0.3 * heading[1]
            poses.append((turned(rotvec), tuple(position)))
        times = time + gap * np.arange(1, len(poses) + 1)
        if random.random() < 0.2:
            events.append(path(time, times, *zip(*poses, strict=True)))
        else:
            for at, (q, p) in zip(times, poses, strict=True):
                events.append(target(at, q, p if random.random() < 0.9 else None, stamp=at))
        time = times[-1]
    return [event for event in events if event[0] < until]


def random_trial(seed):
    random = np.random.default_rng(seed)
    settings = limits(random_limits(random), random_limits(random)) | AT_HOME
    settings["mode"] = ("slerp", "predict", "timed")[seed % 3]
    settings["keep_level"] = seed % 5 == 4
    settings["duration"] = random.choice((0, 0, 0, 0.05, 0.7))
    settings["easing"] = random.choice(("linear", "linear", "smoothstep", "min_jerk"))
    settings["nlerp_threshold"] = random.choice((None, None, 0.5))
    gaps = np.full(2500, 1e-3)
    if seed % 2:
        gaps *= np.where(random.random(2500) < 0.01, 20, random.uniform(0.2, 1.8, 2500))
    return random_events(random, 2.0), np.cumsum(gaps), settings


@pytest.mark.parametrize("seed", range(90))
def test_limits_hold_for_any_targets_limits_and_ticks(seed):
    events, ticks, settings = random_trial(seed)
    run(events, ticks=ticks, **settings).assert_within_limits()


@pytest.mark.parametrize("hz", [5, 30, 100, 5000])
@pytest.mark.parametrize("mode", ["slerp", "predict", "timed"])
def test_every_run_ends_exactly_on_its_last_target(mode, hz):
    random = np.random.default_rng(hz)
    last = turned((0.4, 0.5, -0.6)), (0.1, 0.2, 0.3)
    events = [*random_events(random, 1), target(1.01, *last)]
    trace = run(events, 6, hz=hz, mode=mode, **AT_HOME)
    trace.assert_within_limits()
    assert trace.settled[-1]
    assert angle(trace.quats[-1], last[0]) == 0
    assert trace.samples[-1].position == last[1]


def optimal_duration(distance, limit_values):
    ruckig = pytest.importorskip("ruckig")
    given, trajectory = ruckig.InputParameter(1), ruckig.Trajectory(1)
    given.current_position, given.target_position = [0.0], [distance]
    given.max_velocity, given.max_acceleration, given.max_jerk = ([v] for v in limit_values)
    ruckig.Ruckig(1).calculate(given, trajectory)
    return trajectory.duration


@pytest.mark.parametrize("seed", range(40))
def test_a_lone_move_is_straight_together_and_time_optimal(seed):
    random = np.random.default_rng(seed)
    angular, linear = (np.maximum(random_limits(random), 0.7) for _ in range(2))
    axis, direction = (v / np.linalg.norm(v) for v in random.normal(size=(2, 3)))
    turn, distance = 3.1 * 10 ** random.uniform(-3, 0), 10 ** random.uniform(-3, 0.3)
    optimum = max(optimal_duration(turn, angular), optimal_duration(distance, linear))
    events = [target(0, turned(axis * turn), direction * distance)]
    settings = limits(angular, linear) | AT_HOME | {"mode": ("slerp", "predict", "timed")[seed % 3]}
    trace = run(events, 1.05 * optimum + 0.05, **settings)
    trace.assert_within_limits()
    assert optimum - 1e-9 <= trace.arrival <= 1.05 * optimum + 0.01
    arrived = trace.index(trace.arrival)
    for course, heading, total in (
        (trace.rotations.as_rotvec(), axis, turn),
        (trace.positions, direction, distance),
    ):
        along = course @ heading
        assert abs(course - np.outer(along, heading)).max() < 1e-12
        assert np.diff(along).min() > -1e-12 and along.max() < total + 1e-12
        assert along[int(0.8 * arrived)] < total * (1 - 1e-3), "arrived before the other"
        assert (course[arrived:] == course[-1]).all()


def test_position_keeps_step_with_orientation_under_the_default_limits():
    trace = run([target(0, z(90), (0.05, 0, 0))], 1, **AT_HOME)
    assert trace.positions[:, 0] / 0.05 == pytest.approx(trace.yaw / 90, abs=1e-12)


def test_a_skew_axis_stays_fixed():
    trace = run([target(0, (0.235702, 0.471405, 0.471405, 0.707107))], 2, **AT_HOME, **GENTLE)
    trace.assert_within_limits()
    assert trace.arrival == pytest.approx(1.871, abs=1e-3)
    assert trace.quats[935] == pytest.approx((0.127561, 0.255122, 0.255122, 0.923880), abs=2e-4)


@pytest.mark.parametrize("mode", ["slerp", "predict", "timed"])
@pytest.mark.parametrize("keep_level", [False, True])
def test_dither_about_a_half_turn_picks_one_way(mode, keep_level):
    events = [target(k / 10, z(179 * (-1) ** k)) for k in range(45)]
    trace = run(events, 6, mode=mode, keep_level=keep_level, **AT_HOME, **GENTLE)
    trace.assert_within_limits()
    assert np.diff(abs(trace.between(0, 3.3).yaw)).min() >= 0
    assert abs(trace.between(4.2, 6).yaw) == pytest.approx(180, abs=5 if mode == "predict" else 1.5)


def test_a_reversal_at_peak_speed_is_continuous_and_prompt():
    cruise = run([target(0, z(170))], 1, **AT_HOME, **GENTLE)
    events = [target(0, z(170)), target(1.001, z(cruise.yaw[-1] - 90))]
    trace = run(events, 4, **AT_HOME, **GENTLE)
    trace.assert_within_limits()
    assert 0.1479 <= math.radians(trace.yaw.max() - cruise.yaw[-1]) < 0.152
    reversed_at = trace.times[np.argmax(trace.rates()[0][:, 2] < -0.9999)]
    assert 0.495 <= reversed_at - 1 < 0.52
    assert trace.yaw.min() == pytest.approx(trace.yaw[-1], abs=1e-6)


@pytest.mark.parametrize("hz", [100, 1000])
@pytest.mark.parametrize("values", [(1, 5, 50), (2.5, 17, 500), (2.5, 17, 8500), (1, 100, 20)])
def test_a_target_beyond_the_braking_distance_is_not_passed(values, hz):
    speed, acceleration, jerk = values
    ramp = min(acceleration / jerk, math.sqrt(speed / jerk))
    braking = 0.5 * speed * (speed / (jerk * ramp) + ramp)
    braking += 0.5 * speed / hz  # Acceleration changes evenly over a tick, however high the jerk.
    far = target(0, z(175))
    goal = run([far], 0.7, hz=hz, **AT_HOME, **limits(values)).yaw[-1] + math.degrees(
        1.03 * braking
    )
    trace = run([far, target(0.7001, z(goal))], 2, hz=hz, **AT_HOME, **limits(values))
    assert math.radians(trace.yaw.max() - goal) < 1e-5
    assert trace.settled[-1]


@pytest.mark.parametrize("speed", [0.05, 0.5, 2.0])
@pytest.mark.parametrize("input_hz", [5, 30, 250])
def test_an_even_stream_comes_out_even_close_behind_and_stops_on_its_end(input_hz, speed):
    trace = run(stream(lambda t: (0, 0, speed * t), input_hz, 3), 4)
    steady = trace.between(1.5, 3)
    assert np.ptp(steady.sizes()[0]) < 0.05 * speed
    braking_time = speed / 17 + 17 / 500 if speed > 17**2 / 500 else 2 * math.sqrt(speed / 500)
    lag = steady.times - np.radians(trace.yaw[1500:3001]) / speed
    assert lag.min() > 0 and lag.max() <= 1 / input_hz + braking_time
    assert math.radians(trace.yaw.max()) <= 3 * speed + 1e-9
    assert trace.settled[-1]


def test_stamps_keep_a_jittery_stream_even():
    random = np.random.default_rng(0)
    times = np.arange(0, 5, 0.1)
    events = [target(t + random.uniform(0, 0.04), z(40 * t), stamp=t + 1e-9) for t in times]
    speeds = run(events, 5).between(2, 4.8).sizes()[0]
    assert speeds.std() < 0.08 * speeds.mean()


def test_a_goal_sent_again_and_again_arrives_as_fast_as_one_sent_once():
    once = run([target(0, z(90))], 1, **AT_HOME)
    again = run([target(k / 20, z(90)) for k in range(20)], 1, **AT_HOME)
    assert again.samples == once.samples


@pytest.mark.parametrize("easing", ["linear", "smoothstep", "min_jerk"])
@pytest.mark.parametrize("duration", [0.1, 0.85, 1.0, 3.0])
def test_a_given_duration_is_kept_if_the_limits_allow_and_never_overshoots(easing, duration):
    trace = run([target(0, z(90))], 4, duration=duration, easing=easing, **AT_HOME)
    trace.assert_within_limits()
    assert math.radians(trace.yaw.max() - 90) < 1e-5
    assert max(duration, 0.8) - 0.01 < trace.arrival < max(duration, 0.8) + 0.2


@pytest.mark.parametrize("mode", ["slerp", "predict", "timed"])
@pytest.mark.parametrize("keep_level", [False, True])
def test_the_twist_is_the_motion_in_the_parent_frame(mode, keep_level):
    times = np.arange(0, 2, 0.05)
    events = [target(t, turned((0.2 * t, 0.5, math.sin(t))), (t / 2, 0, t * t / 5)) for t in times]
    trace = run(events, 2.5, mode=mode, keep_level=keep_level)
    for kind in ("angular", "linear"):
        given = np.array([getattr(sample, f"{kind}_velocity") for sample in trace.samples])
        assert abs(0.5 * (given[1:] + given[:-1]) - trace.rates(kind)[0]).max() < 1e-3


def test_float32_keeps_speed_and_acceleration_to_within_its_rounding():
    events = random_events(np.random.default_rng(1), 3)
    trace = run([target(0, z(100)), *events[20:]], 3, precision="float32", **AT_HOME)
    trace.assert_sound()
    for order, (sizes, limit) in enumerate(zip(trace.sizes(), (2.5, 17, 500), strict=True), 1):
        assert sizes.max() <= limit + 4e-7 * (2 / 1e-3) ** order


def test_far_from_the_origin_it_still_settles():
    utm = (691_000.0, 5_334_000.0, 520.0)
    events = [
        target(k / 10, IDENTITY, np.add(utm, (0.05 * k, 0.001 * k * k, 0))) for k in range(10)
    ]
    assert run(events, 2).settled[-1]
