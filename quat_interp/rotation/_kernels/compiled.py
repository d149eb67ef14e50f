"""The numba back end. Importing this module starts numba."""

import hashlib
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from . import elementary
from .dialects import COMMON
from .scalar import flatten
from .signature import Signature
from .tracing import Dialect, Trace, define, load

# With more statements than this, a loop waits on its own results rather than on memory.
_LONG_FORMULA = 100
# Wider rows are read by gather instructions, which are slow unless the rows are in cache already:
# a tile of them is copied there first.
_WIDEST_SHUFFLE, _TILE = 8, 1024


@intrinsic
def choose(_context: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """A choice that is never a branch."""
    signature = if_true(condition, if_true, if_false)
    return signature, lambda _context, builder, _signature, values: builder.select(*values)


@intrinsic
def no_overlap(_context: Any) -> Any:
    """Promises that no output overlaps an input. LLVM gives up on testing many arrays for that."""

    def mark(context: Any, builder: Any, _signature: Any, _values: Any) -> Any:
        for argument in builder.function.args:
            if str(argument.type) in ("float*", "double*"):
                argument.add_attribute("noalias")
        return context.get_dummy_value()

    return numba.void(), mark


@intrinsic
def interleave(_context: Any) -> Any:
    """Asks for two vectors of rows at once in the loop above, so one runs while the other waits."""

    def mark(context: Any, builder: Any, _signature: Any, _values: Any) -> Any:
        module, blocks = builder.module, builder.function.blocks
        hint = module.add_metadata(["llvm.loop.interleave.count", ir.IntType(32)(2)])
        loop = module.add_metadata([hint])
        loop.operands = (loop, hint)  # LLVM wants a loop's metadata to start with itself.
        for number, block in enumerate(blocks):
            if block.terminator and any(
                x in blocks[:number] for x in block.terminator.operands[:1]
            ):
                block.terminator.set_metadata("llvm.loop", loop)
        return context.get_dummy_value()

    return numba.void(), mark


def _dialect(dtype: np.dtype, hopeful: bool) -> Dialect:
    info, whole = np.finfo(dtype), f"int{8 * dtype.itemsize}"
    bits, bias = info.nmant, info.maxexp - 1
    return Dialect(
        imports="from math import copysign, sqrt\n"
        "from numpy import empty, int32, int64, rint, uint64",
        operations={
            **COMMON,
            **{f: getattr(elementary, f) for f in ("sin", "cos", "asin", "atan2", "exp", "log")},
            "acute_sin": elementary.acute_sin,
            "select": "choose({}, {}, {})",
            "maximum": "choose({0} > {1}, {0}, {1})",
            "not": "not {}",
            "rint": "rint({})",
            "exponent": f"real(int32((real({{}}).view({whole}) >> {bits}) - {bias}))",
            "power_of_two": f"{whole}((int32({{}}) + {bias}) << {bits}).view(real)",
        },
        require="passed &= {condition}",
        branch=None,
        hopeful=hopeful,
    )


def _jit(function: Callable[..., Any], signature: Any) -> Any:
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"contract"}}
    try:
        return numba.njit(signature, cache=True, **options)(function)
    except (RuntimeError, OSError):  # There is nowhere to write the cache.
        return numba.njit(signature, **options)(function)


def _array(dtype: Any, readonly: bool = False) -> Any:
    return numba.types.Array(numba.from_dtype(np.dtype(dtype)), 1, "C", readonly=readonly)


def compile_loop(
    signature: Signature, dtype: np.dtype, fixed: tuple[bool, ...], hopeful: bool
) -> Any:
    """`loop(count, *inputs, *outputs)` over flat arrays; True if every row passed its checks.

    An input marked `fixed` holds one row, which serves all. Constant strides and unsigned indices
    are what lets LLVM vectorise.
    """
    trace = Trace(_dialect(dtype, hopeful), dtype)
    arguments, results = signature.trace(trace)
    before, staging, loads, stores = ["no_overlap()", "passed = True"], [], [], []
    for (name, nested), is_fixed in zip(arguments.items(), fixed, strict=True):
        values, array, row = flatten(nested), f"in_{name}", "row"
        width = f"uint64({len(values)})"
        if is_fixed:
            before += [f"{value.name} = {array}[{k}]" for k, value in enumerate(values)]
            continue
        if len(values) > _WIDEST_SHUFFLE:
            before.append(f"near_{name} = empty({_TILE * len(values)}, real)")
            staging.append(f"for i in range(uint64((last - first) * {width})):")
            staging.append(f"    near_{name}[i] = {array}[first * {width} + i]")
            array, row = f"near_{name}", "(row - first)"
        loads += [
            f"{x.name} = {array}[{row} * {width} + uint64({k})]" for k, x in enumerate(values)
        ]
    for number, values in enumerate(results):
        for k, value in enumerate(values):
            stores.append(f"out{number}[row * uint64({len(values)}) + uint64({k})] = {value.name}")
    tile = f"uint64({_TILE if staging else 'count'})"
    body = [
        *before,
        f"for first in range(uint64(0), uint64(count), {tile}):",
        f"    last = min(first + {tile}, uint64(count))",
        *(4 * " " + line for line in staging),
        "    for row in range(first, last):",
        *(8 * " " + line for line in loads + trace.lines + stores),
        *["interleave()"] * (len(trace.lines) > _LONG_FORMULA),
        "return passed",
    ]
    source = define(trace, "LOOP", ["count", *signature.parameters()], body)
    # numba's cache goes by file and function name: the digest keeps stale code from being found.
    name = f"{signature.name}_{hashlib.sha256(source.encode()).hexdigest()[:16]}"
    helpers = {"choose": choose, "no_overlap": no_overlap, "interleave": interleave}
    loop = load(source.replace("LOOP", name), name, __file__, **helpers)
    arrays = [_array(dtype, readonly=True)] * len(arguments) + [_array(dtype)] * len(results)
    return _jit(loop, numba.boolean(numba.intp, *arrays))


def _search(times: Any, wanted: Any, rows: Any) -> None:
    """Bisects 256 times in step, between the rows of their earliest and latest.

    Times in order need few steps, and times in any order cause no mispredicted branch.
    """
    for start in range(0, len(wanted), 256):
        some, found = wanted[start : start + 256], rows[start : start + 256]
        earliest = latest = some[0]
        for i in range(len(some)):
            earliest, latest = min(earliest, some[i]), max(latest, some[i])
        first = np.searchsorted(times, earliest, side="right")
        choices = np.searchsorted(times, latest, side="right") - first + 1
        found[:] = first
        while choices > 1:
            half = choices >> 1
            for i in range(len(some)):
                found[i] += half * (times[np.uint64(found[i] + half - 1)] <= some[i])
            choices -= half


@cache
def search() -> Any:
    """`search(times, wanted, rows)`: numpy.searchsorted with side="right", into `rows`."""
    given = _array(np.float64, readonly=True)
    return _jit(_search, numba.void(given, given, _array(np.intp)))
