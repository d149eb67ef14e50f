"""Which back end runs a batch, and on how many threads."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib import import_module
from threading import Lock
from typing import Any, NamedTuple

BACKENDS = ("auto", "numpy", "numba")

# NumPy takes about as long over this many rows as numba takes to start.
ROWS_TO_REPAY_NUMBA = 25_000_000
# A smaller batch may belong to a control loop, which must never stop to wait for a compiler.
BULK_ROWS = 20_000

_chosen: ContextVar[str | None] = ContextVar("backend", default=None)
_bulk_rows_done = 0
_numba_failed = False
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
        global _numba_failed
        if _numba_failed and not self.required:
            return None
        try:
            if isinstance(module := _start_numba(), Exception):
                raise module
            return getattr(module, builder)(*arguments)
        except Exception as error:
            reason = f"numba cannot run ({type(error).__name__}: {error})"
            if self.required:
                raise BackendError(f"{reason}: pip install --upgrade numba") from error
            _numba_failed = True
            if not (isinstance(error, ModuleNotFoundError) and error.name == "numba"):
                logging.getLogger("quat_interp").warning("%s, so batches stay on NumPy", reason)
            return None


def compiler_for(rows: int) -> Compiler | None:
    """The compiler if a batch of this size should run on numba, else None."""
    global _bulk_rows_done
    name = _chosen.get() or os.environ.get("QUAT_INTERP_BACKEND") or "auto"
    if name not in BACKENDS:
        name = _known(name, "QUAT_INTERP_BACKEND")
    if name == "numpy" or (name == "auto" and rows < BULK_ROWS):
        return None
    if name == "auto":
        _bulk_rows_done += rows
        if _bulk_rows_done < ROWS_TO_REPAY_NUMBA or _numba_failed:
            return None
    return Compiler(required=name == "numba")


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
