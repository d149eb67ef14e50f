"""What a formula may use besides arithmetic and comparisons."""

from collections.abc import Sequence
from functools import reduce
from operator import add

from .tracing import Value, Vector, apply


def select(condition: Value, if_true: Value | float, if_false: Value | float) -> Value:
    """Both sides may be computed, so each must be safe: Python floats raise on 1/0 and sqrt(-1)."""
    return apply("select", condition, if_true, if_false)


def within(x: Value, low: float | None, high: float) -> Value:
    """low <= x <= high, which NaN is not."""
    below = apply("number_below", x, high)
    return below if low is None else below & (x >= low)


def maximum(x: Value, y: Value | float) -> Value:
    """The larger. If either is NaN, the result depends on the back end."""
    return apply("maximum", x, y)


def minimum(x: Value, y: Value | float) -> Value:
    """The smaller. If either is NaN, the result depends on the back end."""
    return apply("minimum", x, y)


def copysign(size: Value | float, sign: Value) -> Value:
    return apply("copysign", size, sign)


def sqrt(x: Value) -> Value:
    return apply("sqrt", x)


def sin(x: Value) -> Value:
    return apply("sin", x)


def acute_sin(x: Value) -> Value:
    """sin for 0 <= x <= pi/2 only, which is quicker and rounds less."""
    return apply("acute_sin", x)


def acute_sines(*angles: Value) -> Vector:
    """`acute_sin` of each. On a small NumPy block they share one pass through the polynomial."""
    return angles[0].trace.dialect.each(acute_sin, angles)


def cos(x: Value) -> Value:
    return apply("cos", x)


def asin(x: Value) -> Value:
    """For 0 <= x <= sqrt(1/2) only, where it is well conditioned."""
    return apply("asin", x)


def atan2(y: Value, x: Value) -> Value:
    return apply("atan2", y, x)


def exp(x: Value) -> Value:
    return apply("exp", x)


def log(x: Value) -> Value:
    return apply("log", x)


def dot(a: Vector, b: Vector) -> Value:
    products = [x * y for x, y in zip(a, b, strict=True)]
    if len(products) == 4:  # Summing in pairs rounds less and waits less.
        return (products[0] + products[1]) + (products[2] + products[3])
    return reduce(add, products)


def length(v: Vector) -> Value:
    return apply("length", *v)


def polynomial(x: Value, coefficients: Sequence[Value | float]) -> Value:
    """Horner's rule, for two or more coefficients from the constant term up."""
    total = x * coefficients[-1]
    for coefficient in reversed(coefficients[1:-1]):
        total = (total + coefficient) * x
    return total + coefficients[0]
