"""Velocity and acceleration at a waypoint: true to smooth motion, yet never swinging out."""

from typing import NamedTuple

from .vectors import ZERO, Vector, add, add_scaled, clip, dot, length, scale, subtract

Rates = tuple[Vector, Vector]


class Chord(NamedTuple):
    """The straight way between two neighbouring waypoints."""

    velocity: Vector
    duration: float


def rates_between(behind: list[Chord], ahead: list[Chord]) -> Rates:
    """Rates at a waypoint from up to two chords on each side, nearest first.

    They are the derivatives of the polynomial through the neighbours, by divided differences.
    """
    before = behind[0]
    if not ahead:
        bend = _bend(behind[1], before) if len(behind) > 1 else ZERO
        return tame(
            add_scaled(before.velocity, bend, before.duration), scale(bend, 2.0), before, -1
        )
    after = ahead[0]
    bend = _bend(before, after)
    span = before.duration + after.duration
    twists = []
    if len(behind) > 1:
        twists.append(
            scale(subtract(bend, _bend(behind[1], before)), 1.0 / (span + behind[1].duration))
        )
    if len(ahead) > 1:
        twists.append(
            scale(subtract(_bend(after, ahead[1]), bend), 1.0 / (span + ahead[1].duration))
        )
    twist = scale(add(*twists), 0.5) if len(twists) == 2 else twists[0] if twists else ZERO
    velocity = add_scaled(
        add_scaled(before.velocity, bend, before.duration), twist, -before.duration * after.duration
    )
    acceleration = scale(add_scaled(bend, twist, before.duration - after.duration), 2.0)
    # No curve rounds a sharp corner at speed without swinging wide: slow down from 60 degrees on,
    # and stop from 90.
    speeds = length(before.velocity) * length(after.velocity)
    straightness = 2.0 * dot(before.velocity, after.velocity) / speeds if speeds else 0.0
    velocity = scale(velocity, min(max(straightness, 0.0), 1.0))
    return tame(*tame(*tame(velocity, acceleration, before, -1), after, 1), before, -1)


def _bend(first: Chord, then: Chord) -> Vector:
    return scale(subtract(then.velocity, first.velocity), 1.0 / (first.duration + then.duration))


def tame(velocity: Vector, acceleration: Vector, chord: Chord, side: int) -> Rates:
    """Shrink the rates until the quintic over `chord` stays between its ends.

    `side` is 1 if the chord lies ahead of the waypoint and -1 if behind. A quintic stays within
    its Bezier points, and the two that these rates set lie v T / 5 and 2 v T / 5 + a T**2 / 20
    from the waypoint. They are kept in order along the chord and within 80% of it.
    """
    speed = length(chord.velocity)
    if speed == 0.0:
        return ZERO, ZERO
    velocity = clip(velocity, 2.0 * speed)
    along = dot(velocity, chord.velocity) / speed
    if along < 0.0:
        velocity, along = add_scaled(velocity, chord.velocity, -along / speed), 0.0
    acceleration = clip(acceleration, 8.0 * speed / chord.duration)
    push = side * dot(acceleration, chord.velocity) / speed * chord.duration
    room = max(16.0 * speed - 8.0 * along, 0.0) if push > 0.0 else 4.0 * along
    if abs(push) > room:
        acceleration = scale(acceleration, room / abs(push))
    return velocity, acceleration
