"""The fuzzer finds no broken promise, and would find one."""

import numpy as np
import pytest

from quat_interp import Smoother
from quat_interp.rotation import make_continuous
from support import fuzz
from support.motion import ns, run, turned
from support.promises import broken_promise, check_on_curve


def first_failure(seeds, engine=Smoother):
    for seed in seeds:
        if broken := broken_promise(script := fuzz.script(seed), engine):

            def fails(shorter, promise=broken.promise):
                return getattr(broken_promise(shorter, engine), "promise", None) == promise

            return broken, fuzz.shrink(script, fails)
    return None


@pytest.mark.parametrize("first", range(0, 200, 20))
def test_random_call_sequences_keep_every_promise(first):
    failure = first_failure(range(first, first + 20))
    assert failure is None, "\n".join(map(str, failure))


RARE = (
    2176,
    2846,
    3161,
    4130,
    10018,
    10143,
    10159,
    10166,
    23405,
    25124,
    26489,
    27574,
    30278,
    40576,
    100883,
    101546,
    101842,
    105798,
    107036,
    202366,
    203334,
    204096,
    204670,
    208309,
    302821,
    307353,
    312177,
    407496,
    411854,
)


@pytest.mark.parametrize("seed", RARE)
def test_rare_sequences_keep_every_promise(seed):
    assert broken_promise(fuzz.script(seed)) is None


class Hasty(Smoother):
    """Takes a tenth more jerk than it was given."""

    def __init__(self, **settings):
        self._claimed = Smoother(**settings)
        super().__init__(
            **settings | {"max_linear_jerk": 1.1 * settings.get("max_linear_jerk", 250)}
        )

    def configure(self, **changes):
        self._claimed.configure(**changes)

    settings = property(lambda self: self._claimed.settings)


class Dawdling(Smoother):
    """Crawls after a target that is near the moving output."""

    def set_target(self, now_ns, orientation, position=None, **more):
        if self._last and self._last.orientation == orientation and any(self._last.linear_velocity):
            self._engine.body.position.limits = self._engine.body.position.limits._replace(
                velocity=1e-4
            )
        super().set_target(now_ns, orientation, position, **more)

    def step(self, now_ns):
        self._last = super().step(now_ns)
        return self._last


class Overshooting(Smoother):
    """Extrapolates in every mode."""

    def set_target(self, *target, **more):
        rules = self._engine.body.rules
        rules.predicts, rules.is_timed = True, False
        super().set_target(*target, **more)


class Trusting(Smoother):
    """Takes any gap for a usual one."""

    def step(self, now_ns):
        self._engine.ticks.plain_ns = 10**10
        return super().step(now_ns)


class Restless(Smoother):
    def hold(self):
        """Goes on."""


@pytest.mark.parametrize(
    ("engine", "promise"),
    [
        (Hasty, "limits"),
        (Dawdling, "arrives"),
        (Overshooting, "stays inside"),
        (Trusting, "no step"),
        (Restless, "no step"),
    ],
)
def test_each_oracle_catches_a_broken_engine_and_the_failure_shrinks(engine, promise):
    seeds = (
        s
        for s in range(100)
        if getattr(broken_promise(fuzz.script(s), engine), "promise", "") == promise
    )
    broken, script = first_failure(seeds, engine)
    assert broken.promise == promise and len(script.calls) <= 12


@pytest.mark.parametrize("seed", [*range(30), 91, 105, 108, 405, 419, 450])
def test_a_random_path_is_kept_to_whatever_slows_it(seed):
    settings, (times, turns, positions) = fuzz.lone_path(seed)
    smoother, held = Smoother(**settings), 0.5 + seed % 7 / 20
    stamps_ns = [ns(1 + max(-times[0], 0) + time) for time in times]
    smoother.set_path(ns(1), stamps_ns, list(map(turned, turns)), positions)
    curve = smoother._engine.player._clock.curve
    along = np.interp(np.arange(0, len(curve.times), 0.01), range(len(curve.times)), curve.times)
    quats, places = (
        *(rows.T for rows in curve.points_at(along).values()),
        np.zeros((len(along), 3)),
    )[:2]
    events = [(1 + held, Smoother.hold), (1.4 + held, Smoother.resume)]
    events.append((2.5, lambda s: s.configure(path_speed=(0.3, 2)[seed % 2])))
    trace = run(events, ticks=np.arange(100, 450) / 100, smoother=smoother)
    assert check_on_curve(trace.quats, trace.positions, make_continuous(quats), places) <= 1
