"""Writes the function that a kernel is called through, which takes the two usual calls itself.

On one row or a few, finding out what the arguments are costs more than the maths. So the tests
are written out for this kernel's own arguments, with no loops and no further calls.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from .backend import chosen_backend
from .dialects import FLOATS
from .scalar import statements
from .signature import Signature, argument_names
from .source import define, indented, load
from .tracing import Trace


def _on_floats(signature: Signature, trace: Trace) -> list[str]:
    """Returns the result for one good row of plain floats. Anything else falls through."""
    plain = " and ".join(
        f"(type({name}) is tuple or type({name}) is list)" if shape else f"type({name}) is float"
        for name, shape in zip(argument_names(len(signature.shapes)), signature.shapes, strict=True)
    )
    return [
        f"if {plain}:",
        "    try:",
        *indented(statements(trace, signature.checked, signature.shapes), 2),
        "    except (TypeError, ValueError, ArithmeticError):",
        "        pass",
    ]


def _on_one_block(signature: Signature) -> list[str]:
    """Returns the results for arrays that are one block as they stand, unless a row is bad."""
    names = argument_names(len(signature.shapes))
    outputs = [f"out{number}" for number in range(len(signature.results))]
    tests, arrays = [], []
    for name, shape in zip(names, signature.shapes, strict=True):
        array = f"type({name}) is ndarray and {name}.flags.aligned"
        tests.append(array if shape else f"({array} or type({name}) is float)")
        arrays.append(name if shape else f"in_{name}")
    flat = ", ".join(f"{name}.ravel()" for name in arrays + outputs)
    return [
        f"if {' and '.join(tests)}:",
        *(f"    {x} = asarray({name})" for x, name in zip(arrays, names, strict=True) if x != name),
        f"    block = one_block({', '.join(f'{x}.shape, {x}.dtype' for x in arrays)})",
        "    if block:",
        "        rows, dtype, shapes, runners = block",
        *(f"        {name} = empty(shapes[{k}], dtype)" for k, name in enumerate(outputs)),
        f"        if not runners[chosen_backend()](rows, ({flat})):",
        f"            return {', '.join(outputs)}",
    ]


def one_row_function(signature: Signature, dtype: np.dtype) -> Any:
    """The checked formula on one row of floats; None for anything else."""
    trace = Trace(FLOATS, dtype)
    body = _on_floats(signature, trace)
    return load(define(trace, argument_names(len(signature.shapes)), body), signature.name)


def entry_function(
    signature: Signature, one_block: Callable[..., Any], otherwise: Callable[..., Any]
) -> Any:
    """`one_block(shape, dtype, shape, dtype, ...)` gives None or what `_on_one_block` unpacks."""
    trace, names = Trace(FLOATS, np.float64), argument_names(len(signature.shapes))
    body = [
        *_on_floats(signature, trace),
        *_on_one_block(signature),
        f"return otherwise({', '.join(names)})",
    ]
    return load(
        "from numpy import asarray, empty, ndarray\n" + define(trace, names, body),
        signature.name,
        one_block=one_block,
        chosen_backend=chosen_backend,
        otherwise=otherwise,
    )
