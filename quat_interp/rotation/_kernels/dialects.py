"""How Python floats and NumPy spell each operation. numba's spelling is in `compiled`."""

from collections.abc import Callable

from . import elementary
from .operations import dot, sqrt
from .tracing import Dialect, Value, apply


def _root_of_squares(*v: Value) -> Value:
    return sqrt(dot(v, v))


COMMON: dict[str, str | Callable[..., Value]] = {
    "add": "{} + {}",
    "subtract": "{} - {}",
    "multiply": "{} * {}",
    "divide": "{} / {}",
    "negative": "-{}",
    "absolute": "abs({})",
    "less": "{} < {}",
    "less_equal": "{} <= {}",
    "and": "{} & {}",
    "or": "{} | {}",
    "number_below": "{} <= {}",
    **{name: name + "({})" for name in ("sqrt", "sin", "cos", "asin", "exp", "log")},
    "acute_sin": "sin({})",
    **{name: name + "({}, {})" for name in ("atan2", "copysign", "maximum")},
    **{f"length{size}": _root_of_squares for size in (2, 3, 4)},
}

_SCALAR = {
    **COMMON,
    "and": "{} and {}",
    "or": "{} or {}",
    "select": "{1} if {0} else {2}",
    "patched": lambda condition, value, usual: value,
    "maximum": "{0} if {0} > {1} else {1}",
}

FLOATS = Dialect(
    imports="from math import asin, atan2, copysign, cos, exp, hypot, log, sin, sqrt",
    operations={
        **_SCALAR,
        # The type test turns away lists of arrays and the like, which also survive arithmetic.
        "number_below": "type({0}) is float and {0} <= {1}",
        **{f"length{size}": f"hypot({', '.join(['{}'] * size)})" for size in (2, 3, 4)},
    },
    require="if not {condition}: raise ValueError",
    branch="{}",
    typed_constants=False,
)

_FROM_NUMPY = (
    "from numpy import arcsin as asin, arctan2 as atan2, copysign, cos, count_nonzero, exp, log, "
    "maximum, sin, sqrt, tan, where"
)

# One row in NumPy scalars, the only way to compute in float32 without an array.
NUMPY_SCALARS = Dialect(_FROM_NUMPY, _SCALAR, require=FLOATS.require, branch="{}")


def _acute_sin(x: Value) -> Value:
    """In float64 the polynomial is faster than NumPy's sin, and more exact than going by tan."""
    return elementary.acute_sin(x) if x.trace.dtype.name == "float64" else apply("sin", x)


NUMPY = Dialect(
    imports=_FROM_NUMPY,
    operations={
        **COMMON,
        "acute_sin": _acute_sin,
        "select": "where({}, {}, {})",
        "patched": "where({}, {}, {})",
    },
    require="if not {condition}.all(): return *checks[{number}], {condition}.argmin()",
    branch="count_nonzero({})",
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
