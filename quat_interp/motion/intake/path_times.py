"""When a path's waypoints are due, by the engine's clock."""

from math import nan
from typing import Any

from numpy.typing import NDArray

from .checks import TargetRefused

# A path that ended longer ago than this, in seconds, is refused.
_GRACE = 0.1
# One further off than this is on another clock, and starts on arrival.
_OTHER_CLOCK = 3600.0
# One that begins further ahead than this is played then, but reported.
_FAR_AHEAD = 5.0


def due_times(
    stamps_ns: NDArray[Any], epoch_ns: int, now: float, delay: float
) -> tuple[Any, float]:
    """The times, and how far ahead of `now` the stamps begin if that is worth reporting."""
    times = (stamps_ns - epoch_ns) * 1e-9
    offset = float(times[0]) - now
    if not stamps_ns[0] or times[-1] < now - _OTHER_CLOCK or offset > _OTHER_CLOCK:
        return now + delay + (stamps_ns - stamps_ns[0]) * 1e-9, offset if stamps_ns[0] else nan
    if (ago := now - delay - times[-1]) > _GRACE:
        message = f"every pose of the path is in the past: it ended {ago:.3g} s ago"
        raise TargetRefused("expired_path", message)
    return times + delay, offset if offset > _FAR_AHEAD else nan
