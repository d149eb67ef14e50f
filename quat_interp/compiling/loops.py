"""The machine-code back end, for when numba is installed: one row's code in a loop over rows."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from ..rotation._kernels.dialects import FLOATS
from ..rotation._kernels.tracing import is_truth
from .arithmetic import vector_like
from .layout import as_row, numbers_of, offsets
from .program import Path, Program

_DIALECT = FLOATS._replace(operations={**FLOATS.operations, "and": "{} & {}", "or": "{} | {}"})


class _Row(Program):
    """One row's `state`, `given` arguments and `results`, and the arguments `shared` by all."""

    def __init__(self, state: Any, is_shared: tuple[bool, ...]) -> None:
        super().__init__(_DIALECT)
        self._offsets, self._is_shared = offsets(state), is_shared
        self.widths = dict.fromkeys(("given", "shared", "results"), 0)
        # For each result, where it lies in `results` and whether it is a truth value.
        self.results: list[tuple[int | slice | None, bool]] = []

    def argument(self, name: str, example: Any) -> Any:
        array = "shared" if self._is_shared[int(name.removeprefix("arg")) - 1] else "given"
        return self._read_from(array, self._make_room(array, example), example)

    def load(self, path: Path, example: Any) -> Any:
        return self._read_from("state", self._offsets[path[1:]], example)

    def store(self, path: Path, value: Any) -> None:
        self._write_to("state", self._offsets[path[1:]], value)

    def finish(self, result: Any) -> None:
        for value in result:
            place: int | slice | None = None
            if value is not None:
                first = self._make_room("results", value)
                self._write_to("results", first, value)
                place = slice(first, first + len(value)) if isinstance(value, tuple) else first
            self.results.append((place, is_truth(value)))

    def _make_room(self, array: str, value: Any) -> int:
        """Widen `array` by the numbers of `value`, and give the offset of the first."""
        first = self.widths[array]
        self.widths[array] += len(numbers_of(value))
        return first

    def _read_from(self, array: str, first: int, example: Any) -> Any:
        if isinstance(example, tuple):
            parts = [self.read(f"{array}[{first + i}]", 0.0) for i in range(len(example))]
            return vector_like(example, parts)
        return self.read(f"{array}[{first}]{' != 0.0' if is_truth(example) else ''}", example)

    def _write_to(self, array: str, first: int, value: Any) -> None:
        for offset, part in enumerate(numbers_of(value), first):
            self.write(f"{array}[{offset}] = {self.spell(part)}")


class Loop:
    """`function` for many rows. Its first argument is a dataclass, laid out by `layout`.

    `is_shared` says of each further argument whether one value serves all rows. Raises ImportError
    if llvmlite is missing or fails in any way, so that the caller can use NumPy instead.
    """

    def __init__(
        self, function: Callable[..., Any], is_shared: tuple[bool, ...], *examples: Any
    ) -> None:
        row = _Row(examples[0], is_shared)
        lines = row.body(function, examples)
        self._is_shared, self._results = is_shared, row.results
        self._given_width, self._results_width = row.widths["given"], row.widths["results"]
        widths = len(as_row(examples[0])), self._given_width, self._results_width
        try:
            self._compiled = import_module(".machine_code", __package__).compile_loop(lines, widths)
        except Exception as error:  # An llvmlite of another version fails in any number of ways.
            raise ImportError(f"{type(error).__name__}: {error}") from error

    def __call__(self, state: Any, rows: Any, *arguments: Any) -> list[Any]:
        """Rows lie along the last axis of each argument and result, as for `on_arrays`.

        `state` must be C-contiguous, and `rows` within it.
        """
        shared: list[Any] = []
        given, column = np.empty((len(rows), self._given_width)), 0
        for is_shared, argument in zip(self._is_shared, arguments, strict=True):
            if is_shared:
                shared += numbers_of(argument)
            else:
                count = len(argument) if np.ndim(argument) == 2 else 1
                given.T[column : column + count] = argument
                column += count
        results = np.empty((len(rows), self._results_width))
        arrays = (
            np.ascontiguousarray(rows, np.int64),
            state,
            given,
            np.array(shared, np.float64),
            results,
        )
        self._compiled(len(rows), *(array.ctypes.data for array in arrays))
        columns = results.T
        return [
            None if place is None else columns[place] != 0.0 if as_truth else columns[place]
            for place, as_truth in self._results
        ]
