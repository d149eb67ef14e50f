"""The clutch, jogging, the gripper and feed-forward."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from benchmarks import chunks
from quat_interp import Smoother, TargetRefused
from support.motion import AT_HOME, IDENTITY, ORIGIN, angle, ns, run, target, turned, z

MODES = pytest.mark.parametrize("mode", ["slerp", "predict", "timed"])
TOOL = {"start_orientation": (1, 0, 0, 0), "start_position": (0.4, 0, 0.3)}


def hand(x, until, start=0.0, yaw=lambda t: 0.0):
    """A tracker at 50 Hz, in a place and at an angle of its own."""
    tilt = Rotation.from_rotvec((0.3, -0.8, 0.1))
    return [
        target(t, (Rotation.from_quat(z(yaw(t))) * tilt).as_quat(), (5 + x(t), -2, 1.5), stamp=t)
        for t in np.arange(round(start * 50), round(until * 50) + 1) / 50
    ]


@MODES
def test_relative_follows_changes_at_a_scale_and_turns_about_the_tool(mode):
    events = hand(lambda t: 0.2 * t, 1, yaw=lambda t: 30 * t)
    trace = run(events, settle=3, mode=mode, relative=True, position_scale=0.5, **TOOL)
    trace.assert_within_limits()
    assert trace.positions[-1] == pytest.approx((0.5, 0, 0.3), abs=1e-12)
    turned_tool = Rotation.from_quat(z(30)) * Rotation.from_quat(TOOL["start_orientation"])
    assert angle(trace.quats[-1], turned_tool.as_quat()) < 1e-12


@MODES
def test_moving_the_hand_while_the_clutch_is_out_moves_nothing(mode):
    events = hand(lambda t: np.interp(t, (0, 1, 1.3, 2), (0, 0.3, 0.3, -0.3)), 3)
    events += [(0.9, Smoother.hold), (2.5, Smoother.resume)]
    trace = run(events, 3.5, mode=mode, relative=True, **TOOL)
    trace.assert_within_limits()
    assert np.ptp(trace.between(1.1, 3.5).positions, axis=0).max() == 0
    assert np.diff(trace.positions[:, 0]).min() > -1e-6, "it sprang back"


@MODES
@pytest.mark.parametrize(("silence", "leap"), [(0.3, 0.1), (2, 0.05), (0, 0.5)])
def test_a_dropout_or_a_leap_moves_nothing(mode, silence, leap):
    events = hand(lambda t: 0.1 * t, 0.5) + hand(lambda t: leap + 0.05, 1 + silence, 0.52 + silence)
    trace = run(events, 2 + silence, mode=mode, relative=True, **TOOL)
    assert trace.positions[-1, 0] == pytest.approx(0.45, abs=1e-12)


def test_changing_the_scale_moves_nothing():
    events = [*hand(lambda t: min(0.2 * t, 0.1), 2), (1, lambda s: s.configure(position_scale=3))]
    assert run(events, 2, relative=True, **TOOL).positions[:, 0].max() == pytest.approx(0.5)


def test_relative_and_jogging_need_a_start():
    for call in (
        lambda: Smoother(relative=True).set_target(0, IDENTITY),
        lambda: Smoother().set_twist(0, (0, 0, 1), ORIGIN),
        lambda: Smoother(start_orientation=IDENTITY).set_twist(0, ORIGIN, (1, 0, 0)),
    ):
        with pytest.raises(TargetRefused, match="needs a start pose") as refusal:
            call()
        assert refusal.value.cause == "no_start"


def jog(angular, linear, until, hz=50, start=0.0, frame="parent"):
    times = np.arange(round(start * hz), round(until * hz)) / hz
    return [(t, lambda s, t=t: s.set_twist(ns(t), angular, linear, frame)) for t in times]


@pytest.mark.parametrize("speed", [0.2, 1.5, 6])
@pytest.mark.parametrize("is_silent", [False, True])
def test_a_jog_stops_in_its_braking_distance_and_does_not_spring_back(speed, is_silent):
    events = jog(ORIGIN, (speed, 0, 0), 1) + jog(ORIGIN, ORIGIN, 1.1, start=1) * (not is_silent)
    trace = run(events, 1.5, **AT_HOME)
    trace.assert_within_limits()
    speed, x = min(speed, 1.5), trace.positions[:, 0]
    assert trace.between(0.5, 0.999).sizes("linear")[0] == pytest.approx(speed, rel=1e-6)
    braking = 0.5 * speed * (speed / 9 + 9 / 250 if speed > 0.324 else 2 * math.sqrt(speed / 250))
    assert x[-1] - x[1000] < 1.05 * braking + speed * (0.012 if is_silent else 0.001)
    assert np.diff(x).min() > -1e-9 and trace.settled[-1]


def test_a_jog_into_a_wall_winds_nothing_up():
    events = jog(ORIGIN, (0.5, 0.1, 0), 2) + jog(ORIGIN, (-0.1, 0, 0), 2.5, start=2)
    trace = run(events, 3, workspace_max=(0.2, 1, 1), **AT_HOME)
    trace.assert_within_limits()
    assert 0.2 - 1e-6 < trace.positions[:, 0].max() <= 0.2
    assert trace.between(0.2, 2).rates("linear")[0][:, 1] == pytest.approx(0.1, rel=0.05)
    assert trace.positions[-1, 0] == pytest.approx(0.15, abs=0.003)


@pytest.mark.parametrize("limits", [True, False])
def test_a_twist_in_the_childs_axes_moves_along_the_tool(limits):
    trace = run(jog((0, 0, 0.5), (0, 0, 0.1), 1, frame="child"), 1.3, limits=limits, **TOOL)
    assert trace.positions[-1] == pytest.approx((0.4, 0, 0.2), abs=0.002)
    assert trace.turns.sum(axis=0) == pytest.approx((0, 0, -0.5), abs=0.01)


def test_a_level_jog_stays_level_and_stops_at_the_pole():
    trace = run(jog((0.5, 1, 0), ORIGIN, 2.5), 3, keep_level=True, start_orientation=IDENTITY)
    trace.assert_within_limits()
    assert angle(trace.quats[-1], turned((0, math.pi / 2, 0))) < 1e-5


def test_a_jog_is_not_taken_up_again_after_a_hold():
    events = [*jog(ORIGIN, (0.3, 0, 0), 1), (0.5, Smoother.hold), (1.01, Smoother.resume)]
    assert np.ptp(run(events, 1.5, **AT_HOME).between(0.6, 1.5).positions[:, 0]) == 0


def pick(times):
    """Down to 0.1 m, closing the gripper there, and on sideways."""
    places = np.c_[np.maximum(times - 1.5, 0) * 0.3, 0 * times, np.maximum(0.3 - 0.4 * times, 0.1)]
    return places, (times >= 0.5 - 1e-9)[:, None] * 1.0


def closed_at(trace):
    return trace.positions[[sample.gripper for sample in trace.samples].index((1.0,))]


@MODES
@pytest.mark.parametrize("speed_limit", [1.5, 0.25, 0.15])
def test_a_streams_gripper_closes_at_the_pose_that_it_came_with(mode, speed_limit):
    times = np.arange(60) / 30
    events = [
        target(t, IDENTITY, p, stamp=t, gripper=g)
        for t, p, g in zip(times, *pick(times), strict=True)
    ]
    trace = run(events, settle=5, mode=mode, max_linear_velocity=speed_limit)
    assert closed_at(trace) == pytest.approx((0, 0, 0.1), abs=0.003)


@pytest.mark.parametrize("hz", [100, 1000])
@pytest.mark.parametrize("settings", [{}, {"max_linear_velocity": 0.1}, {"path_speed": 0.3}])
@pytest.mark.parametrize("closes", [0.3, 0.5])
def test_a_paths_gripper_closes_at_its_waypoint(settings, closes, hz):
    times = np.arange(21) / 10
    places, grippers = pick(times)[0], (times >= closes - 1e-9)[:, None] * 1.0
    given = 0, (times * 1e9).round().astype(int), [IDENTITY] * 21, places
    events = [
        (0, lambda s: s.set_path(*given, grippers=grippers)),
        (0.2, Smoother.hold),
        (1, Smoother.resume),
    ]
    trace = run(events, settle=10, hz=hz, **settings)
    assert closed_at(trace) == pytest.approx(
        places[round(closes * 10)], abs=0.003 + 0.4 / hz * (hz < 500)
    )
    assert trace.samples[10].gripper == (0,) and trace.samples[-1].gripper == (1,)


def test_the_gripper_waits_out_a_hold_and_goes_with_the_newest_pose_when_sent_apart():
    events = [target(0, IDENTITY, (0.5, 0, 0)), (0.01, lambda s: s.set_gripper([1]))]
    trace = run([*events, (0.2, Smoother.hold), (1, Smoother.resume)], settle=3, **AT_HOME)
    assert closed_at(trace) == pytest.approx((0.5, 0, 0), abs=0.0011)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [([], "malformed"), ("1", "malformed"), (1, "malformed"), ([math.nan], "not_finite")],
)
def test_a_bad_gripper_value_refuses_its_whole_target(bad, cause):
    smoother = Smoother()
    with pytest.raises(TargetRefused):
        smoother.set_target(0, IDENTITY, gripper=bad)
    with pytest.raises(TargetRefused):
        smoother.set_path(0, [1], [IDENTITY], grippers=[bad] if bad != "1" else "1")
    assert smoother.status().refused == {cause: 2} and smoother.step(0) is None


@MODES
@pytest.mark.parametrize("keep_level", [False, True])
def test_the_accelerations_equal_the_differenced_output(mode, keep_level):
    times = np.arange(0, 2, 0.05)
    events = [
        target(t, turned((0.2 * t, 0.5 * t, math.sin(t))), (t / 2, 0, t * t / 5)) for t in times
    ]
    trace = run([target(2.6, z(90), ORIGIN), *events], 4, mode=mode, keep_level=keep_level)
    for kind, jerk in (("angular", 500), ("linear", 250)):
        given = np.array([getattr(sample, f"{kind}_acceleration") for sample in trace.samples])
        assert abs(given).max() > 3
        assert abs(given[1:-1] - trace.rates(kind)[1]).max() < jerk * 1e-3 / 2


@pytest.mark.parametrize(("count", "stops"), [(1, False), (10, True)])
def test_stop_when_stale_ends_the_output_after_a_stream_but_not_after_a_goal(count, stops):
    events = [target(k / 10, z(k), ORIGIN) for k in range(count)] + [target(3, z(50), ORIGIN)]
    trace = run(events, 4, hz=100, stop_when_stale=True)
    assert trace.smoother.status().stalls == 0 and trace.yaw[-1] == pytest.approx(50)
    assert np.diff(trace.times).max() == pytest.approx(1.6 if stops else 0.01, abs=0.015)
    assert np.degrees(abs(trace.turns)).max() < 1.5


def test_a_hand_that_is_clutched_out_is_still_a_live_stream():
    events = [*hand(lambda t: 0.1 * t, 2), (0.5, Smoother.hold)]
    trace = run(events, 2, hz=100, relative=True, stop_when_stale=True, **TOOL)
    assert len(trace.samples) == 201 and not trace.smoother.status().stale


@pytest.mark.parametrize("every", [4, 8])
def test_blended_chunks_are_as_close_as_ensembling_and_smoother(every):
    (ensembled, shaking), (unblended, _), (blended, calm) = chunks.figures(every, 8, blends=(0, 1))
    assert blended < 1.03 * ensembled < unblended and calm < 0.25 * shaking


def test_the_wait_before_a_key_repeats_does_not_make_the_jog_run_on():
    events = jog(ORIGIN, (0.25, 0, 0), 0.02) + jog(ORIGIN, (0.25, 0, 0), 0.5, start=0.4)
    x = run(events, 1.5, hz=100, **AT_HOME).between(0.48, 1.5).positions[:, 0]
    assert 0 < np.ptp(x) < 0.025


@pytest.mark.parametrize("mode", ["slerp", "timed"])
def test_a_grip_just_before_the_clutch_does_not_wait_for_the_next_engage(mode):
    times = np.arange(33) * 0.03
    events = [target(t, IDENTITY, (0.2 * t, 0, 0), gripper=[float(t > 0.92)]) for t in times]
    trace = run([*events, (0.965, Smoother.hold)], 1.2, hz=100, mode=mode, relative=True, **AT_HOME)
    assert [trace.samples[k].gripper for k in (90, -1)] == [(0.0,), (1.0,)]


def test_a_chunk_that_grips_a_little_later_does_not_reopen_the_gripper():
    def chunk(start, closes):
        times = start + np.arange(21) / 20
        stamps, places = [ns(t) for t in times], np.outer(times - 1, (0.1, 0, 0))
        grips = (times[:, None] > closes) * 1.0
        return start, lambda s: s.set_path(
            stamps[0], stamps, [IDENTITY] * 21, places, grippers=grips
        )

    trace = run([chunk(1, 1.42), chunk(1.5, 1.62)], 2.5, hz=100, **AT_HOME).between(1.1, 2.5)
    grips = [sample.gripper[0] for sample in trace.samples]
    assert grips == sorted(grips) and (grips[0], grips[-1]) == (0, 1)
