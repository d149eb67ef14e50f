"""Late ticks, stalls, clock steps, silence, holds and live changes."""

import copy
import math
import pickle

import numpy as np
import pytest

from quat_interp import SettingError, Smoother
from support.motion import GENTLE, IDENTITY, ORIGIN, angle, limits, ns, path, run, stream, target, z

MODES = pytest.mark.parametrize("mode", ["slerp", "predict", "timed"])
LIMITS = pytest.mark.parametrize("limits", [True, False])
HOME = {"start_orientation": IDENTITY}
SPIN = stream(lambda t: (0, 0, 0.8 * t), 10, 3)


def milliseconds(start, end):
    return np.arange(ns(start), ns(end), 10**6) * 1e-9


@MODES
@LIMITS
def test_a_late_tick_gives_the_pose_for_the_true_time(mode, limits):
    settings = {"mode": mode, "limits": limits}
    late = run(SPIN, ticks=np.r_[milliseconds(0, 2.03), milliseconds(2.05, 2.1)], **settings)
    assert angle(late.quats[late.index(2.05)], run(SPIN, 2.05, **settings).quats[-1]) < 1e-5


@MODES
@LIMITS
def test_after_a_stall_it_resumes_from_rest_where_it_was(mode, limits):
    ticks = np.r_[milliseconds(0, 1), milliseconds(2, 5)]
    trace = run(SPIN, ticks=ticks, mode=mode, limits=limits)
    assert angle(trace.quats[999], trace.quats[1000]) < 1e-15
    assert trace.samples[1000].angular_velocity == ORIGIN
    assert trace.smoother.status().stalls == 1
    assert trace.sizes()[0].max() < 3.6
    if limits:
        trace.between(2, 5).assert_within_limits()
    assert math.radians(trace.yaw[-1]) == pytest.approx(2.4)


def test_a_slow_loop_is_no_stall_even_if_its_rate_was_not_given():
    trace = run([target(0, z(90))], ticks=np.arange(0, 3, 0.25), **HOME)
    assert trace.settled[-1] and trace.smoother.status().stalls <= 1


@pytest.mark.parametrize(("before", "after"), [(4, 1000), (1000, 4)])
def test_a_change_of_rate_is_no_stall(before, after):
    ticks = np.r_[np.arange(0, 0.75, 1 / before), np.arange(0.75, 2, 1 / after)]
    events = [
        target(0, z(170)),
        (0.7505 if before > after else 0.7, lambda s: s.configure(rate=after)),
    ]
    assert run(events, ticks=ticks, rate=before, **HOME).smoother.status().stalls == 0


def test_a_repeated_time_gives_the_same_sample():
    smoother = run([target(0, z(90))], 0.3, **HOME).smoother
    assert smoother.step(ns(0.31)) == smoother.step(ns(0.31))


@MODES
@pytest.mark.parametrize("target_first", [True, False])
def test_a_bag_that_loops_is_followed_at_once_with_no_step(mode, target_first):
    events = [target(59, IDENTITY, stamp=59), path(59.1, [60.5, 65], [z(60), z(170)])]
    before = run(events, ticks=milliseconds(59, 60), mode=mode)
    events = [target(t, z(-20), stamp=t) for t in (1.0 if target_first else 1.01, 1.1)]
    after = run(events, ticks=milliseconds(1, 3), smoother=before.smoother)
    assert angle(before.quats[-1], after.quats[0]) < 1e-15
    assert after.rates()[0][0] == pytest.approx(before.rates()[0][-1], abs=0.02)
    after.assert_within_limits()
    assert after.yaw[-1] == pytest.approx(-20) and after.settled[-1]


def test_a_clock_step_back_clears_the_waypoints():
    before = run([path(59, [60, 65], [z(10), z(170)])], ticks=milliseconds(59, 60), **HOME)
    after = run([], ticks=milliseconds(1, 2), smoother=before.smoother)
    assert after.yaw[-1] == pytest.approx(before.yaw[-1]) and after.settled[-1]


@MODES
def test_tracking_loss_holds_reports_stale_and_resumes_within_limits(mode):
    events = [*stream(lambda t: (0, 0, math.radians(30 * t)), 30, 1), target(3.001, z(90))]
    seen = []
    events += [(t, lambda s: seen.append(s.status())) for t in (1.2, 2.9, 3.1)]
    trace = run(events, 6, mode=mode, **GENTLE)
    trace.assert_within_limits()
    assert trace.between(2.2, 3).yaw == pytest.approx(30)
    assert [status.stale for status in seen] == [False, True, False]
    assert seen[1].target_age == pytest.approx(1.9, abs=0.01)
    assert trace.yaw[-1] == pytest.approx(90)


@MODES
def test_hold_brakes_and_resume_heads_for_the_newest_target(mode):
    trace = run([*SPIN, (1, Smoother.hold), (4, Smoother.resume)], 6, mode=mode)
    trace.assert_within_limits()
    held = trace.between(1.15, 3.99)
    assert (held.quats == held.quats[0]).all() and not held.settled.any()
    assert math.radians(trace.yaw[-1]) == pytest.approx(2.4) and trace.settled[-1]


def test_after_a_reset_it_waits_for_a_pose_and_does_not_go_back_to_the_start():
    smoother = run([target(0, z(90))], 0.3, **HOME).smoother
    with pytest.raises(RuntimeError, match="reset first"):
        smoother.start_at(z(10))
    smoother.reset()
    assert smoother.step(ns(0.4)) is None
    smoother.set_target(ns(0.5), z(50), (1, 0, 0))
    smoother.start_at(z(10), ORIGIN)
    trace = run([], ticks=milliseconds(0.6, 2), smoother=smoother)
    trace.assert_within_limits()
    assert trace.yaw[[0, -1]] == pytest.approx((10, 50))
    assert trace.positions[[0, -1], 0] == pytest.approx((0, 1))


def test_speed_falls_to_a_lowered_limit_as_fast_as_allowed_without_stopping():
    events = [target(0, z(179)), (0.4, lambda s: s.configure(max_angular_velocity=0.5))]
    trace = run(events, 1.5, **HOME)
    trace.assert_within_limits(Smoother().settings)
    assert trace.between(0.4 + 1.05 * (2 / 17 + 17 / 500), 1.5).sizes()[0] == pytest.approx(
        0.5, rel=1e-3
    )
    assert trace.between(0.4, 1.5).sizes()[0].min() > 0.499


def test_lowering_jerk_while_accelerating_does_not_let_the_speed_run_away():
    events = [target(0, z(179)), (0.1, lambda s: s.configure(max_angular_jerk=5))]
    trace = run(events, 4, **HOME)
    trace.assert_within_limits(Smoother().settings)
    trace.between(0.14, 4).assert_within_limits()


@pytest.mark.parametrize("seed", range(12))
def test_live_changes_never_step_the_output(seed):
    random = np.random.default_rng(seed)
    choices = {
        "mode": ("slerp", "predict", "timed"),
        "rate": (50, 1000),
        "duration": (0, 0.4),
        "delay": (None, 0.1, 0.6),
        "nlerp_threshold": (None, 0.5),
        "max_angular_velocity": (0.3, 2.5),
        "max_angular_acceleration": (2, 17),
        "max_angular_jerk": (20, 500),
    }
    events = stream(lambda t: (math.sin(2 * t), 0.5 * math.cos(3 * t), t), 20, 3)
    for time in random.uniform(0, 3, 25):
        key = random.choice(list(choices))
        change = {key: random.choice(choices[key])}
        events.append((time, lambda s, change=change: s.configure(**change)))
    run(events, 4, **HOME).assert_within_limits(Smoother().settings)


def test_precision_changes_while_moving():
    events = [target(0, z(179)), (0.3, lambda s: s.configure(precision="float32"))]
    events.append((0.6, lambda s: s.configure(precision="float64")))
    trace = run(events, 2, **HOME)
    is_single = (trace.quats == trace.quats.astype(np.float32)).all(axis=1)
    assert is_single[300:600].all() and not is_single[600:].any()
    assert trace.sizes()[0].max() < 2.501
    trace.between(0.6, 2).assert_within_limits()


@pytest.mark.parametrize("change", [{"limits": False}, {"mode": "timed", "rate": 0}, {"rat": 5}])
def test_a_refused_change_changes_nothing(change):
    smoother = Smoother()
    before = smoother.settings
    with pytest.raises(SettingError, match=list(change)[-1]):
        smoother.configure(**change)
    assert smoother.settings is before


def test_a_long_move_blames_what_held_it_most_and_not_what_held_it_last():
    events = [target(k / 30, z(179 + 0.01 * k)) for k in range(80)]
    smoother = run(events, 2.6, **HOME, **limits((1.2, 10, 300))).smoother
    assert smoother.status().held_back_by == "max_angular_velocity"


def test_a_lone_goal_is_told_from_a_stream_that_stopped():
    statuses = [run(events, 4, hz=100).smoother.status() for events in (SPIN[:1], SPIN)]
    assert [(status.stale, status.streaming) for status in statuses] == [
        (True, False),
        (True, True),
    ]


@MODES
@pytest.mark.parametrize(
    ("tight", "setting"),
    [
        (limits((0.2,)), "max_angular_velocity"),
        (limits((2.5, 0.3)), "max_angular_acceleration"),
        (limits((2.5, 17, 0.5)), "max_angular_jerk"),
        (limits(linear=(0.05,)), "max_linear_velocity"),
        ({}, None),
    ],
)
def test_a_limit_that_holds_the_output_back_is_named(mode, tight, setting):
    times = np.arange(0, 6, 0.1)
    events = [target(t, z(60 * math.sin(1.5 * t)), (0.4 * math.sin(t), 0, 0)) for t in times]
    smoother = run(events, 6, hz=100, mode=mode, **tight).smoother
    assert smoother.status().held_back_by == setting
    run([], ticks=np.arange(6, 30, 0.05), smoother=smoother)
    assert smoother.status().held_back_by is None


@MODES
@pytest.mark.parametrize("at", [0.2, 0.4, 0.45])
def test_a_goal_where_the_moving_output_is_gets_reached(mode, at):
    settings = {"hz": 100, "mode": mode, "start_position": ORIGIN, **HOME}
    far = target(0, IDENTITY, (1, 0, 0))
    here = run([far], at, **settings).positions[-1] + (1e-4, 0, 0)
    delay = 2.1 * at if mode == "timed" else 0
    trace = run([far, target(at + 1e-6, IDENTITY, here)], at + delay + 1, **settings)
    assert trace.settled[-1] and trace.samples[-1].position == tuple(here)


def at_full_speed(gaps, **settings):
    ticks = np.cumsum(np.r_[0, np.full(400, 1e-3), gaps])
    goal = target(0, IDENTITY, (9, 0, 0))
    return run([goal], ticks=ticks, start_position=ORIGIN, **HOME, **settings)


@LIMITS
@pytest.mark.parametrize("gaps", [[0.099], [0.021, 0.06], [0.15, 0.15, 0.15, 0.44]])
def test_no_gap_makes_a_step_of_more_than_twenty_milliseconds_of_travel(gaps, limits):
    trace = at_full_speed([*gaps, 1e-3], limits=limits)
    assert np.diff(trace.positions[:, 0]).max() <= 1.5 * 0.02 + 1e-12
    assert trace.smoother.status().stalls == sum(gap > 0.1 for gap in gaps)
    if max(gaps) < 0.1:
        assert trace.sizes("linear")[0][-1] == pytest.approx(1.5)


def test_stalls_that_keep_coming_slow_the_output_but_do_not_freeze_it():
    ticks = np.cumsum(np.resize([1e-3] * 10 + [0.12], 11 * 460))
    trace = run([target(0, IDENTITY, (1, 0, 0))], ticks=ticks, start_position=ORIGIN, **HOME)
    assert trace.positions[-1, 0] > 0.4 and np.diff(trace.positions[:, 0]).max() < 1e-3
    assert trace.smoother.status().stalls == 460


def test_a_loop_that_slows_for_good_is_followed_at_its_new_rate():
    trace = at_full_speed([0.05] * 30)
    assert np.diff(trace.positions[-5:, 0]) == pytest.approx(1.5 * 0.05)


@MODES
@pytest.mark.parametrize("keep_level", [False, True])
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda s: pickle.loads(pickle.dumps(s))])
def test_a_copy_of_a_running_smoother_carries_on_alike(mode, keep_level, duplicate):
    def play_on(smoother):
        trace = run(
            [*SPIN[11:15], path(1.5, [1.8, 2.2], [z(90), z(60)])],
            ticks=milliseconds(1.001, 1.7),
            smoother=smoother,
        )
        return trace.samples, smoother.status()

    original = run(SPIN, 1, mode=mode, keep_level=keep_level, renormalize_period=3).smoother
    twin = duplicate(original)
    assert play_on(twin) == play_on(original)
    ticks = milliseconds(1.7, 2.5)
    assert (
        run([], ticks=ticks, smoother=duplicate(twin)).samples
        == run([], ticks=ticks, smoother=twin).samples
    )
