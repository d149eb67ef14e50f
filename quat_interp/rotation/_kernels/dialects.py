"""How Python floats and NumPy spell each operation. numba's spelling is in `loops`."""

from collections.abc import Callable
from typing import Any

from . import elementary
from .operations import dot, sqrt
from .tracing import Dialect, Value, apply


def root_of_squares(*v: Value) -> Value:
    return sqrt(dot(v, v))


def _hypot(*v: Value) -> Value:
    trace = next(x.trace for x in v if isinstance(x, Value))
    return trace.evaluate(f"hypot({', '.join(map(trace.spell, v))})", is_truth=False)


COMMON: dict[str, str | Callable[..., Any]] = {
    "add": "{} + {}",
    "subtract": "{} - {}",
    "multiply": "{} * {}",
    "divide": "{} / {}",
    "negative": "-{}",
    "absolute": "abs({})",
    "less": "{} < {}",
    "less_equal": "{} <= {}",
    "equal": "{} == {}",
    "not_equal": "{} != {}",
    "not": "not {}",
    "and": "{} & {}",
    "or": "{} | {}",
    "number_below": "{} <= {}",
    **{name: name + "({})" for name in ("sqrt", "sin", "cos", "asin", "exp", "log")},
    "acute_sin": "sin({})",
    **{name: name + "({}, {})" for name in ("atan2", "copysign", "maximum", "minimum")},
    "length": root_of_squares,
}

_SCALAR = {
    **COMMON,
    "and": "{} and {}",
    "or": "{} or {}",
    "select": "{1} if {0} else {2}",
    "patched": lambda condition, value, usual: value,
    "maximum": "{0} if {0} > {1} else {1}",
    "minimum": "{0} if {0} < {1} else {1}",
}

FLOATS = Dialect(
    imports="from math import asin, atan2, copysign, cos, exp, hypot, log, sin, sqrt",
    operations={
        **_SCALAR,
        # The type test turns away lists of arrays and the like, which also survive arithmetic.
        "number_below": "type({0}) is float and {0} <= {1}",
        "length": _hypot,
    },
    require="if not {condition}: raise ValueError(' '.join(checks[{number}]))",
    branch="{}",
    constant=None,
    one_row=True,
)

_FROM_NUMPY = (
    "from numpy import arcsin as asin, arctan2 as atan2, copysign, cos, count_nonzero, exp, log, "
    "array, logical_not, maximum, minimum, sin, sqrt, tan, where"
)

# One row in NumPy scalars, the only way to compute in float32 without an array.
NUMPY_SCALARS = Dialect(_FROM_NUMPY, _SCALAR, require=FLOATS.require, branch="{}", one_row=True)


def _acute_sin(x: Value) -> Value:
    """In float64 the polynomial is faster than NumPy's sin, and more exact than going by tan."""
    return elementary.acute_sin(x) if x.trace.dtype.name == "float64" else apply("sin", x)


NUMPY = Dialect(
    imports=_FROM_NUMPY,
    operations={
        **COMMON,
        "acute_sin": _acute_sin,
        "not": "logical_not({})",
        "select": "where({}, {}, {})",
        "patched": "where({}, {}, {})",
    },
    # Counting takes a quarter of the time of all() on a small block.
    require="if count_nonzero({condition}) < {condition}.size: "
    "return *checks[{number}], {condition}.argmin()",
    branch="count_nonzero({})",
    constant="array({}, real)",  # A ufunc would turn a scalar into this on every call.
)


def _half_tan(x: Value) -> tuple[Value, Value]:
    tangent = apply("tan", 0.5 * x)
    return tangent, tangent * tangent


def _sin(x: Value) -> Value:
    tangent, square = _half_tan(x)
    return (tangent + tangent) / (1.0 + square)


def _cos(x: Value) -> Value:
    _, square = _half_tan(x)
    return (1.0 - square) / (1.0 + square)


# For float64, where NumPy may have vector code for tan but has none for sin and cos.
NUMPY_BY_TAN = NUMPY._replace(
    operations={**NUMPY.operations, "tan": "tan({})", "sin": _sin, "cos": _cos}
)
