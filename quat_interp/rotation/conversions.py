"""To and from the other ways of writing a rotation."""

from functools import cache
from math import pi
from typing import Any

from numpy.typing import ArrayLike

from ._formulas import algebra, euler, matrices
from ._formulas.algebra import scale, unit
from ._kernels.kernel import Kernel
from ._kernels.signature import AXIS, MATRIX, NUMBER, ROTATION, TWO_VECTORS, VECTOR

_Q, _V = (4,), (3,)

_TO_WXYZ = Kernel(lambda q: (q[3], *q[:3]), _Q, q=ROTATION)
_FROM_WXYZ = Kernel(lambda wxyz: (*wxyz[1:], wxyz[0]), _Q, wxyz=ROTATION)
_TO_MATRIX = Kernel(matrices.to_matrix, (3, 3), q=ROTATION)
_FROM_MATRIX = Kernel(matrices.from_matrix, _Q, matrix=MATRIX)
_TO_ROTVEC = Kernel(lambda q: algebra.to_rotvec(unit(q)), _V, q=ROTATION)
_FROM_ROTVEC = Kernel(algebra.from_rotvec, _Q, rotvec=VECTOR)
_TO_AXIS_ANGLE = Kernel(algebra.to_axis_angle, _V, (), q=ROTATION)
_FROM_AXIS_ANGLE = Kernel(algebra.from_axis_angle, _Q, axis=AXIS, angle=NUMBER)


def to_wxyz(q: ArrayLike) -> Any:
    """The same numbers with w first, as Eigen's constructor, MuJoCo and EuRoC have them."""
    return _TO_WXYZ.call(q)


def from_wxyz(wxyz: ArrayLike) -> Any:
    """The same numbers with w last, as every other function here takes them."""
    return _FROM_WXYZ.call(wxyz)


def to_matrix(q: ArrayLike) -> Any:
    """The matrix m, shaped (..., 3, 3), for which m @ v is rotate(q, v)."""
    return _TO_MATRIX.call(q)


def from_matrix(matrix: ArrayLike) -> Any:
    """The unit quaternion, with w >= 0, of a matrix shaped (..., 3, 3).

    A rounded matrix gives the rotation nearest to it. A reflection, or a matrix that scales or
    shears by more than a few percent, raises ValueError.
    """
    return _FROM_MATRIX.call(matrix)


@cache
def _6d_kernels(layout: str) -> tuple[Kernel, Kernel]:
    if layout not in ("columns", "rows"):
        raise ValueError(f"layout must be 'columns' or 'rows', got {layout!r}")
    part = layout.removesuffix("s")
    return (
        Kernel(lambda q: matrices.to_6d(q, part), (6,), q=ROTATION),
        Kernel(lambda rot6d: matrices.from_6d(rot6d, part), _Q, rot6d=TWO_VECTORS),
    )


def to_6d(q: ArrayLike, *, layout: str = "columns") -> Any:
    """The first column of `to_matrix(q)` and then the second, shaped (..., 6). See `from_6d`."""
    return _6d_kernels(layout)[0].call(q)


def from_6d(rot6d: ArrayLike, *, layout: str = "columns") -> Any:
    """The unit quaternion, with w >= 0, of a matrix's first column followed by its second.

    The two need not be unit or perpendicular: the first keeps its direction, and the second only
    picks the plane. Zero or parallel ones raise ValueError. PyTorch3D, Diffusion Policy and UMI
    store the first two rows instead: give `layout="rows"`, or you get the inverse rotation.
    """
    return _6d_kernels(layout)[1].call(rot6d)


def to_rotvec(q: ArrayLike) -> Any:
    """Axis times angle, with the angle from 0 to pi."""
    return _TO_ROTVEC.call(q)


def from_rotvec(rotvec: ArrayLike) -> Any:
    """The turn about `rotvec`, shaped (..., 3), by its length in radians."""
    return _FROM_ROTVEC.call(rotvec)


def to_axis_angle(q: ArrayLike) -> Any:
    """(unit axis, angle from 0 to pi). The identity gets the x axis."""
    return _TO_AXIS_ANGLE.call(q)


def from_axis_angle(axis: ArrayLike, angle: ArrayLike) -> Any:
    """The turn by `angle` radians about `axis`, which may have any length but zero."""
    return _FROM_AXIS_ANGLE.call(axis, angle)


@cache
def _euler_kernels(sequence: str, degrees: bool) -> tuple[Kernel, Kernel]:
    if sequence not in euler.SEQUENCES:
        raise ValueError(
            "sequence must be three of x, y, z (fixed axes) or of X, Y, Z (the body's axes), "
            f"with no axis twice in a row, got {sequence!r}"
        )

    def to_euler(q: Any) -> Any:
        angles = euler.to_euler(q, sequence)
        return scale(angles, 180.0 / pi) if degrees else angles

    def from_euler(angles: Any) -> Any:
        return euler.from_euler(scale(angles, pi / 180.0) if degrees else angles, sequence)

    return Kernel(to_euler, _V, q=ROTATION), Kernel(from_euler, _Q, angles=VECTOR)


def to_euler(q: ArrayLike, sequence: str = "xyz", *, degrees: bool = False) -> Any:
    """Three angles in the order of `sequence`; by default roll, pitch and yaw as ROS has them.

    Lower case turns about the fixed axes (extrinsic), upper case about the body's (intrinsic).
    The outer angles lie in [-pi, pi]; the middle one in [-pi/2, pi/2], or in [0, pi] if the
    sequence ends on its first axis. At gimbal lock, roll (the first fixed or the last body angle)
    is zero.
    """
    return _euler_kernels(sequence, degrees)[0].call(q)


def from_euler(angles: ArrayLike, sequence: str = "xyz", *, degrees: bool = False) -> Any:
    """The rotation with these angles, shaped (..., 3). See `to_euler` for `sequence`."""
    return _euler_kernels(sequence, degrees)[1].call(angles)
