"""The real `ros2 launch` and `ros2 run` on what the real `colcon build` installs."""

import re
import shutil
import signal
from contextlib import contextmanager
from importlib.util import find_spec

import pytest

pytest.importorskip("ros2launch", reason="needs an installed ROS 2: the wheels have no launch")
if not shutil.which("colcon"):
    pytest.skip("needs colcon", allow_module_level=True)

from geometry_msgs.msg import PoseStamped

from quat_interp.settings import SETTINGS
from quat_interp.settings.params_file import read_params_file
from support.installing import CHECKOUT, copy_checkout, run, sourced
from support.ros_motion import assert_safe, frames_in, is_at, pose, yaw
from support.ros_rig import Rig
from tf2_msgs.msg import TFMessage

LAUNCH = ("ros2", "launch", "quat_interp", "interp.launch.py")


def build(workspace, *options):
    copy_checkout(workspace / "src/quat_interp")
    run("colcon", "build", *options, cwd=workspace)
    return workspace


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return build(tmp_path_factory.mktemp("workspace"))


@pytest.fixture
def ros2(workspace, network):
    def ros2(*command, status=0):
        variables = {"ROS_DOMAIN_ID": network.domain, "ROS_LOG_DIR": workspace / "ros_log"}
        return run(*sourced(workspace, *command), cwd=workspace, status=status, **variables)

    return ros2


@contextmanager
def launched(network, workspace, *launch_file, **arguments):
    program = ("-m", "support.installing_launch", workspace, *launch_file)
    with Rig(network, program=program, **arguments) as rig:
        try:
            yield rig
        finally:
            status = rig.process.stop(signal.SIGINT)
        assert status == 0 and "Traceback" not in rig.log and "died" not in rig.log, rig.log


@pytest.mark.parametrize("options", [(), ("--symlink-install",)])
def test_a_build_launches_and_runs(network, tmp_path, options):
    workspace = build(tmp_path, *options)
    with launched(network, workspace) as rig:
        rig.until_logged(f"{rig.namespace}/target_pose")
    executables = {"interp_node": 2, "interp_demo": 0, "quat-interp": 0}
    if find_spec("interactive_markers"):  # A robot without a screen may leave it out.
        executables["interp_marker"] = 0
    for executable, status in executables.items():
        command = sourced(workspace, "ros2", "run", "quat_interp", executable, "--help")
        assert "Traceback" not in run(*command, cwd=workspace, status=status)


def test_show_args_lists_every_setting_with_its_default(ros2):
    shown = ros2(*LAUNCH, "--show-args")
    for setting in SETTINGS.values():
        entry = shown.partition(f"'{setting.name}':\n")[2].splitlines()[0]
        assert setting.meaning in entry and entry.endswith(setting.shown_default)


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("max_angular_velocty:=1", "'max_angular_velocty'; did you mean max_angular_velocity?"),
        ("rate:=fast", "rate must be a number"),
        ("parent_frame:=smoothed", "child_frame must differ from parent_frame"),
    ],
)
def test_a_bad_argument_stops_the_launch_and_is_named(ros2, argument, message):
    output = ros2(*LAUNCH, argument, status=1)
    assert message in output and "Traceback" not in output


def test_an_unreadable_demo_recording_stops_the_launch(ros2):
    assert "absent.tum: No such file" in ros2(*LAUNCH, "demo_recording:=absent.tum", status=1)


def test_a_misspelt_setting_in_the_params_file_is_named(ros2, tmp_path):
    path = tmp_path / "arm.yaml"
    path.write_text("/**:\n  ros__parameters:\n    rte: 5\n")
    assert "arm.yaml: unknown setting 'rte'" in ros2(*LAUNCH, f"params_file:={path}", status=1)


def test_an_argument_beats_the_params_file_only_when_given(network, workspace, tmp_path):
    path = tmp_path / "my robot.yaml"
    path.write_text(
        """
        /**:
          ros__parameters: {rate: 20, timeout: 2, use_sim_time: true, delay: 1, robot_name: r2}
        /**/quat_interp:
          ros__parameters: {rate: 30, start_position: [0, 0.5, 1]}
        /quat_interp:
          ros__parameters: {timeout: 8}
        /elsewhere/quat_interp:
          ros__parameters: {timeout: 9}
        """
    )
    given = {"rate": 200, "child_frame": "y", "delay": "auto", "tf2_check_tolerance": "1e-6"}
    expected = given | {"tf2_check_tolerance": 1e-6, "timeout": 2, "use_sim_time": True}
    with launched(network, workspace, params_file=path, **given) as rig:
        assert rig.get(*expected) == expected
        assert list(rig.get("start_position")["start_position"]) == [0, 0.5, 1]
        assert "not settings of quat_interp: robot_name" in rig.log


@pytest.mark.parametrize("preset", sorted(CHECKOUT.glob("config/*.yaml")), ids=lambda p: p.stem)
def test_a_preset_is_found_by_name(network, workspace, preset):
    settings = read_params_file(preset).items()
    expected = {name: value for name, value in settings if isinstance(value, str | float)}
    with launched(network, workspace, params_file=preset.stem) as rig:
        assert expected and rig.get(*expected) == expected


def documented_arguments():
    pages = [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")]
    text = "\n".join(page.read_text() for page in pages).replace("\\\n", "")
    commands = re.findall(rf"^{' '.join(LAUNCH)}((?: +\w+:=\S+)+)", text, re.MULTILINE)
    return sorted({" ".join(words.split()) for words in commands if "rviz:=" not in words})


@pytest.mark.parametrize("arguments", documented_arguments())
def test_a_documented_command_starts_the_node(network, workspace, tmp_path, arguments):
    given = dict(word.split(":=") for word in arguments.split())
    if given.get("params_file") == "robot.yaml":  # The file that the reader is told to write.
        page = (CHECKOUT / "docs/getting-started.md").read_text()
        (text,) = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
        given["params_file"] = tmp_path / "robot.yaml"
        given["params_file"].write_text(text)
    with launched(network, workspace, **given) as rig:
        rig.until_logged("Playing" if "demo" in given else "quat_interp]: ")
        assert rig.get("rate")["rate"] > 0


def test_topics_are_remapped_by_their_names(network, workspace):
    topics = {"target_pose": "hand", "smoothed_pose": "arm/command"}
    with launched(network, workspace, log_level="debug", **topics) as rig:
        commands = rig.record(PoseStamped, "arm/command")
        hand = rig.publisher(PoseStamped, "hand")
        for degrees in (10, 30):
            hand.publish(pose(yaw(degrees)))
            rig.until(lambda degrees=degrees: is_at(commands.last, yaw(degrees)))
        rig.until_logged("Segment of 20.000 deg")


def test_the_demo_moves_the_output(network, workspace):
    with launched(network, workspace, demo="true", rate=200, parent_frame="base") as rig:
        transforms = rig.record(TFMessage, "tf")
        rig.until(lambda: len(transforms) > 200)
        frames = frames_in(transforms, "smoothed")
        assert_safe(frames)
        assert frames[0].header.frame_id == "base" and frames[0].transform != frames[-1].transform


def test_including_it_takes_arguments_and_leaks_none(network, workspace, tmp_path):
    path, shared = tmp_path / "robot.launch.xml", tmp_path / "shared.yaml"
    shared.write_text(
        "/**:\n  ros__parameters: {timeout: 2.0}\n/**/quat_interp:\n  ros__parameters: {rate: 20}\n"
    )
    path.write_text(
        f"""<launch>
          <set_parameter name="robot_name" value="r2"/>
          <set_parameters_from_file filename="{shared}"/>
          <include file="$(find-pkg-share quat_interp)/launch/interp.launch.py">
            <arg name="rate" value="250"/>
            <arg name="max_linear_velocty" value="0.1"/>
          </include>
          <arg name="mode" default="ours"/>
          <log message="mode is $(var mode) for $(var robot)"/>
        </launch>"""
    )
    with launched(network, workspace, path, robot="r2") as rig:
        assert rig.get("rate", "timeout") == {"rate": 250, "timeout": 2}
        assert "mode is ours for r2" in rig.log
        assert "did you mean max_linear_velocity?" in rig.log
