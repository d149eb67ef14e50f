"""The precomputed slerp segment."""

from collections.abc import Callable
from functools import cache
from math import cos
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._formulas import interpolation as formulas
from ._kernels.arguments import as_array
from ._kernels.dialects import FLOATS
from ._kernels.kernel import Kernel
from ._kernels.scalar import on_scalars, statements
from ._kernels.signature import NUMBER, ROTATION, unchecked
from ._kernels.source import define, indented, load
from ._kernels.tracing import Trace
from .floats import Quaternion

# nlerp strays from slerp by 0.032 arc**3 rad, where the ends' dot product is cos(arc). At these dot
# products that is under a thirtieth of eps.
NLERP_THRESHOLDS = {"float64": 1.0 - 1e-11, "float32": 1.0 - 1e-5}

_Q = (4,)
_TERMS = 4 + 4 + 3  # The start, the end and the weights' terms, in one tuple.
_NUMBERS = (float, int, np.floating, np.integer)

_PREPARE = Kernel(formulas.segment, _Q, _Q, (), (3,), q0=ROTATION, q1=ROTATION)
_EVALUATE = Kernel(
    formulas.along_segment,
    _Q,
    start=unchecked(4),
    end=unchecked(4),
    terms=unchecked(3),
    uses_nlerp=unchecked(),
    t=NUMBER,
)


def _arc(terms: Any, t: Any) -> Any:
    return formulas.along_arc(terms[:4], terms[4:8], terms[8:], t)


def _chord(terms: Any, t: Any) -> Any:
    return formulas.along_chord(terms[:4], terms[4:8], t)


@cache
def _evaluator(precision: str, uses_nlerp: bool) -> Any:
    """A function of (start, end and weights' terms in one tuple; t) that gives Python floats."""
    function = on_scalars(
        _chord if uses_nlerp else _arc, np.dtype(precision), terms=(_TERMS,), t=()
    )
    if precision == "float64":
        return function
    return lambda terms, t: tuple(map(float, function(terms, np.float32(t))))


def _inlined_call() -> Callable[..., Any]:
    """`Slerp.__call__`, with slerp in float64 written into it to spare a second Python call."""
    trace = Trace(FLOATS, np.float64)
    body = [
        "if type(arg1) is float and arg1 >= 0.0 and arg1 <= 1.0 and self._is_inlined:",
        "    arg0 = self._terms",
        *indented(statements(trace, _arc, [(_TERMS,), ()])),
        "return self._evaluate(arg1)",
    ]
    call = load(define(trace, ["self", "arg1"], body, known_as=["self", "t"]), "__call__")
    call.__doc__ = "The orientation at fraction t: floats for a number, an array for an array."
    return call


@cache
def _prepare_in_float32() -> Any:
    return on_scalars(formulas.segment, np.float32, q0=_Q, q1=_Q)


class Slerp:
    """The short arc from q0 to q1, worked out once and then called with fractions.

    `start` and `end` are the unit ends, `end` with the sign that is nearer `start`; `angle` is the
    turn between them in radians. Where their dot product exceeds `nlerp_threshold`, nlerp stands
    in (`uses_nlerp`); the default costs no accuracy. `dtype` is the precision to compute in, by
    default that of the ends. The ends may be arrays, and then so are these attributes.

    >>> segment = Slerp((0, 0, 0, 1), (0, 0, 1, 0))
    >>> [round(x, 6) for x in segment(0.5)]
    [0.0, 0.0, 0.707107, 0.707107]
    """

    __slots__ = (
        "_at_one_fraction",
        "_is_inlined",
        "_precision",
        "_prepared",
        "_terms",
        "_threshold",
        "angle",
        "end",
        "start",
        "uses_nlerp",
    )

    def __init__(
        self,
        q0: ArrayLike,
        q1: ArrayLike,
        *,
        nlerp_threshold: float | None = None,
        dtype: Any = None,
    ) -> None:
        terms = _PREPARE.call(q0, q1)
        plain = type(terms[0]) is tuple
        if dtype is None:
            dtype = "float64" if plain else terms[0].dtype
        precision = self._precision = _precision(dtype)
        if nlerp_threshold is None:
            nlerp_threshold = NLERP_THRESHOLDS[precision]
        elif not 0.0 <= nlerp_threshold <= 1.0:
            raise ValueError(f"nlerp_threshold must be from 0 to 1, got {nlerp_threshold}")
        self._threshold, self._is_inlined = nlerp_threshold, False
        self._terms: Any
        self.start: Any
        self.end: Any
        self.angle: Any
        self.uses_nlerp: Any
        self._at_one_fraction: Any
        if not plain and terms[0].ndim > 1:  # Many pairs of ends.
            if terms[0].dtype != precision:
                terms = _PREPARE.call(np.asarray(q0, precision), np.asarray(q1, precision))
            self._prepared = terms
            self.start, self.end, self.angle = terms[:3]
            self.uses_nlerp = np.cos(0.5 * self.angle) > nlerp_threshold
            self._at_one_fraction = None
            return
        if precision == "float32":
            terms = _prepare_in_float32()(*np.array(terms[:2], np.float32))
        elif not plain:
            terms = _PREPARE.call(*(tuple(map(float, end)) for end in terms[:2]))
        start, end, angle, of_weights = self._prepared = terms
        self._terms = (*start, *end, *of_weights)
        if precision == "float32":
            start, end, angle = tuple(map(float, start)), tuple(map(float, end)), float(angle)
        self.start, self.end, self.angle = start, end, angle
        self.uses_nlerp = cos(0.5 * angle) > nlerp_threshold
        self._at_one_fraction = _evaluator(precision, self.uses_nlerp)
        self._is_inlined = precision == "float64" and not self.uses_nlerp

    __call__ = _inlined_call()

    def _evaluate(self, t: Any) -> Any:
        if (at := self._at_one_fraction) and isinstance(t, _NUMBERS):
            if 0.0 <= t <= 1.0:
                return at(self._terms, float(t))
            return tuple(self._on_arrays(t).tolist())
        return self._on_arrays(t)

    def _on_arrays(self, t: Any) -> Any:
        start, end, _, of_weights = (np.asarray(x, self._precision) for x in self._prepared)
        return _EVALUATE.call(
            start, end, of_weights, np.asarray(self.uses_nlerp, self._precision), t
        )

    def table(self, fractions: int | ArrayLike) -> tuple[Quaternion, ...]:
        """The orientations at a fixed set of fractions, as tuples that a loop need only index.

        A whole number n stands for n evenly spaced fractions, both ends included.
        """
        if isinstance(fractions, int | np.integer):
            if fractions < 2:
                raise ValueError(f"fractions must be at least 2, for the two ends, got {fractions}")
            fractions = np.linspace(0.0, 1.0, fractions)
        listed = as_array("fractions", fractions, ())
        if listed.ndim != 1:
            raise ValueError(f"fractions must be a count or have shape (n,), got {listed.shape}")
        return tuple(map(self, listed.tolist()))

    def __reduce__(self) -> tuple[Any, ...]:
        """Generated functions do not pickle, so rebuild from the ends."""
        return _rebuild, (self.start, self.end, self._threshold, self._precision)

    def __repr__(self) -> str:
        return f"Slerp({self.start}, {self.end})"


def _rebuild(start: Any, end: Any, nlerp_threshold: float, precision: str) -> Slerp:
    return Slerp(start, end, nlerp_threshold=nlerp_threshold, dtype=precision)


@cache
def _precision(dtype: Any) -> str:
    name = np.dtype(dtype).name
    if name not in NLERP_THRESHOLDS:
        raise ValueError(f"dtype must be float32 or float64, got {name}")
    return name
