from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from quat_interp.recordings import read_recording, write_recording
from support.recorded import shared_recording
from support.trajectories import EPOCH_NS, about_z, angles_between, run, turning, yaw_of


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_recording("in.tum", turning(np.arange(11) / 10, start_ns=EPOCH_NS))


def test_at_a_rate():
    assert run("resample", "in.tum", "-o", "out.csv", "--rate", 40) == 0
    output = read_recording("out.csv")
    assert_array_equal(output.stamps_ns, EPOCH_NS + np.arange(41) * 25_000_000)
    assert_allclose(yaw_of(output.orientations), np.arange(41) / 40, atol=1e-15)
    assert_allclose(output.positions[:, 1], np.arange(41) / 20)


def test_at_another_files_stamps_counting_those_left_out(capsys):
    Path("at.txt").write_text("1700000000.0\n1700000000.373456789\n1700000002.0\n")
    assert run("resample", "in.tum", "-o", "out.tum", "--at", "at.txt") == 0
    assert "outside the recording, left out (see --hold-ends): 2" in capsys.readouterr().err
    assert_allclose(yaw_of(read_recording("out.tum").orientations), [0.25])
    assert run("resample", "in.tum", "-o", "out.tum", "--at", "at.txt", "--hold-ends") == 0
    assert_allclose(yaw_of(read_recording("out.tum").orientations), [0, 0.25, 1])


def test_held_ends_are_counted_with_how_far_outside_they_are(capsys, monkeypatch):
    monkeypatch.setattr("quat_interp.cli.resample.BLOCK_ROWS", 2)
    offsets_ms = [-750, -500, -250, 0, 1000, 3000]
    stamps = [divmod(EPOCH_NS + ms * 10**6, 10**9) for ms in offsets_ms]
    Path("at.txt").write_text("".join(f"{s}.{ns:09}\n" for s, ns in stamps))
    assert run("resample", "in.tum", "-o", "out.tum", "--at", "at.txt", "--hold-ends") == 0
    said = capsys.readouterr().err
    assert "up to 0.75 s before the recording, given its first pose: 3" in said
    assert "up to 2 s after the recording, given its last pose: 1" in said
    assert run("resample", "in.tum", "-o", "out.tum", "--at", "in.tum", "--hold-ends") == 0
    assert "given its" not in capsys.readouterr().err


def test_stamps_on_another_clock_are_an_error(capsys):
    Path("at.txt").write_text("0.5\n")
    assert run("resample", "in.tum", "-o", "out.tum", "--at", "at.txt") == 2
    assert "same clock" in capsys.readouterr().err
    assert not Path("out.tum").exists()


def test_a_real_dropout_is_left_out_and_counted(capsys):
    desk = shared_recording("tum_fr2_desk.txt")
    assert run("resample", desk, "-o", "bridged.tum", "--rate", 100, "--max-gap", "inf") == 0
    assert run("resample", desk, "-o", "out.tum", "--rate", 100) == 0
    left_out = len(read_recording("bridged.tum")) - len(read_recording("out.tum"))
    assert left_out > 1190
    assert f"in dropouts, left out (see --max-gap): {left_out:,}" in capsys.readouterr().err


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
@pytest.mark.parametrize("at", ["/camera/image_raw", "run:/camera/image_raw"])
def test_imu_orientations_at_a_cameras_stamps(storage, at):
    from support import bags

    imu_ns, camera_ns = np.arange(200) * 5_000_000, 1_234_567 + np.arange(29) * 33_333_333
    late = EPOCH_NS + 40_000_000  # Header stamps count, not the time of recording.
    messages = [("/imu", late + ns, bags.imu(EPOCH_NS + ns, about_z(ns / 1e9))) for ns in imu_ns]
    messages += [("/camera/image_raw", late + ns, bags.image(EPOCH_NS + ns)) for ns in camera_ns]
    bags.write_bag(Path("run"), messages, storage)
    assert run("resample", "run", "--at", at, "-o", "camera.csv") == 0
    output = read_recording("camera.csv")
    assert_array_equal(output.stamps_ns, EPOCH_NS + camera_ns)
    assert_allclose(yaw_of(output.orientations), camera_ns / 1e9, atol=1e-15)


def test_converting_euroc_shows_that_w_was_read_first():
    """73.74 degrees about z, not 106.26 about x."""
    Path("data.csv").write_text("2000000000,0,0,0,0.8,0,0,0.6\n")
    assert run("convert", "data.csv", "--format", "euroc", "-o", "out.csv", "--to", "csv-rpy") == 0
    row = np.loadtxt("out.csv", delimiter=",", skiprows=1)
    assert_allclose(row, [2, 0, 0, 0, 0, 0, np.radians(73.74)], atol=1e-5)


def test_one_robots_poses_at_a_cameras_stamps_from_a_killed_recorder(capsys):
    from support import bags

    messages = []
    for ns in np.arange(300) * 10_000_000:
        for robot, sign in (("/a", 1), ("/b", -1)):
            transform = bags.tf(EPOCH_NS + ns, "odom", "base", about_z(sign * ns / 1e9))
            messages.append((f"{robot}/tf", ns, transform))
        if not ns % 50_000_000:
            messages.append(("/camera", ns + 1, bags.image(EPOCH_NS + ns + 3_000_000)))
    bag = bags.write_bag(Path("run"), messages)
    (bag / "metadata.yaml").unlink()
    (bag / "run.mcap").write_bytes((bag / "run.mcap").read_bytes()[:50_000])
    for at in ("/camera", "run:/camera"):
        flags = "--topic", "/b/tf", "--frames", "odom", "base", "--at", at
        assert run("resample", "run", *flags, "-o", "out.csv") == 0
        assert "unfinished bag" in capsys.readouterr().err
        output = read_recording("out.csv")
        assert len(output) > 30
        assert_allclose(yaw_of(output.orientations), -0.003 - np.arange(len(output)) / 20)


def test_a_camera_on_a_turning_robot_stays_on_its_arc():
    from support import bags

    messages = [("/tf_static", 0, bags.tf(0, "base", "camera", about_z(0), (0.5, 0, 0)))]
    for ns in np.arange(30) * 10**8:
        messages.append(("/tf", ns, bags.tf(EPOCH_NS + ns, "odom", "base", about_z(1.5e-9 * ns))))
    bags.write_bag(Path("run"), messages)
    Path("at.txt").write_text("1699999998\n1699999999\n1700000000.173456789\n1700000009\n")
    for when, seconds in (
        (("--rate", 40), np.arange(117) / 40),
        (("--at", "at.txt", "--hold-ends"), np.array([0, 0, 0.05, 2.9])),
    ):
        assert run("resample", "run", "--frames", "odom", "camera", *when, "-o", "out.csv") == 0
        output, yaw = read_recording("out.csv"), 1.5 * seconds
        arc = 0.5 * np.column_stack([np.cos(yaw), np.sin(yaw), 0 * yaw])
        assert_allclose(output.positions, arc, atol=1e-12)
        assert angles_between(output.orientations, about_z(yaw)).max() < 1e-12
