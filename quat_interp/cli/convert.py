"""`quat-interp convert`: the same rows, tidied, in another format."""

import argparse

from . import files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s IN -o OUT [--to FORMAT] [options]"
    files.add_output_arguments(parser)
    files.add_input_arguments(parser)


def run(args: argparse.Namespace) -> int:
    files.check_output(args)
    recording = files.read_input(args, args.input)
    files.report(
        args.input, recording, files.write_output(args, recording.blocks(), len(recording))
    )
    return 0
