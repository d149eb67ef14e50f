"""The numbers by which a path is shaped, slowed and joined."""

import numpy as np
import pytest
from scipy.spatial import cKDTree

from quat_interp import Smoother
from support.measures import rms_jerk, speeds
from support.motion import AT_HOME, IDENTITY, path, run

ROUND_A_SQUARE = (0.3, 0, 0), (0.3, 0.3, 0), (0, 0.3, 0)
TIMES = np.arange(1, 81) / 20


def through(times, positions, arrival=0):
    return path(arrival, times, [IDENTITY] * len(times), positions)


def played(*events, hz=100, **settings):
    return run(events, settle=30, hz=hz, **AT_HOME, **settings)


def circle(times, rate, radius):
    return radius * np.c_[np.cos(rate * times) - 1, np.sin(rate * times), 0 * times]


def line(times, speed, y=0):
    return np.outer(times, (speed, 0, 0)) + np.array((0, y, 0))


def test_smooth_motion_turns_round_between_two_waypoints():
    times = np.arange(1, 40) / 10
    trace = played(through(times, line(1 - np.cos(2 * times), 0.05))).between(0.5, 3.5)
    assert abs(trace.positions - line(1 - np.cos(2 * trace.times), 0.05)).max() < 2e-5


def test_a_sharp_corner_takes_a_pause_and_turning_nearly_straight_back_does_not():
    def time_at_corner(degrees):
        away = np.array((np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), 0))
        corner = np.array((0.4, 0, 0))
        points = [corner / 2, corner, corner + 0.2 * away, corner + 0.4 * away]
        trace = played(through([1, 2, 3, 4], points))
        return np.count_nonzero(np.linalg.norm(trace.positions - corner, axis=1) < 1e-4) / 100

    assert time_at_corner(178) / time_at_corner(120) < 0.7


def test_thinning_keeps_the_waypoints_that_shape_a_tight_curve():
    times = np.arange(1, 121) / 200
    trace = played(through(times, circle(times, 30, 0.02)))
    curve = cKDTree(circle(np.linspace(0, 0.6, 5000), 30, 0.02))
    assert curve.query(trace.positions)[0].max() < 1e-3


@pytest.mark.parametrize(("rate", "size", "longest"), [(25, 0.005, 1.5), (60, 0.001, 2.5)])
def test_a_rounded_path_with_fine_detail_is_thinned_as_far_as_that_allows(rate, size, longest):
    times = np.arange(1, 1001) / 1000
    weave = np.c_[0.2 * times, size * (1 - np.cos(rate * times)), 0 * times]
    assert played(through(times, weave.round(4))).arrival < longest


def test_a_soft_jerk_limit_does_not_make_a_path_crawl():
    times = TIMES[:40]
    assert played(through(times, circle(times, 2, 0.2)), max_linear_jerk=0.1).arrival < 16.7


def test_a_long_leg_is_slowed_only_where_it_is_too_fast():
    assert played(through([2, 4, 6], ROUND_A_SQUARE), max_linear_velocity=0.1).arrival < 11.4


def test_a_brief_leg_is_slowed_only_where_it_is_too_fast():
    assert played(through([0.02, 0.04, 0.06], ROUND_A_SQUARE)).arrival < 2


def test_a_curve_that_takes_all_of_a_limit_can_still_be_stopped_on():
    times = np.arange(1, 101) / 100
    events = [through(times, circle(times, 10, 0.1)), (1.5, Smoother.hold)]
    trace = run(events, 3, hz=200, max_linear_acceleration=1, **AT_HOME)
    assert trace.times[:-1][speeds(trace, 0, 3) > 1e-4].max() - 1.5 < 0.765


@pytest.mark.parametrize("aside", [0, 0.02])
def test_a_path_at_the_speed_limit_is_replaced_without_stopping(aside):
    first = through(TIMES, line(TIMES, 1.51))
    reached = run([first], 1, hz=100, **AT_HOME).positions[-1]
    then = through(1 + TIMES, reached + line(TIMES, 1.51, aside), arrival=1)
    assert speeds(run([first, then], 2, hz=100, **AT_HOME), 1, 2).min() > 1.4


def sidestepping(y, **settings):
    """At x = 0.3, a path along x is replaced by one that lies `y` to the side."""
    then = through(TIMES[20:], line(TIMES[20:], 0.3, y), arrival=1)
    return played(through(TIMES, line(TIMES, 0.3)), then, **settings)


def test_a_path_too_far_off_to_join_is_taken_up_from_rest():
    assert sidestepping(0.3).positions[-1] == pytest.approx((1.2, 0.3, 0))


def test_joining_a_path_passes_over_no_more_than_its_first_moments():
    x, y, _ = sidestepping(0.05, max_linear_acceleration=1).positions.T
    assert x[np.argmax(y > 0.049)] < 0.3 + 0.3 * 0.5


def test_noisy_chunks_are_joined_where_the_motion_turns_round():
    random, events = np.random.default_rng(0), []
    for start in np.arange(0, 2, 0.17):
        times = start + np.arange(1, 51) / 50
        events.append(
            through(times, line(np.sin(5 * times), 0.1) + random.normal(0, 0.01, 3), start)
        )
    trace = run(events, 2, hz=100, **AT_HOME).between(0.5, 2)
    assert abs(trace.positions[:, 0] - 0.1 * np.sin(5 * trace.times)).mean() < 0.02


def test_a_blended_path_that_ends_with_the_old_one_still_counts_before_its_end():
    trace = sidestepping(0.02, path_blend=3)
    assert trace.positions[trace.index(3), 1] > 1e-3


def test_chunks_that_disagree_a_little_are_joined_gently():
    random, events = np.random.default_rng(0), []
    for start in np.arange(0, 2, 0.17):
        times = start + TIMES[:20]
        events.append(through(times, line(times, 0.3) + random.normal(0, 0.003, 3), start))
    assert rms_jerk(run(events, 2, hz=200, **AT_HOME), 0.8, 2) < 25


def test_a_corner_of_nearly_a_right_angle_is_not_swung_round():
    times, bend = np.arange(1, 9) / 4, np.radians(88)
    after = np.outer(np.maximum(times - 1, 0), (0.2 * np.cos(bend), 0.2 * np.sin(bend), 0))
    trace = played(through(times, line(np.minimum(times, 1), 0.2) + after))
    assert trace.positions[:, 1].min() > -0.0006
