"""Rotation maths on plain floats or NumPy arrays."""

from . import floats
from ._formulas.interpolation import EASINGS
from .segment import NLERP_THRESHOLDS, Slerp

__all__ = ["EASINGS", "NLERP_THRESHOLDS", "Slerp", "floats"]
