"""Interpolation between two orientations."""

from math import pi

from .._kernels.operations import (
    acute_sin,
    acute_sines,
    asin,
    dot,
    length,
    maximum,
    polynomial,
    select,
    sqrt,
)
from .._kernels.tracing import Value, Vector, patch
from .algebra import (
    add,
    align,
    nonzero,
    rotvec_between,
    scale,
    short_arc_sign,
    subtract,
    turn,
    unit,
    unit_and_square,
)
from .euler import from_euler, to_euler
from .matrices import Matrix, from_matrix, to_matrix

# Polynomials from the constant term up. Each rises from 0 to 1 as its argument does.
EASINGS: dict[str, tuple[float, ...]] = {
    "linear": (0.0, 1.0),
    "smoothstep": (0.0, 0.0, 3.0, -2.0),
    "min_jerk": (0.0, 0.0, 0.0, 10.0, -15.0, 6.0),
}

# The gain that would cancel `_imbalance`'s error runs from 0.5 for equal ends to 0.64 at a half
# turn, where that error is largest.
_IMBALANCE_GAIN = 0.6
# Two roundings of one orientation can be this many eps apart, as an angle.
_EQUAL_WITHIN_EPS = 8


def ease(t: Value, easing: str) -> Value:
    """An eased move is at rest at its ends, so it stays there; a linear one carries on."""
    if easing == "linear":
        return t
    return polynomial(select(t < 1.0, maximum(t, 0.0), 1.0), EASINGS[easing])


def _imbalance(a_squared: Value, b_squared: Value) -> Value:
    """Ends that are unit only to within rounding draw the blend towards the longer one.

    Adding t (1 - t) times this to t offsets that.
    """
    return _IMBALANCE_GAIN * (a_squared - b_squared)


def _part_arcs(arc: Value, imbalance: Value, t: Value) -> tuple[Value, Value]:
    """The arcs after and before t, whose sines weigh the start and the end.

    At the ends one of them is `arc` itself, so dividing by its sine gives exactly 1 and 0.
    """
    t = t + imbalance * t * (1.0 - t)
    return (1.0 - t) * arc, t * arc


def about_axis(a: Vector, b: Vector, t: Value) -> Vector:
    """Slerp by exp and log. It serves beyond the ends, where the weights grow and cancel."""
    return turn(a, scale(rotvec_between(a, b), t))


def slerp(a: Vector, b: Vector, t: Value) -> Vector:
    """(sin((1 - t) arc) a + sin(t arc) b) / sin(arc), where arc is half the rotation angle."""
    (a, a_squared), (b, b_squared) = unit_and_square(a), unit_and_square(b)
    cosine = dot(a, b)
    sign = short_arc_sign(cosine)
    # The dot product fixes only the square of a small arc, but that is all the weights depend on.
    arc = nonzero(2.0 * asin(sqrt(abs(0.5 - 0.5 * (cosine * sign)))))
    sine, of_a, of_b = acute_sines(arc, *_part_arcs(arc, _imbalance(a_squared, b_squared), t))
    between = add(scale(a, of_a / sine), scale(b, of_b / sine * sign))
    return patch(abs(t - 0.5) > 0.5, between, lambda: about_axis(a, b, t))


def segment(a: Vector, b: Vector) -> tuple[Vector, Vector, Value, Vector]:
    """What slerp can work out before it knows t: start, end, angle, and `along_arc`'s terms."""
    start = unit(a)
    end = align(unit(b), start)
    exact_arc = 2.0 * asin(0.5 * length(subtract(end, start)))
    arc = nonzero(exact_arc)
    imbalance = _imbalance(dot(start, start), dot(end, end))
    return start, end, 2.0 * exact_arc, (arc, acute_sin(arc), imbalance)


def along_arc(start: Vector, end: Vector, terms: Vector, t: Value) -> Vector:
    """Slerp between the ends, from what `segment` gave."""
    arc, sine, imbalance = terms
    of_start, of_end = acute_sines(*_part_arcs(arc, imbalance, t))
    return add(scale(start, of_start / sine), scale(end, of_end / sine))


def along_chord(start: Vector, end: Vector, t: Value) -> Vector:
    """From the nearer end, so that both are exact and nothing cancels beyond them."""
    late = t > 0.5
    nearer = [select(late, *pair) for pair in zip(end, start, strict=True)]
    return unit(add(nearer, scale(subtract(end, start), select(late, t - 1.0, t))))


def along_segment(start: Vector, end: Vector, terms: Vector, uses_nlerp: Value, t: Value) -> Vector:
    """nlerp stands in between the ends where `uses_nlerp` is 1."""
    between = patch(
        uses_nlerp > 0.0, along_arc(start, end, terms, t), lambda: along_chord(start, end, t)
    )
    return patch(abs(t - 0.5) > 0.5, between, lambda: about_axis(start, end, t))


def nlerp(a: Vector, b: Vector, t: Value) -> Vector:
    start = unit(a)
    return along_chord(start, align(unit(b), start), t)


def long_slerp(a: Vector, b: Vector, t: Value) -> Vector:
    """The other way round. Weights would divide by the sine of nearly pi, so go by the axis."""
    a, b = unit(a), unit(b)
    short = rotvec_between(a, b)
    angle = length(short)
    # Equal orientations, give or take rounding, have no axis to go round: stay.
    stretch = select(angle > _EQUAL_WITHIN_EPS * angle.eps, 1.0 - 2.0 * pi / nonzero(angle), 1.0)
    # The end itself is returned exactly, with the sign that the long way round arrives at.
    return patch(
        t == 1.0,
        turn(a, scale(short, stretch * t)),
        lambda: scale(align(b, a), select(stretch < 1.0, -1.0, 1.0)),
    )


def level_slerp(a: Vector, b: Vector, t: Value) -> Vector:
    """Roll, pitch and yaw each move evenly, the short way."""
    start = to_euler(a, "xyz")
    steps = subtract(to_euler(b, "xyz"), start)
    steps = [select(x > pi, x - 2.0 * pi, select(x < -pi, x + 2.0 * pi, x)) for x in steps]
    sign = short_arc_sign(dot(a, from_euler(start, "xyz")) / length(a))
    return scale(from_euler(add(start, scale(steps, t)), "xyz"), sign)


def slerp_matrix(m0: Matrix, m1: Matrix, t: Value) -> Matrix:
    """exp(t log(m1 m0^T)) m0."""
    a, b = from_matrix(m0, "m0"), from_matrix(m1, "m1")
    return to_matrix(about_axis(a, b, t))
