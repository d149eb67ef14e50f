"""A few stray rows are repaired. Two motions in one file are refused until one is chosen."""

import numpy as np
import pytest

from quat_interp.recordings import RecordingError


def table(seconds, x=0, label="", heading="note"):
    rows = zip(*np.broadcast_arrays(seconds, x, label), strict=True)
    lines = [f"{t:.4f},{x:.4f},0,0,0,0,0,1,{label}\n" for t, x, label in rows]
    return f"time,x,y,z,qx,qy,qz,qw,{heading}\n" + "".join(lines)


def runs(*starts_and_rows):
    """At 100 Hz, with x the run's number."""
    seconds = np.concatenate([start + np.arange(rows) / 100 for start, rows in starts_and_rows])
    lengths = [rows for _, rows in starts_and_rows]
    return table(seconds, np.repeat(np.arange(len(lengths)) + 1, lengths))


@pytest.mark.parametrize(
    "parts",
    [
        [(0, 3), (0.003, 3)],
        [(5, 400), (5, 400)],
        [(5, 4000), (0.5, 3)],
        [(9, 3), (0, 4000)],
        [(100, 50), (0, 50)],
        [(0, 500), (4.505, 500)],
        [(0, 30), (0, 70), (0.001, 20)],
        [(0, 4)] * 30,
    ],
    ids=str,
)
def test_a_clock_that_starts_again_needs_a_choice(read, parts):
    with pytest.raises(RecordingError, match=f"there are {len(parts)} runs; choose one with --run"):
        read(runs(*parts))
    for number, (start, rows) in enumerate(parts, 1):
        recording = read(runs(*parts), run=number)
        assert recording.positions[:, 0].tolist() == [number] * rows
        assert (recording.stamps_ns[0], recording.repairs) == (round(start * 1e9), {})
    with pytest.raises(RecordingError, match=f"no run {len(parts) + 1}"):
        read(runs(*parts), run=len(parts) + 1)


def moved(rows, to):
    order = np.delete(np.arange(200), rows)
    return np.insert(order, to, rows)


@pytest.mark.parametrize(
    "order",
    [
        moved([50], 51),
        moved([5], 150),
        moved([150], 5),
        moved([50, 51, 52], 58),
        np.arange(200).reshape(-1, 2)[:, ::-1].ravel(),
        np.arange(200)[::-1],
    ],
)
def test_stray_rows_and_a_list_with_the_newest_first_are_sorted(read, order):
    recording = read(table(order / 100, order / 1000))
    assert recording.positions[:, 0].tolist() == (np.arange(200) / 1000).tolist()
    assert "out of order, sorted" in recording.summary()


def test_shuffled_rows_are_sorted_only_on_request(read):
    order = np.random.default_rng(0).permutation(300)
    with pytest.raises(RecordingError, match="--run all"):
        read(table(order / 100, order / 1000))
    assert np.diff(read(table(order / 100, order / 1000), run="all").positions[:, 0]).min() > 0


@pytest.mark.parametrize("index", [np.tile(np.arange(30), 2), np.repeat(np.arange(30), 5)])
def test_exact_copies_lose_nothing_however_many(read, index):
    assert len(read(table(index / 100, index / 1000))) == 30


@pytest.mark.parametrize(("every", "refused"), [(2, True), (4, True), (6, False)])
def test_poses_that_share_a_stamp_are_refused_when_many(read, every, refused):
    index = np.arange(120)
    text = table((index - (index % every == 1)) / 100, index / 1000)
    if refused:
        with pytest.raises(RecordingError, match=f"{120 // every} of 120 poses would be lost"):
            read(text)
    assert len(read(text, run="all" if refused else None)) == 120 - 120 // every
    assert len(read(text, columns="_=time", rate=100)) == 120


@pytest.mark.parametrize(
    ("heading", "labels"),
    [
        ("episode_index", [0] * 6 + [1] * 6),
        ("Body", ["left hand", "right hand"] * 6),
        ("child_frame_id", ["r1", "Müller #2"] * 6),
        ("id", [7, 9] * 6),
    ],
)
def test_labelled_bodies_on_one_clock_need_a_choice(read, heading, labels):
    second = np.array(labels) == labels[-1]
    text = table(np.arange(12) / 10, second / 100, labels, heading)
    with pytest.raises(RecordingError, match=f"several bodies.*--where '?{heading}={labels[0]}"):
        read(text)
    for column in (heading.upper(), "9"):
        assert read(text, where={column: labels[-1]}).positions[:, 0].tolist() == [0.01] * 6
    with pytest.raises(RecordingError, match=f"no row has {heading}=other; there are {labels[0]}"):
        read(text, where={heading: "other"})
    assert len(read(text, run="all")) == 12


def test_labels_narrow_down_one_after_another(read):
    rows = [
        f"{e},{b},{t / 10},0,0,{e + b / 10}\n" for e in (0, 1) for t in range(4) for b in (1, 2)
    ]
    text = "episode,body,t,roll,pitch,yaw\n" + "".join(rows)
    with pytest.raises(RecordingError, match="--where body=1"):
        read(text, where={"episode": 1})
    recording = read(text, where={"episode": 1, "body": 2})
    assert recording.orientations[:, 2].tolist() == pytest.approx([np.sin(0.6)] * 4)


@pytest.mark.parametrize("labels", [np.arange(12), ["arm"] * 12, ["arm", ""] * 6])
def test_a_counter_or_a_single_name_is_no_choice(read, labels):
    assert len(read(table(np.arange(12) / 10, 0, labels, "id"))) == 12


@pytest.mark.parametrize("bodies", [2, 3, 4])
def test_unlabelled_bodies_that_take_turns_are_refused(read, bodies):
    index = np.arange(60)
    with pytest.raises(RecordingError, match="jumps back and forth"):
        read(table(index / 100, index / 1000 + 0.3 * (index % bodies)))


@pytest.mark.parametrize(
    ("interval", "x"),
    [(0.1, 0.3 * (np.arange(60) % 2)), (0.01, np.arange(60) * 3.0), (0.01, np.arange(8) % 2)],
    ids=["two goals in turn", "an aircraft", "too short to tell"],
)
def test_real_motion_is_not_taken_for_two_bodies(read, interval, x):
    assert len(read(table(np.arange(len(x)) * interval, x))) == len(x)


def test_mostly_bad_quaternions_are_refused_but_mostly_lost_tracking_is_not(read):
    rows = "t,qx,qy,qz,qw\n0,0,0,0,1\n0.1,0,0,0,{0}\n0.2,0,0,0,{0}\n"
    with pytest.raises(RecordingError, match="only 1 of 3 quaternions"):
        read(rows.format(0.5))
    assert len(read(rows.format(0))) == 1


@pytest.mark.parametrize(
    ("stamps", "received", "expected"),
    [
        ([0, 0, 0], [70, 71, 72], [70, 71, 72]),
        ([65, 0, 67], [70, 71, 72], [65, 67, 71]),
        ([0, 1, 0, 3], [70, 71, 72, 73], [0, 1, 3]),
    ],
    ids=["never stamped", "once unstamped", "a simulator's clock"],
)
def test_a_zero_stamp_takes_the_time_of_receipt_if_that_is_one_clock(
    read, stamps, received, expected
):
    rows = (f"{r * 10**9},{s * 10**9},0,0,0,1\n" for r, s in zip(received, stamps, strict=True))
    recording = read("%time,field.header.stamp,qx,qy,qz,qw\n" + "".join(rows))
    assert (recording.stamps_ns / 1e9).tolist() == expected
