from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from quat_interp.recordings import write_recording
from quat_interp.settings.params_file import read_params_file
from support.recorded import shared_recording
from support.trajectories import about_z, run, turning


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def limits_for(recording, name="in.csv"):
    write_recording(name, recording)
    assert run("inspect", name, "-o", "p.yaml") == 0
    return read_params_file("p.yaml")


@pytest.mark.parametrize("rate", [30, 300, 1000])
@pytest.mark.parametrize(("noise", "jitter"), [(0, 0), (0.001, 0), (0.005, 0), (0, 0.2)])
def test_limits_cover_the_motion_and_noise_does_not_inflate_them(rate, noise, jitter):
    random = np.random.default_rng(1)
    seconds = np.arange(20 * rate) / rate
    stamped = seconds + random.uniform(-jitter, jitter, len(seconds)) / rate
    swing = turning(stamped, yaw=0.5 * np.sin(8 * seconds))  # 4 rad/s, 32 rad/s^2
    shaken = Rotation.from_rotvec(random.normal(0, noise, (len(seconds), 3)))
    orientations = (shaken * Rotation.from_quat(swing.orientations)).as_quat()
    limits = limits_for(replace(swing, orientations=orientations))
    assert 4 <= limits["max_angular_velocity"] <= 2 * 4
    assert 32 <= limits["max_angular_acceleration"] <= 2.5 * 32
    assert 256 <= limits["max_angular_jerk"] <= 2500


def test_steady_motion_gets_limits_that_can_reach_it_and_a_dropout_is_no_motion():
    seconds = np.r_[np.arange(100), np.arange(160, 260)] / 100
    source = turning(seconds, yaw=0.1 * seconds + 2 * (seconds > 1))
    limits = limits_for(replace(source, positions=None))
    assert limits["max_angular_velocity"] == 0.13
    assert limits["max_angular_acceleration"] > 0.5
    assert "max_linear_velocity" not in limits


@pytest.mark.parametrize("rows", [1, 2, 3, 50])
def test_a_still_recording_keeps_the_defaults_whatever_its_name(rows):
    still = replace(turning(np.arange(rows), yaw=np.ones(rows)), positions=None)
    assert limits_for(still, "a\nrate: 1\n.csv") == {"limits": True}


def test_what_is_printed_reports_the_faults_and_is_the_params_file(capsys):
    assert run("inspect", shared_recording("tum_fr2_desk.txt"), "-o", "p.yaml") == 0
    printed = capsys.readouterr().out
    assert printed == Path("p.yaml").read_text()
    report = " ".join(printed.split())
    for fact in ("rate 303 Hz", "longest gap 11.99 s", "sign flips 29", "later row kept: 1"):
        assert fact in report
    assert read_params_file("p.yaml")["max_angular_acceleration"] < 60


@pytest.mark.parametrize("name", ["tum_fr1_xyz.txt", "broad_fast_rotation.txt"])
def test_suggested_limits_do_not_hold_the_recording_back(name, capsys):
    source = shared_recording(name)
    assert run("inspect", source, "-o", "p.yaml") == 0
    assert run("smooth", source, "-o", "out.tum", "--params-file", "p.yaml") == 0
    assert "held back" not in capsys.readouterr().err


def steady(rate=100, seconds=4):
    """Turning at 0.4 rad/s and moving at 0.16 m/s, which call for limits of 0.5 and 0.2."""
    times = np.arange(rate * seconds) / rate
    return replace(turning(times, yaw=0.4 * times), positions=np.outer(times, [0.16, 0, 0]))


def assert_steady(limits):
    assert limits["max_angular_velocity"] == pytest.approx(0.5, rel=0.06)
    assert limits["max_linear_velocity"] == pytest.approx(0.2, rel=0.06)
    assert limits["max_angular_acceleration"] < 5


def report(capsys):
    return " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(("rate", "rows"), [(30, 1), (100, 4), (100, 20), (1000, 2)])
def test_glitches_are_reported_and_left_out_of_the_limits(rate, rows, capsys):
    source = steady(rate)
    source.orientations[rate : rate + rows] = about_z(1)
    source.positions[3 * rate : 3 * rate + rows] = 0
    assert_steady(limits_for(source))
    assert "glitches 2 (at 1.000, 3.000 s), not in the peaks # lasting jumps 0" in report(capsys)


def test_a_jump_that_stays_is_no_glitch_and_no_speed(capsys):
    source = steady()
    source.positions[150:200, 1] = 0.5
    assert_steady(limits_for(source))
    assert "glitches 0 # lasting jumps 2 (at 1.500, 2.000 s), not in the peaks" in report(capsys)


@pytest.mark.parametrize("copies", [2, 8, 40])
def test_repeated_poses_are_reported_and_left_out_of_the_limits(copies, capsys):
    source = steady()
    held = source.rows(np.arange(400) // copies * copies)
    assert_steady(limits_for(replace(held, stamps_ns=source.stamps_ns)))
    assert f"repeated poses {400 - 400 // copies} (" in report(capsys)


@pytest.mark.parametrize(
    ("rate", "yaw"),
    [
        (100, np.r_[np.zeros(60), np.arange(60) * 0.3, np.full(60, 18)]),
        (1, np.repeat([0, 1.5], 30)),
        (1000, np.where(np.arange(200) == 90, 0.05, np.arange(200) * 1e-5)),
    ],
    ids=["a sudden fast turn between pauses", "a waypoint", "noise"],
)
def test_real_motion_and_pauses_are_no_faults(rate, yaw, capsys):
    source = turning(np.arange(len(yaw)) / rate, yaw=yaw)
    limits_for(replace(source, positions=np.outer(yaw, [0.3, 0, 0])))
    assert "glitches 0 # lasting jumps 0 # repeated poses 0" in report(capsys)


def test_a_bag_that_needs_a_choice_has_its_topics_and_frames_listed(capsys):
    from support import bags

    messages = [("/camera", 1, bags.image(1))]
    for robot in "ab":
        messages.append((f"/{robot}/odom", 1, bags.odometry(1, about_z(0), (0, 0, 0))))
        messages.append(("/tf", 1, bags.tf(1, "map", f"{robot}/base", about_z(0))))
    bags.write_bag(Path("run"), messages)
    assert run("inspect", "run", "-o", "params.yaml") == 2
    printed = capsys.readouterr()
    assert printed.err == (
        "quat-interp inspect: run: choose a topic with --topic: /a/odom (Odometry), /b/odom"
        " (Odometry); or any two connected tf frames with --frames PARENT CHILD: map -> a/base,"
        " map -> b/base\n"
    )
    assert [" ".join(line.split()) for line in printed.out.splitlines()[1:]] == [
        "# * /a/odom 1 nav_msgs/msg/Odometry",
        "# * /b/odom 1 nav_msgs/msg/Odometry",
        "# /camera 1 sensor_msgs/msg/Image",
        "# * /tf 2 tf2_msgs/msg/TFMessage",
        "# map -> a/base",
        "# map -> b/base",
    ]
    assert not Path("params.yaml").exists()
    assert run("inspect", "run", "--topic", "/tf") == 2
    assert capsys.readouterr().out == printed.out
