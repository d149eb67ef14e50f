"""Flags made from the settings table, and the node's params file."""

import argparse
from collections.abc import Iterable
from typing import Any

from ..settings import SETTINGS
from ..settings.params_file import read_params_file

_VECTORS = ("start_orientation", "start_position")


def flag_for(name: str) -> str:
    return "--" + name.replace("_", "-")


def add_setting_arguments(parser: argparse.ArgumentParser, names: Iterable[str]) -> None:
    group = parser.add_argument_group("settings (a flag beats the params file)")
    group.add_argument("--params-file", metavar="YAML", help="the node's params file, or a preset")
    for name in names:
        setting = SETTINGS[name]
        shape: dict[str, Any] = {"metavar": "VALUE"}
        if isinstance(setting.default, bool):
            shape = {"metavar": "true|false", "nargs": "?", "const": "true"}
        elif name in _VECTORS:
            shape = {"metavar": "NUMBER", "nargs": "+"}
        unit = f", in {setting.unit}" if setting.unit else ""
        described = f"{setting.meaning} (default: {setting.shown_default}{unit})"
        group.add_argument(flag_for(name), help=described.replace("%", "%%"), **shape)


def given_settings(args: argparse.Namespace) -> dict[str, Any]:
    """The params file's settings, then the flags over them."""
    given = read_params_file(args.params_file) if args.params_file else {}
    for name in SETTINGS:
        if (value := getattr(args, name, None)) is not None:
            given[name] = " ".join(value) if name in _VECTORS else value
    return given
