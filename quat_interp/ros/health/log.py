"""Counts what the node refuses, and logs without flooding."""

import time
from collections import Counter
from typing import Any

_QUIET_SECONDS = 5.0  # Between two lines of one kind.
_OVER_AFTER_SECONDS = 60.0  # A problem that was absent this long is logged again.


class ThrottledLog:
    def __init__(self, logger: Any) -> None:
        self.logger = logger
        self.refused: Counter[str] = Counter()
        self._incidents: dict[str, str] = {}
        self._quiet_until: dict[str, float] = {}
        self._known_until: dict[str, float] = {}

    def refuse(self, cause: str, what: str, reason: object) -> None:
        self.refused[cause] += 1
        if self._may_repeat(cause):
            self.logger.warning(f"Refused {what}: {reason} ({self.refused[cause]} so far)")

    def warn(self, kind: str, text: str) -> bool:
        """Log `text` and return true, unless one of its kind was logged a few seconds ago."""
        if is_logged := self._may_repeat(kind):
            self.logger.warning(text)
        return is_logged

    def incident(self, kind: str, text: str) -> None:
        """Keep `text` for the next diagnostics, which would miss a problem that passes."""
        self._incidents[kind] = text

    def take_incidents(self) -> dict[str, str]:
        incidents, self._incidents = self._incidents, {}
        return incidents

    def log_once(self, kind: str, text: str, is_error: bool) -> None:
        """Log a lasting problem once, even if it comes and goes."""
        now = time.monotonic()
        if now > self._known_until.get(kind, 0.0):
            if is_error:  # rclpy allows each call site only one severity.
                self.logger.error(text)
            else:
                self.logger.warning(text)
        self._known_until[kind] = now + _OVER_AFTER_SECONDS

    def _may_repeat(self, kind: str) -> bool:
        now = time.monotonic()
        if now < self._quiet_until.get(kind, 0.0):
            return False
        self._quiet_until[kind] = now + _QUIET_SECONDS
        return True
