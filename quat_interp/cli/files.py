"""The input and output flags that the commands share, and the summaries they print."""

import argparse
import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

from ..recordings import Recording, RecordingError, read_recording, write_recording
from ..recordings.hints import TEXT_FORMATS, Hints
from ..recordings.reading import is_bag, split_source, times_file
from ..recordings.text.writer import NEED_POSITIONS
from ..recordings.tidy import NORM_TOLERANCE
from ..recordings.units import UNITS, size_of
from ..recordings.writing import (
    BAG_OUTPUTS,
    MESSAGES,
    OUTPUT_FORMATS,
    output_format,
    protect_inputs,
)
from .progress import progress_bar
from .setting_flags import flag_for

_ONLY_FOR_BAGS = ("topic", "frames")
_ONLY_FOR_TEXT = (
    *("format", "columns", "skip_lines", "times", "input_rate"),
    *(f"{kind}_unit" for kind in UNITS),
)


def add_input_arguments(parser: argparse.ArgumentParser, nargs: str | None = None) -> None:
    parser.add_argument(
        "input",
        nargs=nargs,
        metavar="IN",
        help="TUM, EuRoC, KITTI or CSV file, BAG, BAG:TOPIC or BAG:[TOPIC,]PARENT,CHILD",
    )
    group = parser.add_argument_group("what to read, where the input holds several things")
    group.add_argument("--topic", help="a bag's topic")
    group.add_argument("--frames", nargs=2, metavar=("PARENT", "CHILD"), help="a bag's tf pair")
    group.add_argument(
        "--where",
        type=_label,
        action="append",
        default=[],
        metavar="COLUMN=VALUE",
        help="the rows of one body or episode; may be repeated",
    )
    group.add_argument(
        "--run",
        type=_run,
        metavar="N",
        help="which run to read if the clock restarts, from 1; all merges the runs and bodies",
    )
    group = parser.add_argument_group("what the input holds, where it does not say")
    layout = group.add_mutually_exclusive_group()
    layout.add_argument("--format", choices=TEXT_FORMATS, help="layout of a file with no header")
    layout.add_argument(
        "--columns",
        metavar="NAMES",
        action=_Joined,
        help="every column in order, where _ skips one and ... the rest; or some, as NAME=NUMBER"
        " or NAME=HEADING. The names are t; x,y,z; and qx,qy,qz,qw or roll,pitch,yaw or"
        " rotvec_x,rotvec_y,rotvec_z",
    )
    group.add_argument(
        "--skip-lines", type=int, default=0, metavar="N", help="lines above the first row"
    )
    for kind in UNITS:
        add_unit_argument(group, f"--{kind}-unit", kind, f"the input's {kind} unit")
    group.add_argument(
        "--invert", action="store_true", help="the rows give the world's pose in the body"
    )
    clock = group.add_mutually_exclusive_group()
    clock.add_argument("--times", metavar="FILE", help="stamps for rows that have none")
    clock.add_argument(
        "--input-rate", type=float, metavar="HZ", help="the rate of rows that have no stamps"
    )


def add_unit_argument(parser: argparse._ActionsContainer, flag: str, kind: str, what: str) -> None:
    def checked(unit: str) -> str:
        try:
            size_of(unit, kind)
        except RecordingError as error:
            raise argparse.ArgumentTypeError(str(error)) from None
        return unit

    multiple = f"0.1{list(UNITS[kind])[1]}"
    choices = f"{what}: {', '.join(UNITS[kind])}, or a multiple such as {multiple}"
    parser.add_argument(flag, type=checked, metavar="UNIT", help=choices)


class _Joined(argparse.Action):
    """Given twice, the values add up, so that one can follow each error's advice in turn."""

    def __call__(self, parser: Any, namespace: Any, values: Any, flag: str | None = None) -> None:
        setattr(
            namespace, self.dest, ",".join(filter(None, [getattr(namespace, self.dest), values]))
        )


def _label(text: str) -> tuple[str, str]:
    column, equals, value = text.partition("=")
    if not (column and equals):
        raise argparse.ArgumentTypeError(f"{text!r} is not COLUMN=VALUE")
    return column, value


def _run(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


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
    group.add_argument("--to", choices=OUTPUT_FORMATS, help="the format (default: by the suffix)")
    group.add_argument(
        "--message",
        choices=MESSAGES,
        help="in a bag: the message type (default: pose, or quaternion if there is no position)",
    )
    group.add_argument("--output-topic", metavar="TOPIC", help="in a bag: the topic's name")


def check_output(args: argparse.Namespace, *other_inputs: str | None) -> None:
    """Refuse a bad output before any work is done."""
    format = output_format(args.output, args.to)
    if (args.message or args.output_topic) and format not in BAG_OUTPUTS:
        raise RecordingError(f"--message and --output-topic are only for bags, not {args.output}")
    protect_inputs(args.output, format, [args.input, args.times, *other_inputs])


def read_input(
    args: argparse.Namespace, source: str, norm_tolerance: float = NORM_TOLERANCE
) -> Recording:
    _refuse_unused_flags(args)
    hints = {hint.name: getattr(args, hint.name) for hint in fields(Hints)}
    with progress_bar("reading") as progress:
        return read_recording(
            source,
            times=args.times,
            rate=args.input_rate,
            norm_tolerance=norm_tolerance,
            progress=progress,
            **hints | {"where": dict(args.where)},
        )


def _refuse_unused_flags(args: argparse.Namespace) -> None:
    """A flag that suits none of the inputs would be ignored, and the result not what was asked."""
    sources = args.input if isinstance(args.input, list) else [args.input]
    paths = [split_source(source)[0] for source in sources]
    if not all(map(os.path.exists, paths)):  # Reading says which is missing.
        return
    for names, kind, has_one in (
        (_ONLY_FOR_BAGS, "bags", any(map(is_bag, paths))),
        (_ONLY_FOR_TEXT, "text files", not all(map(is_bag, paths))),
    ):
        if not has_one and (name := next((each for each in names if getattr(args, each)), None)):
            raise RecordingError(f"{flag_for(name)} is only for {kind}, not {paths[0]}")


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
