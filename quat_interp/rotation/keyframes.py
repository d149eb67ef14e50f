"""Interpolation through timed keyframes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._curve_tables import METHODS as _METHODS
from ._curve_tables import extended, starts_and_steps
from ._kernels import blocks
from ._kernels.arguments import FLOAT32, FLOAT64, as_array, refusal
from ._kernels.signature import NUMBER

METHODS = tuple(_METHODS)
OUTSIDE = ("raise", "hold", "extrapolate")

# A block's rows of every table are gathered at once, and should fit in the processor's cache.
_BLOCK_ROWS = 16384
# Rates and accelerations divide by a span and by its square, and must not overflow.
_SHORTEST_SPAN, _LONGEST_SPAN = 1e-30, 1e30
# Further out than this many spans, a time is surely on another clock, and the angle has few digits.
_FARTHEST_SPANS = 1e9


class Keyframes:
    """A curve through orientations at strictly rising times, prepared once and then called.

    "slerp" turns at a constant rate between keyframes, and "nlerp" nearly so. "squad" has a
    continuous angular velocity; "spline" a continuous angular acceleration too. `outside` says
    what a time beyond the ends gets: an error ("raise"), the end ("hold") or the end's angular
    velocity carried on ("extrapolate"). Integer times, such as nanosecond stamps, lose no digits.
    """

    def __init__(
        self, times: ArrayLike, quats: ArrayLike, method: str = "slerp", *, outside: str = "raise"
    ) -> None:
        for name, value, choices in ("method", method, METHODS), ("outside", outside, OUTSIDE):
            if value not in choices:
                raise ValueError(f"{name} must be one of {', '.join(choices)}, got {value!r}")
        stamps, given = as_array("times", times, ()), as_array("quats", quats, (4,))
        if stamps.ndim != 1 or not len(stamps) or given.shape != (len(stamps), 4):
            raise ValueError(
                "times and quats must have shapes (n,) and (n, 4) with n at least 1, "
                f"got {stamps.shape} and {given.shape}"
            )
        self._method, self._outside = method, outside
        self._dtype = FLOAT32 if given.dtype.char == "f" else FLOAT64
        self._range = stamps[0].item(), stamps[-1].item()
        self._origin = int(stamps[0]) if stamps.dtype.kind in "iu" else 0
        self._times = self._since_origin(stamps)
        spans = _spans(self._times, stamps)
        starts, steps = starts_and_steps(given)
        if len(stamps) == 1:  # No motion, which the plainest method gives.
            self._method, self._spans = "slerp", np.ones(2)
        else:
            self._spans = extended(spans)
        tables = _METHODS[self._method].tables(starts, steps, spans)
        self._tables = [rows.astype(self._dtype, copy=False) for rows in tables]
        self._start_times = np.concatenate([self._times[:1], self._times])

    def _since_origin(self, times: NDArray[Any]) -> NDArray[Any]:
        """As float64. Integers are subtracted first, or stamps since 1970 would be rounded."""
        if times.dtype.kind in "iu":
            return (times.astype(np.int64, copy=False) - self._origin).astype(FLOAT64)
        times = blocks.packed(times, FLOAT64)
        return times - self._origin if self._origin else times

    def __call__(self, new_times: ArrayLike, *, angular_velocity: bool = False) -> Any:
        """The orientations (..., 4) at times of any shape and order, with continuous signs.

        With `angular_velocity`, also that: (..., 3), parent frame, radians per unit of `times`.
        """
        wanted = as_array("new_times", new_times, ())
        method = _METHODS[self._method]
        kernel = method.motion if angular_velocity else method.orientation
        outputs = [np.empty(wanted.shape + row, self._dtype) for row in kernel.results]
        fixed = (False,) * len(kernel.kinds)
        compiler = kernel.compiler_for(self._dtype, fixed, wanted.size) if wanted.ndim else None
        run = kernel.runner(self._dtype, fixed, compiler, wanted.size)

        def work(block: tuple[int, Any]) -> None:
            first, index = block
            times = self._since_origin(wanted[index].ravel())
            beyond = self._beyond(times, wanted, first)
            if beyond is not None and self._outside == "hold":
                times = times.clip(self._times[0], self._times[-1])
            rows = self._rows_for(times, compiler)
            spans = self._spans.take(rows, mode="clip")
            fractions = (times - self._start_times.take(rows, mode="clip")) / spans
            flat = [table.take(rows, axis=0, mode="clip").ravel() for table in self._tables]
            numbers = (fractions, spans) if angular_velocity else (fractions,)
            flat += [x.astype(self._dtype, copy=False) for x in numbers]
            targets = [output[index].ravel() for output in outputs]
            run(len(rows), flat + targets)
            if beyond is not None and self._outside == "hold" and angular_velocity:
                targets[1].reshape(-1, 3)[beyond] = 0.0

        if wanted.size > _BLOCK_ROWS:
            blocks.for_each(
                work, blocks.cut(wanted.shape, _BLOCK_ROWS), wanted.size if compiler else 0
            )
        elif wanted.size:
            work((0, ...))
        return tuple(outputs) if angular_velocity else outputs[0]

    def _beyond(self, times: NDArray[Any], wanted: NDArray[Any], first: int) -> Any:
        """Which of a block's times lie outside the keyframes, or None. Raises if any is refused."""
        start, end = self._times[0], self._times[-1]
        if start <= times.min() and times.max() <= end:
            return None
        beyond = ~((start <= times) & (times <= end))
        is_outside = f"is outside the keyframes' times, {self._range[0]} to {self._range[1]}"
        faults = [(~np.isfinite(times), "is not finite")]
        if self._outside == "raise":
            faults.append((beyond, f"{is_outside} (outside='hold' or 'extrapolate' allows that)"))
        elif self._outside == "extrapolate":
            before, after = _FARTHEST_SPANS * self._spans[[0, -1]]
            far = (times < start - before) | (times > end + after)
            how_far = f"by more than {_FARTHEST_SPANS:,.0f} times the gap between the nearest two"
            faults.append((far, f"{is_outside}, {how_far}"))
        for bad, problem in faults:
            if bad.any():
                place = np.unravel_index(first + bad.argmax(), wanted.shape) if wanted.ndim else ()
                raise refusal("new_times", wanted, NUMBER, place, problem)
        return beyond

    def _rows_for(self, times: NDArray[Any], compiler: Any) -> NDArray[Any]:
        """Each time's row in the tables."""
        if search := compiler and compiler.build("search"):
            rows = np.empty(len(times), np.intp)
            search(self._times, times, rows)
            return rows
        # Times in order span few keyframes, and a search among only those is much shorter.
        first, last = self._times.searchsorted([times.min(), times.max()], side="right")
        return first + self._times[first:last].searchsorted(times, side="right")


def _spans(times: NDArray[Any], given: NDArray[Any]) -> NDArray[Any]:
    """The gaps between the keyframes' times. An error quotes the times as they were `given`."""
    if not np.isfinite(times).all():
        raise refusal("times", given, NUMBER, [np.isfinite(times).argmin()], "is not finite")
    spans = np.diff(times)
    if not (spans > 0).all():
        row = (spans > 0).argmin() + 1
        raise refusal(
            "times", given, NUMBER, [row], f"is not later than {given[row - 1]} before it"
        )
    usable = (spans >= _SHORTEST_SPAN) & (spans <= _LONGEST_SPAN)
    if not usable.all():
        problem = (
            "is too near or too far from the time before it "
            f"(the gap must be from {_SHORTEST_SPAN:g} to {_LONGEST_SPAN:g})"
        )
        raise refusal("times", given, NUMBER, [usable.argmin() + 1], problem)
    return spans


def resample(
    times: ArrayLike,
    quats: ArrayLike,
    new_times: ArrayLike,
    method: str = "slerp",
    *,
    outside: str = "raise",
    angular_velocity: bool = False,
) -> Any:
    """The orientations at `new_times` on a curve through the keyframes. See `Keyframes`.

    >>> resample([0, 2], [(0, 0, 0, 1), (0, 0, 1, 0)], [1]).round(6).tolist()
    [[0.0, 0.0, 0.707107, 0.707107]]
    """
    curve = Keyframes(times, quats, method, outside=outside)
    return curve(new_times, angular_velocity=angular_velocity)
