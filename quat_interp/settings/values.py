"""Readers for the values of settings, which come as text, YAML scalars or Python objects.

Each returns the value in its working type, or raises ValueError with the rule it broke.
"""

import math
from collections.abc import Callable
from typing import Any

Reader = Callable[[Any], Any]

_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def _to_float(value: Any) -> float:
    """NaN for anything that is no number, so that every range check refuses it."""
    try:
        return math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def number(lowest: float, highest: float) -> Reader:
    def read(value: Any) -> float:
        if not lowest <= (result := _to_float(value)) <= highest:
            raise ValueError(f"a number from {lowest:g} to {highest:g}")
        return result

    return read


def whole_number(lowest: int, highest: int) -> Reader:
    def read(value: Any) -> int:
        if not (lowest <= (result := _to_float(value)) <= highest and result.is_integer()):
            raise ValueError(f"a whole number from {lowest} to {highest}")
        return int(result)

    return read


def one_of(*choices: str) -> Reader:
    def read(value: Any) -> str:
        if (result := str(value).strip().lower()) not in choices:
            raise ValueError("one of " + ", ".join(choices))
        return result

    return read


def flag(value: Any) -> bool:
    if (word := str(value).strip().lower()) not in _TRUTH:
        raise ValueError("true or false")
    return _TRUTH[word]


def name(value: Any) -> str:
    """A frame name or part of one. tf2 drops a leading slash, so we do too."""
    # YAML turns a frame called 7 into an int, harmlessly, and one called y into a bool, for good.
    is_text = isinstance(value, str | int) and not isinstance(value, bool)
    result = str(value).strip().lstrip("/")
    if not (is_text and result and result.isprintable() and " " not in result):
        raise ValueError("a name without spaces (in YAML, quote a name like y, n, on or off)")
    return result


def _items(value: Any) -> list[Any]:
    if isinstance(value, str):
        return value.strip().removeprefix("[").removesuffix("]").replace(",", " ").split()
    return list(value) if hasattr(value, "__iter__") else [value]


def names(value: Any) -> tuple[str, ...]:
    return tuple(name(item) for item in _items(value))


def position(value: Any) -> tuple[float, ...]:
    result = tuple(map(_to_float, _items(value)))
    if len(result) != 3 or not math.isfinite(math.hypot(*result)):
        raise ValueError("three finite numbers: x, y, z")
    return result


def orientation(value: Any) -> tuple[float, ...]:
    result = tuple(map(_to_float, _items(value)))
    if len(result) != 4 or not abs(math.hypot(*result) - 1.0) <= 0.1:
        raise ValueError("a unit quaternion as four numbers: x, y, z, w")
    return result
