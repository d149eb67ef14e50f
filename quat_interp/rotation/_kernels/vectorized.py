"""The NumPy back end: one ufunc call for each operation, on a block's components."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .dialects import NUMPY
from .scalar import flatten
from .signature import Signature
from .tracing import Trace, condense, define, load


def _components(numbers: NDArray[Any], width: int) -> Any:
    if len(numbers) == width:  # One row serves all: work on it once, in scalars.
        return numbers
    return np.ascontiguousarray(numbers.reshape(-1, width).T)


def compile_block(signature: Signature, dtype: np.dtype) -> Any:
    """`block(*inputs, *outputs)` over flat arrays; gives None, or (argument, problem, row)."""
    trace = Trace(NUMPY, dtype)
    arguments, results = signature.trace(trace)
    loads, stores = [], []
    for name, nested in arguments.items():
        names = [value.name for value in flatten(nested)]
        loads.append(f"{', '.join(names)}, = components(in_{name}, {len(names)})")
    for number, values in enumerate(results):
        stores += [f"out{number}[{k}::{len(values)}] = {v.name}" for k, v in enumerate(values)]
    body = condense(loads + trace.lines + stores)
    source = define(trace, signature.name, signature.parameters(), body)
    function = load(source, signature.name, components=_components, checks=trace.checks)

    def block(*arrays: NDArray[Any]) -> Any:
        # Rows that fail a check, and the unused side of a choice, may well overflow.
        with np.errstate(all="ignore"):
            return function(*arrays)

    return block
