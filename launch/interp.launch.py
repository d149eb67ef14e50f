"""ros2 launch quat_interp interp.launch.py [SETTING:=VALUE ...]; --show-args lists the rest."""

import difflib
import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from ament_index_python import get_package_share_directory
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, LogInfo, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch.logging import launch_config
from launch_ros.actions import Node
from launch_ros.utilities import make_namespace_absolute, prefix_namespace
from rclpy.exceptions import NameValidationException
from rclpy.validate_topic_name import validate_topic_name

from quat_interp.ros.tools.demo_motion import DEMO_RATE
from quat_interp.ros.topics import INPUTS, OUTPUTS
from quat_interp.settings import SETTINGS, Setting, SettingError
from quat_interp.settings.params_file import USE_SIM_TIME, presets, read_params_file
from quat_interp.settings.values import Reader, flag, one_of

Values = dict[str, Any]

PACKAGE = "quat_interp"
CONFIG = Path(get_package_share_directory(PACKAGE), "config")
PRESETS = presets()

TOPICS = (*INPUTS, *OUTPUTS, "/tf", "/tf_static", "/diagnostics")


def topic_name(text: str) -> str:
    try:
        validate_topic_name(text)
    except NameValidationException:
        raise ValueError("a ROS name: letters, digits, _ and /") from None
    return text


def namespace_name(text: str) -> str:
    return topic_name(text.rstrip("/")) if text != "/" else text


def option(name: str, default: Any, read: Reader, meaning: str) -> Setting:
    return Setting(name, default, read, "", meaning, unset_word="none")


LOG_LEVELS = one_of("debug", "info", "warn", "error")
OPTIONS = (
    option("params_file", None, str, f"A YAML file of settings, or a preset: {', '.join(PRESETS)}"),
    option("namespace", None, namespace_name, "Namespace of the node and its relative topics"),
    option("demo", False, flag, "Also publish moving targets"),
    option("demo_recording", None, str, "Publish this recording as the targets"),
    DEMO_RATE,
    option("rviz", False, flag, "Open RViz, with a marker to drag and the output's trail"),
    option("log_level", "info", LOG_LEVELS, "debug (shows each segment), info, warn or error"),
)
PARAMETERS = (USE_SIM_TIME, *SETTINGS.values())
REMAPS = {
    topic: option(topic.lstrip("/"), topic, topic_name, f"Topic to use in place of {topic}")
    for topic in TOPICS
}
ARGUMENTS = {argument.name: argument for argument in (*OPTIONS, *PARAMETERS, *REMAPS.values())}


def generate_launch_description() -> LaunchDescription:
    # An empty default is the only way to tell later whether an argument was given.
    declarations = [
        DeclareLaunchArgument(name, default_value="", description=describe(argument))
        for name, argument in ARGUMENTS.items()
    ]
    # The group keeps those defaults out of a launch file that includes this one.
    return LaunchDescription([GroupAction([*declarations, OpaqueFunction(function=start)])])


def describe(argument: Setting) -> str:
    unit = f" [{argument.unit}]" if argument.unit else ""
    return f"{argument.meaning}{unit}. If not given: {argument.shown_default}"


def start(context: LaunchContext) -> list[Action]:
    texts = context.launch_configurations
    # Alone means named on the command line, and not included by another launch file.
    is_alone = Path(__file__).name in (Path(word).name for word in sys.argv)
    if is_alone:
        refuse_unknown(word.partition(":=")[0] for word in context.argv)
    given = {
        name: argument.parse(texts[name]) for name, argument in ARGUMENTS.items() if texts[name]
    }
    options = {each.name: given.get(each.name, each.default) for each in OPTIONS}

    # We merge these ourselves: in ROS, a section of the file could beat an argument.
    namespace = prefix_namespace(texts.get("ros_namespace"), options["namespace"])
    settings = read_settings(options["params_file"], make_namespace_absolute(namespace) or "/")
    settings |= {each.name: given[each.name] for each in PARAMETERS if each.name in given}

    shared = {
        "namespace": options["namespace"],
        "remappings": [(topic, given[to.name]) for topic, to in REMAPS.items() if to.name in given],
        "output": "screen",
    }
    logger = ".".join([*filter(None, (namespace or "").split("/")), PACKAGE])
    node = Node(
        package=PACKAGE,
        executable="interp_node",
        parameters=[write_params_file(settings)] if settings else [],
        ros_arguments=["--log-level", f"{logger}:={options['log_level']}"],
        on_exit=end_launch if is_alone else None,
        **shared,
    )
    actions = [*companions(options, settings, shared, is_alone), node]
    return actions if is_alone else [*warn_of_near_misses(texts), *actions]


def companions(options: Values, settings: Values, shared: Values, is_alone: bool) -> Iterator[Node]:
    """The demo publisher and RViz with its marker, where asked for."""
    clock = {name: value for name, value in settings.items() if name == USE_SIM_TIME.name}
    shared = {**shared, "parameters": [clock] if clock else []}
    frame = settings.get("parent_frame") or "world"
    if options["rviz"]:
        view = ["-d", str(CONFIG / "interp.rviz"), "-f", frame]
        yield Node(package="rviz2", executable="rviz2", arguments=view, **shared)
        yield Node(
            package=PACKAGE, executable="interp_marker", arguments=[f"--frame={frame}"], **shared
        )
    if options["demo"] or options["demo_recording"]:
        arguments = [f"--frame={frame}", f"--rate={options['demo_rate']}"]
        if options["demo_recording"]:
            arguments += [str(Path(options["demo_recording"]).expanduser().absolute())]
        on_exit = fail_launch_on_error if is_alone else None
        yield Node(
            package=PACKAGE,
            executable="interp_demo",
            arguments=arguments,
            on_exit=on_exit,
            **shared,
        )


def refuse_unknown(names: Iterable[str]) -> None:
    for name in names:
        if name not in ARGUMENTS and not name.startswith("launch-prefix"):
            nearest = difflib.get_close_matches(name, ARGUMENTS, n=1)
            hint = f"did you mean {nearest[0]}?" if nearest else "--show-args lists them"
            raise SettingError(f"unknown argument {name!r}; {hint}")


def warn_of_near_misses(names: Iterable[str]) -> Iterator[Action]:
    """When included we also see the includer's own arguments, so none can be refused."""
    for name in names:
        if name not in ARGUMENTS and (near := difflib.get_close_matches(name, ARGUMENTS, 1, 0.85)):
            yield LogInfo(msg=f"{PACKAGE} ignores {name!r}; did you mean {near[0]}?")


def read_settings(params_file: str | None, namespace: str) -> Values:
    if params_file is None:
        return {}
    path = Path(params_file).expanduser()
    if not path.is_file() and params_file.removesuffix(".yaml") not in PRESETS:
        raise SettingError(
            f"params_file {params_file!r} is neither a file nor a preset ({', '.join(PRESETS)})"
        )
    return read_params_file(path, namespace=namespace, with_ros=True)


def write_params_file(settings: Values) -> str:
    """Into this run's log folder, as JSON: launch's own YAML turns a frame called y into true."""
    values = {
        name: ARGUMENTS[name].unset_word if value is None else value
        for name, value in settings.items()
    }
    with NamedTemporaryFile(
        "w",
        encoding="utf-8",
        prefix=PACKAGE,
        suffix=".yaml",
        dir=launch_config.log_dir,
        delete=False,
    ) as file:
        json.dump({"/**": {"ros__parameters": values}}, file, ensure_ascii=False, indent=1)
    return file.name


def fail_launch_on_error(event: ProcessExited, context: LaunchContext) -> None:
    """Otherwise `ros2 launch` reports success however its processes end."""
    if event.returncode and not context.is_shutdown:
        raise RuntimeError(f"{event.process_name} stopped with status {event.returncode}")


def end_launch(event: ProcessExited, context: LaunchContext) -> Action | None:
    fail_launch_on_error(event, context)
    return None if context.is_shutdown else Shutdown(reason="the node stopped")
