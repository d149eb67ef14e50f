"""The numba back end. Importing this module starts numba."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from . import loop_cache
from .source import load

# Enough times to fill the vector units, and few enough to stay in the nearest cache.
_SEARCH_GROUP = 256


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


def _jit(function: Callable[..., Any], signature: Any) -> Any:
    """The compiled function: loaded from the cache or saved to it, where there can be one."""
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"contract"}}
    try:
        return numba.njit(signature, cache=True, **options)(function)
    except Exception:  # A damaged cache fails in as many ways as unpickling can.
        try:
            numba.njit(cache=True, **options)(function).recompile()  # This empties the cache.
            return numba.njit(signature, cache=True, **options)(function)
        except (RuntimeError, OSError):  # There is nowhere to write it.
            return numba.njit(signature, **options)(function)


def _array(dtype: Any, readonly: bool = False) -> Any:
    return numba.types.Array(numba.from_dtype(np.dtype(dtype)), 1, "C", readonly=readonly)


def compile_loop(name: str, source: str, dtype: np.dtype, inputs: int, outputs: int) -> Any:
    """The machine code of a source from `loops`, which takes this many arrays."""
    helpers = {"choose": choose, "no_overlap": no_overlap, "interleave": interleave}
    file = loop_cache.store(name, source)
    loop = load(source, loop_cache.unique_name(name, source), file, **helpers)
    arrays = [_array(dtype, readonly=True)] * inputs + [_array(dtype)] * outputs
    return _jit(loop, numba.boolean(numba.intp, *arrays))


def _search(times: Any, wanted: Any, rows: Any) -> None:
    """Bisects for a group of times in step, between the rows of their earliest and latest.

    Times in order need few steps, and times in any order cause no mispredicted branch.
    """
    for start in range(0, len(wanted), _SEARCH_GROUP):
        some, found = wanted[start : start + _SEARCH_GROUP], rows[start : start + _SEARCH_GROUP]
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
