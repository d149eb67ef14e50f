"""Quaternion algebra on one quaternion or broadcast arrays."""

from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._formulas import algebra as formulas
from ._formulas import ball
from ._formulas.algebra import unit
from ._kernels.arguments import as_array
from ._kernels.kernel import Kernel
from ._kernels.operations import dot, length
from ._kernels.signature import NUMBER, QUATERNION, ROTATION, VECTOR

_Q, _V = (4,), (3,)
# make_continuous reads each block twice, so the block should stay in the processor's cache.
_CONTINUITY_ROWS = 65536

_ADD = Kernel(formulas.add, _Q, a=QUATERNION, b=QUATERNION)
_SUBTRACT = Kernel(formulas.subtract, _Q, a=QUATERNION, b=QUATERNION)
_SCALE = Kernel(formulas.scale, _Q, q=QUATERNION, factor=NUMBER)
_MULTIPLY = Kernel(formulas.multiply, _Q, a=ROTATION, b=ROTATION)
_CONJUGATE = Kernel(formulas.conjugate, _Q, q=ROTATION)
_NORM = Kernel(length, (), q=QUATERNION)
_NORMALIZE = Kernel(unit, _Q, q=ROTATION)
_INVERSE = Kernel(formulas.inverse, _Q, q=ROTATION)
_ROTATE = Kernel(formulas.rotate, _V, q=ROTATION, v=VECTOR)
_DIFFERENCE = Kernel(lambda a, b: formulas.difference(unit(a), unit(b)), _Q, a=ROTATION, b=ROTATION)
_ANGLE = Kernel(lambda a, b: formulas.angle_between(unit(a), unit(b)), (), a=ROTATION, b=ROTATION)
_ROTVEC = Kernel(lambda a, b: formulas.rotvec_between(unit(a), unit(b)), _V, a=ROTATION, b=ROTATION)
_LOG = Kernel(formulas.log, _Q, q=ROTATION)
_EXP = Kernel(formulas.exp, _Q, q=QUATERNION)
_POWER = Kernel(formulas.power, _Q, q=ROTATION, exponent=NUMBER)
_INTEGRATE = {
    frame: Kernel(formula, _Q, q=ROTATION, angular_velocity=VECTOR, dt=NUMBER)
    for frame, formula in (("parent", formulas.integrate), ("body", formulas.integrate_in_body))
}
_ARC_SIGN = Kernel(formulas.arc_sign, (), a=ROTATION, b=ROTATION)
_CHECK = Kernel(lambda q: dot(q, q), (), quats=ROTATION)
_BALL_LOG = Kernel(ball.ball_log, _V, q=ROTATION)
_BALL_EXP = Kernel(ball.ball_exp, _Q, v=VECTOR)


def add(a: ArrayLike, b: ArrayLike) -> Any:
    """a + b, component by component. To compose rotations, `multiply`."""
    return _ADD.call(a, b)


def subtract(a: ArrayLike, b: ArrayLike) -> Any:
    """a - b, component by component. For the turn between orientations, see `difference`."""
    return _SUBTRACT.call(a, b)


def scale(q: ArrayLike, factor: ArrayLike) -> Any:
    """Each component times `factor`. To scale the angle, see `power`."""
    return _SCALE.call(q, factor)


def multiply(a: ArrayLike, b: ArrayLike) -> Any:
    """The Hamilton product, not normalised: multiply(world_from_arm, arm_from_tool)."""
    return _MULTIPLY.call(a, b)


def conjugate(q: ArrayLike) -> Any:
    """(-x, -y, -z, w): the opposite rotation."""
    return _CONJUGATE.call(q)


def norm(q: ArrayLike) -> Any:
    """The length of each quaternion, which may be zero."""
    return _NORM.call(q)


def normalize(q: ArrayLike) -> Any:
    """q at unit length. One that is already unit to within rounding comes back bit for bit."""
    return _NORMALIZE.call(q)


def inverse(q: ArrayLike) -> Any:
    """The quaternion whose product with q is the identity, whatever the length of q."""
    return _INVERSE.call(q)


def rotate(q: ArrayLike, v: ArrayLike) -> Any:
    """The vector v, shaped (..., 3), turned by q. Its length is kept even if q is not unit."""
    return _ROTATE.call(q, v)


def difference(a: ArrayLike, b: ArrayLike) -> Any:
    """The short turn d from a to b in the parent frame: multiply(d, a) is the orientation b."""
    return _DIFFERENCE.call(a, b)


def angle_between(a: ArrayLike, b: ArrayLike) -> Any:
    """The angle of the short turn from a to b, 0 to pi. Small angles keep all their digits."""
    return _ANGLE.call(a, b)


def rotvec_between(a: ArrayLike, b: ArrayLike) -> Any:
    """`difference` as a rotation vector. Divided by the time taken, it is the angular velocity."""
    return _ROTVEC.call(a, b)


def log(q: ArrayLike) -> Any:
    """The quaternion logarithm (axis * half angle, ln |q|). It tells q from -q; -1 gets axis x."""
    return _LOG.call(q)


def exp(q: ArrayLike) -> Any:
    """The quaternion exponential, the inverse of `log`."""
    return _EXP.call(q)


def power(q: ArrayLike, exponent: ArrayLike) -> Any:
    """exp(exponent * log(q)). With w < 0 that is a fraction of the long way round."""
    return _POWER.call(q, exponent)


def integrate(
    q: ArrayLike, angular_velocity: ArrayLike, dt: ArrayLike, *, frame: str = "parent"
) -> Any:
    """The orientation after turning for `dt` at a constant angular velocity; exact for any dt.

    `frame` says whose axes the velocity is in: "parent", or "body" as for a gyroscope.
    """
    if frame not in _INTEGRATE:
        raise ValueError(f"frame must be 'parent' or 'body', got {frame!r}")
    return _INTEGRATE[frame].call(q, angular_velocity, dt)


def make_continuous(quats: ArrayLike) -> Any:
    """The sequence (n, ..., 4) with signs chosen so that each is on the short arc from the last."""
    given = as_array("quats", quats, _Q)
    if given.ndim < 2:
        raise ValueError(f"quats must have shape (n, ..., 4), got {given.shape}")
    result = np.empty(given.shape, np.float32 if given.dtype.char == "f" else np.float64)
    step = max(1, _CONTINUITY_ROWS // max(1, prod(given.shape[1:-1])))
    try:
        _CHECK.call(given[:1])
        result[:1], sign = given[:1], result.dtype.type(1.0)
        for start in range(1, len(given), step):
            block = given[start : start + step]
            flips = _ARC_SIGN.call(given[start - 1 : start - 1 + len(block)], block) < 0
            signs = sign
            if flips.any():  # A row is negated if an odd number of flips comes before it.
                signs = sign - 2 * sign * np.logical_xor.accumulate(flips).astype(result.dtype)
                sign = signs[-1]
            _SCALE.on_arrays(block, signs, out=[result[start : start + step]])
    except ValueError:
        _CHECK.call(given)  # Names the row as the caller counts it.
        raise
    return result


def ball_log(q: ArrayLike) -> Any:
    """A fast float32 fit to to_rotvec(q) / pi, a point of the unit ball. Good to 1e-6 rad."""
    return _BALL_LOG.call(q)


def ball_exp(v: ArrayLike) -> Any:
    """A fast float32 fit to from_rotvec(pi * v), for |v| <= 1. Good to 1e-6 rad."""
    return _BALL_EXP.call(v)
