import os
import re
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from quat_interp.recordings import RecordingError, read_recording, read_stamps, write_recording
from quat_interp.recordings.resampling import Resampler
from quat_interp.recordings.writing import MESSAGES
from support import bags
from support.trajectories import EPOCH_NS, about_z, angles_between, turning, wandering, yaw_of

STILL, QUARTER_TURN = about_z(0), about_z(np.pi / 2)
SECOND = 10**9


@pytest.mark.parametrize("message", MESSAGES)
@pytest.mark.parametrize(
    ("name", "format"), [("a.mcap", None), ("a.db3", None), ("a", "mcap"), ("a", "sqlite3")]
)
def test_every_message_and_storage_reads_back_exactly(tmp_path, name, format, message):
    original = replace(wandering(), parent_frame="map", child_frame="tool")
    write_recording(tmp_path / name, original, format=format, message=message)
    assert os.listdir(tmp_path) == [name]
    back = read_recording(tmp_path / name)
    assert_array_equal(back.stamps_ns, original.stamps_ns)
    assert_array_equal(back.orientations, original.orientations)
    assert_array_equal(
        back.positions, None if message in ("quaternion", "imu") else original.positions
    )
    assert back.parent_frame == ("" if message == "imu" else "map")
    assert back.angular_velocities is None


@pytest.mark.parametrize(
    ("name", "format", "message", "topic"),
    [
        ("a.mcap", None, "pose", "/pose"),
        ("a", "sqlite3", "odometry", "/odom"),
        ("a", "mcap", "tf", "/tf:world.body"),
    ],
)
def test_evo_reads_our_bags(tmp_path, name, format, message, topic):
    evo = pytest.importorskip("evo.tools.file_interface")
    original = wandering()
    write_recording(tmp_path / name, original, format=format, message=message)
    if message == "tf":
        pytest.importorskip("tf2_py", reason="evo looks transforms up with tf2_py")
    with bags.rosbag2.Reader(tmp_path / name) as bag:
        theirs = evo.read_bag_trajectory(bag, topic)
    if message == "tf":  # evo looks transforms up at a rate of its own.
        offsets_ns = np.round(theirs.timestamps - theirs.timestamps[0], 4) * 1e9
        original = Resampler(original).at(original.stamps_ns[0] + offsets_ns.round().astype(int))
        assert len(original) > 3
    assert_allclose(theirs.timestamps, original.stamps_ns / 1e9, rtol=1e-15)
    assert_allclose(theirs.positions_xyz, original.positions, atol=1e-6)
    xyzw = np.roll(theirs.orientations_quat_wxyz, -1, axis=1)
    assert angles_between(xyzw, original.orientations).max() < 1e-5


def test_a_bag_without_message_definitions_reads(tmp_path):
    """As Humble records them."""
    write_recording(tmp_path / "a.db3", wandering())
    with closing(sqlite3.connect(tmp_path / "a.db3")) as database:
        database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version=3")
    assert len(read_recording(tmp_path / "a.db3")) == 50


def test_several_topics_need_a_choice(tmp_path):
    messages = [("/a", 9, bags.pose_stamped(1, STILL)), ("/b", 9, bags.imu(2, QUARTER_TURN))]
    bag = bags.write_bag(tmp_path / "bag", [*messages, ("/camera", 9, bags.image(3))])
    with pytest.raises(RecordingError, match=r"--topic: /a \(PoseStamped\), /b \(Imu\)$"):
        read_recording(bag)
    with pytest.raises(RecordingError, match="no messages on /c; it has /a"):
        read_recording(bag, topic="/c")
    with pytest.raises(RecordingError, match="Image, which holds no orientation"):
        read_recording(bag, topic="/camera")
    assert read_recording(bag, topic="a").stamps_ns.tolist() == [1]
    assert read_recording(f"{bag}:/b", topic="/a").stamps_ns.tolist() == [2]
    assert read_stamps(f"{bag}:/camera").tolist() == [3]


def test_unstamped_messages_take_the_time_received(tmp_path):
    messages = [("/zero", 5, bags.pose_stamped(0, STILL)), ("/bare", 6, bags.pose(STILL))]
    bag = bags.write_bag(tmp_path / "bag", messages)
    assert read_recording(bag, topic="/zero").stamps_ns.tolist() == [5]
    assert "taken as received: 1" in read_recording(bag, topic="/bare").summary()


def test_rates_are_turned_into_the_parent_frame(tmp_path):
    messages = [
        ("/imu", 1, bags.imu(1, QUARTER_TURN, spin=(2.0, 0.0, 0.0))),
        ("/imu", 2, bags.imu(2, QUARTER_TURN)),
        ("/odom", 1, bags.odometry(1, QUARTER_TURN, velocity=(3.0, 0.0, 0.0))),
    ]
    bag = bags.write_bag(tmp_path / "bag", messages)
    imu, odometry = read_recording(bag, topic="/imu"), read_recording(bag, topic="/odom")
    assert_allclose(imu.angular_velocities, [[0, 2, 0], [np.nan] * 3], atol=1e-15)
    assert_allclose(odometry.linear_velocities, [[0, 3, 0]], atol=1e-15)


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        ([bags.imu(1, STILL, has_orientation=False)], "has no orientation"),
        ([bags.pose_stamped(1, STILL), bags.pose_stamped(2, STILL, "odom")], "map and odom"),
        ([bags.image(1)], "no topic holds orientations"),
    ],
)
def test_a_topic_without_usable_poses_is_refused(tmp_path, messages, cause):
    bag = bags.write_bag(tmp_path / "bag", [("/t", 1, message) for message in messages])
    with pytest.raises(RecordingError, match=cause):
        read_recording(bag)


@pytest.fixture
def robot(tmp_path):
    """map -> odom slides along x at 1 m/s, odom -> base turns at 1 rad/s, the camera is fixed."""
    messages = [("/tf_static", 1, bags.tf(0, "base", "camera", QUARTER_TURN, (1.0, 0.0, 0.0)))]
    for tenth in range(13):
        stamp, seconds = EPOCH_NS + tenth * SECOND // 10, tenth / 10
        messages.append(("/tf", stamp, bags.tf(stamp, "odom", "base", about_z(seconds))))
        if tenth % 5 == 0:
            messages.append(("/tf", stamp, bags.tf(stamp, "/map", "odom", STILL, (seconds, 0, 0))))
    return bags.write_bag(tmp_path / "bag", messages)


def test_a_tf_pair_is_composed_along_the_tree(robot):
    camera = read_recording(robot, frames=("map", "camera"))
    t = np.arange(11) / 10  # The last two rows are past map -> odom's end.
    assert_array_equal(camera.stamps_ns, EPOCH_NS + np.arange(11) * SECOND // 10)
    assert_allclose(yaw_of(camera.orientations), t + np.pi / 2)
    assert_allclose(camera.positions, np.c_[t + np.cos(t), np.sin(t), 0 * t], atol=1e-15)
    assert camera.summary().endswith("; rows left out before a tf link begins or after it ends: 2")

    odom = read_recording(f"{robot}:camera,odom")
    assert_allclose(yaw_of(odom.orientations), -np.arange(13) / 10 - np.pi / 2)
    assert_allclose(odom.positions, [[0, 1, 0]] * 13, atol=1e-15)


@pytest.mark.parametrize(
    ("frames", "cause"),
    [
        (None, "--frames PARENT CHILD: base -> camera, map -> odom, odom -> base"),
        (("map", "hand"), "tf has no frame hand; it has base -> camera"),
        (("map", "cam"), r"no frame cam \(did you mean camera\?\)"),
        (("odon", "base"), r"no frame odon \(did you mean odom\?\)"),
        (("base", "camera"), "nothing moves"),
    ],
)
def test_a_bad_tf_pair_is_refused(robot, frames, cause):
    with pytest.raises(RecordingError, match=cause):
        read_recording(robot, frames=frames)


@pytest.mark.parametrize("name", ["a.mcap", "a.db3", "a.b.db3"])
def test_a_lone_file_notes_its_own_name(tmp_path, name):
    write_recording(tmp_path / name, wandering())
    noted = re.findall(rb"relative_file_paths:\s+- (\S+)", (tmp_path / name).read_bytes())
    assert noted == [name.encode()]


def test_a_failed_bag_leaves_nothing_and_a_folder_is_never_replaced(tmp_path):
    with pytest.raises(RecordingError, match="only stamps from 0"):
        write_recording(tmp_path / "a.mcap", turning([-1, 0]))
    assert not os.listdir(tmp_path)
    with pytest.raises(RecordingError, match="never replaced"):
        write_recording(tmp_path, wandering(), format="mcap")


def test_frames_of_two_trees_are_not_connected(tmp_path):
    links = [bags.tf(1, "map", "base", STILL), bags.tf(1, "table", "cup", STILL)]
    bag = bags.write_bag(tmp_path / "bag", [("/tf", 1, link) for link in links])
    with pytest.raises(RecordingError, match="does not connect map to cup"):
        read_recording(bag, frames=("map", "cup"))


def test_the_summary_names_the_frames_of_odometry(tmp_path):
    original = replace(wandering(), parent_frame="odom", child_frame="base")
    write_recording(tmp_path / "a.mcap", original, message="odometry")
    assert "(Odometry on /odom, odom -> base)" in read_recording(tmp_path / "a.mcap").summary()
