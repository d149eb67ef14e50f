"""A batch's rows move as single smoothers do, on every back end."""

import copy
import pickle
from contextlib import suppress

import numpy as np
import pytest

from quat_interp import Smoother, SmootherBatch, TargetRefused, rotation
from quat_interp.motion.batch import front
from support import fuzz
from support.motion import AT_HOME, IDENTITY, ns, z

SCALES = np.array((1.0, -0.3, 2.0))  # Each row gets the script's targets at its own size.


@pytest.fixture(params=["numpy", "numba", "singles"])
def make(request, monkeypatch):
    if request.param == "numba":
        pytest.importorskip("numba")
    if request.param != "singles":
        monkeypatch.setattr(front, "_FEWEST_FOR_NUMPY", 1)
        monkeypatch.setattr(front, "_FEWEST_FOR_NUMBA", 1)
    with rotation.use_backend("numba" if request.param == "numba" else "numpy"):
        yield SmootherBatch


def worst_difference(make, seed, most_ticks=np.inf):
    script, random = fuzz.script(seed), np.random.default_rng(seed)
    settings = script.settings | {"mode": fuzz.MODES[seed % 2], "relative": False}
    if seed % 5 == 0:
        settings |= {"start_orientation": None, "start_position": None, "precision": "float32"}
    batch, singles = make(3, **settings), [Smoother(**settings) for _ in SCALES]
    now_ns, worst, ticks = ns(1000), 0.0, 0
    for name, *given in [("ticks", 20), *script.calls]:
        if name == "target":
            rotvec, position, lateness = given
            rows = random.permutation(3)[: random.choice((3, 3, 3, 2))]
            quats = rotation.from_rotvec(np.outer(SCALES[rows], rotvec))
            places = position and np.outer(SCALES[rows], position)
            stamp_ns = 0 if lateness is None else now_ns - ns(lateness)
            with suppress(TargetRefused):
                batch.set_targets(now_ns, quats, places, rows, stamps_ns=[stamp_ns] * len(rows))
            for index, row in enumerate(rows):
                with suppress(TargetRefused):
                    place = position and places[index]
                    singles[row].set_target(now_ns, quats[index], place, stamp_ns=stamp_ns)
        elif name in ("hold", "resume", "configure"):
            for each in (batch, *singles):
                getattr(each, name)(**(given[0] if given else {}))
        elif name in ("ticks", "gap", "settle"):
            for _ in range(given[0] if name == "ticks" else 1 if name == "gap" else 30):
                now_ns += ns(given[0] if name == "gap" else 1 / settings["rate"])
                worst, ticks = max(worst, difference(batch, singles, now_ns)), ticks + 1
        if ticks > most_ticks:
            break
    assert [batch.status(row).refused for row in range(3)] == [s.status().refused for s in singles]
    return worst


def difference(batch, singles, now_ns):
    samples, worst = batch.step(now_ns), 0.0
    for row, single in enumerate(singles):
        sample = single.step(now_ns)
        for rows, own in zip(samples[1:3], sample[1:3] if sample else (None, None), strict=True):
            assert np.isnan(rows[row]).all() == (own is None)
            worst = max(worst, 0.0 if own is None else abs(rows[row] - own).max())
    return worst


@pytest.mark.parametrize("seed", range(10))
def test_rows_equal_single_smoothers_under_the_fuzzer(make, seed):
    assert worst_difference(make, seed, most_ticks=500) <= 1e-12


def test_every_field_and_the_status_equal_a_single_smoothers(make):
    batch, single = (
        make(2, max_angular_velocity=0.5, **AT_HOME),
        Smoother(max_angular_velocity=0.5, **AT_HOME),
    )
    for _ in range(3):  # A stream.
        batch.set_targets(0, [z(170)], [(0.1, 0.2, 0.3)], rows=np.array([False, True]))
        single.set_target(0, z(170), (0.1, 0.2, 0.3))
    for tick in range(230):
        samples, sample = batch.step(ns(tick / 100)), single.step(ns(tick / 100))
        assert samples.settled.tolist() == [True, False]
        for rows, own in zip(samples[1:], sample[1:], strict=False):
            assert rows[1] == pytest.approx(own, abs=1e-12)
    assert batch.status(1).held_back_by == single.status().held_back_by == "max_angular_velocity"
    assert batch.status(1).target_age == pytest.approx(single.status().target_age)


def test_good_rows_are_taken_although_others_are_refused(make):
    batch = make(4)
    with pytest.raises(TargetRefused, match=r"^row 1: .*zeros.* \(and 1 more rows\)") as refusal:
        batch.set_targets(
            0, [z(10), (0, 0, 0, 0), z(20), z(30)], np.outer((1, 1, np.inf, 1), (1, 2, 3))
        )
    assert {row: each.cause for row, each in refusal.value.rows.items()} == {
        1: "zero",
        2: "not_finite",
    }
    samples = batch.step(0)
    assert samples.orientations[[0, 3]].tolist() == [list(z(10)), list(z(30))]
    assert np.isnan(samples.orientations[1:3]).all() and batch.status(1).refused == {"zero": 1}


def test_a_reset_row_starts_on_its_next_target_and_the_others_carry_on(make):
    batch = make(2, **AT_HOME)
    batch.set_targets(0, [z(90)] * 2)
    for tick in range(10):
        batch.step(ns(tick / 100))
    batch.reset([0])
    assert np.isnan(batch.step(ns(0.1)).orientations[:, 0]).tolist() == [True, False]
    batch.set_targets(ns(0.1), [z(-50)], rows=[0])
    samples = batch.step(ns(0.11))
    assert samples.orientations[0].tolist() == list(z(-50)) and 0 < samples.orientations[1, 2] < 0.1


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda b: b.set_targets(0, [IDENTITY]), TargetRefused, r"shape \(2, 4\), got \(1, 4\)"),
        (lambda b: b.set_targets(0, [IDENTITY] * 2, rows=[1, 1]), ValueError, "more than once"),
        (lambda b: b.set_targets(0, [IDENTITY], rows=[2]), IndexError, "from 0 to 1"),
        (lambda b: b.reset([-1]), IndexError, "from 0 to 1"),
        (lambda b: b.reset([0.5]), TypeError, "row numbers"),
        (
            lambda b: b.set_targets(0, [IDENTITY] * 2, stamps_ns=[0.5, 1]),
            TypeError,
            "whole numbers",
        ),
        (lambda b: SmootherBatch(0), ValueError, "count must be"),
    ],
)
def test_a_bad_call_is_named(make, call, error, cause):
    with pytest.raises(error, match=cause):
        call(make(2))


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda b: pickle.loads(pickle.dumps(b))])
def test_a_copy_carries_on_alike(make, duplicate):
    batch = make(2, **AT_HOME)
    batch.set_targets(0, [z(90), z(-20)])
    batch.step(0), batch.step(ns(0.01))
    twin = duplicate(batch)
    assert (twin.step(ns(0.02)).orientations == batch.step(ns(0.02)).orientations).all()


def test_rows_added_while_others_move_disturb_nothing(make):
    batch, single = make(1, **AT_HOME), Smoother(**AT_HOME)
    batch.set_targets(ns(5), [z(90)]), single.set_target(ns(5), z(90))
    for tick in range(500, 520):
        if tick == 510:
            batch.extend(200)
            batch.set_targets(ns(5.1), [z(7)], rows=[200])
        samples, sample = batch.step(ns(tick / 100)), single.step(ns(tick / 100))
        assert samples.orientations[0] == pytest.approx(sample.orientation, abs=1e-12)
    assert np.isnan(samples.orientations[1:200]).all() and tuple(samples.orientations[200]) == z(7)
    assert batch.status(0).target_age == pytest.approx(0.19)


def test_a_relative_row_starts_again_on_the_start_pose():
    batch = SmootherBatch(
        2, relative=True, start_orientation=(0, 0, 0, 1), start_position=(1, 0, 0)
    )
    for tick in range(200):
        if tick == 50:
            batch.reset([1])
        hands = [(0.001 * min(tick, 100), 0, 0)] * 2
        batch.set_targets(tick * 10_000_000, [(0, 0, 0, 1)] * 2, hands)
        samples = batch.step(tick * 10_000_000)
    assert samples.positions[:, 0] == pytest.approx((1.1, 1.05))
