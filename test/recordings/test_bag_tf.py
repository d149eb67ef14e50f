"""tf in a bag means what tf2 says."""

import itertools
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from quat_interp.recordings import RecordingError, read_recording
from quat_interp.recordings.resampling import Resampler
from support import bags
from support.trajectories import EPOCH_NS, about_z, angles_between

STILL = about_z(0)
TENTH = 10**8


@pytest.fixture(scope="module")
def tf2(tmp_path_factory):
    """Gives transforms to Debian's tf2, and returns what it looks up."""
    if not (shutil.which("g++") and Path("/usr/include/tf2/buffer_core.h").exists()):
        pytest.skip("needs g++ and libtf2-dev")
    program = tmp_path_factory.mktemp("tf2") / "lookup"
    source = Path(__file__).with_name("tf2_lookup.cpp")
    subprocess.run(["g++", source, "-o", program, "-ltf2", "-lrostime"], check=True)

    def look_up(transforms, parent, child, stamps):
        lines = [
            f"set {static:d} {ns} {a} {b} {' '.join(map(str, [*p, *q]))}"
            for static, ns, a, b, q, p in transforms
        ]
        lines += [f"get {ns} {parent} {child}" for ns in stamps]
        printed = subprocess.check_output([program], input="\n".join(lines), text=True)
        return np.loadtxt(printed.splitlines(), ndmin=2)

    return look_up


def workshop(seed):
    """A robot takes a cup from a table and puts it down. Each link has its own rate and span."""
    random = np.random.default_rng(seed)
    histories = {
        "odom": ["map"],
        "base": ["odom"],
        "hand": ["arm"],
        "cup": ["table", "hand", "map", "hand"],
        "spoon": ["cup", "elsewhere", "table"],
    }
    transforms = []
    for child, parent in [("arm", "base"), ("table", "odom"), ("table", "map"), ("lens", "hand")]:
        q = Rotation.from_rotvec(random.normal(size=3)).as_quat()
        transforms.append((True, EPOCH_NS, parent, child, q, random.normal(size=3)))
    for child, parents in histories.items():
        count = random.integers(20, 90)
        stamps = EPOCH_NS + np.cumsum(random.integers(1, 4 * 10**9 // count, count))
        turns, places = np.cumsum(random.normal(0, [[[0.3]], [[0.02]]], (2, count, 3)), axis=1)
        for n, q in enumerate(Rotation.from_rotvec(turns).as_quat()):
            parent = parents[n * len(parents) // count]
            transforms.append((False, int(stamps[n]), parent, child, q, places[n] + 0.5))
    return sorted(transforms, key=lambda each: each[1])


@pytest.mark.parametrize("seed", range(3))
def test_every_pair_agrees_with_tf2(tmp_path, tf2, seed):
    transforms = workshop(seed)
    messages = [("/tf_static" if s else "/tf", tf[0], bags.tf(*tf)) for s, *tf in transforms]
    bag = bags.write_bag(tmp_path / "run", messages)
    for pair in itertools.permutations(["map", "base", "lens", "cup", "spoon"], 2):
        ours = read_recording(bag, frames=pair)
        theirs = tf2(transforms, *pair, ours.stamps_ns)
        assert_allclose(ours.positions, theirs[:, :3], rtol=0, atol=1e-9, err_msg=str(pair))
        assert angles_between(ours.orientations, theirs[:, 3:]).max() < 1e-9

        # Nor is a stretch missing: wherever tf2 has a pose, we have one close by.
        probes = EPOCH_NS + np.arange(1, 60) * TENTH // 2
        known = probes[np.isfinite(tf2(transforms, *pair, probes)[:, 0])]
        assert np.abs(known[:, None] - ours.stamps_ns).min(axis=1).max() < 2 * TENTH


@pytest.mark.parametrize("invert", [False, True])
def test_resampling_agrees_with_tf2_between_the_rows(tmp_path, tf2, invert):
    transforms = workshop(0)
    messages = [("/tf_static" if s else "/tf", tf[0], bags.tf(*tf)) for s, *tf in transforms]
    bag = bags.write_bag(tmp_path / "run", messages)
    stamps = EPOCH_NS + np.arange(400) * 7_654_321
    for pair in itertools.combinations(["map", "lens", "cup", "spoon"], 2):
        resampler = Resampler(read_recording(bag, frames=pair, invert=invert), max_gap=np.inf)
        for block in np.split(stamps, [130]):
            ours = resampler.at(block)
            theirs = tf2(transforms, *pair[:: -1 if invert else 1], ours.stamps_ns)
            known = np.isfinite(theirs[:, 0])
            assert known.any()
            assert_allclose(ours.positions[known], theirs[known, :3], rtol=0, atol=1e-9)
            assert angles_between(ours.orientations[known], theirs[known, 3:]).max() < 1e-9


def sliding(topic, parent, child, x, tenths=range(10)):
    stamps = (EPOCH_NS + tenth * TENTH for tenth in tenths)
    return [(topic, ns, bags.tf(ns, parent, child, STILL, (x, 0, 0))) for ns in stamps]


def x_of(source, **hints):
    return read_recording(source, **hints).positions[:, 0].tolist()


def test_a_change_of_parent_keeps_every_row(tmp_path):
    messages = sliding("/tf", "world", "hand", 4, range(14))
    messages += sliding("/tf", "world", "cup", 1, range(6))
    messages += sliding("/tf", "hand", "cup", 0.5, range(6, 14))
    bag = bags.write_bag(tmp_path / "run", messages)
    assert x_of(bag, frames=("world", "cup")) == [1] * 6 + [4.5] * 8


@pytest.mark.parametrize(("silent", "rows", "bridged"), [(20, 150, 20), (110, 40, 0)])
def test_a_silent_link_is_bridged_for_as_long_as_tf2_remembers(tmp_path, silent, rows, bridged):
    messages = sliding("/tf", "odom", "base", 1, range(150))
    messages += sliding("/tf", "map", "odom", 0, range(10))
    messages += sliding("/tf", "map", "odom", 3, range(10 + silent, 150))
    recording = read_recording(bags.write_bag(tmp_path / "run", messages), frames=("map", "base"))
    assert len(recording) == rows
    assert_allclose(recording.positions[9 : 11 + bridged, 0], np.linspace(1, 4, bridged + 2))
    assert list(recording.repairs.values()) == [silent]


def test_a_gap_that_tf2_forgets_is_bridged_only_on_request(tmp_path):
    messages = sliding("/tf", "odom", "base", 1, range(150))
    messages += sliding("/tf", "map", "odom", 0, range(10))
    messages += sliding("/tf", "map", "odom", 3, range(129, 150))
    recording = read_recording(bags.write_bag(tmp_path / "run", messages), frames=("map", "base"))
    stamps = EPOCH_NS + np.array([5, 69, 140]) * TENTH
    assert_allclose(Resampler(recording).at(stamps).positions[:, 0], [1, 4])
    assert_allclose(Resampler(recording, max_gap=np.inf).at(stamps).positions[:, 0], [1, 2.5, 4])


@pytest.fixture
def two_robots(tmp_path):
    messages = []
    for name, x in (("/left", 1), ("/right", 2)):
        messages += sliding(f"{name}/tf", "odom", "base", x)
        messages += sliding(f"{name}/tf_static", "base", "lens", x / 4, [0])
    messages += sliding("/right/tf", "base", "hand", 8)
    return bags.write_bag(tmp_path / "run", messages)


def test_robots_with_the_same_frames_need_a_choice(two_robots):
    with pytest.raises(RecordingError, match=r"--topic: /left/tf \S+ /right/tf \S+$"):
        read_recording(two_robots, frames=("odom", "base"))
    assert x_of(two_robots, frames=("odom", "hand")) == [10] * 10


@pytest.mark.parametrize(
    ("ending", "hints"),
    [
        ("", {"topic": "/left/tf", "frames": ("odom", "lens")}),
        (":/left/tf", {"frames": ("odom", "lens")}),
        (":odom,lens", {"topic": "/left/tf"}),
        (":/left/tf,odom,lens", {"topic": "/right/tf", "frames": ("odom", "base")}),
    ],
)
def test_a_robot_has_its_own_static_transforms(two_robots, ending, hints):
    assert x_of(f"{two_robots}{ending}", **hints) == [1.25] * 10


def test_common_static_transforms_serve_a_robot_with_none_and_the_last_holds(tmp_path):
    messages = sliding("/left/tf", "odom", "base", 1)
    messages += sliding("/tf_static", "base", "lens", 9, [0])
    messages += sliding("/tf_static", "base", "lens", 0.5, [4, 5])
    recording = read_recording(bags.write_bag(tmp_path / "run", messages), frames=("odom", "lens"))
    assert recording.positions[:, 0].tolist() == [1.5] * 10
    assert recording.repairs == {"transforms replaced by a later static or moving one": 1}


def test_a_reset_is_one_choice_for_all_links_on_the_way_and_none_elsewhere(tmp_path):
    messages = []
    for x in (1, 2):
        run = sliding("/tf", "map", "odom", x, [0, 9]) + sliding("/tf", "odom", "base", 10 * x)
        messages += sorted(run, key=lambda each: each[1])
    messages += sliding("/tf", "base", "hand", 7)
    bag = bags.write_bag(tmp_path / "run", messages, in_order=True)
    with pytest.raises(RecordingError, match=r"transforms of base, .* 2 runs"):
        read_recording(bag, frames=("map", "base"))
    assert x_of(bag, frames=("map", "base"), run=1) == [11] * 10
    assert x_of(bag, frames=("map", "base"), run=2) == [22] * 10
    assert x_of(bag, frames=("base", "hand")) == [7] * 10


def test_two_publishers_of_one_frame_are_refused(tmp_path):
    messages = sliding("/tf", "odom", "base", 1) + sliding("/tf", "odom", "base", 2)
    with pytest.raises(RecordingError, match="transforms of base, 10 of 20 poses would be lost"):
        read_recording(bags.write_bag(tmp_path / "run", messages))
