"""pip installs, into a fresh environment outside the checkout."""

import importlib.util
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

from support.installing import copy_checkout, run

NO_ROS = {"PYTHONPATH": None, "LD_LIBRARY_PATH": None, "AMENT_PREFIX_PATH": None}


@pytest.fixture(scope="module")
def source(downloads, tmp_path_factory):
    folder = copy_checkout(tmp_path_factory.mktemp("source") / "quat_interp")
    author = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    for command in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Test"]):
        run("git", *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--use-pep517", ".", cwd=source)
    (wheel,) = source.glob("*.whl")
    return wheel


@pytest.fixture(scope="module", params=["wheel", "git"])
def home(request, source, wheel, tmp_path_factory):
    home = tmp_path_factory.mktemp(request.param)
    run(sys.executable, "-m", "venv", ".", cwd=home, **NO_ROS)
    package = wheel if request.param == "wheel" else f"git+{source.as_uri()}"
    run("bin/pip", "install", package, cwd=home, **NO_ROS)
    (home / "in.tum").write_text("0 0 0 0 0 0 0 1\n1 1 0 0 0 0 0.6 0.8\n")
    return home


def test_the_wheel_holds_the_whole_package_and_nothing_else(source, wheel):
    names = set(zipfile.ZipFile(wheel).namelist())
    files = [path for path in (source / "quat_interp").rglob("*") if path.is_file()]
    assert {str(path.relative_to(source)) for path in files} <= names
    assert "quat_interp/py.typed" in names
    assert all(name.startswith("quat_interp") and "tf2_msgs" not in name for name in names)


def test_the_library_works_alone(home):
    script = "import quat_interp as q; print(*q.slerp((0, 0, 0, 1), (0, 0, 0.96, 0.28), 0.5))"
    printed = run("bin/python", "-c", script, cwd=home, **NO_ROS)
    assert list(map(float, printed.split())) == pytest.approx([0, 0, 0.6, 0.8])


def test_smooth_works_alone(home):
    run("bin/quat-interp", "smooth", "in.tum", "-o", "out.tum", cwd=home, **NO_ROS)
    rows = np.loadtxt(home / "out.tum")
    assert len(rows) > 100 and rows[-1, 1:] == pytest.approx([1, 0, 0, 0, 0, 0.6, 0.8])


@pytest.mark.parametrize(
    ("command", "remedy"),
    [
        ("plot in.tum -o out.png", "pip install matplotlib"),
        ("resample in.tum --rate 10 -o out.mcap", "pip install rosbags"),
        ("node", "ROS 2"),
    ],
)
def test_what_is_missing_is_named(home, command, remedy):
    output = run("bin/quat-interp", *command.split(), cwd=home, status=2, **NO_ROS)
    assert remedy in output and "Traceback" not in output


def test_the_node_works_with_ros_beside_it(home, network):
    # As sourcing does. The demo starts the installed node and reports what it receives from it.
    folders = [importlib.util.find_spec(name).origin for name in ("tf2_msgs", "rclpy")]
    ros = ":".join(str(Path(origin).parents[1]) for origin in folders)
    script = "import quat_interp.ros.tools.demo as demo; print(demo.__file__); exit(demo.main())"
    output = run("bin/python", "-c", script, "--seconds", 2, cwd=home, PYTHONPATH=ros)
    assert str(home) in output and "->  output" in output
