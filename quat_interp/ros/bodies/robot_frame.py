"""Reads the robot's own frame from tf for the engine, and notices when it times out."""

from collections.abc import Callable

from ...motion import Smoother, TargetRefused
from ..wire.targets import Pose
from .tf_links import NoTransform

RobotPose = Callable[[str, str, int], tuple[Pose, bool]]
"""`TfLookups.robot_pose`."""

# The output covers 15 mm in this time at the default limit, against the 100 mm that it may stray.
READ_PERIOD_NS = 10_000_000


class RobotFrame:
    """`tf_error` says why there is no pose. `waits` counts the readings that held the output."""

    def __init__(self, smoother: Smoother, robot_pose: RobotPose) -> None:
        self._smoother, self._robot_pose = smoother, robot_pose
        self._read_ns = self.waits = 0
        self.forget()

    def forget(self) -> None:
        self.name: str | None = None
        self.tf_error = ""
        self.is_watched = self.is_lost = False

    def is_due(self, now_ns: int) -> bool:
        return abs(now_ns - self._read_ns) >= READ_PERIOD_NS

    def start(self, parent: str, name: str | None, now_ns: int) -> bool:
        """Reset the engine and start it at the frame `name`, if tf has that."""
        self._read_ns, smoother = now_ns, self._smoother
        try:
            found = self._robot_pose(parent, name, now_ns) if name else None
            smoother.reset()
            if found is not None:
                pose, is_static = found
                if is_static:
                    smoother.start_at(*pose)
                else:
                    smoother.set_measured(now_ns, *pose)
                self.is_watched = not is_static
        except (NoTransform, TargetRefused) as error:
            self.tf_error = str(error)
            return False
        self.name, self.tf_error = name, ""
        return True

    def read(self, parent: str, now_ns: int, has_begun: bool) -> None:
        assert self.name is not None
        self._read_ns, smoother, settings = now_ns, self._smoother, self._smoother.settings
        try:
            smoother.set_measured(now_ns, *self._robot_pose(parent, self.name, now_ns)[0])
        except (NoTransform, TargetRefused) as error:
            is_tracked = bool(settings.max_tracking_distance or settings.max_tracking_angle)
            self.is_lost = is_tracked or not has_begun
            self.tf_error = str(error) if self.is_lost else ""
        else:
            # One more tick on hold lets the engine see a robot that was moved in the meantime.
            self.is_lost, self.tf_error = bool(self.tf_error), ""
            self.waits += smoother.status().waiting_for_robot
