"""The NumPy back end: one ufunc call for each operation, on a block's components."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .dialects import NUMPY, NUMPY_BY_TAN
from .in_place import IMPORTS, in_place
from .signature import Signature, flatten
from .source import condense, define, load
from .tracing import Trace, Value, Vector

# Up to this many rows, a ufunc's call costs more than stacking its arguments for one call does.
SMALL_BLOCK = 2048
# Until glibc has seen a large array freed, it returns each block's temporaries to the system, and
# faulting them in again triples the time. This is more than a block's temporaries take.
_LARGE_ARRAY_BYTES = 8 << 20


def _has_vector_tan() -> bool:
    """NumPy has since 1.22, on Linux with AVX-512. Elsewhere tan is slower than sin."""
    version = np.lib.NumpyVersion(np.__version__)
    core = import_module(f"numpy.{'_core' if version.major >= 2 else 'core'}._multiarray_umath")
    features = getattr(core, "__cpu_features__", {})
    return sys.platform == "linux" and version >= "1.22.0" and features.get("AVX512_SKX", False)


def _components(numbers: NDArray[Any], width: int) -> Any:
    if len(numbers) == width:  # One row serves all: work on it once, in scalars.
        return numbers
    return (numbers,) if width == 1 else numbers.reshape(-1, width).T.copy()


def _stack(*values: Any) -> NDArray[Any]:
    return np.array(values if len({x.shape for x in values}) == 1 else np.broadcast_arrays(*values))


def _on_a_stack(function: Callable[[Value], Value], values: Vector) -> Vector:
    trace = values[0].trace
    stack = trace.evaluate(f"stack({', '.join(map(trace.spell, values))})", is_truth=False)
    results = function(stack).name
    return [trace.evaluate(f"{results}[{k}]", is_truth=False) for k in range(len(values))]


def compile_block(signature: Signature, dtype: np.dtype, small: bool) -> Any:
    """`block(*inputs, *outputs)` over flat arrays; gives None, or (argument, problem, row)."""
    np.empty(_LARGE_ARRAY_BYTES, np.uint8)
    dialect = NUMPY_BY_TAN if dtype == np.float64 and _has_vector_tan() else NUMPY
    if small and dtype == np.float64:  # In float32 a sine is one call, not a polynomial.
        dialect = dialect._replace(each=_on_a_stack)
    trace = Trace(dialect._replace(imports=f"{dialect.imports}\n{IMPORTS}"), dtype)
    arguments, results = signature.trace(trace)
    loads, stores = [], []
    for name, nested in arguments.items():
        values = flatten(nested)
        loads.append(f"{name}_parts = components(in_{name}, {len(values)})")
        # Indexing is quicker than unpacking, which ends by raising an exception.
        loads += [f"{value.name} = {name}_parts[{k}]" for k, value in enumerate(values)]
    for number, values in enumerate(results):
        stores += [f"out{number}[{k}::{len(values)}] = {v}" for k, v in enumerate(values)]
    body = condense(in_place(loads + trace.lines + stores))
    source = define(trace, signature.parameters(), body)
    function = load(source, signature.name, components=_components, stack=_stack)

    def block(*arrays: NDArray[Any]) -> Any:
        # Rows that fail a check, and the unused side of a choice, may well overflow.
        with np.errstate(all="ignore"):
            return function(*arrays)

    return block
