"""The SLERP segment to the newest goal, for cross-checks and logs."""

from ..rotation import Slerp
from ..rotation.floats import Quaternion
from ..settings import Settings
from .channel import Channel
from .pose import Sample
from .segment import Segment
from .spaces import Rotations


class LiveSegment:
    """The very one that the output is on, if it is on one. Otherwise it is made on request."""

    def __init__(self) -> None:
        self._ends: tuple[Quaternion, Quaternion] | None = None
        self._slerp: Slerp | None = None
        self._settings: Settings | None = None

    def aim(self, output: Sample | None, goal: Quaternion) -> None:
        if self._ends is None or goal != self._ends[1]:
            start = output.orientation if output else self._ends[0] if self._ends else goal
            self._ends, self._slerp = (start, goal), None

    def get(self, turning: Channel | None, settings: Settings) -> Slerp | None:
        reference = turning.reference if turning else None
        if isinstance(reference, Segment) and isinstance(reference.path, Slerp):
            if reference.path is not self._slerp:
                self._slerp, self._settings = reference.path, settings
        elif self._ends and (self._slerp is None or self._settings is not settings):
            self._slerp, self._settings = Rotations().path(*self._ends, settings), settings
        return self._slerp
