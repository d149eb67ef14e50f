import os
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from quat_interp.recordings import RecordingError, read_recording, write_recording
from quat_interp.recordings.text.writer import TEXT_OUTPUTS
from support.trajectories import angles_between, turning, wandering


@pytest.mark.parametrize("format", TEXT_OUTPUTS)
def test_every_format_reads_back_without_hints(tmp_path, format):
    original = wandering(rows=9000)  # More than one block.
    assert write_recording(tmp_path / "out", original, format=format) == 9000
    back = read_recording(tmp_path / "out")
    assert_array_equal(back.stamps_ns, original.stamps_ns)
    assert_array_equal(back.positions, original.positions)
    if format in ("kitti", "csv-rpy"):
        assert angles_between(back.orientations, original.orientations).max() < 3e-15
    else:
        assert_array_equal(back.orientations, original.orientations)


@pytest.mark.parametrize(
    ("format", "row"),
    [
        ("tum", "2.000000000 2.0 4.0 0.0 0.0 0.0 0.6 0.8"),
        ("euroc", "2000000000,2.0,4.0,0.0,0.8,0.0,0.0,0.6"),
        ("csv", "2.000000000,2.0,4.0,0.0,0.0,0.0,0.6,0.8"),
        ("csv-wxyz", "2.000000000,2.0,4.0,0.0,0.8,0.0,0.0,0.6"),
    ],
)
def test_components_are_in_the_formats_order(tmp_path, format, row):
    pose = replace(turning([2]), orientations=np.array([[0, 0, 0.6, 0.8]]))
    write_recording(tmp_path / "out", pose, format=format)
    assert (tmp_path / "out").read_text().splitlines()[1] == row


def test_stamps_before_zero_survive(tmp_path):
    original = turning([-1.25, -0.25, 0, 0.25])
    write_recording(tmp_path / "out.tum", original)
    assert_array_equal(read_recording(tmp_path / "out.tum").stamps_ns, original.stamps_ns)


def test_csv_does_not_invent_positions(tmp_path):
    write_recording(tmp_path / "out.csv", replace(wandering(), positions=None))
    assert read_recording(tmp_path / "out.csv").positions is None


@pytest.mark.parametrize("name", ["out.tum", "out.kitti"])
@pytest.mark.parametrize("fault", [KeyboardInterrupt, RecordingError])
def test_a_failed_write_leaves_things_as_they_were(tmp_path, name, fault):
    def blocks():
        yield wandering()
        if fault is KeyboardInterrupt:
            raise KeyboardInterrupt
        yield turning([0], yaw=[np.nan])

    (tmp_path / name).write_text("earlier")
    with pytest.raises(fault):
        write_recording(tmp_path / name, blocks())
    assert os.listdir(tmp_path) == [name]
    assert (tmp_path / name).read_text() == "earlier"


def test_replacing_a_file_keeps_its_links_and_permissions(tmp_path):
    (tmp_path / "real.tum").touch(mode=0o600)
    (tmp_path / "link.tum").symlink_to("real.tum")
    write_recording(tmp_path / "link.tum", wandering())
    assert (tmp_path / "link.tum").is_symlink()
    assert len(read_recording(tmp_path / "real.tum")) == 50
    assert (tmp_path / "real.tum").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("format", ["tum", "euroc", "kitti"])
def test_evo_reads_our_text(tmp_path, format):
    evo = pytest.importorskip("evo.tools.file_interface")
    readers = {
        "tum": evo.read_tum_trajectory_file,
        "euroc": evo.read_euroc_csv_trajectory,
        "kitti": evo.read_kitti_poses_file,
    }
    original = wandering()
    write_recording(tmp_path / "out", original, format=format)
    theirs = readers[format](tmp_path / "out")
    assert theirs.check()[0]
    assert_array_equal(theirs.positions_xyz, original.positions)
    xyzw = np.roll(theirs.orientations_quat_wxyz, -1, axis=1)
    assert angles_between(xyzw, original.orientations).max() < 1e-12
