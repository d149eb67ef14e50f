"""Notices when the limits keep the output well behind for long, and which one to raise."""

from ...compiling import ZERO, Vector, clamp, formula, maximum
from ..spaces import Space, Spaces
from ..state import Body, Channel, channels
from .limits import Limits

LOOK_EVERY = 0.1  # Seconds.
BEHIND = 0.3  # Seconds that catching up would take.
_LONG, _CLEARED = 2.0, 1.0  # Seconds spent behind, at which the report begins and ends.
_USUAL_LAG = 1.5  # Intervals that the output trails a stream by, whatever the limits.


@formula
def look(body: Body, spaces: Spaces) -> None:
    turning, moving = (
        _blame(channel, space) for channel, space in zip(channels(body), spaces, strict=True)
    )
    change = body.since_look if (turning or moving) and not body.is_held else -body.since_look
    body.since_look = 0.0
    body.time_behind = clamp(body.time_behind + change, 0.0, _LONG)
    body.is_held_back = body.time_behind >= (_CLEARED if body.is_held_back else _LONG)
    if body.time_behind == 0.0:
        body.orientation.blame = body.position.blame = ZERO


def limit_names(spaces: Spaces) -> list[str]:
    return [f"max_{space.kind}_{name}" for space in spaces for name in Limits._fields]


@formula
def _blame(channel: Channel, space: Space) -> bool:
    """Whether the channel is behind. If so, blame the limit whose doubling would save most."""
    output, plan, limits = channel.output, channel.plan, channel.limits
    if plan.elapsed < plan.duration and not plan.obeys_limits:
        distance = output.gap
    else:
        distance = abs(space.step(output.point, plan.goal))
        distance = maximum(
            distance - _USUAL_LAG * channel.stream.interval * abs(output.velocity), 0.0
        )
    time = limits.move_time(distance)
    if time <= BEHIND:
        return False
    speed, acceleration, jerk = limits
    doubled = (
        Limits(2.0 * speed, acceleration, jerk),
        Limits(speed, 2.0 * acceleration, jerk),
        Limits(speed, acceleration, 2.0 * jerk),
    )
    channel.blame = channel.blame + Vector(time - each.move_time(distance) for each in doubled)
    return True
