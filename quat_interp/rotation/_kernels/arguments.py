"""Reads arguments as arrays, and says what is wrong with them."""

from collections.abc import Mapping, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .signature import OUT_OF_RANGE, Kind, Shape

FLOAT32, FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)


class Layout(NamedTuple):
    """What the shapes and types of a call's arguments imply."""

    dtype: np.dtype
    shape: Shape  # What the rows broadcast to.
    fixed: tuple[bool, ...]  # For each argument, whether it has one row that serves all.
    spread: bool  # Whether any other argument has to be broadcast.
    plain: bool  # Whether one rotation came as tuples or lists, and so leaves as tuples.


def as_array(name: str, given: Any, row_shape: Shape = ()) -> NDArray[Any]:
    """`given` as an array of real numbers shaped (..., *row_shape), not copied if it is one."""
    try:
        array = np.asarray(given)
    except ValueError:
        raise ValueError(f"{name} has rows of unequal length{_odd_row(given)}") from None
    _rows_of(name, array.shape, array.dtype, row_shape)
    return array


def _rows_of(name: str, shape: Shape, dtype: np.dtype, row_shape: Shape) -> Shape:
    """The leading axes of `shape`, which count the rows. Raises if the rest or `dtype` is wrong."""
    if dtype.kind not in "fiu":
        raise ValueError(f"{name} must hold real numbers in rows of one length, got {dtype}")
    if row_shape and shape[-len(row_shape) :] != row_shape:
        wanted = ", ".join(map(str, row_shape))
        raise ValueError(f"{name} must have shape (..., {wanted}), got {shape}")
    return shape[: len(shape) - len(row_shape)]


def _odd_row(rows: Any) -> str:
    sizes = [len(row) if hasattr(row, "__len__") else 1 for row in rows]
    odd = next((i for i, size in enumerate(sizes) if size != sizes[0]), None)
    return "" if odd is None else f": row 0 has {sizes[0]} numbers, row {odd} has {sizes[odd]}"


def layout(kinds: Mapping[str, Kind], *arguments: tuple[type, Shape, np.dtype]) -> Layout:
    """Checks the arguments, each given as its type and its shape and dtype as an array.

    The work is in float32 if all the arrays of quaternions, vectors and matrices are. Fractions
    and angles decide only when there are none, so `np.linspace` does not widen float32.
    """
    shapes, row_types, number_types = [], set(), set()
    for (name, kind), (given_as, shape, dtype) in zip(kinds.items(), arguments, strict=True):
        shapes.append(_rows_of(name, shape, dtype, kind.shape))
        if kind.shape and (not issubclass(given_as, tuple | list) or dtype.char == "f"):
            row_types.add(dtype.char)
        elif shape and not kind.shape:
            number_types.add(dtype.char)
    try:
        common = np.broadcast_shapes(*shapes)
    except ValueError:
        listed = ", ".join(f"{name} {x[1]}" for name, x in zip(kinds, arguments, strict=True))
        raise ValueError(f"the rows do not broadcast: {listed}") from None
    return Layout(
        dtype=FLOAT32 if (row_types or number_types) == {"f"} else FLOAT64,
        shape=common,
        fixed=tuple(prod(own) == 1 < prod(common) for own in shapes),
        spread=any(own != common and prod(own) != 1 for own in shapes),
        plain=not common and not row_types,
    )


def refusal(
    name: str, array: NDArray[Any], kind: Kind, index: Sequence[Any], problem: str
) -> ValueError:
    """The error for the row of `array` that broadcasts to `index`."""
    shape = array.shape[: array.ndim - len(kind.shape)]
    own = tuple(
        int(i) % size for i, size in zip(index[len(index) - len(shape) :], shape, strict=True)
    )
    row = array[own]
    if problem == OUT_OF_RANGE and not np.isfinite(row).all():
        problem = "is not finite"
    elif problem == OUT_OF_RANGE and not row.any():
        problem = "is zero"
    place = f" row {own[0] if len(own) == 1 else own}" if own else ""
    return ValueError(f"{name}{place} {problem}: {row.tolist()}")
