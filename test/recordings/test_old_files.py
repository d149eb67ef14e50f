"""What version 0.1.0 wrote still opens, with no hints. The samples are never written again."""

from pathlib import Path

import numpy as np
import pytest

from quat_interp.recordings import read_recording
from quat_interp.recordings.reading import is_bag
from support.trajectories import angles_between

SAMPLES = sorted(Path(__file__).with_name("written-by-0.1.0").iterdir())
TURNS = [[0, 0, 0, 1], [0, 0, 0.6, 0.8], [0, 0.6, 0, 0.8], [0.5] * 4, [0.8, 0, 0, 0.6]]


@pytest.mark.parametrize(
    "path", [path for path in SAMPLES if ".times" not in path.name], ids=lambda path: path.name
)
def test_reads_as_it_was_written(path):
    if is_bag(path):
        pytest.importorskip("rosbags")
        pytest.importorskip("mcap")
    recording = read_recording(path)
    assert recording.stamps_ns.tolist() == [n * 5 * 10**9 + 123_456_789 for n in range(1, 6)]
    assert angles_between(recording.orientations, TURNS).max() < 1e-14
    if path.stem in ("quaternion", "imu"):
        assert recording.positions is None
    else:
        assert recording.positions.tolist() == (np.arange(15).reshape(5, 3) / 4).tolist()
    assert not recording.repairs
