"""Cuts a batch into blocks, which keeps temporaries small and gives threads their shares."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .backend import thread_count
from .signature import Shape

Block = TypeVar("Block")

NUMPY_ROWS = 8192  # A formula's temporaries still fit in the processor's cache.
NUMBA_ROWS = 65536  # The Python between blocks no longer shows, and copied inputs stay small.
_ROWS_PER_THREAD = 131072  # Less work than this does not repay starting a thread.


def cut(shape: Shape, rows: int) -> list[tuple[int, tuple[Any, ...]]]:
    """(first row, index) of consecutive blocks of at most `rows` rows that cover `shape`."""
    axis = next(k for k in range(len(shape)) if prod(shape[k + 1 :]) <= rows)
    inner = prod(shape[axis + 1 :])
    step = rows // inner
    return [
        ((count * shape[axis] + start) * inner, (*outer, slice(start, start + step)))
        for count, outer in enumerate(np.ndindex(shape[:axis]))
        for start in range(0, shape[axis], step)
    ]


def packed(block: NDArray[Any], dtype: np.dtype) -> NDArray[Any]:
    """The block as one aligned run of numbers, copied only if it is not that already."""
    if block.dtype == dtype and (flags := block.flags).aligned:
        if flags.c_contiguous:
            return block.ravel()
        if block.ndim > 1 and block.strides[-1] == block.itemsize:
            # Copying whole rows is several times faster than copying their numbers.
            row = np.dtype((np.void, block.shape[-1] * block.itemsize))
            try:
                return block.view(row).copy().view(dtype).ravel()
            except ValueError:  # NumPy before 1.23 has no such view.
                pass
    with np.errstate(over="ignore"):  # The checks name the row that overflowed.
        return block.astype(dtype, order="C").ravel()


def for_each(work: Callable[[Block], None], blocks: Sequence[Block], rows: int) -> None:
    """Work through the blocks, with threads if there are enough `rows`. Raises the first error."""

    def run(share: Sequence[Block]) -> None:
        for block in share:
            work(block)

    threads = min(rows // _ROWS_PER_THREAD, len(blocks))
    if threads < 2 or (threads := min(threads, thread_count())) < 2:
        return run(blocks)
    from concurrent.futures import ThreadPoolExecutor

    size = -(-len(blocks) // threads)
    # A pool for each call leaves no threads behind to trouble a fork.
    with ThreadPoolExecutor(threads - 1) as pool:
        others = [pool.submit(run, blocks[i : i + size]) for i in range(size, len(blocks), size)]
        run(blocks[:size])
        for other in others:
            other.result()
