"""Formulas that branch and keep state: each back end does what plain Python does, or refuses."""

from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from quat_interp.compiling import Vector, formula, on_arrays, on_floats
from quat_interp.compiling.layout import as_row
from quat_interp.compiling.loops import Loop

INPUTS = np.arange(-3.0, 6.0)


@dataclass
class Tally:
    outer: float = 0.0
    inner: float = 0.0
    is_set: bool = False
    place: tuple = (1.0, 2.0)


def in_python(function, compile=lambda function, *_: function):
    """For each input, the state that `function` leaves and its results, as one row."""
    compiled, rows = compile(function, Tally(), 0.0), []
    for x in INPUTS.tolist():
        tally = Tally(place=Vector(Tally.place))
        results = compiled(tally, x)
        rows.append([*as_row(tally), *np.hstack(results)])
    return np.array(rows)


@pytest.fixture(params=["floats", "numpy", "numba"])
def run(request):
    """What `in_python` gives, from each back end in turn."""
    if request.param == "numba":
        pytest.importorskip("numba")

    def run(function):
        if request.param == "floats":
            return in_python(function, on_floats)
        table = np.tile(as_row(Tally()), (len(INPUTS), 1))
        if request.param == "numpy":
            results = on_arrays(function, Tally(), 0.0)(table.T, INPUTS)
        else:
            results = Loop(function, (False,), Tally(), 0.0)(table, range(len(table)), INPUTS)
        return np.vstack([table.T, *results]).T

    return run


@formula
def branches(tally, x):
    if x < -1.0 or not (x != 4.0 and x < 5.0):
        tally.place = tally.place * x
        return -x, tally.place, x > 0.0
    y = x * x if x > 1.0 and x != 3.0 else 0.5
    if y > 4.0:
        tally.is_set, y = True, y - x
    return y, tally.place + Vector((x, 0.0)), tally.is_set


@formula
def carried_to_the_next_round(tally, x):
    for _ in range(3):
        tally.outer = tally.outer + x
        if x > 1.0:
            x = 0.5 * x
    return (tally.outer,)


@formula
def nested_loops(tally, x):
    step, limit = x * x + 1.0, 3.0 * x
    while tally.outer < limit:
        tally.outer = tally.outer + 1.0 + 1.0 / step + 1.0 / (step + limit)
        while tally.inner < tally.outer:
            stride = 0.25 + 0.125 * tally.inner
            tally.inner = tally.inner + stride * stride + stride
        rest = tally.inner - tally.outer
        tally.place = tally.place + Vector((rest, rest * rest))
    return (tally.inner,)


@pytest.mark.parametrize("function", [branches, carried_to_the_next_round, nested_loops])
def test_compiled_code_does_what_python_does(run, function):
    assert_array_equal(run(function), in_python(function))


@formula
def returns_from_a_for(tally, x):
    for limit in 1.0, 2.0:
        if x < limit:
            return (limit,)
    return (x,)


@formula
def returns_from_a_while(tally, x):
    while tally.outer < x:
        return (tally.outer,)
    return (x,)


@formula
def counts_in_a_variable(tally, x):
    count = 0.0
    while tally.outer < x:
        tally.outer, count = tally.outer + 1.0, count + 1.0
    return (count,)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (returns_from_a_for, "cannot return from inside a loop"),
        (returns_from_a_while, "cannot return from inside a loop"),
        (counts_in_a_variable, "cannot change the variable count"),
    ],
)
def test_what_cannot_be_compiled_is_refused(function, message):
    with pytest.raises(TypeError, match=message):
        on_floats(function, Tally(), 0.0)
