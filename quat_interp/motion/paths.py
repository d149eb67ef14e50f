"""Schedules a path's waypoints, in any mode."""

from bisect import bisect_right

from .gate import TargetRefused
from .modes import Arrival
from .modes.seam import join
from .modes.slerp import go_straight
from .path_gate import Path
from .pose import Pose
from .stream import Stream
from .vectors import Point

# A path that ended this long ago, or begins this far ahead, is on another clock.
_LONG_AGO_NS = 10 * 10**9
_FAR_AHEAD_NS = 3600 * 10**9


def follow_path(pose: Pose, path: Path, arrival: Arrival) -> float | None:
    """Aim along a path. One counted from zero or on another clock begins now.

    Returns the other clock's offset, if that is the case.
    """
    now_ns, _, _, settings = arrival
    stamps = path.stamps_ns
    shift_ns = round((settings.delay or 0.0) * 1e9) if settings.mode == "timed" else 0
    clock_offset = None
    is_ours = now_ns - _LONG_AGO_NS <= stamps[-1] + shift_ns and stamps[0] <= now_ns + _FAR_AHEAD_NS
    if stamps[0] == 0 or not is_ours:
        clock_offset = (stamps[0] - now_ns) / 1e9 if stamps[0] else None
        shift_ns += now_ns - stamps[0]
    first = bisect_right(stamps, now_ns - shift_ns)
    if first == len(stamps) and pose.has_waypoints:
        raise TargetRefused("expired_path", "every pose of the path is in the past")
    pose.open(*path.pose(max(first - 1, 0)), settings)
    times = [stamp + shift_ns for stamp in stamps[first:]] if shift_ns else stamps[first:]
    too_late = []
    columns: tuple[list[Point], ...] = path.orientations, path.positions or []
    for last, values in zip(pose.moves(path.pose(-1)), columns, strict=False):
        points = last.channel.space.enter_all(values[first:])
        if not times or not join(last.channel, times, points, arrival):
            too_late.append(last)
    go_straight(too_late, arrival._replace(stream=Stream()))
    return clock_offset
