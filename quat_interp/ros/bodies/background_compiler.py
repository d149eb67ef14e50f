"""Compiles a batch's kernels while the control loop runs."""

import logging
import threading
from concurrent.futures import Future
from functools import cache

from ...motion.batch.elsewhere import compile_elsewhere
from ...motion.batch.kernels import RowKernels, kernels_on
from ...motion.spaces import Spaces


def kernels_if_ready(spaces: Spaces, backend: str) -> RowKernels | None:
    """The first call starts the compiler."""
    future = _compile_in_background(spaces, backend)
    return future.result() if future.done() else None


@cache
def _compile_in_background(spaces: Spaces, backend: str) -> Future[RowKernels]:
    future: Future[RowKernels] = Future()

    def run() -> None:
        try:
            future.set_result(_compiled(spaces, backend))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, name="compiler", daemon=True).start()
    return future


def _compiled(spaces: Spaces, backend: str) -> RowKernels:
    try:
        return compile_elsewhere(spaces, backend)
    except Exception as error:  # A late tick is better than bodies that never come out.
        logging.getLogger("quat_interp").warning(
            "Compiling the batch in a child process failed (%s). "
            "Compiling it here, for NumPy, which may delay the output",
            error,
        )
        return kernels_on(spaces, "numpy")
