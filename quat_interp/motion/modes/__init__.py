"""The modes, which turn arriving targets into each channel's reference."""

from .mode import Arrival, Mode, Move
from .predict import PredictMode
from .slerp import SlerpMode
from .timed import TimedMode

MODES: dict[str, type[Mode]] = {"slerp": SlerpMode, "predict": PredictMode, "timed": TimedMode}

__all__ = ["MODES", "Arrival", "Mode", "Move", "TimedMode"]
