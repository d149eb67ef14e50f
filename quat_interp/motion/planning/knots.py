"""Velocity and acceleration at a waypoint: true to smooth motion, yet never swinging out."""

from typing import NamedTuple

from ...compiling import ZERO, Vector, clamp, formula, maximum, minimum
from ..spaces import Point, Rates, Space
from ..tracking.steering import clipped
from .quintic import Knot

# Waypoints closer together than this, in seconds, show more noise than motion.
SPACING = 0.025
# Smooth motion turns round between two waypoints, a little beyond both, and noise is no reason to
# stop at each. The curve may swing out by this share of the space's tolerance.
SLACK = 0.3
# Turning straight back takes no pause, and bends neither leg. This fades that out within 8 degrees.
_REVERSAL = 100.0
# No curve rounds a sharp corner at speed without swinging wide. It slows down from the corner with
# this cosine on, which is 60 degrees, and stops from 90.
_GENTLE_CORNER = 0.5


class Chord(NamedTuple):
    """The straight way between two neighbouring waypoints. One that is missing takes no time."""

    velocity: Vector
    time: float


@formula
def knot_at(space: Space, point: Point, spread: float, times: Vector, *places: Vector) -> Knot:
    """The curve's state at the third of five waypoints. Repeat one to stand for a missing one.

    `places` are running sums of the steps between them. A point that is a mean of several, whose
    times have the variance `spread`, lies inside the bend, and is moved back out.
    """
    spans = [times[k + 1] - times[k] for k in range(4)]
    earlier, before, after, later = [
        Chord((places[k + 1] - places[k]) / maximum(spans[k], 1e-9), spans[k]) for k in range(4)
    ]
    first, last = _bend(earlier, before), _bend(after, later)
    is_smooth = False
    if after.time == 0.0:
        rates = _tame(before.velocity + first * before.time, first * 2.0, before, -1.0)
    elif before.time == 0.0:
        rates = _tame(after.velocity - last * after.time, last * 2.0, after, 1.0)
    else:
        rates, is_smooth = _between(
            earlier, before, after, later, (first, last), SLACK * space.tolerance
        )
    if spread > 0.0 and is_smooth:
        point = space.move(point, rates[1] * (-0.5 * spread))
    return point, rates[0], rates[1]


@formula
def _bend(first: Chord, then: Chord) -> Vector:
    exists = first.time > 0.0 and then.time > 0.0
    return (then.velocity - first.velocity) * (1.0 / (first.time + then.time) if exists else 0.0)


@formula
def _between(
    earlier: Chord, before: Chord, after: Chord, later: Chord, bends: Rates, slack: float
) -> tuple[Rates, bool]:
    """The derivatives of the polynomial through the neighbours, by divided differences.

    The flag says whether they could be kept as they are.
    """
    behind, ahead, bend = before.time, after.time, _bend(before, after)
    first = bends[0] if earlier.time > 0.0 else bend
    last = bends[1] if later.time > 0.0 else bend
    into = (bend - first) / (earlier.time + behind + ahead)
    out_of = (last - bend) / (behind + ahead + later.time)
    if earlier.time > 0.0 and later.time > 0.0:
        # Their mean where they agree, and the smaller where a corner on one side spoils the other.
        weight = (out_of @ out_of) / (into @ into + out_of @ out_of + 1e-200)
        twist = out_of + (into - out_of) * weight
    else:
        twist = into + out_of
    velocity = before.velocity + (bend - twist * ahead) * behind
    acceleration = (bend + twist * (behind - ahead)) * 2.0

    speeds = abs(before.velocity) * abs(after.velocity) + 1e-200
    cosine = (before.velocity @ after.velocity) / speeds
    straightness, reversal = (
        clamp(cosine / _GENTLE_CORNER, 0.0, 1.0),
        clamp(-_REVERSAL * (cosine + 1.0) + 1.0, 0.0, 1.0),
    )
    rates = _tame(velocity * straightness, acceleration * (straightness + reversal), before, -1.0)
    tamed = _tame(*_tame(*rates, after, 1.0), before, -1.0)

    span = maximum(behind, ahead)
    # The most that a quintic moves for this change of the rates at one end.
    swing = 0.2 * abs(velocity - tamed[0]) + 0.02 * span * abs(acceleration - tamed[1])
    is_smooth = speeds > 1e-100 and span * swing <= slack
    return (velocity, acceleration) if is_smooth else tamed, is_smooth


@formula
def _tame(velocity: Vector, acceleration: Vector, chord: Chord, side: float) -> Rates:
    """Shrink the rates until the quintic over `chord` stays between its ends.

    `side` is 1 if the chord lies ahead of the waypoint and -1 if behind. A quintic stays within
    its Bezier points, and the two that these rates set lie v T / 5 and 2 v T / 5 + a T**2 / 20
    from the waypoint. They are kept in order along the chord and within 80% of it.
    """
    speed = abs(chord.velocity)
    if speed == 0.0:
        return ZERO, ZERO
    heading = chord.velocity / speed
    velocity = clipped(velocity, 2.0 * speed)
    along = velocity @ heading
    velocity, along = velocity - heading * minimum(along, 0.0), maximum(along, 0.0)
    acceleration = clipped(acceleration, 8.0 * speed / chord.time)
    push = side * chord.time * (acceleration @ heading)
    room = abs(16.0 * speed - 8.0 * along) if push > 0.0 else 4.0 * along
    return velocity, acceleration * (room / abs(push) if abs(push) > room else 1.0)
