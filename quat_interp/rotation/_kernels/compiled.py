"""The numba back end. Importing this module starts numba."""

import hashlib
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from . import elementary
from .dialects import COMMON
from .scalar import flatten
from .signature import Signature
from .tracing import Dialect, Trace, define, load


@intrinsic
def choose(_context: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """A choice that is never a branch."""
    signature = if_true(condition, if_true, if_false)
    return signature, lambda _context, builder, _signature, values: builder.select(*values)


def _dialect(dtype: np.dtype) -> Dialect:
    info, whole = np.finfo(dtype), f"int{8 * dtype.itemsize}"
    bits, bias = info.nmant, info.maxexp - 1
    return Dialect(
        imports=f"from math import copysign, sqrt\nfrom numpy import rint, uint64, {whole}",
        operations={
            **COMMON,
            **{f: getattr(elementary, f) for f in ("sin", "cos", "asin", "atan2", "exp", "log")},
            "select": "choose({}, {}, {})",
            "maximum": "choose({0} > {1}, {0}, {1})",
            "rint": "rint({})",
            "exponent": f"real(int32((real({{}}).view({whole}) >> {bits}) - {bias}))",
            "power_of_two": f"{whole}((int32({{}}) + {bias}) << {bits}).view(real)",
        },
        require="passed &= {condition}",
        branch=None,
    )


def _jit(function: Callable[..., Any], signature: Any) -> Any:
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"contract"}}
    try:
        return numba.njit(signature, cache=True, **options)(function)
    except (RuntimeError, OSError):  # There is nowhere to write the cache.
        return numba.njit(signature, **options)(function)


def _array(dtype: Any, readonly: bool = False) -> Any:
    return numba.types.Array(numba.from_dtype(np.dtype(dtype)), 1, "C", readonly=readonly)


def compile_loop(signature: Signature, dtype: np.dtype, fixed: tuple[bool, ...]) -> Any:
    """`loop(count, *inputs, *outputs)` over flat arrays; True if every row passed its checks.

    An input marked `fixed` holds one row, which serves all. Constant strides and unsigned indices
    are what lets LLVM vectorise.
    """
    trace = Trace(_dialect(dtype), dtype)
    arguments, results = signature.trace(trace)
    before, loads, stores = [], [], []
    for (name, nested), is_fixed in zip(arguments.items(), fixed, strict=True):
        values = flatten(nested)
        for k, value in enumerate(values):
            if is_fixed:
                before.append(f"{value.name} = in_{name}[{k}]")
            else:
                loads.append(f"{value.name} = in_{name}[row * uint64({len(values)}) + uint64({k})]")
    for number, values in enumerate(results):
        for k, value in enumerate(values):
            stores.append(f"out{number}[row * uint64({len(values)}) + uint64({k})] = {value.name}")
    body = [*before, "passed = True", "for row in range(uint64(count)):"]
    body += ["    " + line for line in loads + trace.lines + stores] + ["return passed"]
    source = define(trace, "LOOP", ["count", *signature.parameters()], body)
    # numba's cache goes by file and function name: the digest keeps stale code from being found.
    name = f"{signature.name}_{hashlib.sha256(source.encode()).hexdigest()[:16]}"
    loop = load(source.replace("LOOP", name), name, __file__, choose=choose, int32=np.int32)
    arrays = [_array(dtype, readonly=True)] * len(arguments) + [_array(dtype)] * len(results)
    return _jit(loop, numba.boolean(numba.intp, *arrays))


def _search(times: Any, wanted: Any, rows: Any) -> None:
    size, row = len(times), 0
    for i in range(len(wanted)):
        time = wanted[i]
        # Times mostly come in order, so try the last row and the next before bisecting.
        if row < size and times[row] <= time:
            row += 1
        if (row < size and times[row] <= time) or (row > 0 and time < times[row - 1]):
            row, span = 0, size
            while span > 1:
                half = span >> 1
                row += half * (times[row + half - 1] <= time)
                span -= half
            row += times[row] <= time
        rows[i] = row


@cache
def search() -> Any:
    """`search(times, wanted, rows)`: numpy.searchsorted with side="right", into `rows`."""
    given = _array(np.float64, readonly=True)
    return _jit(_search, numba.void(given, given, _array(np.intp)))
