"""Notices when the limits keep the output well behind for long, and which one to raise."""

from ...compiling import ZERO, Vector, clamp, formula, maximum
from ..spaces import Space, Spaces
from ..state import STREAM, Body, Channel, channels
from .limits import Limits

LOOK_EVERY = 0.1  # Seconds.
BEHIND = 0.3  # Seconds that catching up would take.
_LONG, _CLEARED = 2.0, 1.0  # Seconds spent behind, at which the report begins and ends.
_USUAL_LAG = 1.5  # Intervals that the output trails a stream by, beside its room to brake.


@formula
def look(body: Body, spaces: Spaces) -> None:
    turning, moving = (
        _blame(channel, space) for channel, space in zip(channels(body), spaces, strict=True)
    )
    # A lone goal is not kept up with: it takes as long as the limits say.
    is_behind = (turning or moving) and body.heard_in_a_row >= STREAM and not body.is_held
    change = body.since_look if is_behind else -body.since_look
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
        speed = abs(output.velocity)
        lag = _USUAL_LAG * channel.stream.interval + 0.5 * limits.braking_time(speed)
        distance = maximum(abs(space.step(output.point, plan.goal)) - lag * speed, 0.0)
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
