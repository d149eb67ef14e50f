"""The body behind the pose topics, which may have to start where the robot really is."""

from .body import DEFAULT_PARENT, Body, Surroundings
from .frames import NoTransform
from .targets import Target, Waypoints


class MainBody(Body):
    def __init__(self, shared: Surroundings) -> None:
        settings = shared.settings
        super().__init__(shared, settings.child_frame, settings)
        self.awaiting_start = settings.start_frame is not None
        self.start_trouble = ""
        self._goal: Target | Waypoints | None = None
        if settings.start_orientation is not None and not self.awaiting_start:
            self._set_parent(self.parent or DEFAULT_PARENT)

    def reset(self) -> None:
        """Forget the pose, the targets and a parent frame that came from them."""
        self.smoother.reset()
        self.waiting.clear()
        self.sample = self._goal = None
        self.awaiting_start = self.shared.settings.start_frame is not None
        self.start_trouble = ""
        self._set_parent(self.shared.settings.parent_frame or "")

    def try_to_start(self, now_ns: int) -> None:
        """Take the start pose from tf if it is there, and set out for the newest goal."""
        start_frame, pose = self.shared.settings.start_frame, None
        if start_frame is not None:
            if not self.parent:
                return
            try:
                pose = self.shared.frames.latest_pose(self.parent, start_frame)
            except NoTransform as error:
                self.start_trouble = str(error)
                return
        # So far the engine has only vetted targets; it must not take one for the start.
        self.smoother.reset()
        try:
            if pose is not None:
                self.smoother.start_at(*pose)
        except ValueError as error:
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
