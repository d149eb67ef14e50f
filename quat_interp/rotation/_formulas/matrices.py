"""Rotation matrices, as three rows."""

from collections.abc import Sequence

from .._kernels.operations import dot, select, sqrt
from .._kernels.signature import LARGEST_SQUARE
from .._kernels.tracing import Value, Vector, require
from .algebra import cross, normalize, scale, short_arc_sign

Matrix = Sequence[Vector]

# On the Frobenius norm of m m^T - I. Rounding to two decimals stays well inside it.
_ORTHOGONALITY_TOLERANCE = 0.1
# The sine of the angle between two vectors. Rounding parallel ones to float32, as a network does,
# leaves up to a tenth of this, and what is left would choose the rotation.
_PARALLEL_BELOW = 1e-6


def to_matrix(q: Vector) -> Matrix:
    x, y, z, w = q
    twice_x, twice_y, twice_z = scale(q[:3], 2.0 / dot(q, q))
    xx, yy, zz = twice_x * x, twice_y * y, twice_z * z
    xy, yz, zx = twice_x * y, twice_y * z, twice_z * x
    xw, yw, zw = twice_x * w, twice_y * w, twice_z * w
    return (
        (1.0 - (yy + zz), xy - zw, zx + yw),
        (xy + zw, 1.0 - (zz + xx), yz - xw),
        (zx - yw, yz + xw, 1.0 - (xx + yy)),
    )


def _require_rotation(m: Matrix, argument: str) -> None:
    stretch = [dot(row, row) - 1.0 for row in m]
    shear = [dot(m[0], m[1]), dot(m[1], m[2]), dot(m[2], m[0])]
    require(
        dot(stretch, stretch) + 2.0 * dot(shear, shear) <= _ORTHOGONALITY_TOLERANCE**2,
        argument,
        "is not a rotation (its rows are not perpendicular unit vectors)",
    )
    require(dot(m[0], cross(m[1], m[2])) > 0.0, argument, "is a reflection, not a rotation")


def _larger(a: tuple[Value, Vector], b: tuple[Value, Vector]) -> tuple[Value, Vector]:
    first = a[0] > b[0]
    return select(first, a[0], b[0]), [
        select(first, *pair) for pair in zip(a[1], b[1], strict=True)
    ]


def from_matrix(m: Matrix, argument: str = "matrix") -> Vector:
    _require_rotation(m, argument)
    return _quaternion_of(m)


def _quaternion_of(m: Matrix) -> Vector:
    """Shepperd's method: of the rows of 4 q q^T, take the one with the largest diagonal entry."""
    xy, yz, zx = m[0][1] + m[1][0], m[1][2] + m[2][1], m[2][0] + m[0][2]
    xw, yw, zw = m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1]
    outer = (
        ((1.0 - m[2][2]) + (m[0][0] - m[1][1]), xy, zx, xw),
        (xy, (1.0 - m[2][2]) - (m[0][0] - m[1][1]), yz, yw),
        (zx, yz, (1.0 + m[2][2]) - (m[0][0] + m[1][1]), zw),
        (xw, yw, zw, (1.0 + m[2][2]) + (m[0][0] + m[1][1])),
    )
    x, y, z, w = ((row[i], row) for i, row in enumerate(outer))
    _, guess = _larger(_larger(x, y), _larger(z, w))
    # The nearest rotation to a rounded matrix is the top eigenvector of `outer`. One step of power
    # iteration squares the distance to it, so the result does not jump where the choice changes.
    q = [dot(row, guess) for row in outer]
    size = sqrt(dot(q, q))
    q = [part / size for part in q]
    return scale(q, short_arc_sign(q[3]))


def _transposed(m: Matrix) -> Matrix:
    return list(zip(*m, strict=True))


def to_6d(q: Vector, part: str) -> Vector:
    """The matrix's first "column" or "row", then its second."""
    m = to_matrix(q)
    first, second, _ = _transposed(m) if part == "column" else m
    return (*first, *second)


def from_6d(rot6d: Vector, part: str) -> Vector:
    """Gram-Schmidt, after Zhou et al. (2019): the first vector keeps its direction."""
    smallest = 1.0 / LARGEST_SQUARE[rot6d[0].trace.dtype.name]
    for which, v in ("first", rot6d[:3]), ("second", rot6d[3:]):
        require(dot(v, v) >= smallest, "rot6d", f"has a {which} {part} that is zero or too small")
    x = normalize(rot6d[:3])
    normal = cross(x, normalize(rot6d[3:]))
    require(dot(normal, normal) >= _PARALLEL_BELOW**2, "rot6d", f"has parallel {part}s")
    # For nearly parallel vectors, rounding tilts `normal`. Two more products square the axes up.
    y = normalize(cross(normal, x))
    axes = x, y, cross(x, y)
    return _quaternion_of(_transposed(axes) if part == "column" else axes)
