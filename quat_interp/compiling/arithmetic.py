"""The numbers of a formula. Each function takes traced values and plain floats alike."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

from ..rotation._formulas import algebra
from ..rotation._kernels.tracing import Value, apply


def _traced_or(name: str, plain: Callable[..., float]) -> Callable[..., float]:
    """The tracer's operation `name` if any operand is traced, and otherwise `plain`."""

    def operation(*operands: Any) -> Any:
        for operand in operands:
            if type(operand) is Value:
                return apply(name, *operands)
        return plain(*operands)

    return operation


sqrt, exp, sin, cos = (_traced_or(x, getattr(math, x)) for x in ("sqrt", "exp", "sin", "cos"))
atan2, copysign = _traced_or("atan2", math.atan2), _traced_or("copysign", math.copysign)
cbrt = _traced_or("cbrt", lambda x: x ** (1 / 3))
_length = _traced_or("length", math.hypot)
_larger, _smaller = _traced_or("maximum", max), _traced_or("minimum", min)


def maximum(*numbers: float) -> float:
    return reduce(_larger, numbers)


def minimum(*numbers: float) -> float:
    return reduce(_smaller, numbers)


def clamp(number: float, lowest: float, highest: float) -> float:
    return _smaller(_larger(number, lowest), highest)


def in_float32(function: Callable[..., Any], *arguments: Any) -> Any:
    """`function` traced with its arguments, and each operation's result, rounded to float32."""
    trace = arguments[0][0].trace

    def rounded(x: Any) -> Any:
        if isinstance(x, tuple):
            return Vector(map(rounded, x))
        return x if x.is_truth else trace.evaluate(x.name, is_truth=False)

    with trace.rounding():
        return function(*map(rounded, arguments))


def _is_zero(x: Any) -> bool:
    return type(x) is float and x == 0.0


def _sum(a: Any, b: Any) -> Any:
    return b if _is_zero(a) else a if _is_zero(b) else a + b


def _product(a: Any, b: Any) -> Any:
    return 0.0 if _is_zero(a) or _is_zero(b) else a * b


class Vector(tuple):  # type: ignore[type-arg]
    """A tuple with arithmetic; `@` is the dot product. Constant zeros cost nothing when compiled.

    Compiled code takes and gives plain tuples, so outside formulas use no arithmetic on one.
    """

    __slots__ = ()

    def __add__(self, other: Iterable[float]) -> Vector:  # type: ignore[override]
        return Vector(_sum(a, b) for a, b in zip(self, other, strict=True))

    def __sub__(self, other: Iterable[float]) -> Vector:
        pairs = zip(self, other, strict=True)
        return Vector(a if _is_zero(b) else -b if _is_zero(a) else a - b for a, b in pairs)

    def __neg__(self) -> Vector:
        return Vector(-a for a in self)

    def __mul__(self, factor: float) -> Vector:  # type: ignore[override]
        return Vector(_product(a, factor) for a in self)

    __rmul__ = __mul__  # type: ignore[assignment]

    def __truediv__(self, divisor: float) -> Vector:
        return self * (1.0 / divisor)

    def __matmul__(self, other: Iterable[float]) -> float:
        return reduce(_sum, (_product(a, b) for a, b in zip(self, other, strict=True)))

    def __abs__(self) -> float:
        return abs(self[0]) if len(self) == 1 else _length(*self)

    def cross(self, other: Vector) -> Vector:
        return Vector(algebra.cross(self, other))


ZERO = Vector((0.0, 0.0, 0.0))


def vector_like(example: Any, parts: Iterable[Any]) -> Any:
    """The parts as a named tuple of the type of `example` if that is one, or else as a Vector."""
    return getattr(example, "_make", Vector)(parts)
