"""What the launch file's arguments mean, judged by the real rcl where it reads the result."""

from pathlib import Path

import pytest
import rclpy

from quat_interp.ros.frames import view_frame
from quat_interp.ros.launch_plan import ARGUMENTS, describe, make_plan, refuse_unknown
from quat_interp.ros.transport.rclpy_internals import parameter_overrides
from quat_interp.settings import SETTINGS, SettingError, Settings
from quat_interp.settings.params_file import near_miss, presets, read_params_file


@pytest.fixture
def plan(tmp_path):
    def plan(**arguments):
        texts = dict.fromkeys(ARGUMENTS, "") | {k: str(v) for k, v in arguments.items()}
        return make_plan(texts, Path("view.rviz"), tmp_path)

    return plan


@pytest.fixture
def ros_reads(network):
    def ros_reads(*files, namespace="/"):
        words = [word for file in files for word in ("--params-file", str(file))]
        node = rclpy.create_node(
            "quat_interp",
            namespace=namespace,
            context=network.context,
            cli_args=["--ros-args", *words],
            start_parameter_services=False,
        )
        try:
            return {name: each.value for name, each in parameter_overrides(node).items()}
        finally:
            node.destroy_node()

    return ros_reads


def write(folder, *sections):
    path = folder / "my robot.yaml"
    path.write_text("".join(f"{key}:\n  ros__parameters: {{{body}}}\n" for key, body in sections))
    return path


def test_with_no_arguments_it_starts_the_node_alone(plan):
    (node,), notices = plan()
    assert (node.executable, node.parameters, node.remappings) == ("interp_node", [], [])
    assert not notices


def test_every_setting_is_an_argument_described_with_its_default():
    for name, setting in SETTINGS.items():
        text = describe(ARGUMENTS[name])
        assert text.startswith(setting.meaning) and text.endswith(setting.shown_default)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("rate", "fast", "rate must be a number"),
        ("rate", -5, "rate must be a number"),
        ("demo", "maybe", "demo must be true or false"),
        ("params_file", "absent.yaml", "'absent.yaml' is neither a file nor a preset"),
        ("smoothed_pose", "arm pose", "smoothed_pose must be a ROS name"),
        ("namespace", "1st", "namespace must be a ROS name"),
    ],
)
def test_a_bad_argument_is_named(plan, name, value, message):
    with pytest.raises(SettingError, match=message):
        plan(**{name: value})


def test_unknown_arguments_are_refused_on_the_command_line_and_noted_when_included(plan):
    refuse_unknown(["rate", "launch-prefix"])
    with pytest.raises(SettingError, match="did you mean max_linear_velocity"):
        refuse_unknown(["max_linear_velocty"])
    (notice,) = plan(max_linear_velocty=1, model="r2.urdf", robot="r2").notices
    assert "did you mean max_linear_velocity?" in notice


def test_values_reach_ros_as_they_were_meant(plan, ros_reads, tmp_path):
    shared = (
        "rate: 20, delay: 1, start_position: [0, 0.5, 1], use_sim_time: true, robot_name: r2,"
        " qos_overrides: {/smoothed_pose: {publisher: {depth: 3}}}"
    )
    given = {"rate": 200, "child_frame": "y", "delay": "auto", "tf2_check_tolerance": 1e-6}
    (node,), (notice,) = plan(params_file=write(tmp_path, ("/**", shared)), **given)
    assert ros_reads(*node.parameters) == given | {
        "start_position": [0, 0.5, 1],
        "use_sim_time": True,
        "qos_overrides./smoothed_pose.publisher.depth": 3,
    }
    assert notice.endswith("robot_name")


@pytest.mark.parametrize("preset", presets())
def test_a_preset_reaches_ros_whole(plan, ros_reads, preset):
    (node,), _ = plan(params_file=preset, namespace="left")
    read = ros_reads(*node.parameters, namespace="/left")
    assert Settings(**read) == Settings(**read_params_file(preset)) != Settings()


@pytest.mark.parametrize("namespace", ["/", "/left", "/cell/left"])
@pytest.mark.parametrize("order", [1, -1])
def test_an_argument_beats_an_includers_file(plan, ros_reads, tmp_path, namespace, order):
    keys = ["/**", "/**/quat_interp", f"{namespace.rstrip('/')}/quat_interp"][::order]
    includers = write(tmp_path, *((key, "rate: 20.0, timeout: 2.0") for key in keys))
    (node,), _ = plan(rate=500, namespace=namespace)
    read = ros_reads(includers, *node.parameters, namespace=namespace)
    assert read == {"rate": 500, "timeout": 2}


@pytest.mark.parametrize("namespace", ["/", "/left", "/cell/left", "/right"])
@pytest.mark.parametrize(
    "keys",
    [
        ["/left/quat_interp", "/quat_interp"],
        ["quat_interp", "left/quat_interp", "/cell/left/quat_interp"],
        ["/*", "/*/quat_interp", "/cell/*/*", "/cell/**"],
        ["/**/left/quat_interp", "/**/quat_interp", "/**", "/other"],
        ["/quat_interp", "quat_interp", "/quat_interp"],
    ],
)
def test_sections_apply_as_in_ros(ros_reads, tmp_path, keys, namespace):
    own = ["timeout", "duration", "delay", "body_timeout"]
    sections = [(key, f"rate: {i + 2}.0, {own[i]}: 1.0") for i, key in enumerate(keys)]
    path = write(tmp_path, ("/**", "rate: 1.0, tf_rate: 1.0"), *sections)
    assert read_params_file(path, namespace=namespace) == ros_reads(path, namespace=namespace)


def test_a_file_for_another_namespace_or_a_stray_name_under_ours_is_refused(tmp_path):
    path = write(tmp_path, ("quat_interp", "robot_name: r2"))
    with pytest.raises(SettingError, match=r"no section for this node.*'/left/quat_interp:'"):
        read_params_file(path, namespace="/left")
    with pytest.raises(SettingError, match="unknown setting 'robot_name'"):
        read_params_file(path, namespace="/")


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("rte", "rate"),
        ("mdoe", "mode"),
        ("Rate", "rate"),
        ("max_angular_vel", "max_angular_velocity"),
        ("max-linear-jerk", "max_linear_jerk"),
        ("tart_frame", "start_frame"),
        ("parentframe", "parent_frame"),
        ("limits.max_linear_velocity", "limits"),
        *((name, None) for name in ("robot_name", "robot_description", "model", "update_rate")),
        *((name, None) for name in ("base_frame", "max_velocity", "min_linear_velocity")),
        *((name, None) for name in ("frame_id", "relay", "controller.rate", "target_frame")),
    ],
)
def test_near_misses_are_told_from_other_nodes_parameters(name, meant):
    assert near_miss(name, SETTINGS) == meant


@pytest.mark.parametrize(
    ("pushed", "own", "full"),
    [("", "left", "/left"), ("/cell", "left/", "/cell/left"), ("/cell", "/left", "/left")],
)
def test_companions_share_the_namespace_the_remappings_and_the_clock(plan, pushed, own, full):
    given = {"rviz": True, "demo_recording": "hand.tum", "demo_rate": 30, "parent_frame": "base"}
    programs, _ = plan(
        **given, ros_namespace=pushed, namespace=own, tf="tf", use_sim_time=True, log_level="debug"
    )
    rviz, marker, demo, node = programs
    assert all(each.namespace == own.rstrip("/") for each in programs)
    assert all(each.remappings == [("/tf", "tf")] for each in programs)
    assert all(each.parameters == [{"use_sim_time": True}] for each in (rviz, marker, demo))
    assert (rviz.package, rviz.arguments) == ("rviz2", ["-d", "view.rviz", "-f", view_frame(full)])
    assert (marker.executable, marker.arguments) == ("interp_marker", ["--frame=base"])
    assert demo.arguments == ["--frame=base", "--rate=30.0", str(Path.cwd() / "hand.tum")]
    assert node.arguments[-1] == full[1:].replace("/", ".") + ".quat_interp:=debug"
