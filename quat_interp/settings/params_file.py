"""Reading the node's params file without ROS."""

import re
from os import PathLike
from pathlib import Path
from typing import Any

from .checked import find_setting
from .setting import Setting, SettingError
from .values import flag

NODE_NAME = "quat_interp"
USE_SIM_TIME = Setting("use_sim_time", False, flag, "", "Follow /clock", engine=False)


def presets() -> dict[str, Path]:
    """The preset files by name, from the checkout or from where pip or colcon put them."""
    package = Path(__file__).resolve().parents[1]
    installed = (prefix / "share" / NODE_NAME / "config" for prefix in package.parents)
    source = [package.parent / "config"] * (package.parent / "package.xml").is_file()
    folder = next(filter(Path.is_dir, [*source, *installed]), package)
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def read_params_file(
    path: str | PathLike[str], *, namespace: str | None = None, with_sim_time: bool = False
) -> dict[str, Any]:
    """Return the parsed settings that a ROS 2 params file, or a preset by name, gives this node.

    Sections keyed by a wildcard or by the node's name apply in their order. Given the node's
    `namespace`, those that name another are skipped. `with_sim_time` keeps `use_sim_time`.
    Raises SettingError, naming the file, if it cannot be read or holds a bad setting.
    """
    import yaml  # Only params files need it, and it is slow to import.

    if not Path(path).is_file():
        path = presets().get(str(path).removesuffix(".yaml"), path)
    try:
        # BaseLoader keeps scalars as text, so 1e-6 and `on` mean here what they mean elsewhere.
        document = yaml.load(Path(path).read_bytes(), yaml.BaseLoader)
        given = _parameters(document, namespace)
        settings = {
            key: find_setting(key).parse(value)
            for key, value in given.items()
            if not _belongs_to_ros(key)
        }
        if with_sim_time and USE_SIM_TIME.name in given:
            settings[USE_SIM_TIME.name] = USE_SIM_TIME.parse(given[USE_SIM_TIME.name])
        return settings
    except OSError as error:
        raise SettingError(f"cannot read params file {path}: {error.strerror}") from None
    except (yaml.YAMLError, SettingError) as error:
        raise SettingError(f"params file {path}: {' '.join(str(error).split())}") from None


def _belongs_to_ros(key: str) -> bool:
    """`ros2 param dump` writes these beside our settings."""
    return key.split(".")[0] in ("use_sim_time", "qos_overrides", "start_type_description_service")


def _is_ours(section: str, namespace: str | None) -> bool:
    if namespace is None or section.count("/") == 1:
        return section.rpartition("/")[2] in ("*", "**", NODE_NAME)
    wildcards = {"*": "/[^/]+", "**": "(/[^/]+)*"}
    pattern = "".join(wildcards.get(part, "/" + re.escape(part)) for part in section[1:].split("/"))
    return bool(re.fullmatch(pattern, f"{namespace.rstrip('/')}/{NODE_NAME}"))


def _parameters(document: Any, namespace: str | None) -> dict[str, Any]:
    sections = _sections(document, "")
    ours = {node: section for node, section in sections.items() if _is_ours(node, namespace)}
    if not ours:
        raise SettingError(
            f"no section for this node: settings go under '/**:' or '{NODE_NAME}:',"
            " then 'ros__parameters:'"
        )
    named = [node for node in ours if node.endswith(NODE_NAME)]
    if namespace is None and len(named) > 1:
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
