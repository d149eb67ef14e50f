"""What a column of stamps says about the clock that made it."""

import numpy as np
from numpy.typing import NDArray

from .hints import Run
from .recording import MISSING, RecordingError, Stamps, listed

# Rows that arrive late land within this many rows of their place. Further back, the clock did it.
_LATE_ROWS = 10
# Stamps this far from their time of receipt are on another clock, such as a simulator's.
_SAME_CLOCK_NS = 60e9


def sent_or_received(sent: Stamps, received: Stamps) -> tuple[Stamps, dict[str, int]]:
    """The time of receipt in place of each stamp that was left at zero, and that repair's count."""
    unstamped = sent == 0
    both = ~unstamped & (sent != MISSING) & (received != MISSING)
    if unstamped.any() and both.any():
        if abs(np.median(received[both] - sent[both])) > _SAME_CLOCK_NS:
            unstamped[0] = False  # A simulator's clock does start at zero.
            return np.where(unstamped, MISSING, sent), {}
        unstamped &= received != 0
    count = int(unstamped.sum())
    return np.where(unstamped, received, sent), {"unstamped messages, taken as received": count}


def find_runs(stamps: Stamps) -> list[NDArray[np.intp]]:
    """The rows that have a stamp, split wherever the clock starts again.

    It does so where two rows or more go back past many, or many go back past two or more. One
    stray stamp, neighbours that changed places, and a list with the newest first are one run.
    """
    rows = np.flatnonzero(stamps != MISSING)
    times = stamps[rows]
    steps = np.diff(times)
    back = np.flatnonzero(steps < 0)
    if not len(back) or not (steps > 0).any():
        return [rows]
    many = int(np.clip(len(rows) // 4, 2, _LATE_ROWS))

    def overlap(before: int, after: int) -> NDArray[np.bool_]:
        first, last = back + 1 - before, back + after
        inside = (first >= 0) & (last < len(rows))
        earlier, later = times.take(first, mode="clip"), times.take(last, mode="clip")
        return inside & (earlier >= times[back + 1]) & (later <= times[back])

    # Runs of a few rows each overlap by little, but every time go back to where the first began.
    to_start = times[back + 1] <= times[1]
    restarts = overlap(2, 2) & (overlap(many, 2) | overlap(2, many) | (to_start & (back > many)))
    return np.split(rows, back[restarts] + 1)


def choose_run(stamps: Stamps, runs: list[NDArray[np.intp]], run: Run) -> NDArray[np.intp]:
    """The rows of the run asked for, or of the only one. Otherwise RecordingError lists them."""
    if run == "all" or (len(runs) == 1 and run is None):
        return np.concatenate(runs)
    if run is not None and run <= len(runs):
        return runs[run - 1]
    spans = listed(
        f"{number} ({len(rows):,} rows from {stamps[rows[0]] / 1e9:.3f} s)"
        for number, rows in enumerate(runs, 1)
        if len(rows)
    )
    if run is not None:
        raise RecordingError(f"there is no run {run}, only {spans}")
    raise RecordingError(
        f"the clock starts again, so there are {len(runs):,} runs; choose one with --run: {spans}."
        " If they are one motion out of order, --run all sorts them"
    )
