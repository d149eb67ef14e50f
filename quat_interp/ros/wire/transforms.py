"""Reads and writes a TFMessage of many transforms in bulk, using the offsets of its numbers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from . import decode, encode
from .decode import PREAMBLE_BYTES
from .encode import TransformIds
from .targets import Target

Array = Any

_COUNT_END = PREAMBLE_BYTES + 4
_STAMP_BYTES, _POSE_DOUBLES = 8, 7
_POSE_BYTES = 8 * _POSE_DOUBLES
_LAYOUTS_KEPT = 16  # One for each sender, as a rule.


class Layout:
    """The frames of a message, and the places of its stamps and poses."""

    def __init__(self, parents: Sequence[bytes], children: Sequence[bytes]) -> None:
        self.parents, self.children = parents, children
        parent_sizes, child_sizes = (
            np.fromiter(map(len, names), np.int64) + 5  # A length before, and a zero after.
            for names in (parents, children)
        )
        child_offsets = _STAMP_BYTES + parent_sizes + -parent_sizes % 4
        heads = child_offsets + child_sizes
        padded = heads + -heads % 8
        padded[0] = heads[0] + (4 - heads[0]) % 8  # The first follows the count.
        ends = _COUNT_END + np.cumsum(padded + _POSE_BYTES)
        starts = ends - _POSE_BYTES - padded
        self.size = int(ends[-1])
        self._seconds = starts // 4
        self._doubles = (ends - _POSE_BYTES)[:, None] // 8 + np.arange(_POSE_DOUBLES)
        # Padding is left out: a sender may leave any bytes in it.
        firsts = np.r_[PREAMBLE_BYTES, starts + _STAMP_BYTES, starts + child_offsets]
        sizes = np.r_[4, parent_sizes, child_sizes]
        self._fixed = np.arange(sizes.sum()) + np.repeat(firsts - np.cumsum(sizes) + sizes, sizes)

    def fixed_part(self, data: bytes) -> bytes:
        """The count and the frame ids, if `data` has this layout."""
        return bytes(np.frombuffer(data, np.uint8).take(self._fixed).tobytes())

    def read(self, data: bytes) -> "Transforms":
        words = np.frombuffer(data, "<i4", self.size // 4)
        stamps_ns = words.take(self._seconds).astype(np.int64) * 1_000_000_000
        stamps_ns += words.take(self._seconds + 1).view("<u4")
        return Transforms(self, stamps_ns, self._doubles_of(data)[self._doubles])

    def write(self, data: bytearray, packed_stamp: bytes, poses: Array) -> None:
        words = np.frombuffer(data, "<i4")
        words[self._seconds], words[1:][self._seconds] = np.frombuffer(packed_stamp, "<i4")
        self._doubles_of(data)[self._doubles] = poses

    def _doubles_of(self, data: bytes | bytearray) -> Array:
        return np.frombuffer(data, "<f8", self.size // 8, PREAMBLE_BYTES)


class Transforms(NamedTuple):
    """Each row of `poses` is a position and then an orientation."""

    layout: Layout
    stamps_ns: Array
    poses: Array

    def targets(self, indices: Array) -> list[tuple[bytes, Target]]:
        """These transforms, as `decode.transforms` gives them."""
        parents, children = self.layout.parents, self.layout.children
        columns = indices.tolist(), self.stamps_ns[indices].tolist(), self.poses[indices].tolist()
        return [
            (children[index], as_target(parents[index], stamp_ns, pose))
            for index, stamp_ns, pose in zip(*columns, strict=True)
        ]


def as_target(frame: bytes, stamp_ns: int, pose: list[float]) -> Target:
    return Target(frame, stamp_ns, tuple(pose[3:]), tuple(pose[:3]))


class TransformsReader:
    """Remembers the layouts that it has met, since a sender's seldom changes."""

    def __init__(self) -> None:
        self._known: list[tuple[bytes, Layout]] = []

    def read(self, data: bytes, limit: int) -> Transforms | list[tuple[bytes, Target]]:
        """As `decode.transforms`, which it falls back on for a layout that it cannot describe."""
        for fixed, layout in self._known:
            fits = layout.size <= len(data) < layout.size + 8 and len(layout.children) <= limit
            if fits and layout.fixed_part(data) == fixed:
                decode.require_little_endian(data)
                return layout.read(data)
        transforms = decode.transforms(data, limit)
        if not transforms:
            return transforms
        children, targets = zip(*transforms, strict=True)
        layout = Layout([target.frame for target in targets], children)
        if layout.size > len(data) or not _ids_are_terminated(layout.fixed_part(data), layout):
            return transforms
        self._known = [(layout.fixed_part(data), layout), *self._known[: _LAYOUTS_KEPT - 1]]
        return layout.read(data)


def _ids_are_terminated(fixed: bytes, layout: Layout) -> bool:
    """Whether each frame id has its closing zero. An empty one may come without, and is shorter."""
    names = (*layout.parents, *layout.children)
    return fixed[4:] == b"".join((len(x) + 1).to_bytes(4, "little") + x + b"\0" for x in names)


class TransformsWriter:
    """Writes messages that all have these frames."""

    def __init__(self, frames: Sequence[TransformIds]) -> None:
        blanks = [(ids, bytes(_POSE_BYTES)) for ids in frames]
        self._data = bytearray(encode.transforms(bytes(_STAMP_BYTES), blanks))
        self._layout = Layout([ids.parent for ids in frames], [ids.child for ids in frames])

    def write(self, packed_stamp: bytes, poses: Array) -> bytes:
        self._layout.write(self._data, packed_stamp, poses)
        return bytes(self._data)
