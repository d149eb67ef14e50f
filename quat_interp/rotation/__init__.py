"""Rotation maths on plain floats or NumPy arrays.

Quaternions are x, y, z, w (Hamilton, active) and angles are radians. Tuples or lists of numbers
give tuples; arrays shaped (..., 4) broadcast and keep float32 or float64. Bad input raises a
ValueError that names the argument and the row. At exactly 180 degrees both arcs are equally short,
and the signs given decide: from the identity, (0, 0, 1, 0) is reached about +z and its negative
about -z.
"""

from . import floats
from ._formulas.euler import SEQUENCES as EULER_SEQUENCES
from ._formulas.interpolation import EASINGS
from ._kernels.backend import BackendError, use_backend
from .algebra import (
    add,
    angle_between,
    ball_exp,
    ball_log,
    conjugate,
    difference,
    exp,
    integrate,
    inverse,
    log,
    make_continuous,
    multiply,
    norm,
    normalize,
    power,
    rotate,
    rotvec_between,
    scale,
    subtract,
)
from .conversions import (
    from_6d,
    from_axis_angle,
    from_euler,
    from_matrix,
    from_rotvec,
    from_wxyz,
    to_6d,
    to_axis_angle,
    to_euler,
    to_matrix,
    to_rotvec,
    to_wxyz,
)
from .interpolation import nlerp, slerp, slerp_matrix, squad
from .keyframes import METHODS, Keyframes, resample
from .segment import NLERP_THRESHOLDS, Slerp

__all__ = [
    "EASINGS",
    "EULER_SEQUENCES",
    "METHODS",
    "NLERP_THRESHOLDS",
    "BackendError",
    "Keyframes",
    "Slerp",
    "add",
    "angle_between",
    "ball_exp",
    "ball_log",
    "conjugate",
    "difference",
    "exp",
    "floats",
    "from_6d",
    "from_axis_angle",
    "from_euler",
    "from_matrix",
    "from_rotvec",
    "from_wxyz",
    "integrate",
    "inverse",
    "log",
    "make_continuous",
    "multiply",
    "nlerp",
    "norm",
    "normalize",
    "power",
    "resample",
    "rotate",
    "rotvec_between",
    "scale",
    "slerp",
    "slerp_matrix",
    "squad",
    "subtract",
    "to_6d",
    "to_axis_angle",
    "to_euler",
    "to_matrix",
    "to_rotvec",
    "to_wxyz",
    "use_backend",
]
