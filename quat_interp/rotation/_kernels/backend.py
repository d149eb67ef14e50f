"""Which back end runs a batch, and on how many threads."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib import import_module
from threading import Lock
from typing import Any, NamedTuple

BACKENDS = ("auto", "numpy", "numba")

# "auto" changes to numba once NumPy has spent about as long as the change would take. That costs at
# most twice the best choice in hindsight. Each time is given as the rows of slerp that fill it.
_ROWS_TO_REPAY_COMPILING = 25_000_000  # Start numba and compile a loop.
_ROWS_TO_REPAY_STARTING = 8_000_000  # Start numba and load a loop from its cache.
_ROWS_TO_REPAY_LOADING = 100_000  # Load a loop, when numba is running already.
# A smaller batch may belong to a control loop, which must never stop to wait for a compiler.
_BULK_ROWS = 20_000

_chosen: ContextVar[str | None] = ContextVar("backend", default=None)
_bulk_rows_done = 0
_numba_running = _numba_failed = False
_building = Lock()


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
    except Exception as error:  # Built for another NumPy, it raises SystemError and the like.
        return error


class Compiler(NamedTuple):
    """numba, and whether it was asked for by name. If it was not, NumPy covers for its failures."""

    required: bool

    def build(self, builder: str, *arguments: Any) -> Any:
        """What this function of the module `compiled` returns, or None if numba fails."""
        with _building:  # The threads of one batch all ask at once.
            return self._build(builder, *arguments)

    def _build(self, builder: str, *arguments: Any) -> Any:
        global _numba_running, _numba_failed
        if _numba_failed and not self.required:
            return None
        try:
            if isinstance(module := _start_numba(), Exception):
                raise module
            built, _numba_running = getattr(module, builder)(*arguments), True
            return built
        except Exception as error:
            reason = f"numba cannot run ({type(error).__name__}: {error})"
            if self.required:
                raise BackendError(f"{reason}: pip install --upgrade numba") from error
            _numba_failed = True
            if not (isinstance(error, ModuleNotFoundError) and error.name == "numba"):
                logging.getLogger("quat_interp").warning("%s, so batches stay on NumPy", reason)
            return None


def chosen_backend() -> str:
    """One of BACKENDS: that of `use_backend`, or else of the environment."""
    name = _chosen.get() or os.environ.get("QUAT_INTERP_BACKEND") or "auto"
    return name if name in BACKENDS else _known(name, "QUAT_INTERP_BACKEND")


def compiler_for(rows: int, is_cached: Callable[[], bool] = lambda: False) -> Compiler | None:
    """The compiler if a batch of this size should run on numba, else None.

    `is_cached` tells whether its loop has been compiled before, in any process.
    """
    global _bulk_rows_done
    name = chosen_backend()
    if name == "numba":
        return Compiler(required=True)
    if name == "numpy" or rows < _BULK_ROWS or _numba_failed:
        return None
    _bulk_rows_done += rows
    if_cached = _ROWS_TO_REPAY_LOADING if _numba_running else _ROWS_TO_REPAY_STARTING
    if _bulk_rows_done >= _ROWS_TO_REPAY_COMPILING or (
        _bulk_rows_done >= if_cached and is_cached()
    ):
        return Compiler(required=False)
    return None


def thread_count() -> int:
    """QUAT_INTERP_THREADS, or else every core that this process may use."""
    text = os.environ.get("QUAT_INTERP_THREADS")
    if not text:
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1
    if not text.isdecimal() or int(text) < 1:
        raise BackendError(f"QUAT_INTERP_THREADS must be a whole number above 0, got {text!r}")
    return int(text)
