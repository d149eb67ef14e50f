"""Reading the node's params file without ROS."""

from os import PathLike
from pathlib import Path
from typing import Any

from .settings import SettingError, find_setting

NODE_NAME = "quat_interp"


def read_params_file(path: str | PathLike[str]) -> dict[str, Any]:
    """Return the parsed settings that a ROS 2 params file gives this node.

    Sections keyed by a wildcard or by the node's name, in any namespace, apply in their order.
    Raises SettingError, naming the file, if it cannot be read or holds a bad setting.
    """
    import yaml  # Only params files need it, and it is slow to import.

    try:
        # BaseLoader keeps scalars as text, so 1e-6 and `on` mean here what they mean elsewhere.
        document = yaml.load(Path(path).read_bytes(), yaml.BaseLoader)
        given = _parameters(document)
        return {
            key: find_setting(key).parse(value)
            for key, value in given.items()
            if not _belongs_to_ros(key)
        }
    except OSError as error:
        raise SettingError(f"cannot read params file {path}: {error.strerror}") from None
    except (yaml.YAMLError, SettingError) as error:
        raise SettingError(f"params file {path}: {' '.join(str(error).split())}") from None


def _belongs_to_ros(key: str) -> bool:
    """`ros2 param dump` writes these beside our settings."""
    return key.split(".")[0] in ("use_sim_time", "qos_overrides", "start_type_description_service")


def _parameters(document: Any) -> dict[str, Any]:
    sections = _sections(document, "")
    ours = {
        node: section
        for node, section in sections.items()
        if node.rpartition("/")[2] in ("*", "**", NODE_NAME)
    }
    if not ours:
        raise SettingError(
            f"no section for this node: settings go under '/**:' or '{NODE_NAME}:',"
            " then 'ros__parameters:'"
        )
    if len(named := [node for node in ours if node.endswith(NODE_NAME)]) > 1:
        raise SettingError(f"it has sections for several nodes ({', '.join(named)}); keep one")
    return {key: value for section in ours.values() for key, value in section.items()}


def _sections(tree: Any, node: str) -> dict[str, dict[str, Any]]:
    """Each `ros__parameters` map by its node's full name; namespaces may nest."""
    if not isinstance(tree, dict):
        return {}
    if isinstance(section := tree.get("ros__parameters"), dict):
        return {node: section}
    return {
        name: found
        for key, subtree in tree.items()
        for name, found in _sections(subtree, f"{node}/{key.strip('/')}").items()
    }
