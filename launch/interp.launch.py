"""ros2 launch quat_interp interp.launch.py [SETTING:=VALUE ...]; --show-args lists the rest."""

import sys
from pathlib import Path

from ament_index_python import get_package_share_directory
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, LogInfo, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch.logging import launch_config
from launch_ros.actions import Node

from quat_interp.ros.launch_plan import ARGUMENTS, PACKAGE, describe, make_plan, refuse_unknown


def generate_launch_description() -> LaunchDescription:
    # An empty default is the only way to tell later whether an argument was given.
    declarations = [
        DeclareLaunchArgument(name, default_value="", description=describe(argument))
        for name, argument in ARGUMENTS.items()
    ]
    # The group keeps those defaults out of a launch file that includes this one.
    return LaunchDescription([GroupAction([*declarations, OpaqueFunction(function=start)])])


def start(context: LaunchContext) -> list[Action]:
    on_exit = {}
    # Named on the command line, and so not included by another launch file.
    if Path(__file__).name in (Path(word).name for word in sys.argv):
        refuse_unknown(word.partition(":=")[0] for word in context.argv)
        on_exit = {"interp_node": end_launch, "interp_demo": fail_launch_on_error}
    rviz_config = Path(get_package_share_directory(PACKAGE), "config", "interp.rviz")
    plan = make_plan(context.launch_configurations, rviz_config, Path(launch_config.log_dir))
    return [LogInfo(msg=notice) for notice in plan.notices] + [
        Node(**program._asdict(), output="screen", on_exit=on_exit.get(program.executable))
        for program in plan.programs
    ]


def fail_launch_on_error(event: ProcessExited, context: LaunchContext) -> None:
    """Otherwise `ros2 launch` reports success however its processes end."""
    if event.returncode and not context.is_shutdown:
        raise RuntimeError(f"{event.process_name} stopped with status {event.returncode}")


def end_launch(event: ProcessExited, context: LaunchContext) -> Action | None:
    fail_launch_on_error(event, context)
    return None if context.is_shutdown else Shutdown(reason="the node stopped")
