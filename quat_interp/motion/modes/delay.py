"""How late `timed` plays a stream."""

from collections import deque

_MARGIN = 1.05


class Delay:
    """The `delay` setting, or else the least that has the pose after next here in time.

    Play needs that pose as it leaves each one, to pass through the next smoothly. A change of
    delay stretches time, so within a stream it changes seldom and gently.
    """

    def __init__(self) -> None:
        self.ns = 0
        self._times: deque[int] = deque(maxlen=2)
        self._needs: deque[int] = deque(maxlen=64)

    def update(self, now_ns: int, time_ns: int, setting: float | None) -> None:
        """Take a target for `time_ns` that arrived at `now_ns`."""
        times, needs = self._times, self._needs
        if times and time_ns <= times[-1]:
            return
        gap_ns = time_ns - times[-1] if times else 0
        if times:
            needs.append(now_ns - (times[0] if len(times) == 2 else times[0] - gap_ns))
        times.append(time_ns)
        need_ns = max(0, *needs) if needs and setting is None else 0
        wanted_ns = round(_MARGIN * need_ns if setting is None else setting * 1e9)
        if len(needs) <= 1:
            self.ns = wanted_ns
        elif setting is not None or need_ns > self.ns:
            self.ns += min(max(wanted_ns - self.ns, -gap_ns // 4), gap_ns // 4)
        elif wanted_ns < 0.9 * self.ns:
            self.ns -= min(self.ns - wanted_ns, gap_ns // 20)
