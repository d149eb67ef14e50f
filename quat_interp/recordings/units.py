"""Units of time, length and angle, as people spell them."""

import math
import re

from .recording import RecordingError

# Nanoseconds, metres or radians in each. The first of a kind holds where none is stated.
UNITS = {
    "time": {"s": 1e9, "ms": 1e6, "us": 1e3, "ns": 1.0, "min": 6e10, "h": 3.6e12},
    "length": {"m": 1.0, "cm": 0.01, "mm": 0.001, "km": 1e3, "in": 0.0254, "ft": 0.3048},
    "angle": {"rad": 1.0, "deg": math.pi / 180},
}
_WORDS = {
    "s": "s sec secs second seconds",
    "ms": "ms msec millis millisecond milliseconds",
    "us": "us usec micros microsecond microseconds",
    "ns": "ns nsec nsecs nanos nanosec nanosecond nanoseconds",
    "m": "m meter meters metre metres",
    "cm": "cm centimeters centimetres",
    "mm": "mm millimeters millimetres",
    "km": "km",
    "in": "inch inches",
    "ft": "ft feet",
    "rad": "rad rads radian radians",
    "deg": "deg degs degree degrees",
}
SPELLINGS = {word: unit for unit, words in _WORDS.items() for word in words.split()}


def size_of(unit: str, kind: str) -> float:
    """Of a unit such as "mm", a multiple such as "100ns", or a multiple of the default: "1e-7"."""
    sizes = UNITS[kind]
    parts = re.fullmatch(r"(\d*\.?\d+(?:e[+-]?\d\d?)?)? ?(.*)", unit.lower(), re.DOTALL)
    count, name = parts.groups("1") if parts else ("0", "")
    if size := float(count) * sizes.get(SPELLINGS.get(name, name) or next(iter(sizes)), 0.0):
        return size
    raise RecordingError(f"the {kind} unit {unit!r} is not {', '.join(sizes)} or a multiple of one")
