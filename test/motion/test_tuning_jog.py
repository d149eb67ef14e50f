"""How long a twist is kept up, and when `relative` takes a gap for a dropout."""

import numpy as np
import pytest

from support.measures import speeds
from support.motion import AT_HOME, ORIGIN, along_x, ns, run

SPEED = 0.2


def jogged(times, until):
    events = [(t, lambda s, t=t: s.set_twist(ns(t), ORIGIN, (SPEED, 0, 0))) for t in times]
    return run(events, until, **AT_HOME)


def slowest(trace, start, end):
    return speeds(trace, start, end).min()


def test_a_twist_that_comes_a_little_late_does_not_slow_the_jog():
    assert slowest(jogged([0, 0.08, 0.16, 0.24, 0.35, 0.43], 0.5), 0.1, 0.5) > 0.99 * SPEED


def test_a_hiccup_in_a_fast_stream_of_twists_does_not_slow_the_jog():
    times = [t for t in np.arange(200) / 500 if not 0.2 < t < 0.218]
    assert slowest(jogged(times, 0.4), 0.1, 0.4) > 0.99 * SPEED


def test_a_jog_gets_going_before_its_second_twist():
    assert slowest(jogged([0, 0.1], 0.15), 0.07, 0.15) > 0.99 * SPEED


def test_twists_that_come_in_pairs_jog_steadily():
    times = [k / 12 + apart for k in range(8) for apart in (0, 0.002)]
    assert slowest(jogged(times, 0.6), 0.3, 0.6) > 0.99 * SPEED


def test_an_old_gap_between_twists_does_not_delay_the_stop():
    x = jogged([0, *np.arange(15, 41) / 50], 1.4).positions[:, 0]
    assert x[-1] - x[800] < 0.1 * SPEED


def test_a_jog_that_ends_comes_exactly_to_rest():
    assert jogged(np.arange(25) / 50, 1).arrival < 0.65


@pytest.mark.parametrize(("hz", "gap"), [(200, 0.06), (10, 0.25)])
def test_relative_loses_no_motion_in_a_short_gap(hz, gap):
    times = [t for t in np.arange(hz + 1) / hz if not 0.5 < t < 0.5 + gap]
    events = [along_x(t, SPEED * t, stamp=t) for t in times]
    trace = run(events, 1.6, hz=200, relative=True, **AT_HOME)
    assert trace.positions[-1, 0] == pytest.approx(SPEED)
