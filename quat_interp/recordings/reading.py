"""The front door for reading: picks the reader, tidies, and names the file in errors."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from .grid import Grid
from .recording import Progress, Recording, RecordingError, Stamps, no_progress
from .stamps import MISSING
from .text_reader import TEXT_FORMATS, Hints, read_text, read_text_stamps
from .tidy import NORM_TOLERANCE, tidy

Source = str | os.PathLike[str]

BAG_SUFFIXES = (".mcap", ".db3", ".bag")


def read_recording(
    path: Source,
    *,
    topic: str | None = None,
    frames: Sequence[str] | None = None,
    format: str | None = None,
    columns: str | None = None,
    time_unit: str | None = None,
    angle_unit: str | None = None,
    times: Source | None = None,
    rate: float | None = None,
    norm_tolerance: float = NORM_TOLERANCE,
    progress: Progress = no_progress,
) -> Recording:
    """Read a TUM, EuRoC, KITTI or CSV file, or a bag, and tidy it.

    For a bag, `topic` picks a topic and `frames` a tf pair, parent first; so do paths such as
    "run.mcap:/imu" and "run.mcap:map,base_link".
    For text, `format`, `columns` ("t,qw,qx,qy,qz"), `time_unit` and `angle_unit`
    say what the file does not, and a `times` file or a `rate` in Hz stamps rows that have none.
    Raises RecordingError, naming the file and the cause.
    """
    if format not in (None, *TEXT_FORMATS):
        raise RecordingError(f"format must be one of {', '.join(TEXT_FORMATS)}, got {format!r}")
    file, own_topic = split_source(path)
    with _naming(file):
        if is_bag(file):
            from .bag_reader import read_bag

            if own_topic:  # What is said of this one bag beats what is said of all.
                pair = own_topic.split(",")
                topic, frames = (None, pair) if len(pair) == 2 else (own_topic, None)
            raw = read_bag(file, topic, frames, progress)
        else:
            raw, stamped = read_text(file, Hints(format, columns, time_unit, angle_unit), progress)
            if not stamped:
                raw = replace(raw, stamps_ns=_stamps_for(file, len(raw), times, rate, time_unit))
            elif times or rate:
                raw = replace(raw, layout=f"{raw.layout} with its own stamps, which are used")
        return tidy(raw, norm_tolerance)


def read_stamps(path: Source, *, topic: str | None = None, time_unit: str | None = None) -> Stamps:
    """The distinct stamps, sorted, of any topic in a bag or any table with a time column."""
    return read_and_count_stamps(path, topic, time_unit)[0]


def read_and_count_stamps(
    path: Source, topic: str | None, time_unit: str | None
) -> tuple[Stamps, int]:
    """As `read_stamps`, with the number that were dropped as missing or repeated."""
    file, own_topic = split_source(path)
    with _naming(file):
        if is_bag(file):
            from .bag_reader import read_bag_stamps

            stamps = read_bag_stamps(file, own_topic or topic)
        else:
            stamps = read_text_stamps(file, time_unit)
        count = len(stamps)
        stamps = np.sort(stamps[stamps != MISSING])
        if not len(stamps):
            raise RecordingError("no usable stamps")
        stamps = stamps[np.append(True, np.diff(stamps) > 0)]
        return stamps, count - len(stamps)


def split_source(source: Source) -> tuple[Path, str | None]:
    """The file and the topic in "BAG:TOPIC". Any other source has no topic."""
    bag, _, topic = os.fspath(source).rpartition(":")
    if bag and not os.path.exists(source) and is_bag(Path(bag)):
        return Path(bag), topic
    return Path(source), None


def is_bag(path: Path) -> bool:
    return path.suffix in BAG_SUFFIXES or path.is_dir()


def times_file(poses: Path) -> Path:
    """Where the stamps of a KITTI file are written, and looked for."""
    return poses.with_name(f"{poses.stem}.times.txt")


def _stamps_for(
    file: Path, count: int, times: Source | None, rate: float | None, time_unit: str | None
) -> Stamps:
    if rate is not None:
        return Grid(0, rate).stamps(0, count)
    if times is None and not times_file(file).is_file():
        raise RecordingError("the rows have no stamps; give --times FILE or --input-rate HZ")
    times = Path(times or times_file(file))
    with _naming(times):
        stamps = read_text_stamps(times, time_unit)
    if len(stamps) != count:
        raise RecordingError(f"{count:,} poses, but {len(stamps):,} stamps in {times}")
    return stamps


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        path.stat()
        yield
    except OSError as error:
        raise RecordingError(f"cannot read {path}: {error.strerror or error}") from None
    except RecordingError as error:
        raise RecordingError(f"{path}: {error}") from None
