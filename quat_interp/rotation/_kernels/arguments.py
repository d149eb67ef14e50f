"""Reads arguments as arrays, and words what is wrong with them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .scalar import Shape
from .signature import OUT_OF_RANGE, Kind

FLOAT32, FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)


def as_array(name: str, given: Any, row_shape: Shape) -> NDArray[Any]:
    """`given` as an array of real numbers shaped (..., *row_shape), not copied if it is one."""
    try:
        array = np.asarray(given)
    except ValueError:
        raise ValueError(f"{name} has rows of unequal length{_odd_row(given)}") from None
    if array.dtype.kind not in "fiu":
        raise ValueError(f"{name} must hold real numbers, got {array.dtype} in {given!r:.60}")
    if row_shape and array.shape[-len(row_shape) :] != row_shape:
        wanted = ", ".join(map(str, row_shape))
        raise ValueError(f"{name} must have shape (..., {wanted}), got {array.shape}")
    return array


def _odd_row(rows: Any) -> str:
    sizes = [len(row) if hasattr(row, "__len__") else 1 for row in rows]
    odd = next((i for i, size in enumerate(sizes) if size != sizes[0]), None)
    return "" if odd is None else f": row 0 has {sizes[0]} numbers, row {odd} has {sizes[odd]}"


def working_dtype(
    given: Sequence[Any], kinds: Mapping[str, Kind], arrays: Sequence[Any]
) -> np.dtype:
    """float32 if the quaternions, vectors and matrices given as arrays all are.

    Fractions and angles have a say only when there are no others, so that `np.linspace` does not
    widen float32 quaternions.
    """
    rows, numbers = [], []
    for original, kind, array in zip(given, kinds.values(), arrays, strict=True):
        if not kind.shape:
            if array.ndim:
                numbers.append(array.dtype.char)
        elif type(original) not in (tuple, list) or array.dtype.char == "f":
            rows.append(array.dtype.char)
    return FLOAT32 if set(rows or numbers) == {"f"} else FLOAT64


def common_shape(kinds: Mapping[str, Kind], shapes: Sequence[Shape]) -> Shape:
    """The shape that the arguments' rows broadcast to."""
    distinct = set(shapes) - {()}
    if len(distinct) <= 1:
        return distinct.pop() if distinct else ()
    try:
        return np.broadcast_shapes(*distinct)
    except ValueError:
        listed = (
            f"{n} {shape + k.shape}" for (n, k), shape in zip(kinds.items(), shapes, strict=True)
        )
        raise ValueError(f"the rows do not broadcast: {', '.join(listed)}") from None


def refusal(
    name: str, array: NDArray[Any], kind: Kind, index: Sequence[int], problem: str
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
