"""Counts the silences of a stream, which may begin and end between two reports."""

from ..bodies.main_body import MainBody


class Dropouts:
    """Call `check` often, but outside the tick."""

    def __init__(self, main: MainBody) -> None:
        self._main = main
        self.count = 0
        self._judged_ns = main.heard_ns  # When the last silence that was judged began.
        self._is_stop_logged = False

    def check(self, now_ns: int, is_silence_expected: bool) -> None:
        main, timeout = self._main, self._main.context.settings.timeout
        if self._is_stop_logged and main.heard_ns != self._judged_ns:
            self._is_stop_logged = False
            main.context.log.logger.info(f"Targets are arriving again on {main.heard_on}")
        if main.heard_ns == self._judged_ns or now_ns - main.heard_ns <= timeout * 1e9:
            return
        status = main.smoother.status()
        if not status.stale and main.smoother.has_target:  # Waypoints are still being played.
            return
        self._judged_ns = main.heard_ns
        if status.streaming and not (main.stream_ended or is_silence_expected):
            self.count += 1
            self._is_stop_logged = main.context.log.warn(
                "dropout",
                f"The stream of targets has stopped on {main.heard_on}: none for {timeout:g} s"
                f" (dropouts so far: {self.count})",
            )
