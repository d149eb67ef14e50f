"""One rotation at a time with no checks, for control loops.

Tuples of Python floats in and out, quaternions as x, y, z, w. The caller vouches that they are
finite and of unit length (`normalize` needs only a length that is not zero).
"""

from collections.abc import Callable, Sequence

from ._formulas import algebra
from ._kernels.scalar import on_scalars

Floats = Sequence[float]
Quaternion = tuple[float, float, float, float]
Vector3 = tuple[float, float, float]

_Q, _V = (4,), (3,)

multiply: Callable[[Floats, Floats], Quaternion] = on_scalars(algebra.multiply, a=_Q, b=_Q)
conjugate: Callable[[Floats], Quaternion] = on_scalars(algebra.conjugate, q=_Q)
normalize: Callable[[Floats], Quaternion] = on_scalars(algebra.normalize, q=_Q)
rotate: Callable[[Floats, Floats], Vector3] = on_scalars(algebra.rotate, q=_Q, v=_V)
from_rotvec: Callable[[Floats], Quaternion] = on_scalars(algebra.from_rotvec, v=_V)
to_rotvec: Callable[[Floats], Vector3] = on_scalars(algebra.to_rotvec, q=_Q)
angle_between: Callable[[Floats, Floats], float] = on_scalars(algebra.angle_between, a=_Q, b=_Q)
rotvec_between: Callable[[Floats, Floats], Vector3] = on_scalars(algebra.rotvec_between, a=_Q, b=_Q)
turn: Callable[[Floats, Floats], Quaternion] = on_scalars(algebra.turn, q=_Q, r=_V)
