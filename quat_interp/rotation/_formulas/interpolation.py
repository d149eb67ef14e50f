"""Interpolation between two orientations."""

from .._kernels.operations import asin, dot, length, sin, sqrt
from .._kernels.tracing import Value, Vector, patch
from .algebra import add, align, nonzero, scale, short_arc_sign, subtract, unit

# Polynomials from the constant term up. Each rises from 0 to 1 as its argument does.
EASINGS: dict[str, tuple[float, ...]] = {
    "linear": (0.0, 1.0),
    "smoothstep": (0.0, 0.0, 3.0, -2.0),
    "min_jerk": (0.0, 0.0, 0.0, 10.0, -15.0, 6.0),
}


def _weights(arc: Value, sine: Value, t: Value) -> tuple[Value, Value]:
    """Dividing by the same sin(arc) makes them exactly 1 and 0 at the ends."""
    return sin((1.0 - t) * arc) / sine, sin(t * arc) / sine


def slerp(a: Vector, b: Vector, t: Value) -> Vector:
    """Along the short arc between unit quaternions."""
    cosine = dot(a, b)
    sign = short_arc_sign(cosine)
    # Between the ends the weights depend only on the square of a small arc, which the dot product
    # gives well enough. Beyond them its error is magnified, so measure the chord itself.
    (half_chord,) = patch(
        abs(t - 0.5) > 0.5,
        [sqrt(abs(0.5 - 0.5 * (cosine * sign)))],
        lambda: [0.5 * length(subtract(scale(b, sign), a))],
    )
    arc = nonzero(2.0 * asin(half_chord))
    of_a, of_b = _weights(arc, sin(arc), t)
    return add(scale(a, of_a), scale(b, of_b * sign))


def segment(a: Vector, b: Vector) -> tuple[Vector, Vector, Value, Value, Value]:
    """What slerp can work out before it knows t: start, end, rotation angle, arc, sin(arc)."""
    start = unit(a)
    end = align(unit(b), start)
    exact_arc = 2.0 * asin(0.5 * length(subtract(end, start)))
    arc = nonzero(exact_arc)
    return start, end, 2.0 * exact_arc, arc, sin(arc)


def along_arc(start: Vector, end: Vector, arc: Value, sine: Value, t: Value) -> Vector:
    of_start, of_end = _weights(arc, sine, t)
    return add(scale(start, of_start), scale(end, of_end))


def along_chord(start: Vector, end: Vector, t: Value) -> Vector:
    return unit(add(scale(start, 1.0 - t), scale(end, t)))
