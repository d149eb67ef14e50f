"""A batch for a control loop, which must never wait for a compiler."""

from collections.abc import Callable, Sequence

from ...rotation import Slerp
from ...settings import Settings
from ..sample import Status
from ..spaces import Spaces
from ..state import spaces_for
from .front import SmootherBatch, needs_python
from .kernels import RowKernels
from .singles import Singles
from .table import Table, smoother_of

# While the table is compiled. So many single smoothers take about 1 ms of each tick.
MOST_SINGLES = 100


class LiveBatch(SmootherBatch):
    """Its rows run as single smoothers until their table has been compiled in the background.

    `kernels_if_ready` is given the spaces and the backend, and answers None until then.
    """

    def __init__(
        self,
        count: int,
        settings: Settings,
        kernels_if_ready: Callable[[Spaces, str], RowKernels | None],
    ) -> None:
        self._kernels_if_ready = kernels_if_ready
        super().__init__(count, settings)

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
        return smoother_of(bodies, row).segment

    def _kernels(self) -> RowKernels | None:
        return self._kernels_if_ready(spaces_for(self.settings), self._backend)
