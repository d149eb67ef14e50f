"""The input and output flags that the commands share, and the one-line accounts they print."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..recordings import Recording, RecordingError, read_recording, write_recording
from ..recordings.columns import RADIANS_PER
from ..recordings.reading import times_file
from ..recordings.stamps import TIME_UNITS
from ..recordings.text_reader import TEXT_FORMATS
from ..recordings.text_writer import NEED_POSITIONS
from ..recordings.tidy import NORM_TOLERANCE
from ..recordings.writing import (
    BAG_OUTPUTS,
    MESSAGES,
    OUTPUT_FORMATS,
    output_format,
    protect_inputs,
)
from .progress import progress_bar


def add_input_arguments(parser: argparse.ArgumentParser, nargs: str | None = None) -> None:
    parser.add_argument(
        "input",
        nargs=nargs,
        metavar="IN",
        help="TUM, EuRoC, KITTI or CSV file, BAG, BAG:TOPIC or BAG:PARENT,CHILD",
    )
    group = parser.add_argument_group("input, where the file does not say")
    in_bag = group.add_mutually_exclusive_group()
    in_bag.add_argument("--topic", help="the bag's topic, if several hold orientations")
    in_bag.add_argument("--frames", nargs=2, metavar=("PARENT", "CHILD"), help="a bag's tf pair")
    layout = group.add_mutually_exclusive_group()
    layout.add_argument("--format", choices=TEXT_FORMATS, help="layout of a file with no header")
    layout.add_argument(
        "--columns", metavar="NAMES", help="each column's name, such as t,_,qw,qx,qy,qz; _ skips"
    )
    group.add_argument("--time-unit", choices=TIME_UNITS, help="unit of the stamps")
    group.add_argument("--angle-unit", choices=RADIANS_PER, help="unit of roll, pitch and yaw")
    clock = group.add_mutually_exclusive_group()
    clock.add_argument("--times", metavar="FILE", help="stamps for rows without, as in KITTI")
    clock.add_argument("--input-rate", type=float, metavar="HZ", help="or the rate of those rows")


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("output")
    group.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="OUT",
        help="a name ending in .tum, .txt, .csv, .kitti, .mcap or .db3, or any name with --to",
    )
    group.add_argument("--to", choices=OUTPUT_FORMATS, help="the format, if not the suffix's")
    group.add_argument(
        "--message", choices=MESSAGES, help="in a bag: pose, or quaternion if there is no position"
    )
    group.add_argument("--output-topic", metavar="TOPIC", help="in a bag: the topic's name")


def check_output(args: argparse.Namespace, *other_inputs: str | None) -> None:
    """Refuse a bad output before any work is done."""
    format = output_format(args.output, args.to)
    if (args.message or args.output_topic) and format not in BAG_OUTPUTS:
        raise RecordingError(f"--message and --output-topic are for bags, and {args.output} is not")
    protect_inputs(args.output, format, [args.input, args.times, *other_inputs])


def read_input(
    args: argparse.Namespace, source: str, norm_tolerance: float = NORM_TOLERANCE
) -> Recording:
    with progress_bar("reading") as progress:
        return read_recording(
            source,
            topic=args.topic,
            frames=args.frames,
            format=args.format,
            columns=args.columns,
            time_unit=args.time_unit,
            angle_unit=args.angle_unit,
            times=args.times,
            rate=args.input_rate,
            norm_tolerance=norm_tolerance,
            progress=progress,
        )


def write_output(args: argparse.Namespace, blocks: Iterable[Recording], expected_rows: int) -> str:
    """Write the blocks as they come, and return the start of the line that says so."""
    remark = ""
    format = output_format(args.output, args.to)

    def watched() -> Iterator[Recording]:
        nonlocal remark
        done = 0
        for block in blocks:
            yield block
            done += len(block)
            progress(done / expected_rows)
            if block.positions is None and format in NEED_POSITIONS:
                remark = " (positions are zero)"

    with progress_bar("writing") as progress:
        count = write_recording(
            args.output, watched(), format=format, message=args.message, topic=args.output_topic
        )
    if format == "kitti":
        remark += f" (stamps in {times_file(args.output)})"
    return f"wrote {args.output}: {count:,} rows{remark}"


def report(source: str, recording: Recording, *outcome: str) -> None:
    """Say what was read and what became of it. Standard output stays free for the data."""
    print(f"read {source}: {recording.summary()}", file=sys.stderr)
    if outcome:
        print("; ".join(outcome), file=sys.stderr)
