"""An input whose messages may be huge, taken on a thread of its own.

rclpy holds the GIL while it copies a message, three times over: a path of a million poses would
stop the tick for 0.1 s or more. Called through ctypes, the same rcl function releases it.
"""

import ctypes
import threading
from collections import deque
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation

from .inlet import Inlet
from .merging import Delivery
from .waiter import Waiter

_MAX_BYTES = 4_000_000  # Holds the longest path allowed. Of a longer message, the rest is dropped.
_WAKE_SECONDS = 0.1


class _Allocator(ctypes.Structure):
    _fields_ = (("functions_and_state", ctypes.c_void_p * 5),)


class _Serialized(ctypes.Structure):
    """rcutils_uint8_array_t"""

    _fields_ = (
        ("buffer", ctypes.c_void_p),
        ("length", ctypes.c_size_t),
        ("capacity", ctypes.c_size_t),
        ("allocator", _Allocator),
    )


class _Info(ctypes.Structure):
    """rmw_message_info_t, whose tail differs between distros."""

    _fields_ = (
        ("source_timestamp", ctypes.c_int64),
        ("received_timestamp", ctypes.c_int64),
        ("publication_sequence_number", ctypes.c_uint64),
        ("tail", ctypes.c_byte * 488),
    )


class BulkInlet(Inlet):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        # A library's handle also finds the symbols of those it links to.
        self._rcl = ctypes.CDLL(rclpy_implementation.__file__)
        self._rcl.rcutils_get_default_allocator.restype = _Allocator
        self._arrived: deque[Delivery] = deque(maxlen=self._depth)
        self._open = True
        self._thread = threading.Thread(target=self._receive, name=self.topic, daemon=True)
        self._thread.start()

    def take(self) -> list[Delivery]:
        arrived = self._arrived
        return [arrived.popleft() for _ in range(len(arrived))] if arrived else []

    def close(self) -> None:
        self._open = False
        self._thread.join()
        super().close()

    def _receive(self) -> None:
        waiter = Waiter(self._node)
        while self._open:
            waiter.wait([self], _WAKE_SECONDS)
            self._arrived.extend(super().take())

    def _take_one(self, handle: Any) -> Delivery | None:
        rcl, info = self._rcl, _Info()
        message = _Serialized(allocator=rcl.rcutils_get_default_allocator())
        try:
            failed = rcl.rcl_take_serialized_message(
                ctypes.c_void_p(handle.pointer), ctypes.byref(message), ctypes.byref(info), None
            )
            if failed:
                rcl.rcutils_reset_error()
                return None
            data = ctypes.string_at(message.buffer, min(message.length, _MAX_BYTES))
            return data, {field[0]: getattr(info, field[0]) for field in _Info._fields_[:3]}
        finally:
            rcl.rcutils_uint8_array_fini(ctypes.byref(message))
