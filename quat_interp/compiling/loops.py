"""The numba back end: the code for one row, in a loop over rows."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from ..rotation._kernels.dialects import FLOATS
from ..rotation._kernels.tracing import Value, is_truth
from .arithmetic import Vector
from .layout import as_row, offsets
from .program import Path, Program

_DIALECT = FLOATS._replace(operations={**FLOATS.operations, "and": "{} & {}", "or": "{} | {}"})


class _Loop(Program):
    """One row's `state`, `given` arguments and `results`, and the arguments `shared` by all."""

    def __init__(self, state: Any, is_shared: tuple[bool, ...]) -> None:
        super().__init__(_DIALECT)
        self._offsets, self._is_shared = offsets(state), is_shared
        self.widths = [0, 0]  # Of `given` and of `shared`.
        self.shapes: list[int | None] = []  # Of the results: a width, 0 for a number, or None.
        self.truths: list[bool] = []

    def argument(self, name: str, example: Any) -> Any:
        is_shared = self._is_shared[int(name.removeprefix("arg")) - 1]
        first = self.widths[is_shared]
        self.widths[is_shared] += len(example) if isinstance(example, tuple) else 1
        return self._numbers("shared[{}]" if is_shared else "given[{}]", first, example)

    def load(self, path: Path, example: Any) -> Any:
        return self._numbers("state[{}]", self._offsets[path[1:]], example)

    def store(self, path: Path, value: Any) -> None:
        for offset, part in enumerate(_parts(value), self._offsets[path[1:]]):
            self.write(f"state[{offset}] = {self.spell(part)}")

    def finish(self, result: Any) -> None:
        self.shapes = [None if x is None else len(x) if isinstance(x, tuple) else 0 for x in result]
        self.truths = [is_truth(x) for x in result]
        numbers = [part for value in result if value is not None for part in _parts(value)]
        for offset, part in enumerate(numbers):
            self.write(f"results[{offset}] = {self.spell(part)}")

    def _numbers(self, code: str, first: int, example: Any) -> Any:
        if not isinstance(example, tuple):
            return self.read(code.format(first) + " != 0.0" * is_truth(example), example)
        parts = [self.read(code.format(first + i), 0.0) for i in range(len(example))]
        return getattr(example, "_make", Vector)(parts)


def _parts(value: Any) -> tuple[Value | float, ...]:
    return value if isinstance(value, tuple) else (value,)


class Loop:
    """`function` for many rows. Its first argument is a dataclass, laid out by `layout`."""

    def __init__(
        self, function: Callable[..., Any], is_shared: tuple[bool, ...], *examples: Any
    ) -> None:
        self._program = program = _Loop(examples[0], is_shared)
        self._is_shared, lines = is_shared, program.body(function, examples)
        self._width = sum(width or 1 for width in program.shapes if width is not None)
        widths = len(as_row(examples[0])), program.widths[0], self._width
        self._compiled = import_module(".machine_code", __package__).compile_loop(lines, widths)

    def __call__(self, state: Any, rows: Any, *arguments: Any) -> list[Any]:
        """Rows lie along the last axis of each argument and result, as for `on_arrays`.

        `state` must be C-contiguous, and `rows` within it.
        """
        program, column = self._program, 0
        shared: list[Any] = []
        given = np.empty((len(rows), program.widths[0]))
        for is_shared, argument in zip(self._is_shared, arguments, strict=True):
            if is_shared:
                shared += _parts(argument)
            else:
                count = len(argument) if np.ndim(argument) == 2 else 1
                given.T[column : column + count] = argument
                column += count
        results = np.empty((len(rows), self._width))
        arrays = (
            np.ascontiguousarray(rows, np.int64),
            state,
            given,
            np.array(shared, np.float64),
            results,
        )
        self._compiled(len(rows), *(array.ctypes.data for array in arrays))
        found, column = [], 0
        for width, is_true_or_false in zip(program.shapes, program.truths, strict=True):
            part = (
                None
                if width is None
                else results.T[column : column + width]
                if width
                else results[:, column]
            )
            found.append(part != 0.0 if is_true_or_false else part)
            column += 0 if width is None else width or 1
        return found
