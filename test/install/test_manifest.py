"""package.xml against the code."""

import ast
import sys
from xml.etree import ElementTree

from support.installing import CHECKOUT

ROSDEP_KEYS = {
    "matplotlib": "python3-matplotlib",
    "mpl_toolkits": "python3-matplotlib",
    "numba": "python3-numba",
    "llvmlite": "python3-numba",
    "numpy": "python3-numpy",
    "scipy": "python3-scipy",
    "tf2_ros": "tf2_ros_py",
    "yaml": "python3-yaml",
}
# rosdep could get these only by pip, which Ubuntu 24.04 does not allow. The code copes without.
FROM_PIP_ONLY = {"mcap", "orjson", "rosbags", "zstandard"}


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_package_xml_names_everything_that_is_imported():
    manifest = ElementTree.parse(CHECKOUT / "package.xml").getroot()
    named = {entry.text for entry in manifest if entry.tag.endswith("depend")}
    sources = [*CHECKOUT.glob("quat_interp/**/*.py"), *CHECKOUT.glob("launch/*.py")]
    imported = {name for path in sources for name in imported_packages(path)}
    foreign = imported - sys.stdlib_module_names - {"quat_interp"}
    assert {"rclpy", "launch_ros"} <= foreign
    assert {ROSDEP_KEYS.get(name, name) for name in foreign} - named == FROM_PIP_ONLY
    assert not [key for key in named if any(name in key for name in (*FROM_PIP_ONLY, "-pip"))]
