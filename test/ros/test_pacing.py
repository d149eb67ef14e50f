import random

import pytest

from quat_interp.ros.pacing import Pacer

MS = 1_000_000


def ticks(pacer, times_ns, simulated=False):
    return [(now, pacer.tf_due) for now in times_ns if pacer.tick(now, simulated)]


def test_late_tick_is_followed_by_no_burst_and_keeps_the_grid():
    pacer = Pacer(1000, 1000)
    times = [MS, 2 * MS, *range(22_900_000, 26 * MS, 10_000)]
    assert [now for now, _ in ticks(pacer, times)] == [MS, 2 * MS, 22_900_000, 24 * MS, 25 * MS]
    assert pacer.missed == 20


@pytest.mark.parametrize(("tf_rate", "count"), [(50, 500), (300, 3000), (0, 0), (5000, 10_000)])
def test_tf_has_its_own_rate(tf_rate, count):
    rng = random.Random(1)
    times = [MS] + [i * MS + rng.randrange(200_000) for i in range(2, 10_001)]
    result = ticks(Pacer(1000, tf_rate), times)
    assert len(result) == 10_000
    assert sum(due for _, due in result) == pytest.approx(count, abs=1)


def test_coarse_simulated_clock_ticks_once_a_step_and_keeps_the_tf_rate():
    steps = range(10 * MS, 1010 * MS, 10 * MS)
    result = ticks(Pacer(500, 50), [now for now in steps for _ in range(5)], simulated=True)
    assert [now for now, _ in result] == list(steps)
    assert sum(due for _, due in result) == 50


def test_jittery_simulated_clock_at_our_own_rate_loses_no_tick():
    rng = random.Random(2)
    times = [i * 10 * MS + rng.randrange(-MS, MS) for i in range(1, 200)]
    assert len(ticks(Pacer(100, 100), times, simulated=True)) == len(times)


def test_clock_that_goes_back_ticks_at_once():
    assert len(ticks(Pacer(1, 1), [60_000 * MS, 1000 * MS], simulated=True)) == 2


def test_raised_rate_does_not_wait_out_the_old_period():
    pacer = Pacer(0.1, 0.1)
    assert pacer.tick(MS, False) and not pacer.tick(2 * MS, False)
    pacer.set_rates(1000, 1000)
    assert pacer.tick(3 * MS, False)
