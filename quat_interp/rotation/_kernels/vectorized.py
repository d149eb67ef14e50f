"""The NumPy back end: one ufunc call for each operation, on a block's components."""

import sys
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .dialects import NUMPY, NUMPY_BY_TAN
from .signature import Signature, flatten
from .source import condense, define, load
from .tracing import Trace


def _has_vector_tan() -> bool:
    """NumPy has since 1.22, on Linux with AVX-512. Elsewhere tan is slower than sin."""
    version = np.lib.NumpyVersion(np.__version__)
    core = import_module(f"numpy.{'_core' if version.major >= 2 else 'core'}._multiarray_umath")
    features = getattr(core, "__cpu_features__", {})
    return sys.platform == "linux" and version >= "1.22.0" and features.get("AVX512_SKX", False)


def _components(numbers: NDArray[Any], width: int) -> Any:
    if len(numbers) == width:  # One row serves all: work on it once, in scalars.
        return numbers
    return np.ascontiguousarray(numbers.reshape(-1, width).T)


def compile_block(signature: Signature, dtype: np.dtype) -> Any:
    """`block(*inputs, *outputs)` over flat arrays; gives None, or (argument, problem, row)."""
    # Until glibc has seen a large array freed, it returns each block's temporaries to the system,
    # and faulting them in again triples the time. This one is never touched.
    np.empty(8 << 20, np.uint8)
    trace = Trace(NUMPY_BY_TAN if dtype == np.float64 and _has_vector_tan() else NUMPY, dtype)
    arguments, results = signature.trace(trace)
    loads, stores = [], []
    for name, nested in arguments.items():
        names = [value.name for value in flatten(nested)]
        loads.append(f"{', '.join(names)}, = components(in_{name}, {len(names)})")
    for number, values in enumerate(results):
        stores += [f"out{number}[{k}::{len(values)}] = {v}" for k, v in enumerate(values)]
    body = condense(loads + trace.lines + stores)
    source = define(trace, signature.parameters(), body)
    function = load(source, signature.name, components=_components)

    def block(*arrays: NDArray[Any]) -> Any:
        # Rows that fail a check, and the unused side of a choice, may well overflow.
        with np.errstate(all="ignore"):
            return function(*arrays)

    return block
