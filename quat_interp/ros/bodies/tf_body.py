"""One body of target_tf: its frames, and its row of the batch."""

from ..wire.targets import Target, Waypoints
from .body import BodyContext, FramedBody, marks_end_of_stream
from .body_rows import BodyRows


class TfBody(FramedBody):
    """Targets in its `usual_frame` may go to the batch without being offered to it."""

    def __init__(self, context: BodyContext, name: str, rows: BodyRows, row: int) -> None:
        super().__init__(context, name + context.settings.body_suffix)
        self.name, self.source = name, f"{name!r} on target_tf"
        self._rows, self.row = rows, row

    @property
    def usual_frame(self) -> bytes | None:
        return self._usual_frame

    @property
    def stream_ended(self) -> bool:
        if super().stream_ended and self._last_targets[-1].frame != self._usual_frame:
            return True  # tf may have placed the two equal poses differently.
        return marks_end_of_stream(self._rows.last_targets(self.row))

    def _follow(self, now_ns: int, target: Target | Waypoints) -> None:
        assert isinstance(target, Target)
        self._rows.pending.add_one(self.row, now_ns, target)
