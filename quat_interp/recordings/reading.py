"""Reading any format: picks the reader, tidies, and names the file in errors."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .. import rotation
from .foreign import refuse_foreign
from .grid import Grid
from .hints import Hints, Run
from .recording import MISSING, Progress, Recording, RecordingError, Stamps, no_progress
from .text.reader import read_text, read_text_stamps
from .tidy import NORM_TOLERANCE, tidy

Source = str | os.PathLike[str]

_BAG_ENDINGS = (".mcap", ".db3", ".bag", ".mcap.zstd", ".db3.zstd")


def read_recording(
    path: Source,
    *,
    times: Source | None = None,
    rate: float | None = None,
    norm_tolerance: float = NORM_TOLERANCE,
    progress: Progress = no_progress,
    **hints: Any,
) -> Recording:
    """Read a TUM, EuRoC, KITTI or CSV file, or a bag, and tidy it.

    The `hints` say what the file does not:

    - In a bag, `topic` picks a topic and `frames` a tf pair, parent first. So do paths such as
      "run.mcap:/imu", "run.mcap:map,base_link" and "run.mcap:/left/tf,map,base_link".
    - In text, `format` or `columns` ("t,qw,qx,qy,qz", or "qw=5,qx=6,qy=7,qz=8") is the layout,
      and `skip_lines` is the number of lines above the rows. `time_unit`, `length_unit` and
      `angle_unit` are units such as "mm" or "100ns".
    - `where` ({"episode": 3}) picks rows by a label, and `run` (from 1, or "all") one run of a
      clock that starts again. `invert` says that the rows give the parent's pose in the body.

    A `times` file or a `rate` in Hz stamps rows that have none.
    Raises RecordingError, naming the file and the cause.
    """
    said = Hints(**hints)
    file, own_topic = split_source(path)
    with _naming(file):
        if is_bag(file):
            from .bags.reader import read_bag

            recording = read_bag(file, said, own_topic, norm_tolerance, progress)
        else:
            refuse_foreign(file)
            raw, stamped = read_text(file, said, progress)
            if not stamped:
                raw = replace(raw, stamps_ns=_stamps_for(file, len(raw), times, rate, said))
            elif times or rate:
                raw = replace(raw, layout=f"{raw.layout}, using the file's own stamps")
            recording = tidy(raw, norm_tolerance, said.run)
        return _inverted(recording) if said.invert else recording


def read_stamps(
    path: Source, *, topic: str | None = None, time_unit: str | None = None, run: Run = None
) -> Stamps:
    """The distinct stamps, sorted, of any topic in a bag or any table with a time column."""
    return read_and_count_stamps(path, topic, time_unit, run)[0]


def read_and_count_stamps(
    path: Source, topic: str | None, time_unit: str | None, run: Run = None
) -> tuple[Stamps, int]:
    """As `read_stamps`, with the number that were dropped as missing or repeated."""
    file, own_topic = split_source(path)
    with _naming(file):
        if is_bag(file):
            from .bags.reader import read_bag_stamps

            stamps = read_bag_stamps(file, own_topic or topic, run)
        else:
            refuse_foreign(file)
            stamps = read_text_stamps(file, time_unit, "--at-time-unit")
        count = len(stamps)
        stamps = np.sort(stamps[stamps != MISSING])
        if not len(stamps):
            raise RecordingError("no usable stamps")
        stamps = stamps[np.append(True, np.diff(stamps) > 0)]
        return stamps, count - len(stamps)


def bag_contents(path: Source) -> list[str]:
    """Lines that list a bag's topics and tf frames."""
    from .bags.contents import read_contents

    file = split_source(path)[0]
    with _naming(file):
        return read_contents(file)


def split_source(source: Source) -> tuple[Path, str | None]:
    """The file and the topic in "BAG:TOPIC". Any other source has no topic."""
    bag, _, topic = os.fspath(source).rpartition(":")
    if bag and not os.path.exists(source) and is_bag(Path(bag)):
        return Path(bag), topic
    return Path(source), None


def is_bag(path: Path) -> bool:
    return path.name.lower().endswith(_BAG_ENDINGS) or path.is_dir()


def times_file(poses: Path) -> Path:
    """Where the stamps of a KITTI file are written, and looked for."""
    return poses.with_name(f"{poses.stem}.times.txt")


def _stamps_for(
    file: Path, count: int, times: Source | None, rate: float | None, hints: Hints
) -> Stamps:
    if rate is not None:
        return Grid(0, rate).stamps(0, count)
    if times is None and not times_file(file).is_file():
        raise RecordingError("the rows have no stamps; give --times FILE or --input-rate HZ")
    times = Path(times or times_file(file))
    with _naming(times):
        stamps = read_text_stamps(times, hints.time_unit, "--time-unit")
    if len(stamps) != count:
        raise RecordingError(f"{count:,} poses, but {len(stamps):,} stamps in {times}")
    return stamps


def _inverted(recording: Recording) -> Recording:
    """The pose of the parent in the child. The velocities were the child's, so none are left."""
    orientations = rotation.conjugate(recording.orientations)
    positions = recording.positions
    return replace(
        recording,
        orientations=orientations,
        positions=None if positions is None else -rotation.rotate(orientations, positions),
        angular_velocities=None,
        linear_velocities=None,
        parent_frame=recording.child_frame,
        child_frame=recording.parent_frame,
        layout=f"{recording.layout}, inverted",
        lookup=partial(_inverted_lookup, recording.lookup) if recording.lookup else None,
    )


def _inverted_lookup(lookup: Callable[[Stamps], Recording], stamps_ns: Stamps) -> Recording:
    return _inverted(lookup(stamps_ns))


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        path.stat()
        yield
    except OSError as error:
        raise RecordingError(f"cannot read {path}: {error.strerror or error}") from None
    except RecordingError as error:
        raise type(error)(f"{path}: {error}") from None
