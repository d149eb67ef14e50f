"""Where a plan's reference is at a given time."""

from typing import NamedTuple

from ...compiling import Vector, clamp, formula, maximum, minimum
from ..rules import LONGEST_PIECE, Rules
from ..spaces import Point, Space
from .plan import CURVE, S_CURVE, Plan
from .quintic import evaluate


class Reference(NamedTuple):
    point: Point
    velocity: Vector
    acceleration: Vector
    offset: Vector  # The step from the plan's base to `point`.


@formula
def reference_at(plan: Plan, space: Space, rules: Rules, time: float) -> Reference:
    if plan.shape == CURVE:
        return on_curve(space, plan.base, plan.terms, minimum(time, plan.duration))
    return on_segment(plan, space, rules, time)


def on_curve(space: Space, base: Point, terms: Vector, time: float) -> Reference:
    offset, first, second, _ = evaluate(terms, time)
    return Reference(space.move(base, offset), *space.rates(offset, first, second), offset)


@formula
def on_segment(plan: Plan, space: Space, rules: Rules, time: float) -> Reference:
    within = clamp(time, 0.0, plan.duration)
    if plan.shape == S_CURVE:
        fraction, rate, change = _s_curve(plan.timing, within, plan.duration)
    else:
        fraction, rate, change = _eased(plan.timing, within, plan.duration)
    step = plan.segment.step
    point = space.along(plan.base, plan.segment, fraction, rules)
    return Reference(point, step * (rate if time >= 0.0 else 0.0), step * change, step * fraction)


def _eased(timing: Vector, time: float, duration: float) -> tuple[float, float, float]:
    (fraction,), (slope,), (bend,), _ = evaluate(timing, time / duration)
    return fraction, slope / duration, bend / (duration * duration)


@formula
def _s_curve(timing: Vector, time: float, duration: float) -> tuple[float, float, float]:
    """Jerk is on for `ramp`, off, and reversed for `ramp` to end at `rise`; then it cruises.

    The second half mirrors the first.
    """
    ramp, rise, jerk, top_speed, _ = timing
    from_end = minimum(time, duration - time)
    rising = minimum(from_end, rise)
    ramped, easing = minimum(rising, ramp), maximum(rising - (rise - ramp), 0.0)
    since = rising - ramped
    # rising**3 - since**3 and the like, in forms that do not cancel when the ramp is short.
    cubed = ramped * (3.0 * since * rising + ramped * ramped) - easing * easing * easing
    covered = jerk * cubed / 6.0 + top_speed * (from_end - rising)
    speed = 0.5 * jerk * (ramped * (rising + since) - easing * easing)
    change = jerk * (ramped - easing)
    if from_end < time:
        return 1.0 - covered, speed, -change
    return covered, speed, change


@formula
def time_at_the_limits(plan: Plan) -> float:
    """What is left of an S-curve that can now only just stop on its end; otherwise 0."""
    ramp, rise, *_ = plan.timing
    left = plan.duration - plan.elapsed
    return left if left < rise + ramp + 2.0 * LONGEST_PIECE else 0.0
