"""Keeps the carried orientation at unit length as rounding errors add up."""

from math import hypot

from ..rotation import floats
from ..settings import Settings

# Dividing by a norm that is this close to 1 would only shake the last bit.
UNIT_ROUNDING = 3e-16


class Renormalizer:
    def __init__(self) -> None:
        self.count = 0
        self.worst_drift = 0.0
        self._ticks = 0

    def apply(self, q: floats.Quaternion, settings: Settings) -> floats.Quaternion:
        drift = abs(hypot(*q) - 1.0)
        if drift > self.worst_drift:
            self.worst_drift = drift
        self._ticks += 1
        if drift > settings.renormalize_tolerance or 0 < settings.renormalize_period <= self._ticks:
            self._ticks = 0
            self.count += 1
            return floats.normalize(q) if drift > UNIT_ROUNDING else q
        return q
