"""Imports point one way, and each part loads only what it needs."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "quat_interp"
MAY_IMPORT = {
    "rotation": set(),
    "settings": set(),
    "compiling": {"rotation"},
    "motion": {"rotation", "compiling", "settings"},
    "recordings": {"rotation", "messages"},
    "ros": {"rotation", "settings", "motion", "messages", "recordings"},
    # `quat-interp node` starts the node.
    "cli": {"rotation", "settings", "motion", "recordings", "ros"},
}


def imported_by(part):
    for file in (PACKAGE / part).rglob("*.py"):
        package = ".".join(file.relative_to(PACKAGE.parent).parts[:-1])
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_imports_point_one_way(part):
    ours = {name.split(".")[1] for name in imported_by(part) if name.startswith("quat_interp.")}
    assert part in ours
    assert ours - {part} <= MAY_IMPORT[part]


def test_the_engine_knows_no_ros_and_no_clock():
    top_level = {name.split(".")[0] for name in (*imported_by("motion"), *imported_by("settings"))}
    assert top_level - sys.stdlib_module_names == {"quat_interp", "numpy", "yaml"}
    assert not top_level & {"time", "datetime", "threading"}


def test_importing_the_package_loads_no_extra():
    code = "import sys, quat_interp; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "numpy" in loaded
    assert not {"numba", "scipy", "rclpy", "matplotlib", "rosbags", "yaml"} & set(loaded)
