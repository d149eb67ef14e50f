"""Elementary functions as plain arithmetic, because a call to libm stops a loop from vectorising.

Each is good to a unit or two in the last place. A row outside the range fails a check, and NumPy
then takes its block.
"""

import math

import numpy as np

from . import coefficients
from .operations import copysign, polynomial, select
from .tracing import Value, apply, require

_PI = (math.pi, 1.2246467991473532e-16)  # The nearest double, and what it leaves out.
_LN2 = (math.log(2.0), 2.3190468138462996e-17)
# Far inside the range in which `_reduce` is exact in float32, and beyond any usual angle.
_LARGEST_ANGLE = 1e3
# A shorter polynomial gains less from overlapping than the extra multiplications cost.
_TERMS_WORTH_TWO_CHAINS = 8


def _fit(z: Value, fits: dict[str, tuple[float, ...]]) -> Value:
    terms = fits[z.trace.dtype.name]
    if len(terms) < _TERMS_WORTH_TWO_CHAINS:
        return polynomial(z, terms)
    # Two chains of half the length, which the processor overlaps.
    return terms[0] + z * (polynomial(z * z, terms[1::2]) + z * polynomial(z * z, terms[2::2]))


def _odd(x: Value, fits: dict[str, tuple[float, ...]]) -> Value:
    return x + x * (x * x) * _fit(x * x, fits)


def _reduce(x: Value, period: tuple[float, float], limit: float) -> tuple[Value, Value]:
    """x as a whole number of periods and a remainder (Cody and Waite)."""
    require(abs(x) <= limit, "", "is out of the polynomial's range")
    # The head has few enough bits for count * head to be exact.
    bits = np.finfo(x.trace.dtype).nmant // 2
    head = round(period[0] * 2**bits) / 2**bits
    count = apply("rint", x * (1.0 / period[0]))
    return count, (x - count * head) - count * ((period[0] - head) + period[1])


def _half_turns(x: Value) -> tuple[Value, Value]:
    """(-1)**k and r, where x = k pi + r."""
    count, rest = _reduce(x, _PI, limit=_LARGEST_ANGLE)
    half = 0.5 * count
    return 1.0 - 4.0 * abs(half - apply("rint", half)), rest


def sin(x: Value) -> Value:
    sign, rest = _half_turns(x)
    return _odd(sign * rest, coefficients.SIN)


def acute_sin(x: Value) -> Value:
    return _odd(x, coefficients.SIN)


def cos(x: Value) -> Value:
    sign, rest = _half_turns(x)
    return sign * (1.0 + rest * rest * _fit(rest * rest, coefficients.COS))


def asin(x: Value) -> Value:
    return _odd(x, coefficients.ASIN)


def atan2(y: Value, x: Value) -> Value:
    steep = abs(y) > abs(x)
    low, high = select(steep, abs(x), abs(y)), select(steep, abs(y), abs(x))
    # Past tan(pi/8), measure from the diagonal instead.
    diagonal = low > (math.sqrt(2.0) - 1.0) * high
    ratio = select(diagonal, low - high, low) / select(diagonal, low + high, high)
    angle = _odd(select(high > 0.0, ratio, 0.0), coefficients.ATAN)
    # Whole eighths of a turn are added last, so that the result is rounded once.
    eighths = select(diagonal, 1.0, 0.0)
    eighths, angle = select(steep, 2.0 - eighths, eighths), select(steep, -angle, angle)
    eighths, angle = select(x < 0.0, 4.0 - eighths, eighths), select(x < 0.0, -angle, angle)
    return copysign(eighths * (math.pi / 4) + angle, y)


def exp(x: Value) -> Value:
    # Within this limit, 2**count is a normal number, which `power_of_two` needs.
    count, rest = _reduce(x, _LN2, limit=-math.log(np.finfo(x.trace.dtype).tiny) - 1.0)
    return (1.0 + rest * _fit(rest, coefficients.EXP)) * apply("power_of_two", count)


def log(x: Value) -> Value:
    """For x well inside the normal range, as a checked squared norm is."""
    exponent = apply("exponent", x * math.sqrt(2.0))
    mantissa = x * apply("power_of_two", -exponent)
    return exponent * _LN2[0] + 2.0 * _odd((mantissa - 1.0) / (mantissa + 1.0), coefficients.ATANH)
