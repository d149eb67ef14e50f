"""A body's formulas, compiled for many rows. Each takes the table of rows and which to use."""

import logging
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np

from ...compiling import on_arrays
from ...compiling.loops import Loop
from ...rotation._kernels.backend import BackendError
from .. import body as formulas
from ..kernels import compile_shared, example_body
from ..planning.curve import stacked
from ..spaces import Spaces


class _OnNumPy:
    def __init__(self, function: Callable[..., Any], *examples: Any) -> None:
        self._compiled = on_arrays(function, *examples)

    def __call__(self, table: Any, rows: Any, *arguments: Any) -> Any:
        is_all = len(rows) == len(table) and (np.diff(rows) > 0).all()
        columns = table.T if is_all else table.T.take(rows, axis=1)
        results = self._compiled(columns, *arguments)
        if not is_all:
            table.T[:, rows] = columns
        if not isinstance(results, tuple):
            return results
        return [stacked([x], len(rows)) if isinstance(x, tuple) else x for x in results]


def _loop(function: Callable[..., Any], *examples: Any) -> Loop:
    # A target's parts differ from row to row, and so do the times that it or a tick takes.
    is_shared = [index == 0 for index in range(len(examples) - 1)]
    return Loop(function, tuple(is_shared), *examples)


class RowKernels:
    def __init__(self, spaces: Spaces, uses_numba: bool) -> None:
        self.spaces, self.uses_numba = spaces, uses_numba
        shared = compile_shared(spaces, _loop if uses_numba else _OnNumPy, _OnNumPy)
        self.take, self.tick, self.start_afresh, self.travel = shared
        body = example_body(spaces)
        self.stop_for_hold = _OnNumPy(formulas.stop_for_hold, body, False, False)
        self.take_limits = _OnNumPy(
            formulas.take_limits, body, body.orientation.limits, body.position.limits
        )
        self.leave_streams = _OnNumPy(formulas.leave_streams, body, False)
        self.forget_streams = _OnNumPy(formulas.forget_streams, body)

    def __reduce__(self) -> tuple[Any, ...]:
        return kernels_on, (self.spaces, "auto" if self.uses_numba else "numpy")


@cache
def kernels_on(spaces: Spaces, backend: str) -> RowKernels:
    """`backend` is as for `use_backend`: "auto" takes numba where it is installed and works."""
    if backend == "numpy":
        return RowKernels(spaces, False)
    try:
        return RowKernels(spaces, True)
    except (ImportError, OSError) as error:
        if backend == "numba":
            raise BackendError(
                f"numba cannot run ({error}): pip install --upgrade numba"
            ) from error
        if find_spec("llvmlite"):
            logging.getLogger("quat_interp").warning("numba cannot run (%s): using NumPy", error)
        return kernels_on(spaces, "numpy")
