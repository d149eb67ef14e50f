"""What the launch file's arguments mean: which programs to start, and how. Needs no `launch`."""

import difflib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, NamedTuple

from rclpy.exceptions import NameValidationException
from rclpy.validate_topic_name import validate_topic_name

from ..settings import SETTINGS, Setting, SettingError
from ..settings.params_file import NODE_NAME, USE_SIM_TIME, near_miss, presets, read_params_file
from ..settings.values import Reader, flag, one_of
from .frames import DEFAULT_PARENT, view_frame
from .tools.demo_motion import DEMO_RATE
from .topics import INPUTS, OUTPUTS

Values = dict[str, Any]

PACKAGE = "quat_interp"
_PRESETS = presets()
_TOPICS = (*INPUTS, *OUTPUTS, "/tf", "/tf_static", "/diagnostics")
# ROS applies sections in the order in which it first saw their names, over all files. A name that
# matches any node but that nobody else writes therefore comes last, and wins.
_LAST_SECTION = "/**/**/**"


def _topic_name(text: str) -> str:
    try:
        validate_topic_name(text)
    except NameValidationException:
        raise ValueError("a ROS name: letters, digits, _ and /") from None
    return text


def _namespace_name(text: str) -> str:
    return _topic_name(text.rstrip("/")) if text != "/" else text


def _option(name: str, default: Any, read: Reader, meaning: str) -> Setting:
    return Setting(name, default, read, "", meaning, unset_word="none")


_LOG_LEVELS = one_of("debug", "info", "warn", "error")
_OPTIONS = (
    _option(
        "params_file", None, str, f"A YAML file of settings, or a preset: {', '.join(_PRESETS)}"
    ),
    _option("namespace", None, _namespace_name, "Namespace of the node and its relative topics"),
    _option("demo", False, flag, "Also publish moving targets"),
    _option("demo_recording", None, str, "Publish this recording as the targets"),
    DEMO_RATE,
    _option("rviz", False, flag, "Open RViz, with a marker to drag and the output's trail"),
    _option("log_level", "info", _LOG_LEVELS, "debug (shows each segment), info, warn or error"),
)
_PARAMETERS = (USE_SIM_TIME, *SETTINGS.values())
_REMAPS = {
    topic: _option(topic.lstrip("/"), topic, _topic_name, f"Topic to use in place of {topic}")
    for topic in _TOPICS
}
ARGUMENTS = {argument.name: argument for argument in (*_OPTIONS, *_PARAMETERS, *_REMAPS.values())}


class Program(NamedTuple):
    """The keywords of a launch_ros `Node`."""

    package: str
    executable: str
    namespace: str | None
    remappings: list[tuple[str, str]]
    parameters: list[Any]
    arguments: list[str]


class Plan(NamedTuple):
    programs: list[Program]  # The node is the last.
    notices: list[str]


def describe(argument: Setting) -> str:
    unit = f" [{argument.unit}]" if argument.unit else ""
    return f"{argument.meaning}{unit}. If not given: {argument.shown_default}"


def refuse_unknown(names: Iterable[str]) -> None:
    """For the command line. An includer's arguments cannot be told from ours, and get a notice."""
    for name in names:
        if name not in ARGUMENTS and not name.startswith("launch-prefix"):
            nearest = difflib.get_close_matches(name, ARGUMENTS, n=1)
            hint = f"did you mean {nearest[0]}?" if nearest else "--show-args lists them"
            raise SettingError(f"unknown argument {name!r}; {hint}")


def make_plan(texts: Mapping[str, Any], rviz_config: Path, log_folder: Path) -> Plan:
    """`texts` are the launch configurations, in which an argument that was not given is empty."""
    given = {name: each.parse(texts[name]) for name, each in ARGUMENTS.items() if texts.get(name)}
    options = {each.name: given.get(each.name, each.default) for each in _OPTIONS}
    notices = [
        f"{PACKAGE} ignores {name!r}; did you mean {meant}?"
        for name in texts
        if name not in ARGUMENTS and (meant := near_miss(name, ARGUMENTS))
    ]
    namespace = _full_namespace(texts.get("ros_namespace") or "", options["namespace"] or "")

    # We merge these ourselves: in ROS, a section of the file could beat an argument.
    settings = _read_settings(options["params_file"], namespace, notices.append)
    settings |= {each.name: given[each.name] for each in _PARAMETERS if each.name in given}

    logger = ".".join([*filter(None, namespace.split("/")), NODE_NAME])
    node = Program(
        PACKAGE,
        "interp_node",
        options["namespace"],
        [(topic, given[to.name]) for topic, to in _REMAPS.items() if to.name in given],
        [_write_params_file(settings, log_folder)] if settings else [],
        ["--ros-args", "--log-level", f"{logger}:={options['log_level']}"],
    )
    return Plan([*_companions(node, options, settings, namespace, rviz_config), node], notices)


def _full_namespace(pushed: str, own: str) -> str:
    """As launch_ros joins an includer's namespace and a node's."""
    joined = own if own.startswith("/") else f"{pushed}/{own}"
    return "/" + "/".join(filter(None, joined.split("/")))


def _companions(
    node: Program, options: Values, settings: Values, namespace: str, rviz_config: Path
) -> Iterator[Program]:
    """RViz with its marker and the demo publisher, where asked for."""
    clock = {name: value for name, value in settings.items() if name == USE_SIM_TIME.name}
    beside = node._replace(parameters=[clock] if clock else [])
    frame = f"--frame={settings.get('parent_frame') or DEFAULT_PARENT}"
    if options["rviz"]:
        view = ["-d", str(rviz_config), "-f", view_frame(namespace)]
        yield beside._replace(package="rviz2", executable="rviz2", arguments=view)
        yield beside._replace(executable="interp_marker", arguments=[frame])
    if options["demo"] or options["demo_recording"]:
        arguments = [frame, f"--rate={options['demo_rate']}"]
        if options["demo_recording"]:
            arguments += [str(Path(options["demo_recording"]).expanduser().absolute())]
        yield beside._replace(executable="interp_demo", arguments=arguments)


def _read_settings(
    params_file: str | None, namespace: str, notify: Callable[[str], None]
) -> Values:
    if params_file is None:
        return {}
    path = Path(params_file).expanduser()
    if not path.is_file() and params_file.removesuffix(".yaml") not in _PRESETS:
        raise SettingError(
            f"params_file {params_file!r} is neither a file nor a preset ({', '.join(_PRESETS)})"
        )
    return read_params_file(path, namespace=namespace, with_ros=True, notify=notify)


def _write_params_file(settings: Values, folder: Path) -> str:
    """As JSON, because launch's own YAML turns a frame called y into true."""
    values = {
        name: ARGUMENTS[name].unset_word if value is None else value
        for name, value in settings.items()
    }
    with NamedTemporaryFile(
        "w", encoding="utf-8", prefix=PACKAGE, suffix=".yaml", dir=folder, delete=False
    ) as file:
        json.dump({_LAST_SECTION: {"ros__parameters": values}}, file, ensure_ascii=False, indent=1)
    return file.name
