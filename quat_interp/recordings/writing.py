"""Writing any format: picks the writer, and makes output appear whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from .reading import Source, split_source, times_file
from .recording import Recording, RecordingError
from .text.writer import TEXT_OUTPUTS, write_text

BAG_OUTPUTS = ("mcap", "sqlite3")
OUTPUT_FORMATS = (*TEXT_OUTPUTS, *BAG_OUTPUTS)
MESSAGES = ("pose", "quaternion", "imu", "odometry", "tf")

_BY_SUFFIX = {
    ".tum": "tum",
    ".txt": "tum",
    ".csv": "csv",
    ".kitti": "kitti",
    ".mcap": "mcap",
    ".db3": "sqlite3",
}


def write_recording(
    path: Source,
    rows: Recording | Iterable[Recording],
    *,
    format: str | None = None,
    message: str | None = None,
    topic: str | None = None,
) -> int:
    """Write a recording, or consecutive blocks of one as they come, and return the row count.

    `format` is one of OUTPUT_FORMATS, by default the one that the suffix stands for. For a bag,
    `message` is one of MESSAGES. If anything fails, `path` is left as it was.
    """
    path = Path(path)
    format = output_format(path, format)
    count = 0

    def checked_blocks() -> Iterator[Recording]:
        nonlocal count
        for block in filter(len, rows.blocks() if isinstance(rows, Recording) else rows):
            for values in (block.orientations, block.positions):
                if values is not None and not np.isfinite(values).all():
                    raise RecordingError("a pose to be written is not finite")
            count += len(block)
            yield block
        if not count:
            raise RecordingError("no rows to write")

    with staged(path) as draft:
        if format in BAG_OUTPUTS:
            from .bags.writer import write_bag

            write_bag(draft, checked_blocks(), format, message, topic)
        else:
            write_text(draft, checked_blocks(), format)
    return count


def output_format(path: Path, format: str | None) -> str:
    """`format`, checked, or else the one that the suffix of `path` stands for."""
    implied = _BY_SUFFIX.get(path.suffix.lower())
    format = format or implied
    if format not in OUTPUT_FORMATS:
        raise RecordingError(
            f"no format for {path}: end its name in {', '.join(_BY_SUFFIX)},"
            f" or give --to {'|'.join(OUTPUT_FORMATS)}"
        )
    if implied and implied != format and (implied in BAG_OUTPUTS or format in BAG_OUTPUTS):
        raise RecordingError(f"a name ending in {path.suffix} does not suit the format {format}")
    if _is_stream(path) and format in ("kitti", *BAG_OUTPUTS):
        raise RecordingError(f"{format} output needs a file, and {path} is a pipe or device")
    return format


def _is_stream(path: Path) -> bool:
    return os.path.exists(path) and not (path.is_file() or path.is_dir())


def protect_inputs(output: Path, format: str | None, inputs: Iterable[Source | None]) -> None:
    """Raise RecordingError if writing `output` would change an input, under any of its names."""
    written = [output, times_file(output)] if format == "kitti" else [output]
    for source in filter(None, inputs):
        file = split_source(source)[0]
        parts = [*file.iterdir()] if os.path.isdir(file) else [times_file(file)]
        for read in filter(os.path.isfile, [file, *parts]):
            if any(os.path.isfile(path) and path.samefile(read) for path in written):
                raise RecordingError(f"the output would overwrite the input {read}; rename it")


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Give a draft path. What is written there, or beside it, moves into place on success."""
    try:
        if path.is_dir():
            raise RecordingError(f"{path} is a folder, which is never replaced; give a new name")
        if _is_stream(path):  # Written to, not replaced.
            yield path
            return
        if path.exists() and not os.access(path, os.W_OK):
            raise RecordingError(f"cannot write {path}: it is read-only")
        target = Path(os.path.realpath(path))  # Write through a link, as a shell would.
        with tempfile.TemporaryDirectory(prefix=".quat-interp-", dir=target.parent) as folder:
            yield Path(folder, path.name)
            for draft in sorted(Path(folder).iterdir(), key=lambda d: d.name == path.name):
                final = target if draft.name == path.name else path.with_name(draft.name)
                if final.is_file():
                    shutil.copymode(final, draft)
                draft.replace(final)
    except OSError as error:
        raise RecordingError(f"cannot write {path}: {error.strerror or error}") from None
