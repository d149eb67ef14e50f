"""How fast each stretch of a curve may be played. A *rate* is path seconds for each real second.

At rate s, a curve P gives the velocity P' s, the acceleration P'' s**2 + P' ds/dt and the jerk
P''' s**3 + 3 P'' s ds/dt + P' d2s/dt2. The first term of each caps the rate, and what it leaves of
the limit bounds how quickly the rate changes.
"""

from bisect import bisect_right
from math import inf, sqrt

import numpy as np

from ..spaces import Space
from ..tracking.limits import Limits
from .curve import Array, Curve, stacked
from .geometry import for_arrays

# Each piece is judged in cells of about this many seconds, and in no fewer or more than these.
_CELL, _FEWEST_CELLS, _MOST_CELLS = 0.02, 6, 32
# Pieces judged at once. The output keeps able to stop by the last of them.
_WINDOW = 256
# The shares of the limits that the curve may use. Steering needs the rest to stay on it.
_USABLE = np.array((0.999, 0.97, 0.97))
# Even where the curve takes all of a limit, this share of it goes to changing the rate. The
# excess is brief, and strays from the curve by less than the tolerance.
_ALWAYS_SPARE = 0.1
# The share of the spare jerk that goes to changing the rate. Steering learns of a change a piece
# late, and needs the rest to catch up.
_CHANGING = 0.85


def demands(sizes: Array, limits: Limits) -> Array:
    """From sizes of velocity, acceleration and jerk as rows: 1 over the rate that each allows."""
    shares = sizes / (_USABLE * limits).reshape(3, *[1] * (sizes.ndim - 1))
    return np.array((shares[0], np.sqrt(shares[1]), np.cbrt(shares[2])))


class SpeedProfile:
    """For the window of `curve` that begins at `start`, played at no more than `top` and with
    the rate averaged over `smoothing` seconds.
    """

    def __init__(
        self, curve: Curve, limits: dict[Space, Limits], start: float, top: float, smoothing: float
    ) -> None:
        first = curve.piece_at(start)
        pieces = np.arange(first, min(first + _WINDOW, len(curve.times) - 1))
        spans = curve.times[pieces + 1] - curve.times[pieces]
        counts = np.clip(np.ceil(spans / _CELL), _FEWEST_CELLS, _MOST_CELLS).astype(int)
        piece = np.repeat(np.arange(len(pieces)), counts)
        width = (spans / counts)[piece]
        into = (np.arange(len(piece)) - (np.cumsum(counts) - counts)[piece]) * width
        edges = np.r_[curve.times[pieces][piece] + into, curve.times[pieces[-1] + 1]]

        needs, shares = [], np.zeros((5, len(piece)))
        for space, own in limits.items():
            terms = np.tile(curve.terms(space, pieces)[:, piece], 2)
            sizes = for_arrays(space).derivatives(terms, np.r_[into, into + width])[2]
            sizes = stacked(sizes, 2 * len(piece)).reshape(3, 2, -1).max(axis=1)
            needs.append(demands(sizes, own))
            by_limit = (*sizes[:2] / own.acceleration, *sizes / own.jerk)
            shares = np.maximum(shares, by_limit)
        need = np.concatenate(needs)
        caps = 1.0 / np.maximum(need.max(axis=0), 1.0 / top)

        self.top, self._smoothing = top, smoothing
        self.is_whole = pieces[-1] + 2 == len(curve.times)
        self.middle = float(edges[len(edges) // 2])
        self._edges: list[float] = edges.tolist()
        self._tightest: list[int] = need.argmax(axis=0).tolist()
        # Averaging carries each change of rate into the cells around it.
        for row in (0, 2):
            shares[row] = _widened(shares[row], edges, smoothing * caps)
        self._own_caps: list[float] = caps.tolist()
        self._shares: list[list[float]] = shares.T.tolist()
        self._caps: list[float] = (
            1.0 / _widened(1.0 / caps, edges, 0.5 * smoothing * caps)
        ).tolist()
        self._exits = self._braking_back_from(top if self.is_whole else 0.0)

    def cell_at(self, time: float) -> int:
        return min(max(bisect_right(self._edges, time) - 1, 0), len(self._caps) - 1)

    def cap_at(self, time: float) -> float:
        """The highest rate for the curve itself there, with no allowance for averaging."""
        return self._own_caps[self.cell_at(time)]

    def tightest(self, time: float) -> int:
        """Which limit caps the rate: an index into each channel's three, one after the other."""
        return self._tightest[self.cell_at(time)]

    def quickest_change(self, cell: int, rate: float) -> float:
        if not self._smoothing:
            return inf
        speed, bend, speed_for_jerk, bend_for_jerk, twist = self._shares[cell]
        # Averaging turns a reversal of ds/dt into this much d2s/dt2.
        jerk = 3.0 * bend_for_jerk * rate + 2.0 * speed_for_jerk / self._smoothing
        return 1.0 / max(
            speed / max(1.0 - bend * rate * rate, _ALWAYS_SPARE),
            jerk / max(_CHANGING * (1.0 - twist * rate**3), _ALWAYS_SPARE),
            0.5 * self._smoothing / self.top,
        )

    def fastest(self, time: float, rate: float, step: float) -> float:
        """The most of `rate` that can be kept from `time` for `step` seconds."""
        edges, cell = self._edges, self.cell_at(time)
        while True:
            cap, (exit_rate, braking) = self._caps[cell], self._exits[cell]
            left = max(edges[cell + 1] - max(time + rate * step, edges[cell]), 0.0)
            allowed = min(
                cap, sqrt(exit_rate * exit_rate + 2.0 * braking * left) if left else exit_rate
            )
            if edges[cell] > time:  # A cell that the step need not reach cannot hold it back.
                allowed = max(allowed, (edges[cell] - time) / step)
            rate, cell = min(rate, allowed), cell + 1
            if cell == len(self._caps) or edges[cell] >= time + rate * step:
                return rate

    def _braking_back_from(self, rate: float) -> list[tuple[float, float]]:
        """For each cell, the highest rate to leave it at, and the braking that it allows."""
        exits, edges, top = [], self._edges, self.top
        for cell in range(len(self._caps) - 1, -1, -1):
            cap, braking = self._caps[cell], 0.0
            if rate < cap:
                width = 2.0 * (edges[cell + 1] - edges[cell])
                entry = min(cap, sqrt(rate * rate + width * self.quickest_change(cell, rate)))
                braking = self.quickest_change(cell, entry)
                cap = min(cap, sqrt(rate * rate + width * braking))
            exits.append((min(rate, top), braking))
            rate = cap
        return exits[::-1]


def _widened(values: Array, edges: Array, reach: Array) -> Array:
    """For each cell, the greatest value of those that `reach` as far as its middle."""
    middles, cells = 0.5 * (edges[1:] + edges[:-1]), np.arange(len(values))
    first = np.searchsorted(middles, edges[:-1] - reach)
    last = np.searchsorted(middles, edges[1:] + reach) - 1
    result = values.copy()
    for shift in range(1, max((cells - first).max(), (last - cells).max()) + 1):
        behind, ahead = (cells - first >= shift)[shift:], (last - cells >= shift)[:-shift]
        np.maximum(result[:-shift], values[shift:], out=result[:-shift], where=behind)
        np.maximum(result[shift:], values[:-shift], out=result[shift:], where=ahead)
    return result
