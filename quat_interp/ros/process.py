"""Runs a node as a process: one-line errors at the start, a clean exit on a signal."""

import re
import signal
import sys
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any


class Stop:
    """Notes Ctrl-C and SIGTERM, so that they cut no call off halfway."""

    def __init__(self) -> None:
        self.asked = False
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self.ask)

    def ask(self, *signal_and_frame: object) -> None:
        self.asked = True


def spin(node: Any, stop: Stop) -> int:
    from rclpy.executors import SingleThreadedExecutor

    executor = SingleThreadedExecutor()
    executor.add_node(node)
    try:
        while not stop.asked:
            executor.spin_once(timeout_sec=0.1)
    finally:
        executor.shutdown()
    return 0


def run(
    make_node: Callable[[], Any],
    argv: Sequence[str] | None = None,
    serve: Callable[[Any, Stop], int] = spin,
) -> int:
    """Start ROS, make a node and `serve` it. Returns the exit code.

    That is 2, with one line on stderr, if ROS is missing or refuses the arguments, or if
    `make_node` raises ValueError or ImportError.
    """
    stop = Stop()
    try:
        import rclpy
        from rclpy.exceptions import NameValidationException, ParameterException
        from rclpy.signals import SignalHandlerOptions
        from rclpy.utilities import remove_ros_args

        from .transport.rclpy_internals import RCLError, UnknownROSArgsError
    except ImportError as error:
        return _fail(f"the node needs ROS 2 ({error}); source its setup file, or use scripts/env")

    ros_errors = RCLError, NameValidationException, ParameterException
    words = sys.argv[1:] if argv is None else argv
    arguments = ["quat_interp", *map(_with_one_number_type, words)]
    try:
        try:
            _refuse_bare_settings(arguments)
            rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
            if stray := remove_ros_args(arguments)[1:]:
                return _fail(f"unknown argument {stray[0]}; use --ros-args -p NAME:=VALUE")
            node = make_node()
        except UnknownROSArgsError as error:
            return _fail(f"unknown ROS arguments {error}")
        except (ValueError, ImportError, *ros_errors) as error:
            return _fail(re.sub(r", at \S+:\d+", "", " ".join(str(error).split())))
        try:
            return serve(node, stop)
        finally:
            node.destroy_node()
    finally:
        rclpy.try_shutdown()


def _refuse_bare_settings(arguments: list[str]) -> None:
    """ROS would take a bare `rate:=500`, as typed for a launch file, for a topic remapping."""
    for flag, word in pairwise(arguments):
        if ":=" in word and flag not in ("-p", "--param", "-r", "--remap", "--log-level"):
            raise ValueError(f"write --ros-args -p {word} to set it, or -r {word} to remap it")


def _with_one_number_type(word: str) -> str:
    """ROS refuses a list of integers and floats, like [0, 0, 0.6, 0.8]. Make them all floats."""
    if not re.fullmatch(r"\w+:=\[[-+\d\s,]*[.e][-+\d\s,.e]*\]", word):
        return word
    return re.sub(r"(?<=[\[,])(\s*[-+]?\d+)(?=\s*[,\]])", r"\1.0", word)


def _fail(message: str) -> int:
    print(f"quat_interp: {message}", file=sys.stderr)
    return 2
