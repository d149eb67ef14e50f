"""Turns a formula into a function of tuples of numbers."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .dialects import FLOATS, NUMPY_SCALARS
from .tracing import Trace, Value, condense, define, load

Shape = tuple[int, ...]


def stand_in(trace: Trace, name: str, shape: Shape) -> Any:
    """What a formula receives for an argument: a value, or (nested) lists of them."""
    if not shape:
        return Value(trace, name)
    return [stand_in(trace, f"{name}_{i}", shape[1:]) for i in range(shape[0])]


def flatten(nested: Any) -> list[Any]:
    if isinstance(nested, list | tuple):
        return [leaf for part in nested for leaf in flatten(part)]
    return [nested]


def _as_tuples(trace: Trace, nested: Any) -> str:
    if isinstance(nested, list | tuple):
        return f"({', '.join(_as_tuples(trace, part) for part in nested)},)"
    return trace.spell(nested)


def statements(trace: Trace, formula: Callable[..., Any], shapes: Mapping[str, Shape]) -> list[str]:
    """The body of a function that unpacks its arguments and returns the formula's result."""
    arguments = {name: stand_in(trace, name, shape) for name, shape in shapes.items()}
    unpack = [f"{_as_tuples(trace, arguments[name])} = {name}" for name in shapes if shapes[name]]
    result = _as_tuples(trace, formula(*arguments.values()))
    return condense([*unpack, *trace.lines, f"return {result}"])


def on_scalars(formula: Callable[..., Any], dtype: Any = np.float64, **shapes: Shape) -> Any:
    """`formula` with no checks, on Python floats or else on NumPy float32 scalars."""
    trace = Trace(FLOATS if dtype == np.float64 else NUMPY_SCALARS, dtype)
    body = statements(trace, formula, shapes)
    function = load(define(trace, formula.__name__, list(shapes), body), formula.__name__)
    function.__doc__ = formula.__doc__
    return function
