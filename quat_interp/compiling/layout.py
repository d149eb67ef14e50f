"""Where each field of a dataclass lies when it is laid out as one row of numbers."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any


def numbers_of(value: Any) -> tuple[Any, ...]:
    """A tuple's numbers, or a lone number as a tuple of one."""
    return value if isinstance(value, tuple) else (value,)


def _leaves(state: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    for field in fields(state):
        value = getattr(state, field.name)
        if is_dataclass(value):
            yield from _leaves(value, (*path, field.name))
        else:
            yield (*path, field.name), value


def offsets(state: Any) -> dict[tuple[str, ...], int]:
    """Where each field begins in the row, by the attribute names that lead to it."""
    found, offset = {}, 0
    for path, value in _leaves(state):
        found[path] = offset
        offset += len(numbers_of(value))
    return found


def as_row(state: Any) -> list[float]:
    return [float(number) for _, value in _leaves(state) for number in numbers_of(value)]


def from_row(example: Any, numbers: Iterator[float]) -> Any:
    """The dataclass like `example` that `as_row` turned into these numbers."""
    if is_dataclass(example):
        parts = [from_row(getattr(example, field.name), numbers) for field in fields(example)]
        return type(example)(*parts)  # type: ignore[misc]
    if isinstance(example, tuple):
        return getattr(example, "_make", tuple)([next(numbers) for _ in example])
    return type(example)(next(numbers))
