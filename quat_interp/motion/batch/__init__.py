"""Many bodies at once."""

from .front import Samples, SmootherBatch

__all__ = ["Samples", "SmootherBatch"]
