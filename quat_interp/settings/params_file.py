"""The node's parameters without ROS: which names are ours, and reading a params file."""

import difflib
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from .checked import SETTINGS, find_setting
from .setting import Setting, SettingError
from .values import flag

NODE_NAME = "quat_interp"
USE_SIM_TIME = Setting("use_sim_time", False, flag, "", "Follow /clock", engine=False)
QOS_OVERRIDES = "qos_overrides"

_log = logging.getLogger(NODE_NAME)
_OWNED_BY_ROS = (USE_SIM_TIME.name, QOS_OVERRIDES, "start_type_description_service")
_NEARLY_ALIKE = 0.85  # difflib's ratio. `max_angular_vel` is over it, and `max_velocity` under.
_SHORT_NAME = 5  # Letters. One more or another makes a new word of these: model, gate, relay.


def presets() -> dict[str, Path]:
    """The preset files by name, from the checkout or from where pip or colcon put them."""
    package = Path(__file__).resolve().parents[1]
    installed = (prefix / "share" / NODE_NAME / "config" for prefix in package.parents)
    source = [package.parent / "config"] * (package.parent / "package.xml").is_file()
    folder = next(filter(Path.is_dir, [*source, *installed]), package)
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def near_miss(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` looks like a slip for, rather than like somebody else's name."""
    word = name.lower().replace("-", "_")
    if word.startswith("min_"):  # Two letters from a limit of ours, and never meant as one.
        return None
    known = list(known)
    # By the ratio alone, target_frame would be a slip for start_frame.
    longer = [each for each in known if len(each) > _SHORT_NAME and each[0] == word[:1]]
    slips = difflib.get_close_matches(word, longer, 1, _NEARLY_ALIKE)
    for each in known:
        swapped = (each[:i] + each[i + 1] + each[i] + each[i + 2 :] for i in range(len(each) - 1))
        dropped = (each[:i] + each[i + 1 :] for i in range(len(each)))
        if word.partition(".")[0] == each or word in (*swapped, *dropped):
            return each
    return slips[0] if slips else None


def split_off_foreign(parameters: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """Our settings among `parameters`, and the names that are neither ours nor ROS's.

    A `/**` section reaches every node, so those are no error. A near miss raises SettingError.
    """
    foreign = [name for name in parameters if name not in SETTINGS and not _belongs_to_ros(name)]
    for name in foreign:
        if meant := near_miss(name, SETTINGS):
            raise SettingError(f"unknown setting {name!r}; did you mean {meant}?")
    return {name: value for name, value in parameters.items() if name in SETTINGS}, foreign


def describe_ignored(names: Iterable[str]) -> str:
    return f"Ignoring parameters that are not settings of {NODE_NAME}: {', '.join(names)}"


def read_params_file(
    path: str | PathLike[str],
    *,
    namespace: str | None = None,
    with_ros: bool = False,
    notify: Callable[[str], object] = _log.warning,
) -> dict[str, Any]:
    """Return the parsed settings that a ROS 2 params file, or a preset by name, gives this node.

    Sections keyed by a wildcard or by the node's name apply in their order; given the node's
    `namespace`, exactly those that ROS would apply. `with_ros` keeps `use_sim_time` and
    `qos_overrides`. `notify` is told of other nodes' parameters in a wildcard section.
    Raises SettingError, naming the file, if it cannot be read or holds a bad setting.
    """
    import yaml  # Only params files need it, and it is slow to import.

    if not Path(path).is_file():
        path = presets().get(str(path).removesuffix(".yaml"), path)
    try:
        # Composing keeps scalars as text, so 1e-6 and `on` mean here what they mean elsewhere.
        # It also keeps a key that is repeated, whose sections ROS merges.
        given = _parameters(yaml.compose(Path(path).read_bytes(), yaml.BaseLoader), namespace)
        ours, foreign = split_off_foreign(given)
        settings = {name: SETTINGS[name].parse(value) for name, value in ours.items()}
        settings |= _ros_parameters(given) if with_ros else {}
    except OSError as error:
        raise SettingError(f"cannot read params file {path}: {error.strerror}") from None
    except (yaml.YAMLError, SettingError, RecursionError) as error:
        raise SettingError(f"params file {path}: {' '.join(str(error).split())}") from None
    if foreign:
        notify(describe_ignored(foreign))
    return settings


def _belongs_to_ros(name: str) -> bool:
    """`ros2 param dump` writes these beside our settings."""
    return name.partition(".")[0] in _OWNED_BY_ROS


def _ros_parameters(given: dict[str, Any]) -> dict[str, Any]:
    kept: dict[str, Any] = {
        name: int(value) if str(value).isdecimal() else value
        for name, value in given.items()
        if name.startswith(QOS_OVERRIDES + ".")
    }
    if USE_SIM_TIME.name in given:
        kept[USE_SIM_TIME.name] = USE_SIM_TIME.parse(given[USE_SIM_TIME.name])
    return kept


def _applies(section: str, namespace: str | None) -> bool:
    parts = section.removeprefix("/").split("/")
    if namespace is None:
        return parts[-1] in ("*", "**", NODE_NAME)
    wildcards = {"*": "/[^/]+", "**": "(/[^/]+)*"}
    pattern = "".join(wildcards.get(part, "/" + re.escape(part)) for part in parts)
    return bool(re.fullmatch(pattern, _full_name(namespace)))


def _full_name(namespace: str) -> str:
    return f"{namespace.rstrip('/')}/{NODE_NAME}"


def _parameters(document: Any, namespace: str | None) -> dict[str, Any]:
    # As in ROS, a section that is repeated keeps the place where it was first seen.
    sections: dict[str, dict[str, Any]] = {}
    misplaced = []
    for node, section in _sections(document, ""):
        if section.id != "mapping":
            misplaced.append(section.start_mark.line + 1)
        elif _applies(node, namespace):
            sections.setdefault(node, {}).update(_flattened(section, ""))
    if not sections:
        name = NODE_NAME if namespace is None else _full_name(namespace)
        raise SettingError(
            f"no section for this node: settings go under '/**:' or '{name}:',"
            " then 'ros__parameters:'"
        )
    if misplaced:  # ROS refuses these too. Passing over one could lose a limit.
        raise SettingError(
            f"line {misplaced[0]} is not a 'name: value' under 'ros__parameters:';"
            " check its indentation and spelling"
        )
    named = [node for node in sections if node.endswith(NODE_NAME)]
    if namespace is None and len({node.removeprefix("/") for node in named}) > 1:
        raise SettingError(f"it has sections for several nodes ({', '.join(named)}); keep one")
    for node in named:  # What is addressed to this node by name cannot be meant for another.
        for name in sections[node]:
            if not _belongs_to_ros(name):
                find_setting(name)
    return {name: value for section in sections.values() for name, value in section.items()}


def _entries(tree: Any) -> list[tuple[str, Any]]:
    is_mapping = tree is not None and tree.id == "mapping"
    return [(str(key.value), value) for key, value in tree.value] if is_mapping else []


def _sections(tree: Any, node: str) -> Iterator[tuple[str, Any]]:
    """Each `ros__parameters` map, and each value outside one, with its node's name as written."""
    for key, subtree in _entries(tree):
        if subtree.id == "mapping" and key != "ros__parameters":  # Namespaces may nest.
            yield from _sections(subtree, f"{node.rstrip('/')}/{key.strip('/')}" if node else key)
        elif subtree.id == "mapping" or subtree.value:
            yield node, subtree


def _flattened(tree: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    """Nested parameters get dotted names, as in ROS."""
    for key, value in _entries(tree):
        if value.id == "mapping":
            yield from _flattened(value, f"{prefix}{key}.")
        elif value.id == "sequence":
            yield prefix + key, [item.value for item in value.value]
        else:
            yield prefix + key, value.value
