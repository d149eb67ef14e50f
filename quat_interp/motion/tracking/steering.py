"""Chooses one piece of constant jerk, by the acceleration it ends on. Limits bound vector lengths.

The *coasting velocity* is what is left once the acceleration has been ramped to zero at full
jerk: v + a |a| / 2J. While it is within the speed limit, that ramp is always a way to stay within
all three limits. `within_speed_limit` keeps it so, whatever the rest of this file wishes.
"""

from typing import NamedTuple

from ...compiling import ZERO, Vector, formula, maximum, minimum, sqrt
from .limits import Limits

# Braking is planned with less than the limits, which leaves the rest for corrections on the way.
BRAKING_SHARE = 0.95
# Before it can brake, the output must shed its acceleration. That takes a whole ramp while it is
# speeding up. While it slows, the exact wait is at most half of one; with the reserve, this is.
_SLOWING_WAIT = 0.4
# A plan's softness, as the time constants of position, velocity and acceleration. The ratios are
# those of a Butterworth filter, with the position a little tighter.
_SOFT_POSITION, _SOFT_VELOCITY, _SOFT_ACCELERATION = 1.5, 1.0, 0.5
# An exact landing is taken once its last piece needs this share of the limits; the one before it
# needs up to three times as much.
_LANDING_SHARE = 0.3
# A change of velocity this many times what one piece of full jerk makes is into its last pieces.
_LAST_PIECES = 4.0
_ROUNDING = 1.0 + 1e-9


class Motion(NamedTuple):
    """The output's rates now, and the length of the piece to choose."""

    velocity: Vector
    acceleration: Vector
    time: float

    def step(self, ending: Vector) -> Vector:
        bend = (self.acceleration + self.acceleration + ending) * (self.time * self.time / 6.0)
        return self.velocity * self.time + bend

    def end_velocity(self, ending: Vector) -> Vector:
        return self.velocity + (self.acceleration + ending) * (0.5 * self.time)

    def coasting(self, ending: Vector, limits: Limits) -> Vector:
        return coasting(self.end_velocity(ending), ending, limits.jerk)


def coasting(velocity: Vector, acceleration: Vector, jerk: float) -> Vector:
    return velocity + acceleration * (0.5 * abs(acceleration) / jerk)


@formula
def clipped(vector: Vector, longest: float) -> Vector:
    size = abs(vector)
    return vector * (longest / size) if size > longest else vector


def _changing(change: Vector, lead: float, jerk: float) -> Vector:
    """The acceleration that changes the coasting velocity so: a (lead + |a| / 2J) = change."""
    return change * (2.0 / (lead + sqrt(lead * lead + 2.0 * abs(change) / jerk)))


def _lead(time: float) -> float:
    """A third of a piece more than the least, so that the last of a move does not chatter."""
    return time * (0.5 + 1.0 / 3.0)


@formula
def closing(
    motion: Motion, error: Vector, wanted: Motion, limits: Limits, softness: float = 0.0
) -> Vector:
    """The ending that closes `error` soonest and can still stop in it.

    `error` leads from here to where the reference will be after the piece, at the `wanted` rates.
    """
    time, lead = motion.time, _lead(motion.time)
    # How things would stand after a piece that ended on the wanted acceleration.
    surplus_speed = motion.end_velocity(wanted.acceleration) - wanted.velocity
    surplus = motion.acceleration - wanted.acceleration
    ramp = abs(surplus) / limits.jerk
    shift = time * time / (6.0 * lead + 3.0 * ramp)
    left = error - motion.step(wanted.acceleration)
    left = left + surplus_speed * shift + surplus * (ramp * ramp / 6.0)
    distance = abs(left)
    if distance > 0.0:
        pushing = (surplus @ left) / (distance * limits.jerk)  # From -ramp to ramp.
        wait = 0.5 * ((1.0 + _SLOWING_WAIT) * ramp + (1.0 - _SLOWING_WAIT) * pushing)
        wait = wait + time + shift + _SOFT_POSITION * softness
        left = left * (limits.stoppable_speed(distance, wait) / distance)
    lead = lead + _SOFT_VELOCITY * softness
    ending = wanted.acceleration + _changing(left - surplus_speed, lead, limits.jerk)
    if softness > 0.0:
        share = time / (time + _SOFT_ACCELERATION * softness)
        ending = motion.acceleration + (ending - motion.acceleration) * share
    return ending


@formula
def landing(motion: Motion, error: Vector, limits: Limits) -> Vector:
    """The ending that comes to rest `error` away soonest."""
    velocity, acceleration, time = motion
    squared = time * time
    # Three pieces can end there exactly, and if this lies ahead they do not pass it on the way.
    rest = error - velocity * time - acceleration * (squared / 3.0)
    is_near = abs(rest) < _LANDING_SHARE * squared * minimum(
        limits.acceleration, limits.jerk * time
    )
    if is_near and rest @ error >= -1e-6 * (error @ error):
        return (rest - velocity * time) / squared - acceleration * 0.5
    return closing(motion, error, Motion(ZERO, ZERO, time), limits.with_force(BRAKING_SHARE))


def reaching(motion: Motion, velocity: Vector, limits: Limits) -> Vector:
    """The ending that gets to a steady `velocity` soonest."""
    change = velocity - motion.velocity - motion.acceleration * (0.5 * motion.time)
    # The last pieces need a lead of their whole length to end exactly. Before that, half does.
    last = _LAST_PIECES * limits.jerk * motion.time * motion.time
    lead = motion.time * (0.5 + 0.5 * minimum(last / (abs(change) + 1e-300), 1.0))
    return _changing(change, lead, limits.jerk)


@formula
def paced(motion: Motion, ending: Vector, pace: float, limits: Limits) -> Vector:
    """If `ending` would coast faster than `pace`, aim for that pace in the same direction."""
    reach = motion.time + 0.5 * abs(ending) / limits.jerk
    heading = motion.velocity + motion.acceleration * (0.5 * motion.time) + ending * reach
    speed = abs(heading)
    if pace > 0.0 and heading @ motion.velocity < 0.0:  # A low pace must not soften the braking.
        pace = maximum(pace, minimum(abs(motion.velocity), limits.velocity))
    return reaching(motion, heading * (pace / speed), limits) if speed > pace else ending


def attainable(motion: Motion, ending: Vector, limits: Limits) -> Vector:
    """The nearest ending within the acceleration and jerk limits."""
    change = clipped(ending, limits.acceleration) - motion.acceleration
    return motion.acceleration + clipped(change, limits.jerk * motion.time)


@formula
def stopping_within(motion: Motion, ending: float, room: float, limits: Limits) -> float:
    """Along one axis: `ending`, or a lesser one if the output could not then stop within `room`."""
    (speed,), (push,), time = motion
    push = maximum(push, ending, 0.0)
    ramp = push / limits.jerk + time
    speed = maximum(speed, 0.0) + push * ramp
    # A generous bound on the way to rest, which spares the rest when there is plenty of room.
    if room > speed * (ramp + 3.0 * time + limits.braking_time(speed)):
        return ending
    at_rest = Motion(Vector((0.0,)), Vector((0.0,)), time)
    return minimum(ending, closing(motion, Vector((room,)), at_rest, limits)[0])


def exceeds_speed_limit(motion: Motion, ending: Vector, limits: Limits) -> bool:
    fastest = maximum(
        abs(motion.end_velocity(ending)),
        abs(motion.coasting(ending, limits)),
        abs(motion.velocity + motion.acceleration * (0.5 * motion.time)),
    )
    # A limit that was just lowered may be exceeded, but never by more than it already is.
    now = coasting(motion.velocity, motion.acceleration, limits.jerk)
    return fastest > maximum(limits.velocity, abs(motion.velocity), abs(now)) * _ROUNDING


@formula
def ramping_down(motion: Motion, jerk: float) -> tuple[Vector, float]:
    """Jerk and time of a piece that sheds acceleration, and leaves the coasting velocity as is."""
    ramp = abs(motion.acceleration) / jerk
    if ramp > 1e-9:
        return motion.acceleration / -ramp, minimum(ramp, motion.time)
    return motion.acceleration / -motion.time, motion.time
