"""Picks the subcommand, and turns bad input into exit status 2 with a one-line cause.

Each subcommand's module has `add_arguments(parser)` and `run(args)`. Only the one in use is
imported, so that none pays for another's libraries.
"""

import argparse
import importlib
import signal
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import NoReturn

from ..recordings import RecordingError
from ..rotation import BackendError
from ..settings import SettingError

# What each command does, and the example that ends its help.
COMMANDS = {
    "node": ("Run the ROS 2 node", "--ros-args -p rate:=500"),
    "smooth": (
        "Replay a recording through the node's engine",
        "hand.tum -o arm.tum --rate 1000 --max-angular-velocity 1",
    ),
    "resample": (
        "Interpolate a recording at a rate or at other stamps, without limits",
        "run.mcap --topic /imu --at /camera/image_raw -o camera.csv",
    ),
    "convert": ("Tidy a recording and write it in another format", "run.mcap -o run.tum"),
    "inspect": (
        "Report a recording's rate, faults and peaks, and limits that suit it",
        "hand.tum -o params.yaml",
    ),
    "plot": ("Draw recordings over one another", "hand.tum arm.tum -o motion.png"),
    "compare": (
        "Draw slerp beside other ways to interpolate",
        "--start 0 0 0 --end 170 40 0 -o methods.png",
    ),
    "check": ("Cross-check the maths against tf2 and SciPy, where installed", ""),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    arguments = list(sys.argv[1:] if argv is None else argv)
    name = arguments[0] if arguments else ""
    try:
        if name == "node" and not {"-h", "--help"} & set(arguments):
            # ROS parses these, and handles signals, itself.
            return _module("node").run(argparse.Namespace(ros_arguments=arguments[1:]))
        args = parser_for(name).parse_args(arguments or ["--help"])
        return _run_interruptibly(args)
    except SystemExit as stop:
        return int(stop.code or 0)
    except (RecordingError, SettingError, BackendError) as error:
        print(f"quat-interp {name}: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print(f"quat-interp {name}: interrupted", file=sys.stderr)
        return 130


def _run_interruptibly(args: argparse.Namespace) -> int:
    """Treat being killed like Ctrl-C, so that a draft of the output is removed."""
    stops = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    fatal = [stop for stop in stops if signal.getsignal(stop) == signal.SIG_DFL]
    for stop in fatal:
        signal.signal(stop, signal.default_int_handler)
    try:
        return int(_module(args.command).run(args))
    finally:
        for stop in fatal:
            signal.signal(stop, signal.SIG_DFL)


def parser_for(chosen: str) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="quat-interp",
        description="Smooth, resample and inspect orientations and poses.",
        epilog=_example("smooth"),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (purpose, _) in COMMANDS.items():
        command = commands.add_parser(
            name,
            help=purpose,
            description=f"{purpose}.",
            epilog=_example(name),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        if name == chosen:
            _module(name).add_arguments(command)
    return parser


def _example(name: str) -> str:
    return f"example:\n  quat-interp {name} {COMMANDS[name][1]}".rstrip()


def _module(name: str) -> ModuleType:
    return importlib.import_module(f"{__package__}.{name}")
