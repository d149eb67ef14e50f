"""`quat-interp node`: the same as `ros2 run quat_interp interp_node`."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--ros-args",
        nargs=argparse.REMAINDER,
        help="ROS arguments: -p SETTING:=VALUE, --params-file FILE, -r FROM:=TO",
    )


def run(args: argparse.Namespace) -> int:
    from ..ros.main import main

    return main(args.ros_arguments)
