"""The tracer itself: whatever a formula says is right on every back end, or an error."""

import math
import traceback

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from quat_interp import rotation
from quat_interp.rotation._kernels import operations as op
from quat_interp.rotation._kernels.kernel import Kernel
from quat_interp.rotation._kernels.scalar import on_scalars
from quat_interp.rotation._kernels.signature import NUMBER, VECTOR
from quat_interp.rotation._kernels.tracing import patch, require

# Every pair of these, so that ties, zeros and both signs all occur.
X, Y = (x.ravel() for x in np.meshgrid(*2 * [np.arange(-4.0, 5.0)]))


@pytest.fixture(params=["floats", "float32 scalars", "numpy", "numba"])
def run(request):
    """Runs a formula of two numbers that gives `width` numbers, on each back end in turn."""
    if request.param == "numba":
        pytest.importorskip("numba")

    def run(formula, width, x=X, y=Y):
        if request.param in ("numpy", "numba"):
            with rotation.use_backend(request.param):
                return Kernel(formula, (width,), x=NUMBER, y=NUMBER).call(x, y)
        number = float if request.param == "floats" else np.float32
        function = on_scalars(formula, number, x=(), y=())
        return np.array([function(number(a), number(b)) for a, b in zip(x, y, strict=True)])

    return run


def test_comparisons_and_logic(run):
    def conditions(x, y):
        some = [x == y, x != y, x == 1, np.float64(2) != y, x < y, x >= y, ~(x > y)]
        return [*some, (x > 0) & ~(y == 0), False | (x <= y), ~((x < 0) | (y < 0)) & True]

    result = run(lambda x, y: [op.select(c, 1.0, 0.0) for c in conditions(x, y)], 10)
    assert_array_equal(result.T, conditions(X, Y))


def test_constants_of_every_sort(run):
    def formula(x, y):
        bounded = op.minimum(x, math.inf), op.maximum(x, -math.inf), op.length([x, 0.0, y, 0, 0])
        return *bounded, op.select(x > y, math.nan, -math.inf), np.float32(2) * x - -1, 7, math.inf

    expected = [X, X, np.hypot(X, Y), np.where(X > Y, np.nan, -np.inf), 2 * X + 1, 7, np.inf]
    assert_allclose(run(formula, 7).T, np.broadcast_arrays(*expected), rtol=2e-7)


def test_no_operand_is_overwritten(run):
    def formula(x, y):
        shared = x * y
        return (shared + x) * y - shared, x - (shared - y) / 2.0, y + (x + y) * shared, shared, x

    x, y = X.copy(), Y.copy()
    assert_array_equal(run(formula, 5, x, y).T, formula(X, Y))
    assert_array_equal([x, y], [X, Y])


def test_sines_taken_together_match_those_taken_alone(backend):
    kernel = Kernel(op.acute_sines, (2,), x=NUMBER, y=NUMBER)
    x = np.linspace(0.0, np.pi / 2, 5000)  # Too many rows to be stacked, unlike 100 of them.
    for y in x[::-1], np.array([0.3]):
        whole = kernel.call(x, y)
        assert_allclose(whole.T, np.sin(np.broadcast_arrays(x, y)), rtol=5e-16)
        assert_array_equal(kernel.call(x[:100], y[:100]), whole[:100])


def nested(x, y):
    def outer():
        inner = patch(y > 0, [x * y, 1.0], lambda: patch(x == y, [x + y, 2.0], lambda: [9.0, x]))
        return patch(inner[0] < -4, inner, lambda: inner[::-1])

    first, second = patch(x > 0, [x - y, 0.0], outer)
    return first, second, x * y + first  # x * y was first computed in a branch.


def nested_by_hand(x, y):
    pair = [x - y, 0.0]
    if x > 0:
        pair = [x * y, 1.0] if y <= 0 else [9.0, x] if x == y else [x + y, 2.0]
        pair = pair[::-1] if pair[0] < -4 else pair
    return *pair, x * y + pair[0]


@pytest.mark.parametrize("rows", [X < 9, X <= 0, Y <= 0, X != Y, (X == Y) & (X > 0)])
def test_nested_patches(run, rows):
    x, y = np.tile(X[rows], 20), np.tile(Y[rows], 20)
    assert_array_equal(run(nested, 3, x, y), list(map(nested_by_hand, x, y)))


def test_a_check_in_a_branch_is_only_for_the_rows_that_take_it(run):
    def formula(x, y):
        def root():
            require(x + y > 4, "y", "is too small")
            return [op.sqrt(x + y)]

        return patch(x > 2, [x], lambda: patch(y > 1, [y], root))

    expected = np.where(X > 2, np.where(Y > 1, np.sqrt(abs(X + Y)), Y), X)
    assert_allclose(run(formula, 1)[:, 0], expected, rtol=2e-7)
    with pytest.raises(ValueError, match=r"^y (row 81 )?is too small"):
        run(formula, 1, np.append(X, 2.5), np.append(Y, 1.25))


@pytest.mark.parametrize(
    "names",
    [
        ("v1", "v0"),
        ("c0", "p2"),
        ("a", "a_0"),
        ("arg1", "arg0"),
        ("sqrt", "abs"),
        ("row", "count"),
        ("type", "otherwise"),
        ("self", "formula"),
        ("lambda", "inf"),
    ],
)
def test_arguments_may_have_any_name(backend, names):
    def sqrt(v, s):
        return op.minimum(op.sqrt(abs(v[0] * s + 2.0)) - v[1] * s, math.inf)

    v, expected = np.stack([X, Y, X], axis=1), np.sqrt(abs(X * Y + 2)) - Y * Y
    kernel = Kernel(sqrt, (), **dict(zip(names, (VECTOR, NUMBER), strict=True)))
    assert_allclose(kernel.call(v, Y), expected, atol=1e-14)
    for function in kernel.call, on_scalars(sqrt, **dict(zip(names, [(3,), ()], strict=True))):
        assert_allclose(list(map(function, v.tolist(), Y.tolist())), expected, atol=1e-14)


def test_a_function_on_scalars_takes_its_arguments_by_name():
    assert on_scalars(lambda a, b: a - b[0], a=(), b=(1,))(b=[1.0], a=3.0) == 2.0
    with pytest.raises(TypeError, match="takes a, b, got b, a"):
        on_scalars(lambda a, b: a - b, b=(), a=())


def test_a_long_chain_of_operations():
    assert on_scalars(lambda x: sum([x] * 1000), x=())(2.0) == 2000.0


def leaks_from_a_branch(x, y):
    kept = []
    patch(x > 0, [x], lambda: kept.append(x * y) or kept)
    return [kept[0] + 1.0 if kept else x]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        (lambda x, y: [x if x == y else y], "cannot branch"),
        (lambda x, y: [max(x, y)], "cannot branch"),
        (lambda x, y: [x if x in (1.0, 2.0) else y], "cannot branch"),
        (lambda x, y: [x if x in {1.0, 2.0} else y], "unhashable"),
        (lambda x, y: [(x > 0) + (y > 0)], "'add' cannot take"),
        (lambda x, y: [x & y], "'and' cannot take"),
        (lambda x, y: [op.select(x, x, y)], "'select' cannot take"),
        (lambda x, y: [op.select(x > 0, y > 0, y)], "'select' cannot take"),
        (lambda x, y: patch(x, [x], lambda: [y]), "must be a comparison"),
        (lambda x, y: patch(x > 0, [x], lambda: [x, y]), "1 usual values and 2 instead"),
        (lambda x, y: [x * op.sqrt(2.0)], "only constants"),
        (lambda x, y: [x + "1"], "single numbers"),
        (leaks_from_a_branch, "only as a result"),
    ],
)
def test_what_cannot_be_traced_is_an_error(run, formula, message):
    with pytest.raises((TypeError, ValueError), match=message):
        run(formula, 1)


def test_a_value_cannot_be_kept_for_another_trace():
    kept = []
    on_scalars(lambda x: kept.append(x) or x, x=())
    with pytest.raises(TypeError, match="used in another"):
        on_scalars(lambda y: y + kept[0], y=())


def test_results_must_have_the_declared_shapes(backend):
    with pytest.raises(TypeError, match=r"gives \[3\] numbers"):
        Kernel(lambda x: [x, x, x], (2,), x=NUMBER).call(X)


def test_a_traceback_shows_the_generated_line():
    def ratio(top, bottom):
        return top / bottom

    with pytest.raises(ZeroDivisionError) as caught:
        on_scalars(ratio, top=(), bottom=())(1.0, 0.0)
    frame = traceback.extract_tb(caught.tb)[-1]
    assert frame.name == "ratio" and "top / bottom" in frame.line
