"""The one thing that every mode returns."""

from dataclasses import dataclass
from math import inf
from typing import Any, NamedTuple

from ...compiling import ZERO, Vector, maximum, minimum

# What a plan's reference is, for its first `duration` seconds.
VELOCITY = 0.0  # Only a velocity, `terms[:3]`.
CURVE = 1.0  # `base`, moved by a polynomial whose five vector coefficients are `terms`.
EASED = 2.0  # A fraction of `segment`, by a polynomial whose coefficients are `timing`.
S_CURVE = 3.0  # The same, by the time-optimal move that `timing` describes.

NO_TERMS = Vector((0.0,) * 15)


@dataclass(slots=True)
class Segment:
    """The straight way from a plan's base. For rotations it is the precomputed SLERP state."""

    end: Vector
    step: Vector = ZERO
    terms: Vector = ZERO
    uses_nlerp: bool = False


class Fence(NamedTuple):
    """A box of offsets from a plan's base. The output can always stop by its far side."""

    low_x: float
    low_y: float
    low_z: float
    high_x: float
    high_y: float
    high_z: float
    margin: float  # More room, in every direction.

    def room(self, ahead: Vector) -> float:
        """How far its far side is from the base, along the unit vector `ahead`."""
        x, y, z = (maximum(self[k] * ahead[k], self[k + 3] * ahead[k]) for k in range(3))
        return x + y + z + self.margin


NO_FENCE = Fence(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, inf)


def fence_around(step: Vector) -> Fence:
    return Fence._make([minimum(x, 0.0) for x in step] + [maximum(x, 0.0) for x in step] + [0.0])


@dataclass(slots=True)
class Plan:
    """What one channel does until its next plan. Times are seconds from the plan's start.

    It follows a reference until `duration`. Then it heads for its goal, no faster than
    `pace` until `paced_until` and as fast as it may after that, so every plan ends on the goal.
    """

    goal: Vector
    base: Vector
    segment: Segment
    shape: float = VELOCITY
    terms: Vector = NO_TERMS
    timing: Vector = Vector((0.0,) * 5)
    elapsed: float = 0.0  # At the output's present state. Negative until the plan starts.
    duration: float = -inf
    pace: float = inf
    paced_until: float = -inf
    obeys_limits: bool = False  # Then it is only evaluated, and not steered after.
    piece_time: float = 0.0  # How long the output keeps one jerk while it follows the reference.
    softness: float = 0.0  # The time over which a gap to the reference is closed.
    fence: Fence = NO_FENCE
    is_slowed: bool = False  # To end together with the other channel.
    moves_goal: bool = False  # The goal becomes wherever the output comes to rest.


def plan_to(goal: Vector, base: Vector | None = None, **parts: Any) -> Plan:
    """A plan with no segment. With no other parts it heads for the goal at once."""
    return Plan(goal, base or goal, Segment(goal), **parts)


def velocity_terms(velocity: Vector, acceleration: Vector = ZERO, jerk: Vector = ZERO) -> Vector:
    (x, y, z), (i, j, k) = acceleration, jerk
    return Vector((*velocity, 0.5 * x, 0.5 * y, 0.5 * z, i / 6.0, j / 6.0, k / 6.0, *NO_TERMS[9:]))


def braking(goal: Vector, *, moves_goal: bool = False) -> Plan:
    return plan_to(goal, pace=0.0, paced_until=inf, moves_goal=moves_goal)
