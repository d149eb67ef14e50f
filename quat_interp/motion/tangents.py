"""Velocity and acceleration at a waypoint: true to smooth motion, yet never swinging out."""

from math import hypot
from typing import NamedTuple

from .vectors import ZERO, Vector, add_scaled, dot, scale

Rates = tuple[Vector, Vector]


class Chord(NamedTuple):
    """The straight way between two neighbouring waypoints."""

    velocity: Vector
    speed: float
    duration: float


def rates_between(
    earlier: Chord | None, before: Chord, after: Chord | None, later: Chord | None
) -> Rates:
    """Rates at the waypoint where `before` ends, from the chords around it that exist.

    They are the derivatives of the polynomial through the neighbours, by divided differences.
    """
    velocity, _, behind = before
    if after is None:
        bend = _bend(earlier, before) if earlier else ZERO
        return tame(add_scaled(velocity, bend, behind), scale(bend, 2.0), before, -1.0)
    ahead = after.duration
    bend = _bend(before, after)
    twist = ZERO
    share = 0.5 if earlier and later else 1.0
    if earlier:
        change = add_scaled(bend, _bend(earlier, before), -1.0)
        twist = scale(change, share / (earlier.duration + behind + ahead))
    if later:
        change = add_scaled(_bend(after, later), bend, -1.0)
        twist = add_scaled(twist, change, share / (behind + ahead + later.duration))
    velocity = add_scaled(add_scaled(velocity, bend, behind), twist, -behind * ahead)
    acceleration = scale(add_scaled(bend, twist, behind - ahead), 2.0)
    # No curve rounds a sharp corner at speed without swinging wide: slow down from 60 degrees on,
    # and stop from 90.
    straightness, speeds = 2.0 * dot(before.velocity, after.velocity), before.speed * after.speed
    if straightness < speeds:
        velocity = scale(velocity, max(straightness, 0.0) / speeds)
    rates = tame(velocity, acceleration, before, -1.0)
    tamed = tame(*rates, after, 1.0)
    return tamed if tamed == rates else tame(*tamed, before, -1.0)


def _bend(first: Chord, then: Chord) -> Vector:
    (a, b, c), (x, y, z) = first.velocity, then.velocity
    span = first.duration + then.duration
    return (x - a) / span, (y - b) / span, (z - c) / span


def tame(velocity: Vector, acceleration: Vector, chord: Chord, side: float) -> Rates:
    """Shrink the rates until the quintic over `chord` stays between its ends.

    `side` is 1 if the chord lies ahead of the waypoint and -1 if behind. A quintic stays within
    its Bezier points, and the two that these rates set lie v T / 5 and 2 v T / 5 + a T**2 / 20
    from the waypoint. They are kept in order along the chord and within 80% of it.
    """
    heading, speed, duration = chord
    if speed == 0.0:
        return ZERO, ZERO
    if (size := hypot(*velocity)) > 2.0 * speed:
        velocity = scale(velocity, 2.0 * speed / size)
    if (along := dot(velocity, heading) / speed) < 0.0:
        velocity, along = add_scaled(velocity, heading, -along / speed), 0.0
    if (size := hypot(*acceleration) * duration) > 8.0 * speed:
        acceleration = scale(acceleration, 8.0 * speed / size)
    push = side * dot(acceleration, heading) / speed * duration
    room = abs(16.0 * speed - 8.0 * along) if push > 0.0 else 4.0 * along
    if abs(push) > room:
        acceleration = scale(acceleration, room / abs(push))
    return velocity, acceleration
