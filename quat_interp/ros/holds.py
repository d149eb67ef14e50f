"""Whether the node is on hold, which a service and the engage button each decide. Needs no ROS."""

# A button that has said "pressed" this often running is being streamed, so its silence means that
# its sender has died. One that is sent only when it changes never repeats itself.
STREAMED_AFTER = 3


class Holds:
    """The two are kept apart, or a streamed button would undo the service at once.

    `button_is_awaited` while there is a button that has not said where it stands. That holds too:
    it may have been released before the node started.
    """

    def __init__(self) -> None:
        self.by_service = self.by_button = False
        self.button_is_streamed = self.button_timed_out = False
        self.button_is_awaited = self.has_button = False
        self._button_had_sender = False
        self._pressed_ns = self._presses = 0

    @property
    def holding(self) -> bool:
        return self.by_service or self.by_button

    @property
    def is_deliberate(self) -> bool:
        """Whether somebody asked for the hold."""
        is_silent = self.button_is_awaited or self.button_timed_out
        return self.by_service or (self.by_button and not is_silent)

    def expect_button(self, has_sender: bool) -> None:
        """Call on evidence of a button: its topic is remapped, or has a publisher."""
        self._button_had_sender |= has_sender
        if not self.has_button:
            self.has_button = self.button_is_awaited = self.by_button = True

    def hear_button(self, now_ns: int, is_pressed: bool, timeout: float) -> None:
        in_a_row = self._presses + 1 if now_ns - self._pressed_ns <= timeout * 1e9 else 1
        self._pressed_ns, self._presses = now_ns, in_a_row if is_pressed else 0
        self.by_button, self.button_timed_out = not is_pressed, False
        self.has_button, self._button_had_sender, self.button_is_awaited = True, True, False
        self.button_is_streamed = self._presses >= STREAMED_AFTER

    def check_button(self, now_ns: int, timeout: float) -> None:
        """Call while `button_is_streamed`."""
        self._pressed_ns = min(self._pressed_ns, now_ns)  # The clock may have gone back.
        if now_ns - self._pressed_ns > timeout * 1e9:
            self.by_button, self.button_timed_out, self.button_is_streamed = True, True, False

    def resume(self, button_has_sender: bool) -> None:
        """A button outranks the service, unless its sender has left.

        One that never had a sender has not left: discovery may be about to find it.
        """
        self.by_service = False
        if self.by_button and self._button_had_sender and not button_has_sender:
            self.by_button = self.button_timed_out = False
            self.has_button = self.button_is_awaited = False  # Until a sender is back.
