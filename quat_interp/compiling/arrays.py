"""The NumPy back end. A side of a branch runs, for all rows, if any row takes it."""

from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Any

import numpy as np

from ..rotation._kernels.dialects import NUMPY
from ..rotation._kernels.signature import name_of
from ..rotation._kernels.source import load
from ..rotation._kernels.tracing import Value, is_truth
from .layout import numbers_of, offsets
from .program import Path, Program


class _Arrays(Program):
    def __init__(self, state: Any) -> None:
        super().__init__(NUMPY)
        self._offsets = offsets(state) if is_dataclass(state) else {}

    def load(self, path: Path, example: Any) -> Any:
        first = self._offsets[path[1:]]
        if isinstance(example, tuple):
            return self.read(f"arg0[{first}:{first + len(example)}].copy()", example)
        return self.read(f"arg0[{first}]{' != 0' if is_truth(example) else '.copy()'}", example)

    def store(self, path: Path, value: Any) -> None:
        for offset, part in enumerate(numbers_of(value), self._offsets[path[1:]]):
            self.write(f"copyto(arg0[{offset}], {self.spell(part)}, where={self.rows.name})")

    def enter(self, condition: Value, is_first: bool) -> Value:
        rows = self._among_these_rows(condition if is_first else ~condition)
        self.write(f"if count_nonzero({rows.name}):")
        return rows

    def leave_loop_unless(self, condition: Value) -> Value:
        rows = self._among_these_rows(condition)
        self.write(f"if not count_nonzero({rows.name}): break")
        return rows

    def join(self, name: str, condition: Value, first: str, second: str) -> tuple[str, str, str]:
        either = f"{name} = where({condition.name}, {name}, {second})"
        return f"{name} = unset", f"{name} = {first}", either

    def _among_these_rows(self, condition: Value) -> Value:
        return condition if self.rows.name == "True" else self.rows & condition


def on_arrays(function: Callable[..., Any], *examples: Any) -> Callable[..., Any]:
    """`function` for many rows, which lie along each argument's last axis.

    Only the first argument may be a dataclass; it is passed as an array, laid out by `layout`.
    A result that is the same for all rows may come as one number.
    """
    compiled = load(
        _Arrays(examples[0]).source(function, examples),
        name_of(function),
        copyto=np.copyto,
        to_f32=lambda x: np.float64(np.float32(x)),
        unset=np.False_,  # Serves as a number and as a truth value, and may be divided by.
    )

    def run(*arguments: Any) -> Any:
        with np.errstate(all="ignore"):  # Rows that do not take a branch may overflow in it.
            return compiled(*arguments)

    return run
