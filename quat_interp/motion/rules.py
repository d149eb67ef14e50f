"""The settings that compiled code reads, as plain numbers."""

from dataclasses import dataclass

from ..compiling import Vector, clamp
from ..rotation import EASINGS
from ..rotation.segment import NLERP_THRESHOLDS
from ..settings import Settings

# Steering towards a goal acts once a tick, within these bounds: faster only costs time, and slower
# is too coarse to brake with.
SHORTEST_PIECE, LONGEST_PIECE = 0.001, 0.01
# A smooth reference is followed to micrometres with steps this long, for a fifth of the work.
_SHORTEST_FOLLOWING = 0.005


def easing_terms(easing: str) -> Vector:
    """The easing's coefficients of u to u**5."""
    return Vector((*EASINGS[easing][1:], 0.0, 0.0, 0.0, 0.0)[:5])


@dataclass(slots=True)
class Rules:
    """Times are in seconds."""

    predicts: bool
    is_timed: bool
    duration: float
    easing: Vector
    delay: float
    timeout: float
    smoothness: float
    has_limits: bool
    tick: float
    steering_time: float
    following_time: float
    rejects_outliers: bool
    outlier_time: float
    norm_tolerance: float
    max_distance: float
    is_float32: bool
    nlerp_threshold: float
    has_coarse_nlerp: bool
    renormalize_period: float
    renormalize_tolerance: float


def rules_for(settings: Settings) -> Rules:
    is_slerp, is_timed = settings.mode == "slerp", settings.mode == "timed"
    steering_time = clamp(1.0 / settings.rate, SHORTEST_PIECE, LONGEST_PIECE)
    threshold = settings.nlerp_threshold
    return Rules(
        predicts=settings.mode == "predict",
        is_timed=is_timed,
        duration=settings.duration if is_slerp else 0.0,
        easing=easing_terms(settings.easing if is_slerp else "linear"),
        delay=(settings.delay or 0.0) if is_timed else 0.0,
        timeout=settings.timeout,
        smoothness=settings.smoothness,
        has_limits=settings.limits,
        tick=1.0 / settings.rate,
        steering_time=steering_time,
        following_time=max(steering_time, _SHORTEST_FOLLOWING),
        rejects_outliers=settings.reject_outliers,
        outlier_time=settings.outlier_time,
        norm_tolerance=settings.input_norm_tolerance,
        max_distance=settings.max_target_distance,
        is_float32=settings.precision == "float32",
        nlerp_threshold=NLERP_THRESHOLDS[settings.precision] if threshold is None else threshold,
        has_coarse_nlerp=threshold is not None,
        renormalize_period=float(settings.renormalize_period or "inf"),
        renormalize_tolerance=settings.renormalize_tolerance,
    )
