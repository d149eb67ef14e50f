"""The settings table as ROS parameters."""

from collections.abc import Callable
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from ..settings import SETTINGS, Setting, SettingError, Settings
from ..settings.params_file import QOS_OVERRIDES, describe_ignored, split_off_foreign
from .transport import rclpy_internals

_SUBSCRIBED_ON_DEMAND = ("/tf", "/tf_static", "/clock")


def declare_settings(node: Node) -> Settings:
    """Declare every setting. Raises SettingError for a bad value or a misspelt name."""
    overrides = rclpy_internals.parameter_overrides(node)
    given, foreign = split_off_foreign(_values(list(overrides.values())))
    settings = check_frames(Settings(**given))
    if foreign:
        node.get_logger().info(describe_ignored(foreign))
    for setting in SETTINGS.values():
        descriptor = ParameterDescriptor(
            description=setting.meaning + (f" [{setting.unit}]" if setting.unit else ""),
            additional_constraints=_allowed_values(setting),
            read_only=not setting.live,
            dynamic_typing=True,  # So that 200 serves for 200.0, and "auto" for a number.
        )
        default = setting.unset_word if setting.default is None else setting.default
        node.declare_parameter(setting.name, default, descriptor)
    return settings


def check_frames(settings: Settings) -> Settings:
    if settings.child_frame == settings.parent_frame:
        raise SettingError(f"child_frame must differ from parent_frame, {settings.parent_frame!r}")
    if settings.child_frame == settings.start_frame and settings.tf_rate:
        raise SettingError(
            f"child_frame must differ from start_frame, {settings.start_frame!r}:"
            " the node would take its own output for the robot"
        )
    return settings


def refuse_unused_qos_overrides(node: Node) -> None:
    """Call once every topic exists. Overrides for other nodes' topics are ignored."""
    subscribed = [each.topic_name for each in node.subscriptions]
    subscribed += map(node.resolve_topic_name, _SUBSCRIBED_ON_DEMAND)
    advice = {
        **{
            f"{topic}.subscription": "the inputs take target_reliability and target_durability"
            for topic in subscribed
        },
        **{
            f"{each.topic_name}.publisher": "the outputs take depth, reliability and durability"
            for each in node.publishers
            if node.has_parameter(f"{QOS_OVERRIDES}.{each.topic_name}.publisher.depth")
        },
    }
    for name in rclpy_internals.parameter_overrides(node):
        group, _, rest = name.partition(".")
        endpoint = rest.rpartition(".")[0]
        if group != QOS_OVERRIDES or node.has_parameter(name):
            continue
        if endpoint in advice:
            raise SettingError(f"{name} is not supported: {advice[endpoint]}")
        node.get_logger().info(f"Ignoring {name}: this node has no topic with that full name")


def accept_changes(node: Node, apply: Callable[[dict[str, Any]], None]) -> None:
    """Pass each request to `apply`, which changes nothing if it raises SettingError."""

    def on_set(parameters: list[Parameter]) -> SetParametersResult:
        try:
            apply(_values(parameters))
        except SettingError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(on_set)


def _allowed_values(setting: Setting) -> str:
    """The rule that the setting's reader states when it refuses a value.

    ROS's own ranges would not do: they pass an integer given for a float, and cannot say "auto".
    """
    try:
        setting.read(object())
    except ValueError as rule:
        return f"{rule}, or {setting.unset_word}" if setting.default is None else str(rule)
    return ""


def _values(parameters: list[Parameter]) -> dict[str, Any]:
    for parameter in parameters:
        if parameter.type_ == Parameter.Type.NOT_SET and parameter.name in SETTINGS:
            raise SettingError(f"{parameter.name} needs a value")
    return {parameter.name: parameter.value for parameter in parameters}
