"""What plays waypoints: it gives the channels one plan after another."""

from typing import Protocol

from ...settings import Settings
from ..state import Body
from .plan import Plan


class Source(Protocol):
    due: float  # When it next has plans to give; infinite if it has none left.
    brakes_itself: bool  # On hold its plans are still followed, and bring the output to rest.

    def plans(self, body: Body, settings: Settings, now: float, tick: float) -> list[Plan | None]:
        """Each channel's plan from `now`, with `tick` of the tick left. None changes nothing."""

    def interrupted(self, since: float, now: float, has_stopped: bool) -> None:
        """The output goes on at `now` from where it was at `since`, and perhaps from rest."""

    def moves(self, index: int) -> bool:
        """Whether this channel needs no other plan, after a hold or a stall."""
