"""The jobs in examples/ do what they say. The simulated arm has a file of its own."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from quat_interp.recordings import read_recording
from support.motion import Trace, z

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_policy_chunks_play_from_a_plain_loop():
    samples = []
    runpy.run_path(str(EXAMPLES / "policy_chunks.py"))["play"](samples.append, seconds=3.5)
    trace = Trace(None, samples)
    assert trace.yaw[[0, -1]] == pytest.approx((0, 60), abs=0.01)
    assert trace.positions[-1] == pytest.approx((0.4, 0.2, 0.3), abs=1e-4)
    assert np.diff(trace.yaw).min() > -0.01
    assert trace.sizes()[0].max() <= 2.5 * 1.001


def test_imu_orientations_come_at_the_camera_stamps(tmp_path):
    pytest.importorskip("matplotlib")
    from support import bags

    start_ns = 17 * 10**17
    imu_stamps, camera_stamps = (
        start_ns + np.arange(200) * 5_000_000,
        start_ns + np.arange(29) * 33_333_333,
    )
    messages = [("/imu", ns, bags.imu(ns, z((ns - start_ns) * 40e-9))) for ns in imu_stamps]
    messages += [("/camera/image_raw", ns, bags.image(ns)) for ns in camera_stamps]
    bag = bags.write_bag(tmp_path / "my run", messages)
    command = tmp_path / "quat-interp"  # colcon does not put it on the PATH.
    command.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m quat_interp "$@"\n')
    command.chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    script = EXAMPLES / "imu_at_camera_stamps.sh"
    subprocess.run(["sh", script, bag], cwd=tmp_path, env=environment, check=True)
    found = read_recording(tmp_path / "camera.csv")
    assert (found.stamps_ns == camera_stamps).all()
    assert found.orientations == pytest.approx(np.array([z(k * 40 / 30) for k in range(29)]))
    assert (tmp_path / "camera.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("start_from_tf", [True, False])
def test_a_hand_drives_an_arm_from_where_it_is(network, start_from_tf):
    from std_msgs.msg import Bool

    from support.ros_motion import assert_safe, is_at, pose, positions_in, tf, transform
    from support.ros_rig import LATCHED, Rig
    from support.ros_simulation import Simulation
    from tf2_msgs.msg import TFMessage

    arm, hand = ((1, 0, 0, 0), (0.3, 0, 0.5)), ((0.96, 0.28, 0, 0), (2.4, 0.1, 1.4))
    arguments = ["--params-file", EXAMPLES / "hand_to_arm.yaml"]
    arguments += ["-r", "target_pose:=hand/pose", "-r", "smoothed_pose:=arm/command"]
    arguments += ["-r", "engage:=hand/clutch"]
    if start_from_tf:
        pytest.importorskip("tf2_ros")
    else:
        for given in (
            "start_frame:=none",
            "start_orientation:=[1,0,0,0]",
            "start_position:=[0.3,0,0.5]",
        ):
            arguments += ["-p", given]
    with Rig(network, *arguments, use_sim_time=True) as rig:
        simulation = Simulation(rig, "hand/pose", "arm/command")
        commands, clutch = simulation.poses, rig.publisher(Bool, "hand/clutch")
        if start_from_tf:
            robot = rig.publisher(TFMessage, "tf_static", LATCHED, wait=False)
            robot.publish(tf(transform("tool0", *arm, frame="base_link")))

        def move_hand(heights):
            for height in heights:
                position = np.add(hand[1], (0, 0, height))
                simulation.targets.publish(pose(hand[0], position, frame="base_link"))
                simulation.drift(0.03)

        simulation.now = 10.0
        clutch.publish(Bool(data=True))
        rig.until(lambda: commands.last, meanwhile=lambda: move_hand([0]))
        assert is_at(commands.messages[0], *arm)
        move_hand([*np.linspace(0, -0.7, 60), *[-0.7] * 20])  # Through the table.
        assert is_at(commands.last, arm[0], (0.3, 0, 0.02))
        clutch.publish(Bool(data=False))
        rig.diagnosis(lambda report: report["holding"] == "true")
        move_hand(np.linspace(-0.7, 0, 10))
        clutch.publish(Bool(data=True))
        rig.diagnosis(lambda report: report["holding"] == "false")
        move_hand([0, *np.linspace(0, 0.1, 15), *[0.1] * 30])
        assert is_at(commands.last, arm[0], (0.3, 0, 0.12))
        assert positions_in(commands)[:, 2].min() >= 0.02
        assert_safe(commands.messages, angular=(1.5, 10, 300), linear=(0.75, 5, 150), rate=1000)


def test_a_live_imu_comes_out_as_an_orientation_in_world(network):
    from geometry_msgs.msg import PoseStamped, QuaternionStamped
    from sensor_msgs.msg import Imu

    from support.ros_rig import BEST_EFFORT, ROOT, Rig
    from tf2_msgs.msg import TFMessage

    arguments = "--params-file", ROOT / "config/gimbal.yaml", "-r", "target_imu:=imu/data"
    with Rig(network, *arguments) as rig:
        poses, frames = rig.record(PoseStamped, "smoothed_pose"), rig.record(TFMessage, "tf")
        orientations = rig.record(QuaternionStamped, "smoothed_orientation")
        driver, reading = rig.publisher(Imu, "imu/data", BEST_EFFORT), Imu()
        reading.header.frame_id, reading.orientation.z, reading.orientation.w = "imu_link", 0.6, 0.8
        rig.until(
            lambda: orientations.last and frames.last, meanwhile=lambda: driver.publish(reading)
        )
        assert orientations.last.header.frame_id == "world" and not len(poses)
        assert orientations.last.quaternion.z == pytest.approx(0.6)
