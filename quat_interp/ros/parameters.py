"""The settings table as ROS parameters."""

from collections.abc import Callable
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from ..settings import SETTINGS, SettingError, Settings

_OWNED_BY_ROS = ("use_sim_time", "start_type_description_service", "qos_overrides.")


def declare_settings(node: Node) -> Settings:
    """Declare every setting. Raises SettingError for a bad value or a name that is not one."""
    # ROS ignores an override that nobody declares, and shows it only in this private attribute.
    overrides = node._parameter_overrides
    settings = Settings(**_ours(list(overrides.values())))
    if settings.child_frame == settings.parent_frame:
        raise SettingError(f"child_frame must differ from parent_frame, {settings.parent_frame!r}")
    for setting in SETTINGS.values():
        descriptor = ParameterDescriptor(
            description=setting.meaning + (f" [{setting.unit}]" if setting.unit else ""),
            read_only=not setting.live,
            dynamic_typing=True,  # So that 200 serves for 200.0, and "auto" for a number.
        )
        default = setting.unset_word if setting.default is None else setting.default
        node.declare_parameter(setting.name, default, descriptor)
    return settings


def accept_changes(node: Node, apply: Callable[[dict[str, Any]], None]) -> None:
    """Pass each request to `apply`, which changes nothing if it raises SettingError."""

    def on_set(parameters: list[Parameter]) -> SetParametersResult:
        try:
            apply(_ours(parameters))
        except SettingError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(on_set)


def _ours(parameters: list[Parameter]) -> dict[str, Any]:
    for parameter in parameters:
        if parameter.type_ == Parameter.Type.NOT_SET:
            raise SettingError(f"{parameter.name} needs a value")
    return {p.name: p.value for p in parameters if not p.name.startswith(_OWNED_BY_ROS)}
