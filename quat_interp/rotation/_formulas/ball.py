"""Float32 log and exp on the unit ball, with no transcendental function."""

from .._kernels.operations import dot, polynomial, sqrt
from .._kernels.tracing import Vector, require
from .algebra import scale, short_arc_sign, unit


def _hex(*numbers: str) -> list[float]:
    return [float.fromhex(number) for number in numbers]


# The minimax fits of Marc B. Reynolds, "Special cased quaternion log and exp", constant term first.
# The ratio fits (2/pi) acos(w) / sqrt(1 - w**2), and _EXP fits (cos(pi/2 sqrt(d)) - 1) / d.
_LOG_NUMERATOR = _hex("0x9.81b88p-4", "0x9.f2a54p-4", "0x2.2b9cfp-4", "0x7.32ff48p-12")
_LOG_DENOMINATOR = _hex("0x9.81b88p-4", "0x1", "0x7.9a5a8p-4", "0xe.7215p-8")
_EXP = _hex("-0x1.3bd3bp0", "0x1.03bd9ep-2", "-0x1.5502d4p-6", "0x1.c2a574p-11")

# What ball_log gives for a half turn may be a few float32 roundings outside.
_LARGEST_SQUARE = 1.0 + 1e-5


def ball_log(q: Vector) -> Vector:
    q = unit(q)
    sign = short_arc_sign(q[3])
    w = sign * q[3]
    return scale(q[:3], sign * polynomial(w, _LOG_NUMERATOR) / polynomial(w, _LOG_DENOMINATOR))


def ball_exp(v: Vector) -> Vector:
    squared = dot(v, v)
    require(squared <= _LARGEST_SQUARE, "v", "is outside the unit ball")
    p = polynomial(squared, _EXP)
    # w is 1 + |v|**2 p, and the root is sqrt(1 - w**2) / |v| with the division cancelled.
    return (*scale(v, sqrt(-(squared * p * p + 2.0 * p))), 1.0 + squared * p)
