"""Asks the running node for the settings that say where its output is."""

from typing import Any

from rcl_interfaces.srv import GetParameters
from rclpy.node import Node
from rclpy.parameter import parameter_value_to_python

from ....settings import SettingError, Settings

_NAMES = (
    "parent_frame",
    "child_frame",
    "start_frame",
    "start_orientation",
    "start_position",
    "body_suffix",
    "rate",
)


class NodeSettings:
    """`settings` is None until the node has answered, and again once it is gone."""

    def __init__(self, node: Node, other_node: str) -> None:
        self._client = node.create_client(GetParameters, f"{other_node}/get_parameters")
        self._request: Any = None
        self.settings: Settings | None = None

    def ask(self) -> None:
        if self._request is not None:  # An answer that is lost would be awaited for ever.
            self._client.remove_pending_request(self._request)
            self._request = None
        if self._client.service_is_ready():
            self._request = self._client.call_async(GetParameters.Request(names=_NAMES))
            self._request.add_done_callback(self._on_answer)
        else:
            self.settings = None

    def _on_answer(self, request: Any) -> None:
        if request is self._request:
            self._request = None
        values = [parameter_value_to_python(value) for value in request.result().values]
        if len(values) != len(_NAMES) or None in values:  # It is still declaring them.
            return
        try:
            self.settings = Settings(**dict(zip(_NAMES, values, strict=True)))
        except SettingError:  # Some other node has that name.
            self.settings = None
