"""Which back end runs a batch, and on how many threads."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib import import_module
from typing import Any

BACKENDS = ("auto", "numpy", "numba")

# NumPy takes about as long over this many rows as numba takes to start.
ROWS_TO_REPAY_NUMBA = 25_000_000
# A smaller batch may belong to a control loop, which must never stop to wait for a compiler.
BULK_ROWS = 20_000

_chosen: ContextVar[str | None] = ContextVar("backend", default=None)
_bulk_rows_done = 0


class BackendError(ValueError, ImportError):
    """The back end that was asked for is unknown, or cannot start."""


@contextmanager
def use_backend(name: str) -> Iterator[None]:
    """Run the batches in a `with` block on "numpy" or "numba", or leave it to "auto"."""
    token = _chosen.set(_known(name, "backend"))
    try:
        yield
    finally:
        _chosen.reset(token)


def _known(name: str, source: str) -> str:
    if name.lower() not in BACKENDS:
        raise BackendError(f"{source} must be one of {', '.join(BACKENDS)}, got {name!r}")
    return name.lower()


@cache
def _start_numba() -> Any:
    """The numba back end, or the error that keeps it from starting."""
    try:
        return import_module(".compiled", __package__)
    except ImportError as error:
        return error


def compiler_for(rows: int) -> Any:
    """The module `compiled` if a batch of this size should run on numba, else None."""
    global _bulk_rows_done
    name = _chosen.get() or os.environ.get("QUAT_INTERP_BACKEND") or "auto"
    if name not in BACKENDS:
        name = _known(name, "QUAT_INTERP_BACKEND")
    if name == "numpy" or (name == "auto" and rows < BULK_ROWS):
        return None
    if name == "auto":
        _bulk_rows_done += rows
        if _bulk_rows_done < ROWS_TO_REPAY_NUMBA:
            return None
    compiler = _start_numba()
    if not isinstance(compiler, ImportError):
        return compiler
    if name == "numba":
        raise BackendError(f"the numba back end cannot start ({compiler}): pip install numba")
    return None


def thread_count() -> int:
    """QUAT_INTERP_THREADS, or else every core that this process may use."""
    text = os.environ.get("QUAT_INTERP_THREADS")
    if not text:
        return (
            len(os.sched_getaffinity(0))
            if hasattr(os, "sched_getaffinity")
            else os.cpu_count() or 1
        )
    if not text.isdecimal() or int(text) < 1:
        raise BackendError(f"QUAT_INTERP_THREADS must be a whole number above 0, got {text!r}")
    return int(text)
