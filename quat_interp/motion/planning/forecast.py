"""Forecasts a stream's next velocities from its last few, with nothing to tune.

It is a lattice filter: Burg's linear prediction, updated with each target. Each stage learns how
much of what the stages before it missed can be told from one target further back. So it finds a
hand's sweep and its tremor, and averages noise away, in a few hundred operations.
"""

from dataclasses import dataclass

from ...compiling import ZERO, Vector, clamp, formula, maximum, minimum
from ..spaces import Point

STAGES = 8
_MEMORY = 0.985  # Of the correlations, for each target.
# Each stage counts a miss against its usual energy, which it learns at this rate, and faster once
# the misses fall below a share of it. A spell of violent motion then does not outweigh the calm.
_SCALE_LEARNING, _CALM_LEARNING, _CALMED = 0.02, 0.2, 0.03
# A new stream is taken to keep its velocity, as firmly as if this many targets had shown it.
_PRIOR_WEIGHT, _PRIOR = 3.0, (0.9, -0.2, *(0.0,) * (STAGES - 2))
# A stream at rest shows only its noise. So as far as its energy grows by more than this factor with
# one target, what was learnt gives way to the prior.
_ONSET = 1.1
# Misses this much smaller than the motion itself, as energies, are rounding and teach nothing.
_ROUNDING = 1e-8
_GIVEN_MEMORY = 0.95  # Of how well given velocities have served, for each target.


@dataclass(slots=True)
class Forecast:
    point: Point  # The last target that it took, and when that was true.
    time: float = 0.0
    age: float = 0.0  # Velocities taken since the last leap.
    stride: float = 0.0
    usual_stride: float = 0.0
    speed: float = 0.0
    damping: float = 0.0
    misses: Vector = Vector((0.0,) * 3 * STAGES)  # Each stage's backward error.
    correlations: Vector = Vector(_PRIOR_WEIGHT * k for k in _PRIOR)
    energies: Vector = Vector((_PRIOR_WEIGHT,) * STAGES)
    scales: Vector = Vector((0.0,) * STAGES)
    given: Vector = ZERO  # The velocity that came with that target.
    hint: Vector = ZERO  # How a given velocity would have changed the last forecast,
    hint_agreement: float = 0.0  # and how well such hints have matched the miss that followed.
    hint_energy: float = 0.0


@formula
def learn(forecast: Forecast, velocity: Vector) -> tuple[list[float], list[Vector], Vector]:
    """Take the mean velocity of one step. Gives each stage's weight and state, and the miss."""
    age, forward, backward = forecast.age, velocity, velocity
    floor = _ROUNDING * (velocity @ velocity) + 1e-60
    weights, misses, correlations, energies, scales = [], [], [], [], []
    for stage in range(STAGES):
        earlier = Vector(forecast.misses[3 * stage : 3 * stage + 3])
        has_earlier = 1.0 if age > stage else 0.0
        energy = 0.5 * (forward @ forward + earlier @ earlier)
        is_calmed = energy < _CALMED * forecast.scales[stage]
        learning = maximum(1.0 / maximum(age - stage, 1.0), _SCALE_LEARNING)
        learning = has_earlier * maximum(learning, _CALM_LEARNING if is_calmed else 0.0)
        scale = forecast.scales[stage] + learning * (energy - forecast.scales[stage])
        share = has_earlier / (scale + floor)
        if stage == 0:
            kept = minimum(_ONSET * (forecast.scales[0] + floor) / (scale + floor), 1.0)
            kept = kept if age > 1.0 else 1.0  # After a leap, the scale itself starts afresh.
            fresh, kept = _PRIOR_WEIGHT * (1.0 - kept), _MEMORY * kept
        known = kept * forecast.correlations[stage] + fresh * _PRIOR[stage]
        correlations.append(known + share * (forward @ earlier))
        energies.append(kept * forecast.energies[stage] + fresh + share * energy + _ROUNDING)
        weight = correlations[-1] / energies[-1]
        weights.append(weight if age >= stage else 0.0)
        misses.append(backward)
        scales.append(scale)
        weight = weight * has_earlier
        forward, backward = forward - earlier * weight, earlier - forward * weight
    forecast.age = age + 1.0
    forecast.misses = Vector(part for miss in misses for part in miss)
    forecast.correlations, forecast.energies = Vector(correlations), Vector(energies)
    forecast.scales = Vector(scales)
    return weights, misses, forward


def ahead(weights: list[float], misses: list[Vector], surprise: Vector) -> list[Vector]:
    """The stages' states one step on, if that step differs by `surprise` from the one expected.

    The first is the step's velocity.
    """
    forward, later = surprise, []
    for weight, miss in zip(weights[::-1], misses[::-1], strict=True):
        forward = forward + miss * weight
        later.append(miss - forward * weight)
    return [forward, *later[:0:-1]]


def judge_hint(
    forecast: Forecast, given: Vector, latest: Vector, expected: Vector, miss: Vector
) -> float:
    """Note what a given velocity would add to the `expected` one. Gives the share to trust."""
    hint = forecast.hint
    share = 1.0 / (hint @ hint + miss @ miss + 1e-60)
    forecast.hint_agreement = _GIVEN_MEMORY * forecast.hint_agreement + share * (hint @ miss)
    forecast.hint_energy = _GIVEN_MEMORY * forecast.hint_energy + share * (hint @ hint)
    # The last step and the velocities at its ends imply an acceleration, which is taken to last.
    forecast.hint = (given - latest) * 3.0 + forecast.given - expected
    forecast.given = given
    return clamp(forecast.hint_agreement / (forecast.hint_energy + 1e-9), 0.0, 1.0)
