"""Rows that do not show real motion: a tracker's glitches, and poses that were sent again."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from .. import rotation
from .recording import BLOCK_ROWS, Floats, Recording
from .resampling import DROPOUT_SECONDS, find_dropouts

Rows = NDArray[np.intp]

# A jump is this many times faster than the usual speed of the steps around it.
_JUMP_RATIO = 10
_AROUND = 20  # Steps on either side.
# The usual speed. The highest may be another jump, and the median is zero where motion starts.
_USUAL_PERCENTILE = 75
# A jump also has a least size, to rule out noise, and a least speed, to rule out sparse waypoints.
_JUMP_FLOOR_TURN = (0.1, 2.0)  # rad, rad/s
_JUMP_FLOOR_MOVE = (0.03, 1.0)  # m, m/s
_LONGEST_GLITCH_NS = 0.25e9  # A pose that stays away for longer is taken to be meant.
_LONGEST_REPEAT_NS = DROPOUT_SECONDS * 1e9  # A pose that is held for longer is a pause.


@dataclass(frozen=True)
class Motion:
    """A recording without its repeats and glitches."""

    recording: Recording
    repeats: int
    glitches_ns: list[int]  # When the pose jumped away, to come back at once.
    jumps: Rows  # The last row before each jump that did not come back.


def real_motion(recording: Recording) -> Motion:
    repeats = _repeats(recording)
    fresh = recording.rows(~repeats) if repeats.any() else recording
    kept = np.ones(len(fresh), bool)
    glitches_ns: list[int] = []
    jumps = _jumps(fresh)
    for number, before in enumerate(jumps.tolist()):
        if kept[before] and (after := _return_from(fresh, before, jumps[number + 1 :])):
            kept[before + 1 : after] = False
            glitches_ns.append(int(fresh.stamps_ns[before + 1]))
    if glitches_ns:
        jumps = _jumps(fresh := fresh.rows(kept))
    return Motion(fresh, int(repeats.sum()), glitches_ns, jumps)


def _repeats(recording: Recording) -> NDArray[np.bool_]:
    """The rows that only restate the one before, between two changes that come soon enough."""
    changed = np.ones(len(recording), bool)
    changed[1:] = (recording.orientations[1:] != recording.orientations[:-1]).any(axis=1)
    if recording.positions is not None:
        changed[1:] |= (recording.positions[1:] != recording.positions[:-1]).any(axis=1)
    held_ns = np.diff(recording.stamps_ns[changed], append=recording.stamps_ns[-1])
    is_brief = (held_ns <= _LONGEST_REPEAT_NS) & (len(held_ns) > 1)
    return ~changed & is_brief[np.cumsum(changed) - 1]


def _distances(recording: Recording, a: Rows | slice, b: Rows | slice) -> list[Floats]:
    """How far the rows `a` are from the rows `b`: in angle, and in position if there is one."""
    turns = [rotation.angle_between(recording.orientations[a], recording.orientations[b])]
    points = recording.positions
    return turns if points is None else [*turns, np.linalg.norm(points[a] - points[b], axis=1)]


def _jumps(recording: Recording) -> Rows:
    """The last row before each jump."""
    intervals = np.diff(recording.stamps_ns) / 1e9
    is_jump = np.zeros(len(intervals), bool)
    if len(intervals) > _AROUND:
        steps = _distances(recording, slice(-1), slice(1, None))
        for sizes, (size, speed) in zip(steps, (_JUMP_FLOOR_TURN, _JUMP_FLOOR_MOVE), strict=False):
            speeds = sizes / intervals
            large = np.flatnonzero((sizes > size) & (speeds > speed))
            around = sliding_window_view(np.pad(speeds, _AROUND, "reflect"), 2 * _AROUND + 1)
            for rows in np.array_split(large, len(large) // BLOCK_ROWS + 1) if len(large) else ():
                usual = np.percentile(around[rows], _USUAL_PERCENTILE, axis=1)
                is_jump[rows] |= speeds[rows] > _JUMP_RATIO * usual
    is_jump[find_dropouts(recording.stamps_ns)] = False
    return np.flatnonzero(is_jump)


def _return_from(recording: Recording, before: int, later_jumps: Rows) -> int:
    """The row at which a later jump undoes most of the one after row `before`; else 0."""
    stamps = recording.stamps_ns
    last = np.searchsorted(stamps, stamps[before + 1] + int(_LONGEST_GLITCH_NS), side="right")
    ends = np.append(before, later_jumps[: np.searchsorted(later_jumps, last)]) + 1
    distances = _distances(recording, np.full(len(ends), before), ends)
    floors = (_JUMP_FLOOR_TURN[0], _JUMP_FLOOR_MOVE[0])
    away = np.max([each / floor for each, floor in zip(distances, floors, strict=False)], axis=0)
    back = ends[away < away[0] / 2]
    return int(back[0]) if len(back) else 0
