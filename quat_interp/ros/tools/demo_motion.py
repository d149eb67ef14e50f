"""What the demo publishes, free of ROS: a built-in motion or a recording."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ...rotation import floats
from ...settings import Setting
from ...settings.values import number

if TYPE_CHECKING:
    from ...recordings import Recording

DEMO_RATE = Setting("demo_rate", 10.0, number(0.01, 10000), "Hz", "Rate of the demo's targets")


class DemoTarget(NamedTuple):
    """A pose, and when it held, counted from the start of the demo."""

    time_ns: int
    orientation: Sequence[float]
    position: Sequence[float] | None


class BuiltInMotion:
    """A nodding turn along a figure of eight, inside the default limits.

    It turns for ever, so the quaternion passes through 180° and changes sign.
    """

    duration_ns = math.inf

    def at(self, time_ns: int) -> DemoTarget:
        t = time_ns * 1e-9
        tilt = floats.from_rotvec((0.6 * math.sin(1.1 * t), 0.5 * math.sin(0.7 * t), 0.0))
        position = (0.4 * math.sin(0.6 * t), 0.2 * math.sin(1.2 * t), 0.4 + 0.1 * math.sin(0.9 * t))
        return DemoTarget(time_ns, floats.turn(tilt, (0.0, 0.0, 0.7 * t)), position)


class Playback:
    """A recording's newest row at any time. Nothing is made up, so a dropout stays one."""

    def __init__(self, recording: "Recording") -> None:
        self._recording = recording
        self._times_ns = recording.stamps_ns - recording.stamps_ns[0]
        self.duration_ns = int(self._times_ns[-1])

    def at(self, time_ns: int) -> DemoTarget:
        row = int(self._times_ns.searchsorted(time_ns, side="right")) - 1
        positions = self._recording.positions
        return DemoTarget(
            int(self._times_ns[row]),
            self._recording.orientations[row].tolist(),
            None if positions is None else positions[row].tolist(),
        )
