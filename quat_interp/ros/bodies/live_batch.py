"""A batch for a control loop, which must never wait for a compiler."""

import logging
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from functools import cache

from ...motion.batch.elsewhere import compile_elsewhere
from ...motion.batch.front import SmootherBatch, needs_python
from ...motion.batch.kernels import RowKernels, kernels_on
from ...motion.batch.singles import Singles
from ...motion.batch.table import Table, smoother_of
from ...motion.report import LiveSegment
from ...motion.sample import Status
from ...motion.spaces import Spaces
from ...motion.state import spaces_for
from ...rotation import Slerp

# While the table is compiled. So many single smoothers take about 1 ms of each tick.
MOST_SINGLES = 100


class LiveBatch(SmootherBatch):
    """Its rows run as single smoothers until their table has been compiled in the background."""

    @property
    def is_table(self) -> bool:
        return isinstance(self._bodies, Table)

    def has_room_for(self, count: int) -> bool:
        """If not, more rows should wait for the table, since they would slow the loop."""
        return count <= MOST_SINGLES or self.is_table or needs_python(self.settings)

    def regroup(self) -> None:
        """Switch to a compiled table, if there are enough rows and it is ready. Call it often."""
        if not self.is_table:
            self._grow(len(self))

    def statuses(self, rows: Sequence[int]) -> list[Status]:
        """Far quicker than `status` for each row, but it may leave out the counts of refusals."""
        return self._bodies.statuses(rows)

    def segment(self, row: int) -> Slerp | None:
        bodies = self._bodies
        if isinstance(bodies, Singles):
            return bodies.smoothers[row].segment
        return LiveSegment().of(smoother_of(bodies, row)._engine)

    def _kernels(self) -> RowKernels | None:
        future = _compile_in_background(spaces_for(self.settings), self._backend)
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
