"""A formula as users call it: checked, on floats or broadcast arrays, on the best back end."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import blocks, loop_cache
from .arguments import Layout, as_array, layout, refusal
from .backend import Compiler, compiler_for
from .entry import entry_function, one_row_function
from .loops import loop_source
from .signature import Kind, Shape, Signature
from .vectorized import SMALL_BLOCK, compile_block

# Up to this many rows, a Python loop beats NumPy's cost for each operation.
_FEW_ROWS = 24
# A block this long is first tried on a few rows, which saves a wasted pass if all need a branch.
_WORTH_A_TRIAL, _TRIAL_ROWS = 1024, 32
# How many combinations of shapes a kernel remembers. A loop's row count may vary from call to call.
_REMEMBERED_SHAPES = 256

Array = NDArray[Any]

# Runs (count, flat inputs and outputs); gives None, or (argument, problem, row).
Runner = Callable[[int, Sequence[Array]], Any]


def _no_loop(*_: Any) -> bool:
    """Stands in for a loop that could not be compiled, and leaves every block to NumPy."""
    return False


class Kernel(Signature):
    """`call(*arguments)` runs the formula. Its code is generated on first use, not on import."""

    def __init__(self, formula: Callable[..., Any], /, *results: Shape, **kinds: Kind) -> None:
        super().__init__(formula, *results, **kinds)
        self._runners: dict[Any, Runner] = {}
        self._block = cache(partial(compile_block, self))
        self._layout: Callable[..., Layout] = lru_cache(_REMEMBERED_SHAPES)(
            partial(layout, self.kinds)
        )
        self._one_row = cache(partial(one_row_function, self))
        self._loop_source = cache(partial(loop_source, self))
        self.call: Callable[..., Any] = self._first_call

    def _first_call(self, *given: Any) -> Any:
        one_block = lru_cache(_REMEMBERED_SHAPES)(self._one_block)
        self.call = entry_function(self, one_block, otherwise=self.on_arrays)
        return self.call(*given)

    def _one_block(self, *shapes_and_dtypes: Any) -> Any:
        """How to run arrays that need no cutting, broadcasting or conversion; else None."""
        shapes, dtypes = shapes_and_dtypes[::2], shapes_and_dtypes[1::2]
        plan = self._layout(*[(np.ndarray, *x) for x in zip(shapes, dtypes, strict=True)])
        rows, converted = prod(plan.shape), any(x != plan.dtype for x in dtypes)
        if not plan.shape or not 0 < rows <= blocks.NUMPY_ROWS or plan.spread or converted:
            return None
        on_numpy = self.runner(plan.dtype, plan.fixed, None, rows)
        on_numba = self.runner(plan.dtype, plan.fixed, Compiler(required=True), rows)
        # One block is too small for "auto" to choose numba.
        runners = {"auto": on_numpy, "numpy": on_numpy, "numba": on_numba}
        return rows, plan.dtype, [plan.shape + row for row in self.results], runners

    def on_arrays(self, *given: Any, out: Any = None) -> Any:
        """`out`, if given, lists a contiguous array for each result, apart from the arguments."""
        arrays = [
            x if type(x) is np.ndarray else as_array(name, x)
            for name, x in zip(self.kinds, given, strict=True)
        ]
        plan = self._layout(
            *[(type(x), y.shape, y.dtype) for x, y in zip(given, arrays, strict=True)]
        )
        if not plan.shape:
            results = self._one_row(plan.dtype)(
                *[x.astype(float, copy=False).tolist() for x in arrays]
            )
            if results is not None and plan.plain:
                return results
            if results is not None and not self.results[1:]:
                return np.array(results, plan.dtype)[()]
        outputs = out or [np.empty(plan.shape + row, plan.dtype) for row in self.results]
        if rows := prod(plan.shape):
            self._fill(arrays, outputs, plan, rows)
        if not plan.shape:
            outputs = [x[()] for x in outputs]
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    def _fill(self, arrays: list[Array], outputs: list[Array], plan: Layout, rows: int) -> None:
        compiler = self.compiler_for(plan.dtype, plan.fixed, rows) if plan.shape else None
        run = self.runner(plan.dtype, plan.fixed, compiler, rows)
        size = blocks.NUMBA_ROWS if compiler else blocks.NUMPY_ROWS
        if rows <= size and not plan.spread:
            flat = [blocks.packed(x, plan.dtype) for x in arrays + outputs]
            return self._raise_for(run(rows, flat), arrays, plan, 0)
        views = [
            blocks.packed(x, plan.dtype) if fixed else np.broadcast_to(x, plan.shape + kind.shape)
            for x, fixed, kind in zip(arrays, plan.fixed, self.kinds.values(), strict=True)
        ]

        def work(block: tuple[int, Any]) -> None:
            first, index = block
            flat = [
                x if fixed else blocks.packed(x[index], plan.dtype)
                for x, fixed in zip(views, plan.fixed, strict=True)
            ]
            flat += [output[index].ravel() for output in outputs]
            self._raise_for(run(len(flat[-1]) // prod(self.results[-1]), flat), arrays, plan, first)

        blocks.for_each(work, blocks.cut(plan.shape, size), rows if compiler else 0)

    def _raise_for(self, failure: Any, arrays: list[Array], plan: Layout, first: int) -> None:
        """Raise the error for a runner's `failure`, if any, in the block at row `first`."""
        if failure:
            name, problem, row = failure
            place = np.unravel_index(first + row, plan.shape) if plan.shape else ()
            array = arrays[list(self.kinds).index(name)]
            raise refusal(name, array, self.kinds[name], place, problem)

    def compiler_for(self, dtype: np.dtype, fixed: tuple[bool, ...], rows: int) -> Compiler | None:
        """The compiler if a batch of `rows` rows should run on numba, else None."""
        return compiler_for(
            rows, lambda: loop_cache.holds(self.name, self._loop_source(dtype, fixed, True))
        )

    def runner(
        self, dtype: np.dtype, fixed: tuple[bool, ...], compiler: Compiler | None, rows: int
    ) -> Runner:
        """What computes one block of a batch of `rows` rows."""
        key = (dtype, fixed, compiler, not compiler and rows <= _FEW_ROWS)
        if key not in self._runners:
            if compiler:
                self._runners[key] = self._numba_runner(dtype, fixed, compiler)
            elif rows <= _FEW_ROWS:
                self._runners[key] = self._row_by_row_runner(dtype, fixed)
            else:
                self._runners[key] = partial(self._on_numpy, dtype)
        return self._runners[key]

    def _on_numpy(self, dtype: np.dtype, count: int, flat: Sequence[Array]) -> Any:
        """Also takes over any block that fails elsewhere, because it can tell which row did."""
        return self._block(dtype, count <= SMALL_BLOCK)(*flat)

    def _numba_runner(self, dtype: np.dtype, fixed: tuple[bool, ...], compiler: Compiler) -> Runner:
        """Tries the loop without the rare branches, then the one with them, then NumPy."""

        @cache
        def loop(skips_branches: bool) -> Any:
            source = self._loop_source(dtype, fixed, skips_branches)
            arrays = len(self.kinds), len(self.results)
            return compiler.build("compile_loop", self.name, source, dtype, *arrays) or _no_loop

        def run(count: int, flat: Sequence[Array]) -> Any:
            may_skip = count < _WORTH_A_TRIAL or loop(True)(_TRIAL_ROWS, *flat)
            if (may_skip and loop(True)(count, *flat)) or loop(False)(count, *flat):
                return None
            return self._on_numpy(dtype, count, flat)

        return run

    def _row_by_row_runner(self, dtype: np.dtype, fixed: tuple[bool, ...]) -> Runner:
        function = self._one_row(dtype)
        shapes = [(-1, *kind.shape) for kind in self.kinds.values()]

        def run(count: int, flat: Sequence[Array]) -> Any:
            columns = [
                x.reshape(s).tolist() * (count if f else 1)
                for x, s, f in zip(flat, shapes, fixed, strict=False)
            ]
            results = list(map(function, *columns))
            if None in results:
                return self._on_numpy(dtype, count, flat)
            parts = zip(*results, strict=True) if self.results[1:] else [results]
            for output, part in zip(flat[len(fixed) :], parts, strict=True):
                output[:] = np.array(part).ravel()
            return None

        return run
