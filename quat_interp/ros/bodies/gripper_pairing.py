"""Pairs gripper messages with the poses and paths that they belong to. Needs no ROS.

They come on topics of their own, so either may be first. Taken at once, a value that is ahead of
its goal would go with the goal before, and the gripper would close a whole move early.
"""

from collections import deque
from collections.abc import Callable, Iterator

from ...messages import Floats
from ...motion import TargetRefused
from ..wire.targets import GripperPositions, Waypoints

# Two messages sent together arrive well within this. A value that has no pose of its own, as from
# a button, then goes with the newest, so this is also its lag.
POSE_WAIT_NS = 100_000_000
# A gripper path means nothing alone, so it can afford to wait for a path of megabytes.
PATH_WAIT_NS = 1_000_000_000
_MOST_WAITING = 256  # A tenth of a second of the fastest stream that the node takes.


class GripperPairing:
    """`names` are those of the first message; every row is put in their order."""

    def __init__(self, refuse: Callable[[str], None]) -> None:
        self._refuse = refuse
        self.names: tuple[str, ...] = ()
        self._width = 0
        self._values: deque[tuple[int, GripperPositions]] = deque(maxlen=_MOST_WAITING)
        self._path: tuple[int, GripperPositions] | None = None
        self._refused_stamps_ns: deque[int] = deque(maxlen=_MOST_WAITING)
        self.is_waiting = False

    def hear_values(self, now_ns: int, gripper: GripperPositions) -> None:
        self._values.append((now_ns, self._in_order(gripper)))
        self.is_waiting = True

    def hear_path(self, now_ns: int, gripper: GripperPositions) -> None:
        if not gripper.stamp_ns:
            raise TargetRefused(
                "gripper", "its header stamp is zero; give it and its path the same stamp"
            )
        self._path, self.is_waiting = (now_ns, self._in_order(gripper)), True

    def note_refused(self, stamp_ns: int) -> None:
        """The output will not go to the target with this stamp."""
        if stamp_ns:
            self._refused_stamps_ns.append(stamp_ns)

    def rows_for(self, path: Waypoints) -> list[Floats] | None:
        """The waiting gripper path, if it is this path's."""
        if self._path is None or self._path[1].stamp_ns != path.stamp_ns:
            return None
        rows, self._path = self._path[1].rows, None
        if len(rows) == len(path.stamps_ns):
            return rows
        self._refuse(f"it has {len(rows)} points, but its path has {len(path.stamps_ns)} poses")
        return None

    def due(self, now_ns: int, followed_stamp_ns: int, awaits_tf: bool) -> Iterator[Floats]:
        """The values that go with the target being followed, whose stamp is `followed_stamp_ns`."""
        values = self._values
        while values:
            since_ns, gripper = values[0]
            is_ahead = gripper.stamp_ns > followed_stamp_ns
            if (
                gripper.stamp_ns != followed_stamp_ns
                and gripper.stamp_ns in self._refused_stamps_ns
            ):
                self._refuse("the pose with its stamp was refused")
            elif (is_ahead and abs(now_ns - since_ns) < POSE_WAIT_NS) or (
                awaits_tf and (is_ahead or not gripper.stamp_ns)
            ):
                break
            else:
                yield gripper.rows[0]
            values.popleft()
        if self._path and not awaits_tf and abs(now_ns - self._path[0]) > PATH_WAIT_NS:
            self._path = None
            self._refuse("no path being followed has the same header stamp")
        self.is_waiting = bool(values or self._path)

    def _in_order(self, gripper: GripperPositions) -> GripperPositions:
        names, widths = gripper.names, {len(row) for row in gripper.rows}
        width = len(names) or max(widths, default=0)
        if not width or widths != {width} or len(set(names)) != len(names):
            raise TargetRefused("gripper", "it needs one position for each of its joints")
        if not self._width:
            self.names, self._width = names, width
        if width != self._width or set(names) != set(self.names):
            raise TargetRefused(
                "gripper",
                f"its joints are {list(names) or width!s:.80},"
                f" but earlier messages had {list(self.names) or self._width!s:.80};"
                " call ~/reset to change them",
            )
        if names == self.names:
            return gripper
        order = [names.index(name) for name in self.names]
        return gripper._replace(rows=[tuple(row[i] for i in order) for row in gripper.rows])
