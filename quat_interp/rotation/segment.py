"""The precomputed slerp segment."""

from collections.abc import Sequence
from math import cos
from typing import Any

import numpy as np

from ._formulas import interpolation as formulas
from ._kernels.scalar import on_scalars
from .floats import Quaternion

# nlerp strays from slerp by 0.032 arc**3 rad: at these dot products, under a thirtieth of eps.
NLERP_THRESHOLDS = {"float64": 1.0 - 1e-11, "float32": 1.0 - 1e-5}

_Q = (4,)
_FORMS = {
    name: (
        on_scalars(formulas.segment, np.dtype(name), a=_Q, b=_Q),
        on_scalars(formulas.along_arc, np.dtype(name), start=_Q, end=_Q, arc=(), sine=(), t=()),
        on_scalars(formulas.along_chord, np.dtype(name), start=_Q, end=_Q, t=()),
    )
    for name in NLERP_THRESHOLDS
}


class Slerp:
    """The short arc from q0 to q1, worked out once and then called with fractions."""

    def __init__(
        self,
        q0: Sequence[float],
        q1: Sequence[float],
        *,
        nlerp_threshold: float | None = None,
        dtype: Any = None,
    ) -> None:
        name = "float64" if dtype is None else np.dtype(dtype).name
        self._single = name == "float32"
        prepare, self._arc, self._chord = _FORMS[name]
        real = np.float32 if self._single else float
        self._terms = prepare(tuple(map(real, q0)), tuple(map(real, q1)))
        self.start: Quaternion = tuple(map(float, self._terms[0]))  # type: ignore[assignment]
        self.end: Quaternion = tuple(map(float, self._terms[1]))  # type: ignore[assignment]
        self.angle = float(self._terms[2])
        if nlerp_threshold is None:
            nlerp_threshold = NLERP_THRESHOLDS[name]
        self.uses_nlerp = cos(0.5 * self.angle) > nlerp_threshold

    def __call__(self, t: float) -> Any:
        start, end, _, arc, sine = self._terms
        at = np.float32(t) if self._single else t
        q = self._chord(start, end, at) if self.uses_nlerp else self._arc(start, end, arc, sine, at)
        return tuple(map(float, q)) if self._single else q
