"""A path is geometry first: whatever slows it, the output stays on its curve."""

import math

import numpy as np
import pytest

from quat_interp import Smoother, TargetRefused
from quat_interp.motion.planning.paths import MAX_PENDING
from support.motion import AT_HOME, IDENTITY, limits, ns, path, run, target, turned, z
from support.promises import check_on_curve

# Up, across and down, with a turn on the way across.
CORNERS = np.array(((0, 0, 0, 0), (0, 0, 0.2, 0), (0.3, 0, 0.2, 60), (0.3, 0, 0, 60)))


def over_the_wall(hz=10, start=0.0, arrival=0.0):
    times = np.arange(1, round(4.5 * hz) + 1) / hz
    *position, yaw = (np.interp(times, (0, 1.5, 3, 4.5), column) for column in CORNERS.T)
    return path(arrival, start + times, list(map(z, yaw)), np.transpose(position))


def assert_over_the_wall(trace):
    shares = np.linspace(0, 3, 3001)
    *position, yaw = (np.interp(shares, range(4), column) for column in CORNERS.T)
    check_on_curve(
        trace.quats, trace.positions, np.array(list(map(z, yaw))), np.transpose(position)
    )
    assert trace.settled[-1] and trace.positions[:, 2].max() > 0.199


def configure(time, **changes):
    return time, lambda smoother: smoother.configure(**changes)


@pytest.mark.parametrize("limited", [True, False])
@pytest.mark.parametrize("hz", [2 / 3, 10, 200])
@pytest.mark.parametrize(("held", "resumed"), [(0.5, 5), (1.49, 1.52), (2.95, 4)])
def test_a_held_path_carries_on_along_its_curve(hz, held, resumed, limited):
    events = [over_the_wall(hz), (held, Smoother.hold), (resumed, Smoother.resume)]
    trace = run(events, 10, hz=500, limits=limited, **AT_HOME)
    assert_over_the_wall(trace)
    unheld = run([over_the_wall(hz)], hz=500, settle=10, limits=limited, **AT_HOME)
    assert trace.sizes("linear")[0].max() < 1.01 * unheld.sizes("linear")[0].max(), "a dash"
    assert trace.arrival == pytest.approx(unheld.arrival + resumed - held, abs=0.1)
    if limited:
        trace.assert_within_limits()


@pytest.mark.parametrize(
    ("tight", "blamed", "fastest"),
    [
        (limits(linear=(0.05,)), "max_linear_velocity", 14),
        (limits((0.3,)), "max_angular_velocity", 3 + math.radians(60) / 0.3),
    ],
)
def test_a_path_too_fast_for_a_limit_is_slowed_only_where_it_must(tight, blamed, fastest):
    seen = []
    events = [over_the_wall(), (3.2, lambda s: seen.append(s.status().held_back_by))]
    trace = run(events, 16, hz=250, **AT_HOME, **tight)
    trace.assert_within_limits()
    assert_over_the_wall(trace)
    assert fastest < trace.arrival < 1.06 * fastest
    assert seen == [blamed] and trace.smoother.status().held_back_by is None


@pytest.mark.parametrize(("hz", "most"), [(2 / 3, 0.01), (10, 0.3), (200, 0.6)])
def test_sharp_corners_cost_little_time(hz, most):
    assert 4.5 <= run([over_the_wall(hz)], settle=6, **AT_HOME).arrival < 4.5 + most


def test_path_speed_slows_pauses_and_hurries_a_path():
    events = [configure(2, path_speed=0), configure(3, path_speed=2), over_the_wall()]
    trace = run(events, 6, path_speed=0.5, **AT_HOME)
    trace.assert_within_limits()
    assert_over_the_wall(trace)
    assert trace.between(0.5, 2).sizes("linear")[0] == pytest.approx(0.2 / 3, rel=0.01)
    assert trace.between(2.3, 3).sizes("linear")[0].max() < 1e-9
    assert trace.between(3.75, 3.95).sizes("linear")[0] == pytest.approx(0.4, rel=0.01)


def test_a_stall_does_not_take_the_output_off_its_path():
    ticks = np.r_[np.arange(0, 1.2, 0.002), np.arange(3.5, 4, 0.002), np.arange(4.06, 8, 0.002)]
    assert_over_the_wall(run([over_the_wall()], ticks=ticks, rate=500, **AT_HOME))


@pytest.mark.parametrize("late", [5, 20, 600])
def test_a_path_from_the_past_is_refused_with_its_offset(late):
    smoother = Smoother(**AT_HOME)
    with pytest.raises(TargetRefused, match=f"ended {late - 4.5:.3g} s ago") as refusal:
        over_the_wall(start=1000 - late, arrival=1000)[1](smoother)
    assert refusal.value.cause == "expired_path"
    assert smoother.step(ns(1000)).settled


def test_a_path_that_has_partly_expired_is_taken_up_where_the_output_is():
    assert_over_the_wall(run([over_the_wall(start=-2.5)], 5, **AT_HOME))


def test_a_path_stamped_far_ahead_is_reported():
    smoother = run([over_the_wall(start=30)], 0.1, **AT_HOME).smoother
    assert smoother.status().clock_offset == pytest.approx(30.1)


@pytest.mark.parametrize("start", [0, -0.1])  # The second is counted from zero.
def test_a_path_sent_again_and_again_is_played_once(start):
    again = run([over_the_wall(start=start, arrival=k) for k in range(20)], 20, hz=100, **AT_HOME)
    assert again.samples == run([over_the_wall(start=start)], 20, hz=100, **AT_HOME).samples


def test_a_path_counted_from_zero_plays_again_when_sent_after_its_end():
    events = [path(at, [0, 0.5, 1], [z(0), z(20), z(0)]) for at in (0, 2)]
    assert run(events, 3.5, hz=100).yaw[[50, 250]] == pytest.approx([20, 20], abs=0.01)


def test_a_path_that_follows_on_waits_for_a_slowed_one_to_finish():
    first = path(0, [0.5, 1], [IDENTITY] * 2, [(0, 0, 0.2), (0.3, 0, 0.2)])
    then = path(0.9, [1, 1.5], [IDENTITY] * 2, [(0.3, 0, 0.2), (0.3, 0, 0)])
    trace = run([first, then], 9, hz=250, max_linear_velocity=0.1, **AT_HOME)
    crossing = trace.positions[(trace.positions[:, 0] > 1e-3) & (trace.positions[:, 0] < 0.299)]
    assert crossing[:, 2] == pytest.approx(0.2, abs=1e-3)
    assert trace.samples[-1].position == (0.3, 0, 0)


def test_pending_waypoints_are_capped():
    smoother, count = Smoother(**AT_HOME), 10_000
    quats = np.resize([z(0), z(1)], (count, 4))
    with pytest.raises(TargetRefused, match=f"over {MAX_PENDING} poses would be pending"):
        for block in range(MAX_PENDING // count + 1):
            smoother.set_path(0, (1 + block * count + np.arange(count)) * 5 * 10**7, quats)
    assert block >= MAX_PENDING // count - 1


def test_an_orientation_replaces_all_of_a_path():
    trace = run([over_the_wall(), target(1, z(-10))], 2, **AT_HOME)
    trace.assert_within_limits()
    assert trace.arrival < 1.4 and trace.yaw[-1] == pytest.approx(-10)
    assert trace.positions[-1] == pytest.approx((0, 0, 0.2 / 1.5), abs=0.004)


def test_a_small_step_back_of_the_clock_does_not_disturb_a_path():
    smoother = run([over_the_wall()], 1, **AT_HOME).smoother
    rest = [smoother.step(ns(0.999 + k / 1000)) for k in range(4000)]
    assert not any(sample.settled for sample in rest[:3400])
    assert rest[-1].settled and max(sample.position[2] for sample in rest) > 0.199


@pytest.mark.parametrize("hz", [100, 1000])
def test_rounding_in_a_dense_path_does_not_slow_it(hz):
    times = np.arange(1, 3 * hz + 1) / hz
    sweep = np.sin(times * math.pi / 3) ** 2
    positions = np.round(np.outer(sweep, (0.4, 0.2, 0.1)), 4)
    quats = np.round([turned((0.3 * s, 0, s)) for s in sweep], 4)
    assert run([path(0, times, quats, positions)], 3.5, **AT_HOME).arrival < 3.05


def random_path(random):
    count, gap = random.integers(2, 40), 10 ** random.uniform(-2, -0.3)
    steps = random.normal(0, 1, (count, 6))
    kind = random.integers(3)
    if kind == 0:  # Smooth.
        steps = np.cumsum(0.3 * steps, axis=0) + random.normal(0, 1, 6)
    elif kind == 1:  # Straight legs, with corners and pauses.
        steps = (steps * (random.random((count, 1)) < 0.8))[np.arange(count) // 5]
    poses = np.cumsum(steps, axis=0) * min(gap * 10 ** random.uniform(-1.3, 0.3), 0.15)
    return path(0, gap * np.arange(1, count + 1), list(map(turned, 2 * poses[:, :3])), poses[:, 3:])


def stays_on_its_curve(seed):
    random = np.random.default_rng(seed)
    route, hz = random_path(random), random.choice((100, 500))
    scales = 10 ** random.uniform(-0.8, 1, (2, 3)) if seed % 3 else np.ones((2, 3))
    settings = limits(*scales * ((2.5, 17, 500), (1.5, 9, 250))) | AT_HOME
    events = [route]
    for time in np.cumsum(random.uniform(0, 0.6, 6)):
        change = configure(time, path_speed=random.choice((0.3, 1, 2)))
        events.append([change, (time, Smoother.hold), (time, Smoother.resume)][random.integers(3)])
    events += [(4, Smoother.resume), configure(4, path_speed=1)]
    trace = run(events, hz=hz, settle=200, **settings)
    trace.assert_within_limits()
    free = run([route], hz=2000, settle=200, limits=False, **AT_HOME, **limits((1e3,), (1e3,)))
    return check_on_curve(trace.quats, trace.positions, free.quats, free.positions)


@pytest.mark.parametrize("seed", range(12))
def test_any_path_stays_on_its_curve_under_any_limits_holds_and_speeds(seed):
    stays_on_its_curve(seed)
