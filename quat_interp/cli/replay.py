"""A recording played into the engine, each row arriving at its stamp."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..motion import Smoother, TargetRefused
from ..recordings import Recording, RecordingError
from ..recordings.grid import Grid
from ..recordings.recording import BLOCK_ROWS, Floats
from ..rotation import angle_between
from ..settings import Settings

_STATUS_PERIOD = 0.05  # Seconds between looks at what holds the output back.
_TOO_SLOW = "raise the limits, which make the motion take that long"
_NO_MORE_TARGETS: tuple[Any, ...] = (math.inf, None, None, None, None)


class Replay:
    """Iterate for blocks of output, from the first stamp until settled after the last.

    Afterwards `held_back` has the seconds for which each limit held the output back.
    """

    def __init__(self, recording: Recording, settings: Settings) -> None:
        self._recording = recording
        self._settings = settings
        self._grid = Grid(int(recording.stamps_ns[0]), settings.rate)
        self.smoother = Smoother(**settings.engine_keywords())
        self.held_back: dict[str, float] = defaultdict(float)
        self.last_stamp_ns = self._grid.first_ns
        self._grid.count_until(int(recording.stamps_ns[-1]))
        self.expected_rows = self._grid.count_until(self._earliest_end_ns(), _TOO_SLOW)

    def __iter__(self) -> Iterator[Recording]:
        for stamps, numbers in self._rows():
            self.last_stamp_ns = stamps[-1]
            self._grid.count_until(self.last_stamp_ns, _TOO_SLOW)  # While settling, too.
            poses = np.fromiter(numbers, np.float64, len(numbers)).reshape(len(stamps), -1)
            yield Recording(
                np.array(stamps, np.int64),
                poses[:, :4],
                poses[:, 4:] if poses.shape[1] > 4 else None,
                parent_frame=self._settings.parent_frame or self._recording.parent_frame,
                child_frame=self._settings.child_frame,
            )

    def _rows(self) -> Iterator[tuple[list[int], list[float]]]:
        """Blocks of stamps and bare numbers. Kept samples would keep the garbage collector busy."""
        smoother, targets = self.smoother, self._targets()
        set_target, step = smoother.set_target, smoother.step
        due_ns, orientation, position, spin, velocity = next(targets)
        ticks_per_look = math.ceil(_STATUS_PERIOD * self._grid.rate)
        stamps: list[int] = []
        numbers: list[float] = []
        for start in itertools.count(0, ticks_per_look):
            for now_ns in self._grid.stamps(start, start + ticks_per_look).tolist():
                while due_ns <= now_ns:
                    try:  # noqa: SIM105 (`suppress` makes an object each time)
                        set_target(
                            due_ns,
                            orientation,
                            position,
                            stamp_ns=due_ns,
                            angular_velocity=spin,
                            linear_velocity=velocity,
                        )
                    except TargetRefused:  # The engine counts these.
                        pass
                    due_ns, orientation, position, spin, velocity = next(targets, _NO_MORE_TARGETS)
                sample = step(now_ns)
                if sample is not None:
                    stamps.append(now_ns)
                    numbers += sample.orientation
                    numbers += sample.position or ()
                if orientation is None and (sample is None or sample.settled):
                    if sample is None and not smoother.has_target:
                        causes = ", ".join(smoother.status().refused)
                        raise RecordingError(f"every target was refused ({causes})")
                    if stamps:  # stop_when_stale may have ended the output.
                        yield stamps, numbers
                    return
            if limit := smoother.status().held_back_by:
                self.held_back[limit] += ticks_per_look / self._grid.rate
            if len(stamps) >= BLOCK_ROWS:
                yield stamps, numbers
                stamps, numbers = [], []

    def _targets(self) -> Iterator[tuple[Any, ...]]:
        for block in self._recording.blocks():
            vectors = (block.positions, block.angular_velocities, block.linear_velocities)
            yield from zip(
                block.stamps_ns.tolist(),
                block.orientations.tolist(),
                *(_rows_or_none(rows, len(block)) for rows in vectors),
                strict=True,
            )

    def _earliest_end_ns(self) -> int:
        """The last stamp, or later if the speed limits cannot get from start to end by then."""
        settings, recording = self._settings, self._recording
        start = settings.start_orientation or recording.orientations[0]
        turn = float(angle_between(start, recording.orientations[-1]))
        seconds = turn / settings.max_angular_velocity
        if recording.positions is not None:
            origin = settings.start_position or recording.positions[0]
            distance = math.dist(origin, recording.positions[-1])
            if distance <= settings.max_target_distance:
                seconds = max(seconds, distance / settings.max_linear_velocity)
        travel_ns = int(seconds * 1e9) if settings.limits else 0
        return max(int(recording.stamps_ns[-1]), self._grid.first_ns + travel_ns)


def _rows_or_none(rows: Floats | None, count: int) -> list[list[float] | None]:
    if rows is None:
        return [None] * count
    return [None if math.isnan(row[0]) else row for row in rows.tolist()]
