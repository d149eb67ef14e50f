"""`quat-interp resample`: poses at other stamps, interpolated offline with no limits."""

import argparse
import os
from collections.abc import Iterable, Iterator

from ..recordings import Recording, RecordingError
from ..recordings.grid import Grid
from ..recordings.reading import is_bag, read_and_count_stamps, split_source
from ..recordings.recording import BLOCK_ROWS, Stamps
from ..recordings.resampling import Resampler
from ..rotation import METHODS
from . import files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s IN -o OUT (--rate HZ | --at FILE) [--method M] [options]"
    when = parser.add_mutually_exclusive_group(required=True)
    when.add_argument("--rate", type=float, metavar="HZ", help="even stamps, from the first")
    when.add_argument(
        "--at",
        metavar="FILE",
        help="the stamps of a file or list, of BAG:TOPIC, or of a topic in the input bag",
    )
    files.add_unit_argument(parser, "--at-time-unit", "time", "the time unit of the --at file")
    parser.add_argument("--method", choices=METHODS, default="slerp", help="default: slerp")
    parser.add_argument(
        "--max-gap",
        type=float,
        metavar="SECONDS",
        help="longest gap to interpolate across; inf for all (default: 0.5 s or ten median"
        " intervals, whichever is longer)",
    )
    parser.add_argument(
        "--hold-ends",
        action="store_true",
        help="give stamps outside the recording its first or last pose, instead of no row",
    )
    files.add_output_arguments(parser)
    files.add_input_arguments(parser)


def run(args: argparse.Namespace) -> int:
    files.check_output(args, args.at)
    recording = files.read_input(args, args.input)
    resampler = Resampler(recording, args.method, args.max_gap, args.hold_ends)
    first_ns, last_ns = int(recording.stamps_ns[0]), int(recording.stamps_ns[-1])
    blocks: Iterable[Stamps]
    unusable = 0
    if args.at is None:
        grid = Grid(first_ns, args.rate)
        count, blocks = grid.count_until(last_ns), grid.blocks_until(last_ns)
    else:
        stamps, unusable = _wanted_stamps(args)
        count = len(stamps)
        blocks = (stamps[start : start + BLOCK_ROWS] for start in range(0, count, BLOCK_ROWS))

    def poses() -> Iterator[Recording]:
        yield from map(resampler.at, blocks)
        if resampler.outside + resampler.in_dropouts == count:
            raise RecordingError(
                f"none of the stamps of {args.at} ({stamps[0] / 1e9:.3f} to {stamps[-1] / 1e9:.3f}"
                f" s) falls where {args.input} has poses ({first_ns / 1e9:.3f} to"
                f" {last_ns / 1e9:.3f} s, apart from dropouts); are they on the same clock?"
            )

    outcome = [f"{files.write_output(args, poses(), count)} by {args.method}"]
    if unusable:
        outcome.append(f"stamps of {args.at} that were missing or repeated: {unusable:,}")
    if resampler.outside:
        outcome.append(
            f"stamps outside the recording, left out (see --hold-ends): {resampler.outside:,}"
        )
    for end, side in (("first", "before"), ("last", "after")):
        if held := resampler.held[end]:
            seconds = resampler.furthest_held_ns[end] / 1e9
            outcome.append(
                f"stamps up to {seconds:.6g} s {side} the recording, given its {end} pose: {held:,}"
            )
    if resampler.in_dropouts:
        outcome.append(f"stamps in dropouts, left out (see --max-gap): {resampler.in_dropouts:,}")
    files.report(args.input, recording, *outcome)
    return 0


def _wanted_stamps(args: argparse.Namespace) -> tuple[Stamps, int]:
    (source, own_topic), input_file = split_source(args.at), split_source(args.input)[0]
    # A topic such as /sys or /media may share its name with a folder, so a folder proves nothing.
    on_disk = own_topic or os.path.isfile(source) or os.path.isfile(source / "metadata.yaml")
    if is_bag(input_file) and not on_disk and not source.suffix:
        return read_and_count_stamps(input_file, args.at, None, args.run)
    return read_and_count_stamps(args.at, None, args.at_time_unit, args.run)
