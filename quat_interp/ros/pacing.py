"""Decides which moments are ticks, and which ticks also carry /tf."""

_NEVER_NS = 2**63  # Later than any time, so that the next tick finds the clock has gone back.


class Pacer:
    """Ticks on a fixed grid. Missed ones are skipped, never made up in a burst."""

    def __init__(self, rate: float, tf_rate: float) -> None:
        self.ticks = 0
        self.missed = 0
        self.deadline_ns = 0
        self.tf_due = False
        self._last_ns = _NEVER_NS
        self._tf_owed = 1.0
        self.set_rates(rate, tf_rate)

    def set_rates(self, rate: float, tf_rate: float) -> None:
        self.period_ns = round(1e9 / rate)
        self._tf_share = min(tf_rate / rate, 1.0)
        self.deadline_ns = min(self.deadline_ns, self._last_ns + self.period_ns)

    def restart(self) -> None:
        """Begin a new grid at the next tick, since time now comes from another clock."""
        self._last_ns, self.deadline_ns = _NEVER_NS, 0

    def tick(self, now_ns: int, simulated: bool) -> bool:
        """Whether `now_ns` is a tick. No two in a row have the same time."""
        period_ns, elapsed_ns = self.period_ns, now_ns - self._last_ns
        margin_ns = period_ns // 4
        # Simulated time comes in steps: one that falls just short is nearer than the next.
        reached_ns = now_ns + margin_ns if simulated else now_ns
        if elapsed_ns < 0:
            self.deadline_ns, self._tf_owed, elapsed_ns = now_ns, 1.0, 0
        elif reached_ns < self.deadline_ns or elapsed_ns == 0:
            return False
        skipped = (now_ns + margin_ns - self.deadline_ns) // period_ns
        self.deadline_ns += (skipped + 1) * period_ns
        self._last_ns = now_ns
        self.ticks += 1
        if skipped and not simulated:
            self.missed += skipped

        share = self._tf_share
        if 0.0 < share < 1.0:
            self._tf_owed += share * elapsed_ns / period_ns
            self.tf_due = self._tf_owed >= 1.0 - share / 2
            if self.tf_due:
                self._tf_owed = min(self._tf_owed - 1.0, 0.5)
        else:
            self.tf_due = share == 1.0
        return True
