"""A formula as users call it: checked, on floats or broadcast arrays, on the best back end."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import blocks
from .arguments import FLOAT64, Layout, as_array, layout, refusal
from .backend import Compiler, compiler_for
from .dialects import FLOATS
from .loops import loop_source
from .scalar import statements
from .signature import Kind, Shape, Signature, argument_names
from .source import define, indented, load
from .tracing import Trace
from .vectorized import compile_block

# Up to this many rows, a Python loop beats NumPy's cost for each operation.
FEW_ROWS = 32

Array = NDArray[Any]

# Runs (count, flat inputs and outputs); gives None, or (argument, problem, row).
Runner = Callable[[int, Sequence[Array]], Any]


def _fail(*_: Any) -> bool:
    """Stands in for a loop that could not be compiled, and leaves every block to NumPy."""
    return False


class Kernel(Signature):
    """Code is generated on first use, so a function that is never called costs nothing."""

    def __init__(self, formula: Callable[..., Any], /, *results: Shape, **kinds: Kind) -> None:
        super().__init__(formula, *results, **kinds)
        self._made: dict[Any, Any] = {}
        self._layout: Callable[..., Layout] = lru_cache(64)(partial(layout, self.kinds))
        self._one_row = cache(partial(self._on_floats, otherwise=lambda *_: None))
        self.call: Callable[..., Any] = self._first_call

    def _first_call(self, *given: Any) -> Any:
        self.call = self._on_floats(FLOAT64, otherwise=self.on_arrays)
        return self.call(*given)

    def _on_floats(self, dtype: np.dtype, otherwise: Callable[..., Any]) -> Any:
        """The formula on one row of plain floats. Anything else, or bad input, is passed on."""
        trace = Trace(FLOATS, dtype)
        shapes = dict(zip(argument_names(len(self.shapes)), self.shapes, strict=True))
        plain = " and ".join(
            f"(type({name}) is tuple or type({name}) is list)"
            if shape
            else f"type({name}) is float"
            for name, shape in shapes.items()
        )
        body = [
            f"if {plain}:",
            "    try:",
            *indented(statements(trace, self.checked, self.shapes), 2),
            "    except (TypeError, ValueError, ArithmeticError):",
            "        pass",
            f"return otherwise({', '.join(shapes)})",
        ]
        return load(define(trace, list(shapes), body), self.name, otherwise=otherwise)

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
        compiler = compiler_for(rows) if plan.shape else None
        run = self.runner(plan.dtype, plan.fixed, compiler, rows)
        size = blocks.NUMBA_ROWS if compiler else blocks.NUMPY_ROWS
        if rows <= size and not plan.spread:
            flat = [blocks.packed(x, plan.dtype) for x in arrays + outputs]
            return self._refuse(run(rows, flat), arrays, plan, 0)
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
            self._refuse(run(len(flat[-1]) // prod(self.results[-1]), flat), arrays, plan, first)

        blocks.for_each(work, blocks.cut(plan.shape, size), rows if compiler else 0)

    def _refuse(self, failure: Any, arrays: list[Array], plan: Layout, first: int) -> None:
        if failure:
            name, problem, row = failure
            place = np.unravel_index(first + row, plan.shape) if plan.shape else ()
            array = arrays[list(self.kinds).index(name)]
            raise refusal(name, array, self.kinds[name], place, problem)

    def runner(self, dtype: np.dtype, fixed: tuple[bool, ...], compiler: Any, rows: int) -> Runner:
        """What computes one block of a batch of `rows` rows."""
        key = (dtype, fixed, compiler, not compiler and rows <= FEW_ROWS)
        if key not in self._made:
            if compiler:
                self._made[key] = self._numba_runner(dtype, fixed, compiler)
            elif rows <= FEW_ROWS:
                self._made[key] = self._loop_runner(dtype, fixed)
            else:
                self._made[key] = lambda count, flat: self._on_numpy(dtype, flat)
        return self._made[key]

    def _on_numpy(self, dtype: np.dtype, flat: Sequence[Array]) -> Any:
        """Also takes over any block that fails elsewhere, because it can tell which row did."""
        if dtype not in self._made:
            self._made[dtype] = compile_block(self, dtype)
        return self._made[dtype](*flat)

    def _numba_runner(self, dtype: np.dtype, fixed: tuple[bool, ...], compiler: Compiler) -> Runner:
        """Tries the loop without the rare branches, then the one with them, then NumPy."""

        @cache
        def loop(skips_branches: bool) -> Any:
            source = loop_source(self, dtype, fixed, skips_branches)
            arrays = len(self.kinds), len(self.results)
            return compiler.build("compile_loop", self.name, source, dtype, *arrays) or _fail

        def run(count: int, flat: Sequence[Array]) -> Any:
            # A taste of the block saves a wasted pass where every row needs a branch.
            promising = count < 1024 or loop(True)(32, *flat)
            if (promising and loop(True)(count, *flat)) or loop(False)(count, *flat):
                return None
            return self._on_numpy(dtype, flat)

        return run

    def _loop_runner(self, dtype: np.dtype, fixed: tuple[bool, ...]) -> Runner:
        function = self._one_row(dtype)
        shapes = [(-1, *kind.shape) for kind in self.kinds.values()]

        def run(count: int, flat: Sequence[Array]) -> Any:
            columns = [
                x.reshape(s).tolist() * (count if f else 1)
                for x, s, f in zip(flat, shapes, fixed, strict=False)
            ]
            results = list(map(function, *columns))
            if None in results:
                return self._on_numpy(dtype, flat)
            parts = zip(*results, strict=True) if self.results[1:] else [results]
            for output, part in zip(flat[len(fixed) :], parts, strict=True):
                output[:] = np.array(part).ravel()
            return None

        return run
