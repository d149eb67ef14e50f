"""Read by both pip and colcon. What package.xml also states is taken from there."""

from glob import glob
from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

NAME = "quat_interp"
manifest = ElementTree.parse(Path(__file__).parent / "package.xml")

setup(
    name=NAME,
    version=manifest.findtext("version"),
    description=manifest.findtext("description"),
    maintainer=manifest.findtext("maintainer"),
    maintainer_email=manifest.find("maintainer").get("email"),
    license=manifest.findtext("license"),
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={NAME: ["py.typed"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", glob("launch/*.launch.py")),
        (f"share/{NAME}/config", glob("config/*")),
    ],
    python_requires=">=3.10",
    install_requires=["numpy>=1.21", "orjson", "PyYAML"],
    extras_require={
        "fast": ["numba>=0.55,!=0.58.0"],  # 0.58.0 installs beside NumPy 1.21, then refuses it
        "bags": ["rosbags>=0.11", "mcap"],
        "plot": ["matplotlib"],
        "test": ["pytest", "scipy", "mpmath"],  # colcon runs no test unless pytest is named here
    },
    entry_points={
        "console_scripts": [
            "quat-interp = quat_interp.cli.main:main",
            "interp_node = quat_interp.ros.main:main",
            "interp_demo = quat_interp.ros.tools.demo_publisher:main",
            "interp_marker = quat_interp.ros.tools.marker_node:main",
        ]
    },
)
