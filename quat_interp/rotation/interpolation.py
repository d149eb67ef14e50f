"""Interpolation between two orientations."""

from functools import cache
from typing import Any

from numpy.typing import ArrayLike

from ._formulas import curves
from ._formulas import interpolation as formulas
from ._formulas.algebra import align, unit
from ._kernels.kernel import Kernel
from ._kernels.signature import MATRIX, NUMBER, ROTATION

_Q = (4,)


def _squad(q0: Any, control0: Any, control1: Any, q1: Any, t: Any) -> Any:
    start = unit(q0)
    end = align(unit(q1), start)
    first, second = align(unit(control0), start), align(unit(control1), end)
    steps = curves.unwrapped_between(start, end), curves.unwrapped_between(first, second)
    return curves.squad(start, steps[0], first, steps[1], t)[0]


_SLERP = Kernel(formulas.slerp, _Q, q0=ROTATION, q1=ROTATION, t=NUMBER)
_NLERP = Kernel(formulas.nlerp, _Q, q0=ROTATION, q1=ROTATION, t=NUMBER)
_SLERP_MATRIX = Kernel(formulas.slerp_matrix, (3, 3), m0=MATRIX, m1=MATRIX, t=NUMBER)
_SQUAD = Kernel(
    _squad, _Q, q0=ROTATION, control0=ROTATION, control1=ROTATION, q1=ROTATION, t=NUMBER
)


@cache
def _slerp_with(easing: str, long_arc: bool, keep_level: bool) -> Kernel:
    if easing not in formulas.EASINGS:
        raise ValueError(f"easing must be one of {', '.join(formulas.EASINGS)}, got {easing!r}")
    if long_arc and keep_level:
        raise ValueError("long_arc and keep_level are different paths: choose one")
    path = formulas.slerp
    if keep_level:
        path = formulas.level_slerp
    elif long_arc:
        path = formulas.long_slerp

    def eased_slerp(q0: Any, q1: Any, t: Any) -> Any:
        return path(q0, q1, formulas.ease(t, easing))

    return Kernel(eased_slerp, _Q, q0=ROTATION, q1=ROTATION, t=NUMBER)


def slerp(
    q0: ArrayLike,
    q1: ArrayLike,
    t: ArrayLike,
    *,
    easing: str = "linear",
    long_arc: bool = False,
    keep_level: bool = False,
) -> Any:
    """The orientation a fraction t of the way from q0 to q1, on the short arc at constant speed.

    The ends are normalised, and the result has the sign of q0. Outside 0 to 1 the turn carries on.
    `easing` "smoothstep" or "min_jerk" starts and ends at rest, and stays at the ends outside.
    `long_arc` goes the other way round (equal ends stay put). `keep_level` moves roll, pitch and
    yaw evenly instead, so that a camera that is level at both ends stays level.

    >>> [round(x, 6) for x in slerp((0, 0, 0, 1), (0, 0, 1, 0), 0.5)]
    [0.0, 0.0, 0.707107, 0.707107]
    """
    if long_arc or keep_level or easing != "linear":
        return _slerp_with(easing, long_arc, keep_level).call(q0, q1, t)
    return _SLERP.call(q0, q1, t)


def nlerp(q0: ArrayLike, q1: ArrayLike, t: ArrayLike) -> Any:
    """The normalised straight blend: slerp's path, but faster in the middle than at the ends."""
    return _NLERP.call(q0, q1, t)


def slerp_matrix(m0: ArrayLike, m1: ArrayLike, t: ArrayLike) -> Any:
    """Slerp of rotation matrices shaped (..., 3, 3): exp(t log(m1 m0^T)) m0."""
    return _SLERP_MATRIX.call(m0, m1, t)


def squad(
    q0: ArrayLike, control0: ArrayLike, control1: ArrayLike, q1: ArrayLike, t: ArrayLike
) -> Any:
    """One span of Shoemake's curve from q0 to q1, drawn towards two control orientations.

    `resample(..., method="squad")` chooses the controls for a sequence of keyframes.
    """
    return _SQUAD.call(q0, control0, control1, q1, t)
