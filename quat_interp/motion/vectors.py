"""Three-vectors as tuples, which at this size are many times faster than arrays."""

from math import hypot
from typing import Any

Vector = tuple[float, float, float]
Point = Any  # Where a channel is: a quaternion or a Vector, as its space decides.
State = tuple[Point, Vector, Vector]  # Point, velocity, acceleration.

ZERO: Vector = (0.0, 0.0, 0.0)


def add(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


def subtract(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def scale(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


def add_scaled(a: Vector, b: Vector, factor: float) -> Vector:
    return a[0] + b[0] * factor, a[1] + b[1] * factor, a[2] + b[2] * factor


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def length(a: Vector) -> float:
    return hypot(*a)


def clip(a: Vector, longest: float) -> Vector:
    size = hypot(*a)
    return a if size <= longest else scale(a, longest / size)
