"""What every mode gives a channel: where it should be, as a function of time."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from .limits import Limits
from .vectors import Point, State


class Stop(NamedTuple):
    """A place where a reference comes to rest, which the limiter brakes for in good time."""

    time_ns: int
    point: Point


class Reference(ABC):
    end_ns: int  # From then on the channel heads for its goal and stays there.
    obeys_limits = False  # Built from the limits, so that the limiter need not check it.

    @abstractmethod
    def state(self, now_ns: int) -> State:
        """Point, velocity and acceleration, for times before `end_ns`."""

    def guide(self, now_ns: int, limits: Limits) -> tuple[State, bool]:
        """The state to steer by, and whether to wait for it rather than turn back."""
        return self.state(now_ns), False

    def next_stop(self, now_ns: int) -> Stop | None:
        return None
