"""Curves through keyframes.

The fraction u runs from 0 to 1 over a span, the time between two keyframes. A step is the rotation
vector from one keyframe to the next. A rate is an angular velocity in the parent frame, and a slope
is the derivative of a rotation vector. Both are per unit of u unless a function says otherwise.
"""

from math import pi

from .._kernels.operations import cos, dot, length, maximum, polynomial, select, sin
from .._kernels.tracing import Value, Vector
from .algebra import (
    add,
    conjugate,
    cross,
    from_rotvec,
    multiply,
    nonzero,
    normalize,
    rotate,
    rotvec_between,
    scale,
    short_arc_sign,
    signed_rotvec,
    subtract,
    turn,
)

Motion = tuple[Vector, Vector]  # An orientation and its rate.

# (1 - sinc)/angle cancels for small angles. Here it and its series are both within 2e-14.
_SINC_DEFICIT_SERIES_BELOW = 0.01


def _mix(*terms: tuple[Value | float, Vector]) -> Vector:
    """The sum of the vectors, each times its weight."""
    (weight, vector), *rest = terms
    return add(scale(vector, weight), _mix(*rest)) if rest else scale(vector, weight)


def _polar(r: Vector) -> tuple[Value, Vector]:
    angle = nonzero(length(r))
    return angle, scale(r, 1.0 / angle)


def _jacobian_terms(angle: Value) -> tuple[Value, Value]:
    """cosc = (1 - cos)/angle and sinc = sin/angle, by half angles so that nothing cancels."""
    half_sinc = 2.0 * sin(0.5 * angle) / angle
    return half_sinc * sin(0.5 * angle), half_sinc * cos(0.5 * angle)


def rate_from_slope(r: Vector, slope: Vector) -> Vector:
    """The angular velocity of exp(r) while r changes at `slope`: the left Jacobian of SO(3)."""
    angle, axis = _polar(r)
    cosc, sinc = _jacobian_terms(angle)
    across = cross(axis, slope)
    return add(slope, _mix((cosc, across), (1.0 - sinc, cross(axis, across))))


def slope_from_rate(r: Vector, rate: Vector) -> Vector:
    """The inverse of rate_from_slope, for |r| below a full turn."""
    angle, axis = _polar(r)
    half, across = 0.5 * angle, cross(axis, rate)
    return add(
        rate, _mix((-half, across), (1.0 - half * cos(half) / sin(half), cross(axis, across)))
    )


def _coriolis(r: Vector, slope: Vector) -> Vector:
    """The angular acceleration of exp(r) while r changes at a constant `slope`."""
    angle, axis = _polar(r)
    cosc, sinc = _jacobian_terms(angle)
    series = angle * (1 / 6 - angle * angle / 120)
    sinc_deficit = select(angle < _SINC_DEFICIT_SERIES_BELOW, series, (1.0 - sinc) / angle)
    along, across = dot(axis, slope), cross(axis, slope)
    return _mix(
        (along * (sinc - 2.0 * cosc / angle), across),
        (along * (cosc - 3.0 * sinc_deficit), cross(axis, across)),
        (sinc_deficit, cross(slope, across)),
    )


def step_and_sign(a: Vector, b: Vector) -> tuple[Vector, Value]:
    """The turn between two keyframes, and the sign with which it arrives at the second."""
    return rotvec_between(a, b), short_arc_sign(dot(a, b))


def steady(start: Vector, step: Vector, u: Value) -> Motion:
    """Slerp from its start and rotation vector."""
    return turn(start, scale(step, u)), step


def chord(start: Vector, step: Vector, u: Value) -> Motion:
    """Nlerp from its start and rotation vector."""
    *vector, w = from_rotvec(step)
    mixed = (*scale(vector, u), (1.0 - u) + u * w)
    return multiply(normalize(mixed), start), scale(vector, 2.0 / dot(mixed, mixed))


def unwrapped_between(a: Vector, b: Vector) -> Vector:
    """The rotation vector from a to b as signed. Taking the short arc would make squad jump."""
    return signed_rotvec(multiply(b, conjugate(a)))


def squad(start: Vector, step: Vector, control: Vector, control_step: Vector, u: Value) -> Motion:
    """Shoemake's slerp(slerp(ends, u), slerp(controls, u), 2 u (1 - u))."""
    outer, inner = turn(start, scale(step, u)), turn(control, scale(control_step, u))
    gap, weight = unwrapped_between(outer, inner), 2.0 * u * (1.0 - u)
    offset = scale(gap, weight)
    gap_slope = slope_from_rate(gap, subtract(control_step, rotate(from_rotvec(gap), step)))
    offset_rate = rate_from_slope(offset, _mix((2.0 - 4.0 * u, gap), (weight, gap_slope)))
    return turn(outer, offset), add(offset_rate, rotate(from_rotvec(offset), step))


def quintic(
    start: Vector, c1: Vector, c2: Vector, c3: Vector, c4: Vector, c5: Vector, u: Value
) -> Motion:
    """exp(c1 u + ... + c5 u**5) start."""
    axes = list(zip(c1, c2, c3, c4, c5, strict=True))
    r = [u * polynomial(u, terms) for terms in axes]
    slope = [polynomial(u, [n * c for n, c in enumerate(terms, 1)]) for terms in axes]
    return turn(start, r), rate_from_slope(r, slope)


def blend(a: Vector, weight_a: Value, b: Vector, weight_b: Value) -> Vector:
    """The weighted mean."""
    share = weight_a / (weight_a + weight_b)
    return _mix((share, a), (1.0 - share, b))


def parabola_rate(step_in: Vector, span_in: Value, step_out: Vector, span_out: Value) -> Vector:
    """The rate, per unit of time, of the parabola through a keyframe and its neighbours."""
    return blend(scale(step_in, 1.0 / span_in), span_out, scale(step_out, 1.0 / span_out), span_in)


def squad_rate(step_in: Vector, span_in: Value, step_out: Vector, span_out: Value) -> Vector:
    """parabola_rate, held to a half turn in the longer span so that no control wraps round."""
    rate = parabola_rate(step_in, span_in, step_out, span_out)
    return scale(rate, pi / maximum(length(rate) * maximum(span_in, span_out), pi))


def squad_controls(
    start: Vector, end: Vector, step: Vector, span: Value, rate0: Vector, rate1: Vector
) -> tuple[Vector, Vector]:
    """The first control and the step to the second that give squad these rates at its ends."""
    first = turn(start, _mix((0.5 * span, rate0), (-0.5, step)))
    second = turn(end, _mix((-0.5 * span, rate1), (0.5, step)))
    return first, unwrapped_between(first, second)


def balanced_rate(
    step_in: Vector,
    span_in: Value,
    earlier: Vector,
    step_out: Vector,
    span_out: Value,
    later: Vector,
) -> Vector:
    """The rate at a keyframe that gives the cubics on both sides nearly one acceleration there.

    `earlier` and `later` are the rates at its neighbours. Here rates are per unit of time.
    """
    from_before = _mix((1.5 / span_in, step_in), (-0.5, rate_from_slope(step_in, earlier)))
    from_after = _mix((1.5 / span_out, step_out), (-0.5, slope_from_rate(step_out, later)))
    return blend(from_before, span_out, from_after, span_in)


def cubic_accelerations(
    step: Vector, span: Value, rate0: Vector, rate1: Vector
) -> tuple[Vector, Vector]:
    """The angular accelerations at both ends of the cubic with these rates, all by time, not u."""
    slope0, slope1 = scale(rate0, span), slope_from_rate(step, scale(rate1, span))
    at_start = _mix((6.0, step), (-4.0, slope0), (-2.0, slope1))
    at_end = rate_from_slope(step, _mix((-6.0, step), (2.0, slope0), (4.0, slope1)))
    per_time = 1.0 / (span * span)
    return scale(at_start, per_time), scale(add(at_end, _coriolis(step, slope1)), per_time)


def quintic_terms(
    step: Vector, span: Value, rate0: Vector, rate1: Vector, accel0: Vector, accel1: Vector
) -> tuple[Vector, ...]:
    """c1 to c5 of the quintic with these rates and accelerations at its ends."""
    c1, c2 = scale(rate0, span), scale(accel0, 0.5 * span * span)
    slope = slope_from_rate(step, scale(rate1, span))
    curvature = slope_from_rate(step, subtract(scale(accel1, span * span), _coriolis(step, slope)))
    # What the first two terms leave of the end's value, slope and curvature.
    rest = (
        subtract(step, add(c1, c2)),
        subtract(slope, add(c1, scale(c2, 2.0))),
        subtract(curvature, scale(c2, 2.0)),
    )
    hermite = (10.0, -4.0, 0.5), (-15.0, 7.0, -1.0), (6.0, -3.0, 0.5)
    return c1, c2, *(_mix(*zip(weights, rest, strict=True)) for weights in hermite)
