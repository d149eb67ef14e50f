"""Counts what the node refuses, and logs without flooding."""

import time
from collections import Counter
from typing import Any

_QUIET_SECONDS = 5.0
_OVER_AFTER_SECONDS = 60.0


class Journal:
    def __init__(self, logger: Any) -> None:
        self.logger = logger
        self.refused: Counter[str] = Counter()
        self._quiet_until: dict[str, float] = {}
        self._standing_until: dict[str, float] = {}

    def refuse(self, cause: str, what: str, reason: object) -> None:
        self.refused[cause] += 1
        if self._may_repeat(cause):
            self.logger.warning(f"Refused {what}: {reason} ({self.refused[cause]} so far)")

    def warn(self, kind: str, text: str) -> None:
        """Log `text`, unless another of its kind was logged in the last few seconds."""
        if self._may_repeat(kind):
            self.logger.warning(text)

    def update_standing(self, problems: dict[str, str]) -> None:
        """Log each lasting problem once, even if it comes and goes."""
        now = time.monotonic()
        for kind, text in problems.items():
            if now > self._standing_until.get(kind, 0.0):
                self.logger.warning(text)
            self._standing_until[kind] = now + _OVER_AFTER_SECONDS

    def _may_repeat(self, kind: str) -> bool:
        now = time.monotonic()
        if now < self._quiet_until.get(kind, 0.0):
            return False
        self._quiet_until[kind] = now + _QUIET_SECONDS
        return True
