"""Bags as recorders leave them: split, compressed, killed, and holding types we never heard of."""

import io
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from quat_interp.recordings import RecordingError, read_recording, read_stamps
from support import bags
from support.trajectories import EPOCH_NS, about_z

POSE = "geometry_msgs/msg/PoseStamped"


def poses(count, first=0):
    """At 100 Hz, with x the row's number."""
    for n in range(first, first + count):
        stamp = EPOCH_NS + n * 10**7
        yield "/pose", stamp, bags.pose_stamped(stamp, about_z(3 + n / 1e4), position=(n, 0, 0))


def assert_rows(recording, count):
    assert recording.positions[:, 0].tolist() == list(range(count))
    assert np.allclose(recording.orientations, about_z(3 + np.arange(count) / 1e4), 0, 1e-15)


def write_mcap(path, count, other=None, compression="NONE", **options):
    """With the mcap library's own writer. `other` is a second topic's type, definition and data."""
    from mcap.writer import CompressionType, Writer

    with open(path, "wb") as file:
        writer = Writer(file, compression=CompressionType[compression], **options)
        writer.start("ros2")
        definition = bags.STORE.generate_msgdef(POSE, ros_version=2)[0].encode()
        schema = writer.register_schema(POSE, "ros2msg", definition)
        channel = writer.register_channel("/pose", "cdr", schema)
        if other:
            schema = writer.register_schema(other[0], other[1], other[2].encode())
            writer.add_message(writer.register_channel("/other", "cdr", schema), 1, other[3], 1)
        for _, stamp, message in poses(count):
            writer.add_message(channel, stamp, bags.serialized(message), stamp)
        writer.finish()
    return path


@pytest.mark.parametrize(
    "other",
    [
        ("demo/srv/Grip_Event", "ros2msg", "bool close\n---\nbool done\n"),
        ("demo/msg/Note", "ros2msg", "wstring<=8 text\n"),
        ("demo/msg/Old", "unknown", ""),
        ("turtlesim/msg/Pose", "ros2msg", "float32 x\n"),
    ],
    ids=lambda other: other[0],
)
def test_an_unrelated_topic_is_never_opened(tmp_path, other):
    bag = write_mcap(tmp_path / "a.mcap", 7, (*other, b"\0\1\0\0\0\0\0\0"))
    assert_rows(read_recording(bag), 7)
    with pytest.raises(RecordingError, match=f"{other[0]}, which holds no orientation"):
        read_recording(bag, topic="/other")


def test_a_type_may_have_no_fields_or_the_short_name_of_ros_1(tmp_path):
    bag = write_mcap(tmp_path / "a.mcap", 1, ("demo/msg/Tick", "ros2msg", "", b"\0\1\0\0\0"))
    assert read_stamps(bag, topic="/other").tolist() == [1]
    pose = "geometry_msgs/Pose", "unknown", "", bags.serialized(bags.pose(about_z(0), (7, 8, 9)))
    recording = read_recording(write_mcap(bag, 1, pose), topic="/other")
    assert recording.positions.tolist() == [[7, 8, 9]]


def test_stamps_come_from_a_type_that_only_the_bag_defines(tmp_path):
    header = bags.STORE.generate_msgdef("std_msgs/msg/Header", ros_version=2)[0]
    definition = f"std_msgs/Header header\n{'=' * 80}\nMSG: std_msgs/Header\n{header}"
    other = "demo/msg/Frame", "ros2msg", definition, bags.serialized(bags.header(123))
    assert read_stamps(write_mcap(tmp_path / "a.mcap", 1, other), topic="/other").tolist() == [123]


@pytest.mark.parametrize(
    "options",
    [
        {"compression": "ZSTD", "chunk_size": 500},
        {"compression": "LZ4"},
        {"use_chunking": False},
        {"use_statistics": False},
        {"repeat_channels": False, "repeat_schemas": False},
    ],
    ids=str,
)
def test_every_way_of_writing_mcap(tmp_path, options):
    recording = read_recording(write_mcap(tmp_path / "a.mcap", 30, **options))
    assert_rows(recording, 30)
    assert not recording.repairs


@pytest.mark.parametrize("zeros", [0, 5000])
@pytest.mark.parametrize("options", [{}, {"chunk_size": 400}, {"use_chunking": False}], ids=str)
def test_an_mcap_cut_anywhere_gives_every_whole_message(tmp_path, options, zeros):
    whole = write_mcap(tmp_path / "a.mcap", 12, **options).read_bytes()
    payloads = [bags.serialized(message) for *_, message in poses(12)]
    ends = np.array([whole.index(payload) + len(payload) for payload in payloads])
    for size in {*range(0, len(whole), 53), *ends, *(ends - 1)}:
        (tmp_path / "a.mcap").write_bytes(whole[:size] + b"\0" * zeros)
        if size < ends[0]:
            with pytest.raises(RecordingError, match="cut off before its first whole message"):
                read_recording(tmp_path / "a.mcap")
        else:
            recording = read_recording(tmp_path / "a.mcap")
            assert_rows(recording, np.sum(ends <= size))
            assert "unfinished bag files" in recording.summary()


def test_a_last_chunk_that_ends_in_unwritten_blocks_gives_no_wrong_row(tmp_path):
    whole = write_mcap(tmp_path / "a.mcap", 200).read_bytes()
    payloads = [bags.serialized(message) for *_, message in poses(200)]
    end = whole.index(payloads[-1]) + len(payloads[-1])
    (tmp_path / "a.mcap").write_bytes(whole[:8192].ljust(end, b"\0"))
    assert_rows(read_recording(tmp_path / "a.mcap"), sum(p in whole[:8192] for p in payloads))


def test_a_last_message_that_ends_in_zeros_is_whole(tmp_path):
    message = bags.odometry(5, about_z(0), (0, 0, 0))
    file = bags.write_bag(tmp_path / "run", [("/odom", 5, message)]) / "run.mcap"
    before, payload, _ = file.read_bytes().partition(bags.serialized(message))
    file.write_bytes(before + payload)
    assert len(read_recording(file)) == 1


def test_a_compressed_chunk_that_was_cut_gives_what_can_be_unpacked(tmp_path):
    bag = write_mcap(tmp_path / "a.mcap", 5000, compression="ZSTD")
    bag.write_bytes(bag.read_bytes()[:60_000])
    recording = read_recording(bag)
    assert 1000 < len(recording) < 5000
    assert_rows(recording, len(recording))


def test_damage_inside_an_mcap_is_refused(tmp_path):
    bag = write_mcap(tmp_path / "a.mcap", 30)
    bag.write_bytes(bag.read_bytes().replace(np.float64(17).tobytes(), np.float64(71).tobytes()))
    with pytest.raises(RecordingError, match="crc validation failed"):
        read_recording(bag)


@pytest.mark.parametrize("extra_bytes", [0, 1234, 4000])
def test_a_sqlite_file_that_was_cut_gives_its_whole_pages(tmp_path, extra_bytes):
    file = bags.write_bag(tmp_path / "run", poses(900), "sqlite3") / "run.db3"
    kept = file.read_bytes()[: 4096 * 25]
    file.write_bytes(file.read_bytes()[: len(kept) + extra_bytes])
    recording = read_recording(tmp_path / "run")
    assert_rows(recording, sum(bags.serialized(message) in kept for *_, message in poses(900)))
    assert "unfinished bag files" in recording.summary()


def small_pages(tmp_path, messages, *statements):
    """A .db3 file whose tree gains a level within a few hundred messages, as a long bag's does."""
    source = bags.write_bag(tmp_path / "run", messages, "sqlite3") / "run.db3"
    with closing(sqlite3.connect(tmp_path / "a.db3", isolation_level=None)) as database:
        database.executescript("PRAGMA page_size = 512; PRAGMA synchronous = OFF")
        database.execute("ATTACH ? AS source", [str(source)])
        query = "SELECT sql FROM source.sqlite_master WHERE sql NOT NULL"
        for (statement,) in database.execute(query).fetchall():
            database.execute(statement)
        for table in ("topics", "message_definitions", "messages"):
            database.execute(f"INSERT INTO main.{table} SELECT * FROM source.{table} WHERE 1")
        for statement in statements:
            database.execute(statement)
    return tmp_path / "a.db3"


@pytest.mark.parametrize("zeros", [False, True])
def test_a_sqlite_file_cut_before_its_interior_pages_gives_its_leaves(tmp_path, zeros):
    file = small_pages(tmp_path, poses(600))
    whole = file.read_bytes()
    payloads = [bags.serialized(message) for *_, message in poses(600)]
    for size in range(whole.index(payloads[20]), len(whole) - 2000, 2777):
        file.write_bytes(whole[:size].ljust(len(whole) * zeros, b"\0"))
        kept = whole[: size - size % 512]
        recording = read_recording(file)
        rows = [n for n, payload in enumerate(payloads) if payload in kept]
        assert recording.positions[:, 0].tolist() == rows
        assert recording.stamps_ns.tolist() == [EPOCH_NS + n * 10**7 for n in rows]


def test_messages_longer_than_a_page_are_recovered_whole_or_not_at_all(tmp_path):
    from quat_interp.recordings.bags.sqlite_leaves import Leaves

    random = np.random.default_rng(0)
    # Every length on both sides of one and two overflow pages, and stamps of every width.
    rows = [(n + 1, n % 3, (-3) ** (n % 40), random.bytes(n)) for n in range(1100)]
    file = small_pages(tmp_path, [])
    with closing(sqlite3.connect(file)) as database, database:
        database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", rows)
    whole = file.read_bytes()
    assert list(Leaves(io.BytesIO(whole), 512).rows_after(0)) == rows
    for size in range(len(whole) - 5120, len(whole), 512):
        found = list(Leaves(io.BytesIO(whole[:size]), 512).rows_after(0))
        assert found == rows[: len(found)]
        assert len(rows) - 8 < len(found) <= len(rows)


def test_messages_after_a_lost_page_are_kept_and_the_lost_ones_counted(tmp_path):
    file = bags.write_bag(tmp_path / "run", poses(900), "sqlite3") / "run.db3"
    data = file.read_bytes()
    page = data.index(bags.serialized(next(poses(1, 700))[2])) // 4096 * 4096
    file.write_bytes(data := data[:page] + bytes(4096) + data[page + 4096 :])
    rows = [n for n, (*_, message) in enumerate(poses(900)) if bags.serialized(message) in data]
    recording = read_recording(file)
    assert recording.positions[:, 0].tolist() == rows
    missing = f"messages of any topic missing inside them: {900 - len(rows)}"
    assert recording.summary().endswith(f"; unfinished bag files, read up to the cut: 1; {missing}")


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("DELETE FROM main.messages WHERE id BETWEEN 20 AND 60", "ones that were deleted"),
        ("UPDATE main.topics SET type = zeroblob(2000)", "lost the names and types"),
    ],
)
def test_a_cut_sqlite_file_that_cannot_be_read_rightly_says_why(tmp_path, statement, cause):
    file = small_pages(tmp_path, poses(600), statement)
    file.write_bytes(file.read_bytes()[:30_000])
    with pytest.raises(RecordingError, match=cause):
        read_recording(file)


def test_deleted_messages_are_no_fault(tmp_path):
    file = small_pages(tmp_path, poses(90), "DELETE FROM main.messages WHERE id < 41")
    recording = read_recording(file)
    assert (recording.positions[:, 0].tolist(), recording.repairs) == (list(range(40, 90)), {})


def test_a_cut_that_took_only_definitions_loses_no_pose(tmp_path):
    late = "UPDATE main.message_definitions SET encoded_message_definition = zeroblob(9000)"
    file = small_pages(tmp_path, poses(90), late)
    file.write_bytes(file.read_bytes()[:-1024])
    assert_rows(read_recording(file), 90)


def test_damage_early_in_a_sqlite_file_is_refused(tmp_path):
    file = bags.write_bag(tmp_path / "run", poses(900), "sqlite3") / "run.db3"
    data = file.read_bytes()
    page = data.index(bags.serialized(next(poses(1, 100))[2])) // 4096 * 4096
    file.write_bytes(data[:page] + bytes(4096) + data[page + 4096 :])
    with pytest.raises(RecordingError, match=r"damaged after message \d+ of 900"):
        read_recording(file)


def test_messages_still_in_the_write_ahead_log_are_read_and_the_bag_is_untouched(tmp_path):
    live = bags.write_bag(tmp_path / "live", poses(5), "sqlite3")
    (live / "metadata.yaml").unlink()
    with closing(sqlite3.connect(live / "live.db3")) as database:
        database.execute("PRAGMA journal_mode = WAL")
        rows = [(stamp, bags.serialized(message)) for _, stamp, message in poses(9, 5)]
        database.executemany("INSERT INTO messages VALUES (NULL, 1, ?, ?)", rows)
        database.commit()
        killed = shutil.copytree(live, tmp_path / "take #2")
    before = {file: file.read_bytes() for file in killed.iterdir()}
    assert_rows(read_recording(killed), 14)
    assert {file: file.read_bytes() for file in killed.iterdir()} == before


@pytest.mark.parametrize(("storage", "suffix"), [("mcap", ".mcap"), ("sqlite3", ".db3")])
def test_a_split_bag_needs_no_metadata(tmp_path, storage, suffix):
    (tmp_path / "run").mkdir()
    for part in range(12):
        written = bags.write_bag(tmp_path / f"run_{part}", poses(3, 3 * part), storage)
        shutil.move(written / f"run_{part}{suffix}", tmp_path / "run")
    (tmp_path / "run" / f"run_12{suffix}").touch()
    assert_rows(read_recording(tmp_path / "run"), 36)
    write_mcap(tmp_path / "run" / "another.mcap", 3)
    with pytest.raises(RecordingError, match=r"several bags; name one: another\.mcap"):
        read_recording(tmp_path / "run")


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("storage_identifier: ", "storage_identifier: '' #"),
        ("offered_qos_profiles: []", "offered_qos_profiles: [{depth: 3}]"),
        ("version: 9", "version: 99"),
        ("relative_file_paths:", "]["),
    ],
)
def test_the_files_beat_their_metadata(tmp_path, storage, old, new):
    metadata = bags.write_bag(tmp_path / "run", poses(9), storage) / "metadata.yaml"
    assert old in metadata.read_text()
    metadata.write_text(metadata.read_text().replace(old, new))
    assert_rows(read_recording(tmp_path / "run"), 9)


def test_a_missing_file_is_named(tmp_path):
    (bags.write_bag(tmp_path / "run", poses(9)) / "run.mcap").unlink()
    with pytest.raises(RecordingError, match=r"missing: run\.mcap"):
        read_recording(tmp_path / "run")


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
@pytest.mark.parametrize("compression", ["file", "message"])
def test_a_compressed_bag_reads_as_a_folder_and_as_a_file(tmp_path, storage, compression):
    bag = bags.write_bag(tmp_path / "run", poses(9), storage, compression=compression)
    for path in (bag, *bag.glob("run.*")):
        assert_rows(read_recording(path), 9)


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_a_simulator_that_was_reset_gives_two_runs(tmp_path, storage):
    """The times of receipt start again too, so only the order in the file tells the runs apart."""
    messages = []
    for run in (1, 2):
        for stamp in 10**9 + run + np.arange(8) * 10**8:
            messages.append(
                ("/pose", stamp, bags.pose_stamped(stamp, about_z(0), position=(run, 0, 0)))
            )
            messages.append(("/camera", stamp, bags.image(stamp)))
    bag = bags.write_bag(tmp_path / "run", messages, storage, in_order=True)
    for attempt in (lambda: read_recording(bag), lambda: read_stamps(bag, topic="/camera")):
        with pytest.raises(RecordingError, match="2 runs"):
            attempt()
    second = read_recording(bag, run=2)
    assert second.positions[:, 0].tolist() == [2] * 8
    assert read_stamps(bag, topic="/camera", run=2).tolist() == second.stamps_ns.tolist()


def test_one_frame_of_a_mixed_topic_can_be_chosen(tmp_path):
    frames = ["map", "odom", "/map"]
    messages = [("/p", n, bags.pose_stamped(n + 1, about_z(0), f)) for n, f in enumerate(frames)]
    bag = bags.write_bag(tmp_path / "run", messages)
    with pytest.raises(RecordingError, match="--where frame_id=odom"):
        read_recording(bag)
    recording = read_recording(bag, where={"frame_id": "map"})
    assert (recording.stamps_ns.tolist(), recording.parent_frame) == ([1, 3], "map")


@pytest.mark.parametrize("kind", ["tf/msg/tfMessage", "tf2_msgs/msg/TFMessage"])
def test_ros_1_transforms(tmp_path, kind):
    from rosbags.rosbag1 import Writer

    store = bags.typesys.get_typestore(bags.typesys.Stores.ROS1_NOETIC)
    store.register(
        bags.typesys.get_types_from_msg("geometry_msgs/TransformStamped[] transforms", kind)
    )
    with Writer(tmp_path / "a.bag") as bag:
        connection = bag.add_connection("/tf", kind, typestore=store)
        for n in range(1, 5):
            message = bags.tf(n, "/odom", "/base", about_z(0), (n, 0, 0))
            header = message.transforms[0].header
            message.transforms[0].header = store.types["std_msgs/msg/Header"](
                n, header.stamp, "odom"
            )
            bag.write(connection, n, store.serialize_ros1(message, kind))
    recording = read_recording(tmp_path / "a.bag", frames=("odom", "base"))
    assert recording.positions[:, 0].tolist() == [1, 2, 3, 4]
