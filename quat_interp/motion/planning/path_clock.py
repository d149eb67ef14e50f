"""The one clock that a path is played by. It stretches where the limits or the user say so.

A leading clock keeps to the speed profile with a bounded ds/dt. The path's own clock is its moving
average, which bounds the jerk too, and cannot take the output off the curve.
"""

from collections import deque
from copy import copy

import numpy as np

from ..spaces import Space
from ..tracking.limits import Limits
from .curve import Curve, distances
from .speed_profile import SpeedProfile

# The average is over this many times what the acceleration takes to build up, and no more steps.
_SMOOTHING_RAMPS, _MOST_SMOOTHING_STEPS = 1.5, 400
# A later path keeps this clock, so the average suits at least this share of the speed limit.
_LEAST_SPEED = 0.25
# A clock this far above its profile is brought back to it without leaving the curve.
_OVERSPEED = 1.02


class PathClock:
    def __init__(
        self, curve: Curve, limits: dict[Space, Limits], step: float, top: float, rate: float
    ) -> None:
        """It starts on the curve's first waypoint, at a steady `rate`. A `step` of 0: no limits."""
        self.time, self.rate, self.change = float(curve.times[0]), rate, 0.0
        ramp = max(_ramp_time(curve, *pair, top) for pair in limits.items()) if step else 0.0
        count = min(round(_SMOOTHING_RAMPS * ramp / step), _MOST_SMOOTHING_STEPS) if step else 0
        self._rates = deque([rate], maxlen=max(count, 1))
        self._smoothing = max(count, 1) * step
        self.step = step
        self.set_rate(rate)
        self.look_at(curve, limits, top)

    def set_rate(self, rate: float) -> None:
        """Go at a steady `rate` from now, as if it always had."""
        count = self._rates.maxlen or 1
        self._rates = deque([rate] * count, maxlen=count)
        self.rate, self.change = rate, 0.0
        self._lead = self.time + 0.5 * rate * (count - 1) * self.step

    def look_at(self, curve: Curve, limits: dict[Space, Limits], top: float) -> None:
        self.curve, self._limits = curve, limits
        top = max(top, 1.0, *self._rates)
        self.profile = SpeedProfile(curve, limits, self.time, top, self._smoothing)

    def on(self, curve: Curve, limits: dict[Space, Limits]) -> "PathClock":
        """A copy that goes on along another curve."""
        clock = self._copy()
        clock.look_at(curve, limits, self.profile.top)
        return clock

    def fastest_start(self, rate: float) -> float:
        """The most of `rate` that it could have had all along."""
        return self.profile.fastest(self.time, rate, 0.5 * self._smoothing + 1e-9)

    @property
    def keeps_to_profile(self) -> bool:
        """Whether it can, where the leading clock is and over the stretch that that has passed."""
        braking = self._copy()
        for _ in self._rates:
            if not self._allows(braking.time, braking.rate):
                return False
            if braking.time >= min(self._lead, self.curve.end):
                break
            braking.advance(0.0, self.step)
        return self._allows(self._lead, self._rates[-1])

    def advance(self, wanted: float, step: float) -> None:
        profile, rates = self.profile, self._rates
        if self.time > profile.middle and not profile.is_whole:
            self.look_at(self.curve, self._limits, profile.top)
            profile = self.profile
        leading = rates[-1]
        reach = step * profile.quickest_change(profile.cell_at(self._lead), leading)
        # Past a slow stretch, the leading clock must not draw the average through the rest of it.
        wanted = min(wanted, max(profile.cap_at(self.time), leading))
        # Half of this step is made at the rate before, and half of the next at the new one.
        ahead = self._lead + 0.5 * self.step * leading
        rate = profile.fastest(ahead, min(max(wanted, leading - reach), leading + reach), step)
        self._lead += 0.5 * step * (leading + rate) if self.step else step * rate
        rates.append(rate)
        before, self.rate = self.rate, sum(rates) / len(rates)
        self.change = (self.rate - before) / step if self.step else 0.0
        self.time += 0.5 * step * (before + self.rate) if self.step else step * rate

    def _allows(self, time: float, rate: float) -> bool:
        return rate <= _OVERSPEED * self.profile.fastest(time, rate, 1e-9)

    def _copy(self) -> "PathClock":
        clock = copy(self)
        clock._rates = copy(self._rates)
        return clock


def _ramp_time(curve: Curve, space: Space, limits: Limits, top: float) -> float:
    """How long the acceleration takes to build up, in braking from the curve's top speed."""
    points = curve.knots[space][:-6]
    speed = top * (distances(space, points[:, :-1], points[:, 1:]) / np.diff(curve.times)).max()
    return limits.ramp_time(min(max(speed, _LEAST_SPEED * limits.velocity), limits.velocity))
