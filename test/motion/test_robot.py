"""With the robot's own pose, the output starts where the robot is and never gets far from it."""

import numpy as np
import pytest

from quat_interp import Smoother, TargetRefused
from support.motion import AT_HOME, IDENTITY, along_x, ns, path, run, target, z

MODES = pytest.mark.parametrize("mode", ["slerp", "predict", "timed"])


def drive(events, until, robot, **settings):
    """`robot(time, x, command)` gives the robot's next x. Rows are time, robot and command."""
    smoother, rows, x, command = Smoother(**settings), [], 0.0, np.nan
    pending = sorted(events, key=lambda event: event[0])[::-1]
    for time in np.arange(round(until * 100)) / 100:
        x = robot(time, x, command)
        smoother.set_measured(ns(time), IDENTITY, (x, 0, 0))
        while pending and pending[-1][0] <= time:
            pending.pop()[1](smoother)
        sample = smoother.step(ns(time))
        command = np.nan if sample is None else sample.position[0]
        rows.append((time, x, command, sample is not None and sample.settled))
    return smoother, *np.transpose(rows)


def following(speed=np.inf):
    return lambda t, x, command: x + np.nan_to_num(np.clip(command - x, -speed / 100, speed / 100))


def guided(start, end, by, otherwise):
    return lambda t, x, command: (
        x + by / 100 / (end - start) if start <= t < end else otherwise(t, x, command)
    )


@MODES
@pytest.mark.parametrize("start", [{}, AT_HOME])
def test_nothing_is_commanded_before_a_target_and_the_move_begins_at_the_robot(mode, start):
    robot = guided(0.2, 0.7, 0.25, following())
    _, times, x, commands, _ = drive([along_x(1, 0.4)], 2, robot, mode=mode, **start)
    assert np.isnan(commands[times < 1]).all()
    assert commands[100] == pytest.approx(0.25) and commands[-1] == 0.4
    assert abs(np.diff(x[70:], 2)).max() < 9.1e-4


@pytest.mark.parametrize("held", [False, True])
def test_a_robot_that_is_guided_away_from_a_resting_output_is_let_go(held):
    events = [along_x(0, 0.05), along_x(3, 0.6)] + [
        (0.5, Smoother.hold),
        (3.2, Smoother.resume),
    ] * held
    smoother, times, x, commands, _ = drive(events, 4.5, guided(1, 2.5, 0.3, following()))
    assert np.nanmax(abs(commands - x)[times < 3]) <= 0.1
    assert np.isnan(commands[160 : 320 if held else 300]).all()
    assert x[290] == pytest.approx(0.35) and np.diff(x[250:]).min() >= 0 and x[-1] == 0.6
    assert smoother.status().displacements == 1


@MODES
@pytest.mark.parametrize("as_path", [False, True])
def test_the_output_waits_for_a_blocked_robot_and_says_so(mode, as_path):
    times = np.arange(1, 31) / 10
    stream = [along_x(t, 0.3 * t) for t in times]
    events = [path(0, times, [IDENTITY] * 30, np.outer(times, (0.3, 0, 0)))] if as_path else stream
    seen, free = [], following(0.5)
    events.append((3.9, lambda s: seen.append(s.status())))

    def robot(t, x, command):
        return min(free(t, x, command), 0.2 if t < 4 else 9)

    smoother, _, x, commands, settled = drive(events, 8, robot, mode=mode)
    assert np.nanmax(commands[:400]) < 0.2 + 0.1 + 0.03 and not settled[20:400].any()
    assert seen[0].waiting_for_robot and not seen[0].holding
    assert x[-1] == pytest.approx(0.9) and settled[-1] and smoother.status().displacements == 0


def test_a_target_back_towards_a_blocked_robot_is_followed():
    events = [along_x(0, 0.6), along_x(2, 0.1)]
    _, _, x, commands, settled = drive(events, 4, lambda *state: min(following()(*state), 0.2))
    assert commands[-1] == x[-1] == 0.1 and settled[-1]


def test_a_robot_slower_than_the_limits_still_gets_to_its_goal():
    smoother, _, x, commands, _ = drive([along_x(0, 1)], 6, following(0.2))
    assert x[-1] == pytest.approx(1) and np.nanmax(commands - x) < 0.25
    assert smoother.status().displacements == 0


def test_zero_turns_the_watch_off():
    _, _, _, commands, settled = drive([along_x(0, 1)], 3, lambda *_: 0.0, max_tracking_distance=0)
    assert commands[-1] == 1 and settled[-1]


def test_the_angle_is_watched_too():
    events = [(0, lambda s: s.set_measured(0, IDENTITY)), target(0, z(170))]
    assert 0.3 < np.radians(run(events, 2, max_tracking_angle=0.3).yaw.max()) < 0.3 + 0.23


def test_a_path_sent_on_hold_starts_where_the_robot_is_when_it_ends():
    events = [(0, Smoother.hold), path(0.1, [1, 2], [IDENTITY] * 2, [(0.4, 0, 0), (0.5, 0, 0)])]
    _, _, x, commands, _ = drive(
        [*events, (1.5, Smoother.resume)], 4, guided(0.2, 1.2, 0.3, following())
    )
    assert np.isnan(commands[:150]).all() and np.diff(x).min() > -1e-4 and x[-1] == 0.5


def test_a_bad_measurement_is_refused():
    with pytest.raises(TargetRefused, match="not finite"):
        Smoother().set_measured(0, IDENTITY, (np.nan, 0, 0))


def test_nothing_comes_out_on_hold_after_a_reset():
    events = [
        along_x(0, 0),
        (0.1, Smoother.hold),
        (0.2, Smoother.reset),
        along_x(0.3, 1),
        along_x(0.4, 2),
    ]
    trace = run([*events, (1, Smoother.resume)], 1.1, hz=100)
    assert not ((trace.times > 0.195) & (trace.times < 0.995)).any()
    assert trace.samples[-1].position == (2, 0, 0) and trace.settled[-1]


def test_a_first_position_that_comes_on_hold_is_kept_back():
    events = [target(0, IDENTITY), (0.1, Smoother.hold), along_x(0.2, 1), (0.5, Smoother.resume)]
    samples = run(events, 0.6, hz=100).samples
    assert (samples[45].position, samples[55].position) == (None, (1, 0, 0))


def test_a_twist_before_the_first_tick_outlasts_the_next_reading():
    smoother = Smoother()
    smoother.set_measured(0, IDENTITY, (0, 0, 0))
    smoother.set_twist(0, (0, 0, 0), (0.1, 0, 0))
    smoother.set_measured(0, IDENTITY, (0.5, 0, 0))
    assert 0.505 < run([], 0.3, hz=100, smoother=smoother).positions[-1, 0] < 0.515
