"""Quaternion algebra, and rotation vectors."""

from collections.abc import Callable

from .._kernels import operations as op
from .._kernels.operations import atan2, copysign, cos, dot, length, select, sin, sqrt
from .._kernels.signature import VECTOR
from .._kernels.tracing import Value, Vector, patch, require

# Normalising and then squaring round by up to this many eps, so normalising again gains nothing.
_UNIT_WITHIN_EPS = 3
# The largest whole x whose exp is finite.
_LARGEST_EXPONENT = {"float32": 88.0, "float64": 709.0}


def add(a: Vector, b: Vector) -> Vector:
    return [x + y for x, y in zip(a, b, strict=True)]


def subtract(a: Vector, b: Vector) -> Vector:
    return [x - y for x, y in zip(a, b, strict=True)]


def scale(v: Vector, factor: Value | float) -> Vector:
    return [x * factor for x in v]


def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def multiply(a: Vector, b: Vector) -> Vector:
    """The Hamilton product: the rotation b, then a."""
    vector = add(add(scale(b[:3], a[3]), scale(a[:3], b[3])), cross(a, b))
    return (*vector, a[3] * b[3] - dot(a[:3], b[:3]))


def conjugate(q: Vector) -> Vector:
    """The opposite rotation."""
    return -q[0], -q[1], -q[2], q[3]


def inverse(q: Vector) -> Vector:
    return scale(conjugate(q), 1.0 / dot(q, q))


def normalize(q: Vector) -> Vector:
    """q at unit length."""
    size = length(q)
    return [x / size for x in q]


def unit(q: Vector) -> Vector:
    """q at unit length, bit for bit the same if only rounding keeps it from that."""
    return _unit(q, lambda q: q)


def unit_and_square(q: Vector) -> tuple[Vector, Value]:
    """`unit(q)` and its squared length, which is 1 give or take rounding and usually known."""
    *result, squared = _unit(q, lambda q: [*q, dot(q, q)])
    return result, squared


def _unit(q: Vector, results: Callable[[Vector], Vector]) -> Vector:
    """`results(unit(q))`, traced so that rows which are unit already skip the division."""
    squared = dot(q, q)
    off = abs(squared - 1.0) > _UNIT_WITHIN_EPS * squared.eps
    if squared.trace.dialect.computes_both_sides:  # One choice and one division, not four.
        return results(scale(q, select(off, 1.0 / sqrt(squared), 1.0)))
    return patch(off, results(q), lambda: results(normalize(q)))


def nonzero(size: Value) -> Value:
    """A length or angle that is safe to divide by.

    Ratios such as sin(x)/x are flat at 0, so moving x by eps**2 changes no digit of them and
    spares a series branch.
    """
    return size + size.eps**2


def short_arc_sign(cosine: Value) -> Value:
    """-1 if the end must be negated to take the short arc: the one rule for 180 degrees.

    At a half turn the dot product is zero give or take rounding, which differs between back ends.
    Within eps of zero nothing is negated, so the signs given decide the direction.
    """
    return copysign(1.0, cosine + cosine.eps)


def align(q: Vector, reference: Vector) -> Vector:
    """q or -q, whichever is on the short arc from the reference."""
    return scale(q, short_arc_sign(dot(reference, q)))


def rotate(q: Vector, v: Vector) -> Vector:
    """The vector v turned by q, which need not be unit."""
    twice = scale(cross(q, v), 2.0 / dot(q, q))
    return add(v, add(scale(twice, q[3]), cross(q, twice)))


def from_rotvec(v: Vector) -> Vector:
    """The turn by |v| radians about v."""
    angle = nonzero(length(v))
    return (*scale(v, sin(0.5 * angle) / angle), cos(0.5 * angle))


def to_rotvec(q: Vector) -> Vector:
    """Axis times angle, on the short arc."""
    sign = short_arc_sign(q[3])
    sine = nonzero(length(q[:3]))
    return scale(q[:3], 2.0 * sign * atan2(sine, sign * q[3]) / sine)


def signed_rotvec(q: Vector) -> Vector:
    """Axis times angle, where w < 0 gives the long arc: an angle of up to a full turn."""
    sine = nonzero(length(q[:3]))
    return scale(q[:3], 2.0 * atan2(sine, q[3]) / sine)


def difference(a: Vector, b: Vector) -> Vector:
    """The short turn d in the parent frame with b = d a, for unit a and b."""
    cosine = dot(a, b)
    sign = short_arc_sign(cosine)
    # a conj(a) has no vector part, so b - a may stand for b. That keeps small turns' digits.
    step = subtract(scale(b, sign), a)
    vector = add(subtract(scale(step[:3], a[3]), scale(a[:3], step[3])), cross(a, step))
    return (*vector, cosine * sign)


def angle_between(a: Vector, b: Vector) -> Value:
    """The angle of the short turn from a to b, in radians."""
    d = difference(a, b)
    return 2.0 * atan2(length(d[:3]), abs(d[3]))


def rotvec_between(a: Vector, b: Vector) -> Vector:
    """The parent-frame rotation vector r of the short arc: b = turn(a, r)."""
    return signed_rotvec(difference(a, b))


def turn(q: Vector, r: Vector) -> Vector:
    """q turned further by the parent-frame rotation vector r."""
    return multiply(from_rotvec(r), q)


def axis_of(v: Vector) -> Vector:
    """The direction of v; x if it has none."""
    size = length(v)
    some = size > 0.0
    divisor = select(some, size, 1.0)
    return select(some, v[0] / divisor, 1.0), v[1] / divisor, v[2] / divisor


def log(q: Vector) -> Vector:
    """(axis * half angle, ln |q|)."""
    vector = scale(axis_of(q[:3]), atan2(length(q[:3]), q[3]))
    return (*vector, 0.5 * op.log(dot(q, q)))


def exp(q: Vector, argument: str = "q") -> Vector:
    """The inverse of log. The error for an overflow names `argument`."""
    largest = _LARGEST_EXPONENT[q[3].trace.dtype.name]
    require(q[3] <= largest, argument, "gives a result that overflows")
    angle, size = nonzero(length(q[:3])), op.exp(q[3])
    return (*scale(q[:3], size * (sin(angle) / angle)), size * cos(angle))


def power(q: Vector, exponent: Value) -> Vector:
    return exp(scale(log(q), exponent), "exponent")


def arc_sign(a: Vector, b: Vector) -> Value:
    """`short_arc_sign` for ends of any length."""
    return short_arc_sign(dot(a, b) / (length(a) * length(b)))


def integrate(q: Vector, angular_velocity: Vector, dt: Value) -> Vector:
    return turn(unit(q), _swept(angular_velocity, dt))


def integrate_in_body(q: Vector, angular_velocity: Vector, dt: Value) -> Vector:
    return multiply(unit(q), from_rotvec(_swept(angular_velocity, dt)))


def _swept(angular_velocity: Vector, dt: Value) -> Vector:
    """The rotation vector of one step, which may overflow though its factors do not."""
    swept = scale(angular_velocity, dt)
    VECTOR.check("dt", list(swept))
    return swept


def from_axis_angle(axis: Vector, angle: Value) -> Vector:
    return (*scale(axis, sin(0.5 * angle) / length(axis)), cos(0.5 * angle))


def to_axis_angle(q: Vector) -> tuple[Vector, Value]:
    q = unit(q)
    short = scale(q, short_arc_sign(q[3]))
    return axis_of(short[:3]), 2.0 * atan2(length(short[:3]), short[3])
