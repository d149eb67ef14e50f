"""Turns a formula into a function of tuples of numbers."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from .dialects import FLOATS, NUMPY_SCALARS
from .signature import Shape, argument_names, check_order, name_of, stand_ins
from .source import condense, define, load
from .tracing import Trace


def statements(trace: Trace, formula: Callable[..., Any], shapes: Iterable[Shape]) -> list[str]:
    """The body of a function that unpacks `arg0`, `arg1`, ... and returns the formula's result."""
    arguments = stand_ins(trace, shapes)
    unpack = [
        f"{trace.spell_all(nested)} = {name}"
        for name, nested in arguments.items()
        if isinstance(nested, list)
    ]
    result = trace.spell_all(formula(*arguments.values()))
    return condense([*unpack, *trace.lines, f"return {result}"])


def on_scalars(formula: Callable[..., Any], /, dtype: Any = np.float64, **shapes: Shape) -> Any:
    """`formula` with its arguments unchecked, on Python floats or else on NumPy float32 scalars.

    `shapes` lists the arguments in the formula's order.
    """
    check_order(formula, list(shapes))
    trace = Trace(FLOATS if np.dtype(dtype) == np.float64 else NUMPY_SCALARS, dtype)
    body = statements(trace, formula, shapes.values())
    source = define(trace, argument_names(len(shapes)), body, known_as=list(shapes))
    function = load(source, name_of(formula))
    function.__doc__ = formula.__doc__
    return function
