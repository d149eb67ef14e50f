"""A formula as users call it: checked, on floats or broadcast arrays, on the best back end."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import blocks
from .arguments import FLOAT64, as_array, common_shape, refusal, working_dtype
from .backend import compiler_for
from .dialects import FLOATS
from .scalar import Shape, statements
from .signature import Signature
from .tracing import Trace, define, load
from .vectorized import compile_block

# Up to this many rows, a Python loop beats NumPy's cost for each operation.
FEW_ROWS = 24

# Runs (count, flat inputs and outputs); gives None, or (argument, problem, row).
Runner = Callable[[int, Sequence[NDArray[Any]]], Any]


class Kernel(Signature):
    """Code is generated on first use, so a function that is never called costs nothing."""

    def __init__(self, *args: Any, **kinds: Any) -> None:
        super().__init__(*args, **kinds)
        self._made: dict[Any, Any] = {}
        self.call: Callable[..., Any] = self._first_call

    def _first_call(self, *given: Any) -> Any:
        self.call = self._on_floats(FLOAT64, otherwise=self.on_arrays)
        return self.call(*given)

    def _on_floats(self, dtype: np.dtype, otherwise: Callable[..., Any]) -> Any:
        """The formula on one row of plain floats. Anything else, or a failed check, is passed on."""
        trace = Trace(FLOATS, dtype)
        shapes = {name: kind.shape for name, kind in self.kinds.items()}
        plain = " and ".join(
            f"(type({name}) is tuple or type({name}) is list)"
            if shape
            else f"type({name}) is float"
            for name, shape in shapes.items()
        )
        body = [
            f"if {plain}:",
            "    try:",
            *(8 * " " + line for line in statements(trace, self.checked, shapes)),
            "    except (TypeError, ValueError, ArithmeticError):",
            "        pass",
            f"return otherwise({', '.join(shapes)})",
        ]
        return load(define(trace, self.name, list(shapes), body), self.name, otherwise=otherwise)

    def on_arrays(self, *given: Any) -> Any:
        kinds = self.kinds
        arrays, shapes = [], []
        for (name, kind), argument in zip(kinds.items(), given, strict=True):
            array = as_array(name, argument, kind.shape)
            arrays.append(array)
            shapes.append(array.shape[: array.ndim - len(kind.shape)])
        dtype, shape = working_dtype(given, kinds, arrays), common_shape(kinds, shapes)
        outputs = [np.empty(shape + row_shape, dtype) for row_shape in self.results]
        if outputs[0].size:
            self._fill(arrays, shapes, outputs, shape, dtype)
        if not shape:
            plain = all(
                type(x) in (tuple, list)
                for x, k in zip(given, kinds.values(), strict=True)
                if k.shape
            )
            outputs = [_as_plain(x.tolist()) if plain else x[()] for x in outputs]
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    def _fill(
        self,
        arrays: list[NDArray[Any]],
        shapes: list[Shape],
        outputs: list[NDArray[Any]],
        shape: Shape,
        dtype: np.dtype,
    ) -> None:
        rows = prod(shape)
        fixed = tuple([rows > 1 and prod(own) == 1 for own in shapes])
        compiler = compiler_for(rows) if shape else None
        run = self.runner(dtype, fixed, compiler, rows)
        views = [
            array if is_fixed or own == shape else np.broadcast_to(array, shape + kind.shape)
            for array, own, is_fixed, kind in zip(
                arrays, shapes, fixed, self.kinds.values(), strict=True
            )
        ]
        width = prod(self.results[0])

        def work(block: tuple[int, Any]) -> None:
            first, index = block
            flat = [
                blocks.packed(x if f else x[index], dtype)
                for x, f in zip(views, fixed, strict=True)
            ]
            targets = [output[index].ravel() for output in outputs]
            if failure := run(len(targets[0]) // width, flat + targets):
                name, problem, row = failure
                array = arrays[list(self.kinds).index(name)]
                place = np.unravel_index(first + row, shape) if shape else ()
                raise refusal(name, array, self.kinds[name], place, problem)

        size = blocks.NUMBA_ROWS if compiler else blocks.NUMPY_ROWS
        if rows <= size:
            work((0, ...))
        else:
            blocks.for_each(work, blocks.cut(shape, size), rows if compiler else 0)

    def runner(self, dtype: np.dtype, fixed: tuple[bool, ...], compiler: Any, rows: int) -> Runner:
        """What computes one block of a batch of `rows` rows."""
        key = (dtype, fixed, compiler, not compiler and rows <= FEW_ROWS)
        if key not in self._made:
            if compiler:
                self._made[key] = self._numba_runner(
                    dtype, compiler.compile_loop(self, dtype, fixed)
                )
            elif rows <= FEW_ROWS:
                self._made[key] = self._loop_runner(dtype, fixed)
            else:
                self._made[key] = lambda count, flat: self._on_numpy(dtype, flat)
        return self._made[key]

    def _on_numpy(self, dtype: np.dtype, flat: Sequence[NDArray[Any]]) -> Any:
        """Also takes over any block that fails elsewhere, because it can tell which row did."""
        if dtype not in self._made:
            self._made[dtype] = compile_block(self, dtype)
        return self._made[dtype](*flat)

    def _numba_runner(self, dtype: np.dtype, loop: Any) -> Runner:
        return lambda count, flat: None if loop(count, *flat) else self._on_numpy(dtype, flat)

    def _loop_runner(self, dtype: np.dtype, fixed: tuple[bool, ...]) -> Runner:
        function = self._on_floats(dtype, otherwise=lambda *_: None)
        shapes = [(-1, *kind.shape) for kind in self.kinds.values()]

        def run(count: int, flat: Sequence[NDArray[Any]]) -> Any:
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


def _as_plain(nested: Any) -> Any:
    return tuple(map(_as_plain, nested)) if isinstance(nested, list) else nested
