"""`quat-interp smooth`: what the node would publish if a recording were played to it."""

import argparse

from ..recordings import RecordingError
from ..settings import SETTINGS, Settings
from . import files
from .replay import Replay
from .setting_flags import add_setting_arguments, flag_for, given_settings

_NAMED_IN_BAGS = ("parent_frame", "child_frame")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s IN -o OUT [--params-file YAML] [--SETTING VALUE ...] [options]"
    files.add_output_arguments(parser)
    add_setting_arguments(
        parser, [name for name in SETTINGS if SETTINGS[name].engine or name in _NAMED_IN_BAGS]
    )
    files.add_input_arguments(parser)


def run(args: argparse.Namespace) -> int:
    settings = Settings(**given_settings(args))
    files.check_output(args, args.params_file)
    recording = files.read_input(args, args.input, settings.input_norm_tolerance)
    if settings.parent_frame and recording.parent_frame not in ("", settings.parent_frame):
        raise RecordingError(
            f"{args.input} is in the frame {recording.parent_frame!r}, but parent_frame is"
            f" {settings.parent_frame!r}; give --parent-frame auto, or read a tf pair with --frames"
        )
    replay = Replay(recording, settings)
    written = files.write_output(args, replay, replay.expected_rows)

    settling = (replay.last_stamp_ns - int(recording.stamps_ns[-1])) / 1e9
    outcome = [f"{written} at {settings.rate:g} Hz", f"settled {settling:.3g} s after the last row"]
    for cause, count in replay.smoother.status().refused.items():
        if count:
            outcome.append(f"targets refused ({cause}): {count:,}")
    for limit, seconds in replay.held_back.items():
        outcome.append(f"held back for {seconds:.3g} s by {flag_for(limit)}")
    if settings.start_frame and not settings.start_orientation:
        outcome.append("start_frame needs live tf, so the first row is the start pose")
    files.report(args.input, recording, *outcome)
    return 0
