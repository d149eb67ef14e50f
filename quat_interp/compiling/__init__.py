"""Compiles the engine's formulas, with the rotation library's tracer, for one row or for many.

A formula is ordinary Python on numbers, `Vector`s and dataclasses of them. `on_floats` inlines it
into one flat function. `on_arrays` gives the same function over NumPy arrays, with the rows along
their last axis, and `loops.Loop` as machine code.

arithmetic   the numbers and vectors that a formula computes with
statements   `@formula`, which traces `if`, `while`, `for` and `return`
program      collects the traced statements, and `tidying` shortens them
floats, arrays, loops    the back ends; `machine_code` compiles for the last
layout       how a dataclass lies in a row of numbers
"""

from .arithmetic import (
    ZERO,
    Vector,
    atan2,
    cbrt,
    clamp,
    copysign,
    cos,
    exp,
    in_float32,
    maximum,
    minimum,
    sin,
    sqrt,
)
from .arrays import on_arrays
from .floats import on_floats
from .statements import formula

__all__ = [
    "ZERO",
    "Vector",
    "atan2",
    "cbrt",
    "clamp",
    "copysign",
    "cos",
    "exp",
    "formula",
    "in_float32",
    "maximum",
    "minimum",
    "on_arrays",
    "on_floats",
    "sin",
    "sqrt",
]
