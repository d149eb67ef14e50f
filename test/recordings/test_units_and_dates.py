"""A unit is assumed only where one reading is plausible. Any other can be given."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from quat_interp.recordings import RecordingError, read_stamps
from support.trajectories import angles_between

HEADER = "timestamp x y z qx qy qz qw".replace(" ", ",") + "\n"
MARCH_NS = 1_742_896_800 * 10**9  # 2025-03-25 10:00 UTC


def rows(first, step, count=8, header=HEADER):
    text = "".join(f"{first + step * n},1,2,3,0,0,0,1\n" for n in range(count))
    return header + text if header else text.replace(",", " ")


@pytest.mark.parametrize("header", [HEADER, ""])
@pytest.mark.parametrize(
    ("first", "step", "count", "unit", "step_ns"),
    [
        (810, 1, 8, "ms", 10**6),
        (0, 1, 500, "ms", 10**6),
        (0, 4, 4, "ms", 4 * 10**6),
        (77.25, 8.25, 300, "ms", 8_250_000),
        (1_500_000_000, 4000, 8, "us", 4 * 10**6),
        (1_700_000_000_000, 20, 8, "ms", 20 * 10**6),
        (638_400_000_000_000_000, 50_000, 8, "100ns", 5 * 10**6),
        (133_500_000_000_000_000, 50_000, 8, "1e-7", 5 * 10**6),
    ],
)
def test_stamps_that_may_not_be_seconds_need_a_unit(
    read, header, first, step, count, unit, step_ns
):
    text = rows(first, step, count, header)
    with pytest.raises(RecordingError, match="--time-unit" if first < 1e17 or header else "--"):
        read(text)
    recording = read(text, time_unit=unit, format=None if header else "tum")
    assert np.diff(recording.stamps_ns).tolist() == [step_ns] * (count - 1)


@pytest.mark.parametrize(
    ("text", "name", "step_ns"),
    [
        (rows(5230, 0.5), "a.csv", 5 * 10**8),
        (rows(0, 2), "a.csv", 2 * 10**9),
        (rows(0, 30, 3), "a.csv", 30 * 10**9),
        (rows(1_700_000_000, 30), "a.csv", 30 * 10**9),
        (rows(1_700_000_000 * 10**9, 10**7), "a.csv", 10**7),
        (rows(100, 5, header=""), "a.tum", 5 * 10**9),
        ("# timestamp tx ty tz qx qy qz qw\n" + rows(100, 5, header=""), "a.txt", 5 * 10**9),
    ],
    ids=["2 Hz", "typed", "three goals", "Unix s", "Unix ns", "TUM by name", "TUM by header"],
)
def test_the_one_plausible_unit_is_taken(read, text, name, step_ns):
    assert set(np.diff(read(text, name).stamps_ns).tolist()) == {step_ns}


def test_a_spreadsheets_day_numbers_are_not_taken_for_seconds(read):
    text = rows(45720.5, 0.5 / 86400)
    with pytest.raises(RecordingError, match=r"--time-unit.*24h"):
        read(text)
    assert_allclose(np.diff(read(text, time_unit="24h").stamps_ns), 5e8, rtol=1e-5)


@pytest.mark.parametrize("bad", ["inf", "-inf", "nan", "", "1e300", "1700000000000000000"])
def test_one_bad_stamp_costs_one_row(read, bad):
    recording = read(rows(4, 0.25).replace("4.0,", f"{bad},"))
    assert recording.stamps_ns.tolist() == [4_250_000_000 + n * 250_000_000 for n in range(7)]


def test_the_unit_of_a_list_of_stamps_is_asked_for_by_its_own_flag(tmp_path):
    (tmp_path / "at.txt").write_text("100\n133\n166\n200\n")
    with pytest.raises(RecordingError, match="--at-time-unit"):
        read_stamps(tmp_path / "at.txt")
    assert read_stamps(tmp_path / "at.txt", time_unit="ms")[1] == 133_000_000


@pytest.mark.parametrize("separator", [",", ";", " "])
@pytest.mark.parametrize(
    ("date", "after_ns"),
    [
        ("2025-03-25T10:00:00Z", 0),
        ("2025-03-25 10:00:00.123456789", 123_456_789),
        ("2025-03-25T11:30:00.5+01:30", 500_000_000),
        ("2025-03-25 09:30:00-0030", 0),
        ("2025/03/25 10:00:00.25 UTC", 250_000_000),
        ("25.03.2025 10:00:00", 0),
        ("25-Mar-2025 10:00:00.125", 125_000_000),
        ("25 MAR 2025 10:00:00", 0),
        ("25/03/2025 10:00:00", 0),
        ("3/25/2025 12:00:00.5 PM", 7200_500_000_000),
        ("10:00:00.5", 36000_500_000_000 - MARCH_NS),
    ],
)
def test_dates_are_stamps(read, separator, date, after_ns):
    text = HEADER.replace(",", separator) + separator.join([date, *"1230001"]) + "\n"
    recording = read(text)
    assert recording.stamps_ns.tolist() == [MARCH_NS + after_ns]
    assert recording.positions.tolist() == [[1, 2, 3]]


@pytest.mark.parametrize(("names", "cells"), [("Date", "{}"), ("datetime,time", "x,{}")])
def test_a_date_column_is_the_time_unless_there_is_another(read, names, cells):
    text = f"{names},qx,qy,qz,qw\n{cells.format('2025-03-25 11:00:00 +0100')},0,0,0,1\n"
    assert read(text).stamps_ns.tolist() == [MARCH_NS]


def test_dates_beside_decimal_commas_and_far_apart(read):
    lines = (f"25.03.2025 1{hour}:00:00,25;0;0;0,6;0,8\n" for hour in range(5))
    recording = read("time;qx;qy;qz;qw\n" + "".join(lines))
    assert recording.stamps_ns[-1] == MARCH_NS + 14400_250_000_000
    assert recording.orientations[-1].tolist() == [0, 0, 0.6, 0.8]


@pytest.mark.parametrize(
    ("header", "scale", "hints"),
    [
        ("t,rotvec_x,rotvec_y,rotvec_z", 1, {}),
        ("t,rx,ry,rz", 1, {"columns": "t,rx,ry,rz"}),
        ("t,RX [deg],RY [deg],RZ [deg]", 180 / np.pi, {"columns": "t,rx,ry,rz"}),
    ],
)
def test_rotation_vectors_are_orientations(read, header, scale, hints):
    vector = np.array([2.2, -2.2, 0.3])
    recording = read(f"{header}\n0,{','.join(map(str, vector * scale))}\n1,,,\n", **hints)
    assert angles_between(recording.orientations, [Rotation.from_rotvec(vector).as_quat()]) < 1e-14


def test_a_degree_sign_outside_unicode_is_a_degree_sign(read):
    for encoding in ("cp1252", "cp850", "mac_roman"):
        recording = read("t;Roll (°);Pitch (°);Yaw (°)\n0,5;0;0;5\n".encode(encoding))
        assert_allclose(recording.orientations[0, 2], np.sin(np.radians(2.5)))


@pytest.mark.parametrize(
    ("word", "unit", "metres"), [("Millimeters", "mm", 0.25), ("cm", "cm", 2.5)]
)
def test_a_unit_in_the_notes_is_asked_about(read, word, unit, metres):
    text = f"Version,1.2,Length Units,{word}\n\nFrame,Time,X,Y,Z,W,X,Y,Z\n0,0.5,0,0,0,1,250,0,0\n"
    columns = "_,t,qx,qy,qz,qw,x,y,z"
    with pytest.raises(RecordingError, match=f"--length-unit {unit},"):
        read(text, columns=columns)
    assert read(text, columns=columns, length_unit=unit).positions.tolist() == [[metres, 0, 0]]


def test_world_to_camera_poses_are_refused_until_inverted(read):
    text = "# IMAGE_ID, QW, QX, QY, QZ, TX, TY, TZ, CAMERA_ID, NAME\n1 .8 0 0 .6 2 0 5 1 a.png\n\n"
    with pytest.raises(RecordingError, match="--invert"):
        read(text, rate=1)
    recording = read(text, rate=1, invert=True)
    assert_allclose(recording.orientations, [[0, 0, -0.6, 0.8]])
    assert_allclose(recording.positions, [[-0.56, 1.92, -5]])


def test_lines_that_look_like_rows_can_be_skipped(read):
    text = "3 2\n0.5 0.25\n" + rows(0, 0.5, header="")
    with pytest.raises(RecordingError, match="--skip-lines"):
        read(text)
    assert len(read(text, skip_lines=2)) == 8


@pytest.mark.parametrize(
    ("name", "said"),
    [("a.npz", "NumPy.*savetxt"), ("a.ULG", "ULog.*ulog2csv"), ("a.csv.gz", "compressed.*unpack")],
)
def test_a_foreign_format_is_named_with_a_way_forward(read, name, said):
    with pytest.raises(RecordingError, match=said):
        read(b"PK\x03\x04\x00", name)
