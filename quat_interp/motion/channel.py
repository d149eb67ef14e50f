"""One half of a pose, orientation or position: its goal, its reference and its output."""

from ..settings import Settings
from .follower import Follower
from .limiter import Limiter
from .limits import FULL_PACE, Pace
from .reference import Reference
from .spaces import Space
from .vectors import Point


class Channel:
    """With a reference the output follows that; without, it heads straight for the goal."""

    def __init__(self, space: Space, point: Point, settings: Settings) -> None:
        self.space = space
        limits = space.limits(settings, point)
        self.output = (
            Limiter(space, point, limits, 1.0 / settings.rate)
            if settings.limits
            else Follower(space, point, limits)
        )
        self.goal = point
        self.reference: Reference | None = None
        self.pace = FULL_PACE
        self.settled = True

    def aim(self, goal: Point, reference: Reference | None = None, pace: Pace = FULL_PACE) -> None:
        self.goal = goal
        self.reference = reference
        self.pace = pace
        self.settled = reference is None and self.output.rests_on(goal)

    def refresh_limits(self, settings: Settings) -> None:
        limits = self.space.limits(settings, self.output.point)
        if limits != self.output.limits:
            self.output.set_limits(limits)
            if self.reference is not None and self.reference.obeys_limits:
                self.aim(self.goal)

    def reference_at(self, now_ns: int) -> Reference | None:
        """The reference, if it is still running at `now_ns`."""
        reference = self.reference
        return reference if reference is not None and now_ns < reference.end_ns else None

    def start_of_move(self, now_ns: int, tick_ns: int) -> int:
        """When a move from the output's present state begins: now, unless it was due to move on."""
        return now_ns if self.settled else tick_ns

    def advance(self, now_ns: int, dt: float) -> None:
        reference = self.reference
        if reference is None:
            if now_ns > self.pace.until_ns:
                self.pace = FULL_PACE
            self.settled = self.output.approach(self.goal, self.pace, dt)
        elif now_ns < reference.end_ns:
            self.output.follow(reference, now_ns, dt)
        else:
            self.reference = None
            self.output.finish(reference, self.goal, now_ns, dt)
            self.settled = self.output.rests_on(self.goal)
