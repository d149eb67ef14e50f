import numpy as np
import pytest
from numpy.testing import assert_allclose

from quat_interp.recordings import RecordingError, read_recording, read_stamps
from quat_interp.recordings.resampling import Resampler, find_dropouts
from support.recorded import shared_recording
from support.trajectories import about_z, angles_between

TUM = "# timestamp tx ty tz qx qy qz qw\n1.5 1 2 3 0 0 0.6 0.8\n2.5 4 5 6.5 0 0.6 0 0.8\n"
ROWS = TUM.split("\n", 1)[1]
CSV = TUM[2:].replace(" ", ",")


def quoted(text):
    return "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines())


SAME_POSES = {
    "bare": ROWS,
    "no final newline": TUM.rstrip(),
    "crlf": TUM.replace("\n", "\r\n"),
    "cr": TUM.replace("\n", "\r"),
    "bom": "\ufeff" + ROWS,
    "latin-1 comment": ("# café\n" + TUM).encode("latin-1"),
    "utf-16": TUM.replace(" ", "\t").encode("utf-16"),
    "utf-16, big end first": ("\ufeff" + CSV).encode("utf-16-be"),
    "micro sign in cp1252": CSV.replace("timestamp", "t (µs)")
    .replace(".5,1,", "500000,1,")
    .replace(".5,4,", "500000,4,")
    .encode("cp1252"),
    "date as a title": "2025-03-01 10:00:00\n" + CSV,
    "numbers above the header": "Objects\n100\n,ID,1,1,1,1,1,1\n" + CSV,
    "rx to rw with a row of units": "Time,RX,RY,RZ,RW,TX,TY,TZ\n,,,,,mm,mm,mm\n"
    "1.5,0,0,.6,.8,1000,2000,3000\n2.5,0,.6,0,.8,4000,5000,6500\n",
    "several topics": "__time,/grip/data,/p/header/stamp/nanosec,/p/header/stamp/sec,"
    + ",".join(f"/p/pose/orientation/{axis}" for axis in "wxyz")
    + "".join(f",/p/pose/position/{axis}" for axis in "xyz")
    + "\n1.4,1,,,,,,,,,\n1.6,,500000000.0,1.0,.8,0,0,.6,1,2,3\n2.6,,5e8,2.0,.8,0,.6,0,4,5,6.5\n",
    "tabs": TUM.replace(" ", "\t"),
    "commas": ROWS.replace(" ", ","),
    "commas and spaces": ROWS.replace(" ", ", "),
    "mixed separators": ROWS.replace(" ", ",", 7),
    "padded": TUM.replace(" ", "   ").replace("\n", "  \n"),
    "blank lines": "\n" + TUM.replace("\n", "\n \n"),
    "title": "Arm trial 3, second time\n\n" + ROWS,
    "title with names of columns": "# Yaw sweep of the robot along x\n" + ROWS,
    "title of eight words": "Poses of the arm in the east lab\n" + ROWS,
    "end-of-line comment": ROWS.replace("\n", " # seen\n"),
    "header after prose": TUM.replace("# ", "# x y z in metres\n# columns are "),
    "csv": CSV,
    "upper case": CSV.upper(),
    "semicolons and decimal commas": CSV.replace(",", ";").replace(".", ","),
    "spaces and decimal commas": TUM.replace(".", ","),
    "three decimals that another number settles": CSV.replace(",", ";").replace(".5", ".500"),
    "three decimals after a comma": TUM.replace(" ", "\t").replace(".5", ".500").replace(".", ","),
    "quoted": quoted(CSV),
    "trailing separators": CSV.replace("\n", ",,\n"),
    "empty first column": "".join(f",{line}\n" for line in CSV.splitlines()),
    "empty cells": "Trial 3,,,,,,,\n,,,,,,,\n" + CSV + ",,,,,,,\n",
    "joined files": CSV + CSV,
    "w first": "t,x,y,z,qw,qx,qy,qz\n1.5,1,2,3,.8,0,0,.6\n2.5,4,5,6.5,.8,0,.6,0\n",
    "w first in a comment": "# t x y z qw qx qy qz\n1.5 1 2 3 .8 0 0 .6\n2.5 4 5 6.5 .8 0 .6 0\n",
    "units": "Time (ms),PosX [mm],PosY [mm],PosZ [cm],QuatX,QuatY,QuatZ,QuatW\n"
    "1500,1000,2000,300,0,0,.6,.8\n2500,4000,5000,650,0,.6,0,.8\n",
    "row of units": "time,x,y,z,qx,qy,qz,qw\nms,m,m,cm,,,,\n"
    "1500,1,2,300,0,0,.6,.8\n2500,4,5,650,0,.6,0,.8\n",
    "units twice": CSV.replace("timestamp,tx", "time_s,x [m]").replace(
        "w\n", "w\ns,m,m,m,-,-,-,-\n"
    ),
    "text columns": "label,t,x,y,z,qx,qy,qz,qw,note\n"
    '"a, b",1.5,1,2,3,0,0,.6,.8,\né,2.5,4,5,6.5,0,.6,0,.8,two words\n',
    "rostopic": "%time,field.header.stamp,field.header.frame_id,"
    + ",".join(f"field.pose.position.{axis}" for axis in "xyz")
    + "".join(f",field.pose.orientation.{axis}" for axis in "xyzw")
    + "\n7,1500000000,map,1,2,3,0,0,.6,.8\n8,2500000000,map,4,5,6.5,0,.6,0,.8\n",
    "split stamp": "sec,nanosec,x,y,z,qx,qy,qz,qw\n"
    "1,500000000,1,2,3,0,0,.6,.8\n2,500000000,4,5,6.5,0,.6,0,.8\n",
    "euroc": "#timestamp, p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [],"
    " q_RS_y [], q_RS_z [], v_RS_R_x [m s^-1], b_w_RS_S_x [rad s^-1]\n"
    "1500000000,1,2,3,.8,0,0,.6,9,9\n2500000000,4,5,6.5,.8,0,.6,0,9,9\n",
}


@pytest.mark.parametrize("form", SAME_POSES)
def test_a_file_as_people_save_it_gives_the_clean_result(read, form):
    recording = read(SAME_POSES[form])
    assert recording.stamps_ns.tolist() == [1_500_000_000, 2_500_000_000]
    assert_allclose(recording.positions, [[1, 2, 3], [4, 5, 6.5]], rtol=1e-15)
    assert recording.orientations.tolist() == [[0, 0, 0.6, 0.8], [0, 0.6, 0, 0.8]]


@pytest.mark.parametrize("separator", [" ", "  ", "\t", ","])
def test_untidy_tum_file_is_sorted_and_interpolates(read, separator):
    rows = "1 0 0 0 0 0 0.707107 0.707107_\r\n\r\n#_note\r\n0 0 0 0 0 0 0 1\r\n"
    recording = read(rows.replace(" ", separator).replace("_", " "))
    assert "out of order, sorted: 1" in recording.summary()
    halfway = Resampler(recording).at(np.array([500_000_000]))
    assert_allclose(halfway.orientations, [[0, 0, 0.382683, 0.923880]], atol=1e-6)


@pytest.mark.parametrize("more", ["", ",1,2,3"])
def test_euroc_row_has_w_first_and_is_never_guessed(read, more):
    row = f"2000000000,0,0,0,0.8,0,0,0.6{more}\n"
    recording = read(row, format="euroc")
    assert recording.stamps_ns.tolist() == [2 * 10**9]
    assert recording.orientations.tolist() == [[0, 0, 0.6, 0.8]]
    for name in ("data.csv", "data.txt"):
        with pytest.raises(RecordingError, match="--format euroc"):
            read(row, name)


def test_kitti_needs_a_rate_or_times(read, tmp_path):
    rows = "1 0 0 0 0 1 0 0 0 0 1 0\n0 -1 0 7 1 0 0 8 0 0 1 9\n"
    with pytest.raises(RecordingError, match="--times FILE or --input-rate"):
        read(rows)
    recording = read(rows, rate=10)
    assert recording.stamps_ns.tolist() == [0, 100_000_000]
    assert recording.positions[1].tolist() == [7, 8, 9]
    assert_allclose(recording.orientations[1], about_z(np.pi / 2), atol=1e-15)

    (tmp_path / "times").write_text("0.000000e+00\n1.036224e-01\n")
    assert read(rows, times=tmp_path / "times").stamps_ns.tolist() == [0, 103_622_400]
    with pytest.raises(RecordingError, match="4 poses, but 2 stamps"):
        read(rows * 2, times=tmp_path / "times")


@pytest.mark.parametrize(
    ("header", "hints"),
    [
        ("t,roll_deg,pitch_deg,yaw_deg", {}),
        ("Time,Roll (°),Pitch (°),Yaw (°)", {}),
        ("t,roll,pitch,yaw", {"angle_unit": "deg"}),
        ("a,b,c,d", {"columns": "t,roll_deg,pitch_deg,yaw_deg"}),
    ],
)
def test_roll_pitch_yaw_are_about_fixed_axes(read, header, hints):
    recording = read(f"{header}\n0,10,90,50\n", **hints)
    assert recording.positions is None
    assert (
        angles_between(recording.orientations[0], [-0.241845, 0.664463, 0.241845, 0.664463]) < 2e-6
    )


@pytest.mark.parametrize(
    "columns",
    ["t,_,qw,qx,qy,qz,_", "t,_,qw,qx,qy,qz,...", "qw=3,qx=4,qy=5,qz=6", "qw=Q0,qx=q1,qy=q2,qz=q3"],
)
def test_columns_settle_what_the_header_leaves_open(read, columns):
    text = "t,id,q0,q1,q2,q3,extra\n0,4,0.8,0,0,0.6,1\n"
    assert read(text, columns=columns).orientations.tolist() == [[0, 0, 0.6, 0.8]]


@pytest.mark.parametrize("columns", ["t,qw,qx,qy,qz", "t,_,qw,qx,qy,qz,_,_"])
def test_names_that_do_not_match_the_columns_in_number_are_refused(read, columns):
    with pytest.raises(RecordingError, match=r"7 values, but there are [58] names"):
        read("t,id,q0,q1,q2,q3,extra\n0,0,0.8,0,0,0.6,1\n", columns=columns)


def test_bare_xyzw_is_a_quaternion(read):
    recording = read("t,w,x,y,z\n0,0.8,0,0,0.6\n")
    assert (recording.orientations.tolist(), recording.positions) == ([[0, 0, 0.6, 0.8]], None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no rows"),
        ("# only a comment\n", "no rows"),
        (TUM + "3 0 0 0 0 0 1\n", "line 4 has 7 values"),
        (TUM + "3 0 0 0 0 0 0 1 5\n", "line 4 has 9 values"),
        ("\n3 0 0 0 0 0 1\n" + ROWS, "line 2 has 7 values"),
        (TUM + ROWS * 30_000 + "3 0 0 0 0 0 1\n", "line 60004 has 7 values"),
        (TUM.replace("6.5", "6.5m"), "line 3, column 4: '6.5m'"),
        (ROWS.replace("1.5", "noon"), "line 1, column 1: 'noon'"),
        (CSV.replace("6.5", '"1,006"'), "line 3, column 4: '1,006'"),
        (b"\x93NUMPY\x01\x00v\x00{}\n", "line 1 is not text"),
        ("0 0 0 0 0 0 0 0\n", "no usable rows.*unit length: 1"),
        ("0 0 0 0 1\n", "no header says"),
        ("# t x y z q0 q1 q2 q3\n" + ROWS, "whether w is first or last"),
        ("time a b c d e f g\n" + ROWS, "no columns for qx"),
        ("t,x,y,qx,qy,qz,qw\n0,1,1,0,0,0,1\n", "no column for z"),
        ("t,a_roll,b_roll,pitch,yaw\n0,0,0,0,0\n", "both 'a_roll' .column 2. and 'b_roll'"),
        ("t,roll,pitch,yaw\n0,0,0,45\n", "--angle-unit"),
        ("t_ms,roll,pitch,yaw\ns,rad,rad,rad\n0,0,0,1\n", "unit 'ms and s'"),
        ("t,roll,pitch,yaw,speed\n0,0,0,1,2\n1,0,1,2\n", "line 3 has 4 values"),
        (CSV + "9" * 200_000 + "\0\n", "line 4 has 1 values"),
        ("t[days],roll,pitch,yaw\n0,0,0,1\n", "unit 'days'"),
        ("t,roll,pitch,yaw\n1700000000123,0,0,1\n", "--time-unit"),
        ("t,roll,pitch,yaw\n" + "".join(f"{20 * n},0,0,1\n" for n in range(9)), "--time-unit"),
        ("1 2 3 4 5 6 7 8 9 10 11 12\n", "not KITTI poses"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_what_cannot_be_read_names_the_file_and_the_cause(read, text, cause):
    with pytest.raises(RecordingError, match=f"in.txt: .*{cause}"):
        read(text)


def test_a_format_that_contradicts_the_header_is_refused(read):
    with pytest.raises(RecordingError, match="header on line 1 has the columns in another order"):
        read(SAME_POSES["w first"], format="tum")


def test_faults_are_repaired_and_counted(read):
    recording = read(
        "t,qx,qy,qz,qw\n0,0,0,0,1\n1,nan,0,0,1\n2,,,,\n3,0,0,0,0\nnan,0,0,0,1\n"
        "5,0,0,0,1\n5,0,0,-.6,-.8\n4,0,.71,0,.71\n"
    )
    assert recording.stamps_ns.tolist() == [0, 4 * 10**9, 5 * 10**9]
    half = 0.5**0.5
    assert_allclose(recording.orientations, [[0, 0, 0, 1], [0, half, 0, half], [0, 0, 0.6, 0.8]])
    assert list(recording.repairs.values()) == [3, 1, 1, 1, 1]
    assert recording.norm_error == pytest.approx(0.004092, abs=1e-6)


@pytest.mark.parametrize(
    "text",
    [
        "2.5\n1.5\n1.5\n",
        "# color images\n# timestamp filename\n1.5 rgb/1.png\n2.5 rgb/2.png\n",
        "#timestamp [ns],filename\n1500000000,1.png\n2500000000,2.png\n",
        "frame,time_ms\n1,1500\n2,2500\n",
        "frame;time_ms\n1;1500\n2;2500\n",
        "frame\ttime_ms\n1\t1500\n2\t2500\n",
        'frame,time,note\n1,1.5,"take 3 at 45 C, lens 2 of 4"\n2,2.5,\n',
        "file;time\na.png;1.5\nb.png;2.5\n",
        "file,time\na.png,1.5\nb.png,2.5\n",
        TUM,
    ],
)
def test_stamps_come_from_any_table(tmp_path, text):
    (tmp_path / "at.txt").write_text(text)
    assert read_stamps(tmp_path / "at.txt").tolist() == [1_500_000_000, 2_500_000_000]


def test_a_first_stamp_in_other_digits_is_not_taken_for_a_title(tmp_path):
    (tmp_path / "at.txt").write_text("１．５\n2.5\n", "utf-8")
    with pytest.raises(RecordingError, match="line 1, column 1"):
        read_stamps(tmp_path / "at.txt")


def test_stamps_with_a_comma_that_may_be_decimal_are_refused(tmp_path):
    (tmp_path / "at.txt").write_text("1,5\n2,5\n")
    with pytest.raises(RecordingError, match="line 1 may be one stamp with a decimal comma"):
        read_stamps(tmp_path / "at.txt")


def test_real_recordings_report_their_known_faults():
    desk = read_recording(shared_recording("tum_fr2_desk.txt"))
    assert desk.repairs == {"repeated stamps, later row kept": 1, "sign flips undone": 29}
    assert np.diff(desk.stamps_ns)[find_dropouts(desk.stamps_ns)].max() > 11e9
    slow = read_recording(shared_recording("broad_slow_rotation.txt"))
    assert slow.repairs["rows dropped for NaN, infinite or missing values"] == 36
