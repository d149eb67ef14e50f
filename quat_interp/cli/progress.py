"""A progress bar that appears only on a terminal, and only once the work has proved long."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..recordings.recording import Progress

_QUIET_SECONDS = 0.5
_REDRAW_SECONDS = 0.1
_WIDTH = 30


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """Give a callback that takes the fraction done. The bar is erased at the end."""
    due = time.monotonic() + _QUIET_SECONDS
    drawn = False

    def show(fraction: float) -> None:
        nonlocal due, drawn
        if time.monotonic() >= due and sys.stderr.isatty():
            due, drawn = time.monotonic() + _REDRAW_SECONDS, True
            fraction = min(fraction, 1.0)
            bar = "#" * round(fraction * _WIDTH)
            print(
                f"\r{label} [{bar:{_WIDTH}}] {fraction:4.0%}", end="", file=sys.stderr, flush=True
            )

    try:
        yield show
    finally:
        if drawn:
            print("\r\033[K", end="", file=sys.stderr, flush=True)
