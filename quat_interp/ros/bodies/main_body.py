"""The body behind the pose topics, which may have to start where the robot really is."""

from collections.abc import Callable

from ..wire.targets import Pose, Target, Waypoints
from .body import DEFAULT_PARENT, Body, BodyContext
from .tf_links import NoTransform


class MainBody(Body):
    """`robot_pose` is `TfLookups.robot_pose`."""

    def __init__(self, context: BodyContext, robot_pose: Callable[[str, str, int], Pose]) -> None:
        settings = context.settings
        super().__init__(context, settings.child_frame, settings)
        self._robot_pose = robot_pose
        self.awaiting_start = settings.start_frame is not None
        self.start_trouble = ""
        self._goal: Target | Waypoints | None = None
        if settings.start_orientation is not None and not self.awaiting_start:
            self._set_parent(self.parent or DEFAULT_PARENT)

    def reset(self) -> None:
        """Forget the pose, the targets and a parent frame that came from them."""
        self.smoother.reset()
        self.waiting.clear()
        self.sample = self._goal = self.refusal = None
        self.awaiting_start = self.context.settings.start_frame is not None
        self.start_trouble = ""
        self._set_parent(self.context.settings.parent_frame or "")

    def try_to_start(self, now_ns: int) -> None:
        """Take the start pose from tf if it is there, and set out for the newest goal."""
        start_frame = self.context.settings.start_frame
        if start_frame is not None and not self.parent:
            return
        try:
            pose = self._robot_pose(self.parent, start_frame, now_ns) if start_frame else None
            # So far the engine has only vetted targets; it must not take one for the start.
            self.smoother.reset()
            if pose is not None:
                self.smoother.start_at(*pose)
        except (NoTransform, ValueError) as error:
            self.start_trouble = str(error)
            return
        self.awaiting_start = False
        if isinstance(goal := self._goal, Target):
            goal = Target(goal.frame, 0, goal.orientation, goal.position)
        if goal is not None:
            self.offer(now_ns, goal._replace(frame=b""), "the target that waited for start_frame")

    def _follow(self, now_ns: int, target: Target | Waypoints) -> None:
        super()._follow(now_ns, target)
        if self.awaiting_start:
            self._goal = target
