import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from benchmarks import calm, tracking
from support.motion import IDENTITY, limits, run, stream, sway, target, turned, z
from support.recorded import shared_recording


def rms_error(trace, motion, start=2):
    trace = trace.between(start, trace.times[-1])
    truth = Rotation.from_rotvec([motion(t) for t in trace.times])
    return math.sqrt(np.mean((trace.rotations * truth.inv()).magnitude() ** 2))


def test_recorded_motion_is_followed_far_closer_than_by_plain_slerp():
    (folder,) = {shared_recording(f"{case.name}.txt").parent for case in tracking.TUNED}
    ratios = [
        tracking.measure(case, tracking.Faults(), folder, ["predict"])["predict"][0]
        for case in tracking.TUNED
    ]
    assert tracking.geometric_mean(ratios) <= 0.4
    assert max(ratios) <= 1


@pytest.mark.parametrize("limited", [True, False])
@pytest.mark.parametrize("hz", [5, 30, 500])
def test_it_finds_the_rate_itself(hz, limited):
    events = stream(sway, hz, 6)
    predicted, plain = run(events, 6, mode="predict", limits=limited), run(events, 6, limits=False)
    assert rms_error(predicted, sway) < 0.2 * rms_error(plain, sway)
    assert predicted.between(1, 6).sizes()[0].max() < 1.5 and predicted.sizes()[0].max() < 2.5 + 1.2


def test_position_is_predicted_too():
    events = [target(t, IDENTITY, 0.5 * sway(t)) for t in np.arange(0, 4, 0.05)]
    trace = run(events, 3.9, mode="predict").between(2, 3.9)
    assert abs(trace.positions - [0.5 * sway(t) for t in trace.times]).max() < 1e-3


def test_stamps_make_up_for_latency_jitter_and_loss():
    random = np.random.default_rng(2)
    times = [t for t in np.arange(0.01, 6, 1 / 30) if random.random() > 0.1]
    events = [target(t + random.uniform(0.04, 0.06), turned(sway(t)), stamp=t) for t in times]
    assert rms_error(run(events, 6, mode="predict"), sway) < 0.003


def test_a_given_angular_velocity_helps():
    def shake(t):
        return np.array((0, 0, 0.1 * math.sin(4 * t + 3 * math.sin(1.7 * t))))

    def error(give):
        events = []
        for t in np.arange(0, 8, 0.2):
            rate = (shake(t + 1e-6) - shake(t)) / 1e-6 if give else None
            events.append(target(t, turned(shake(t)), angular_velocity=rate))
        return rms_error(run(events, 7.8, mode="predict", **limits((10, 300, 3e4))), shake)

    assert error(give=True) < 0.7 * error(give=False)


@pytest.mark.parametrize("hz", [10, 100])
@pytest.mark.parametrize("moves_first", [False, True])
def test_a_still_noisy_target_gives_a_stiller_output(hz, moves_first):
    random = np.random.default_rng(4)
    moving = 50 / hz * moves_first
    events = stream(lambda t: sway(min(t, moving)) + random.normal(0, 0.003, 3), hz, 300 / hz)
    trace = run(events, 300 / hz, hz=200, mode="predict")
    assert rms_error(trace, lambda t: sway(moving), start=200 / hz) < 0.6 * 0.003 * math.sqrt(3)


@pytest.mark.parametrize("limited", [True, False])
@pytest.mark.parametrize("hz", [4, 10, 100])
def test_a_stream_that_stops_is_run_on_a_bounded_way_then_rests_on_its_end(hz, limited):
    # Slow steps of exactly one length would be key presses.
    trace = run(
        stream(lambda t: (0, 0, t + 1e-3 * t * (2 - t)), hz, 2), 4, mode="predict", limits=limited
    )
    run_on = min(max(2.25 / hz, min(1 / hz + 0.08, 4.25 / hz)), 0.5)
    assert 0 < math.radians(trace.yaw.max()) - 2 < run_on + 0.05
    assert trace.settled[-1]
    assert math.radians(trace.yaw[-1]) == pytest.approx(2, abs=1e-9)


def test_a_leap_in_a_still_stream_is_a_goal_and_is_not_extrapolated():
    random = np.random.default_rng(5)
    events = [target(k / 30, z(60 * (k > 30) + random.normal(0, 0.01))) for k in range(90)]
    assert run(events, 3, mode="predict").yaw.max() < 60.2


def test_a_stream_that_repeats_one_pose_settles():
    events = [target(k / 30, z(min(k, 30))) for k in range(60)]
    assert run(events, 1.9, mode="predict").settled[-1]


def test_the_first_repeat_of_a_slow_stream_ends_the_forecast():
    events = [target(k / 10, z(3 * min(k, 20))) for k in range(30)]
    assert run(events, 3, mode="predict").yaw.max() < 60 + 1.5 * 3


def test_by_default_recorded_motion_is_followed_closely_and_calmly():
    (folder,) = {shared_recording(f"{motion.name}.txt").parent for motion in calm.TUNED}
    error, acceleration, jerk = calm.means(
        calm.all_figures(calm.smoothed, calm.cases(calm.TUNED, folder))
    )
    assert error <= 0.68 and acceleration <= 2 and jerk <= 4
