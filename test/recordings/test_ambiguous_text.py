"""Files that look like a plainer one. Each is read rightly or refused, never misread."""

import pytest

from quat_interp.recordings import RecordingError, read_recording, read_stamps
from quat_interp.recordings.reading import read_and_count_stamps

Q = [0, 0, 0.6, 0.8]
IMU_TAIL = ",0.0" * 33


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "in.txt").write_text(text, encoding)
        return tmp_path / "in.txt"

    return save


@pytest.mark.parametrize(
    ("text", "position"),
    [
        ("t,x,y,z,w,i,j,k\n1.5,0.1,0.2,0.3,0.8,0,0,0.6\n", [0.1, 0.2, 0.3]),
        ("t,ee_x,ee_y,ee_z,ee_qx,ee_qy,ee_qz,ee_qw\n1.5,1,2,3,0,0,0.6,0.8\n", [1, 2, 3]),
        ("t,gyro_x,gyro_y,gyro_z,qx,qy,qz,qw\n1.5,1,2,3,0,0,0.6,0.8\n", None),
        (
            "t,imu_gyro_x,imu_gyro_y,imu_gyro_z,imu_qx,imu_qy,imu_qz,imu_qw\n1.5,1,2,3,0,0,.6,.8",
            None,
        ),
        ("t,tcp_x,tcp_y,tcp_z,qx,qy,qz,qw\n1.5,1,2,3,0,0,0.6,0.8\n", [1, 2, 3]),
        ("t,ax,ay,az,qx,qy,qz,qw\n1.5,1,2,3,0,0,0.6,0.8\n", None),
        ("t,index,battery,rate_hz,qx,qy,qz,qw\n1.5,1,2,3,0,0,0.6,0.8\n", None),
        ("Lens: 35 mm\nt,x,y,z,qx,qy,qz,qw,error_mm\n1.5,1,2,3,0,0,0.6,0.8,1\n", [1, 2, 3]),
        ("t [min],x_ft,y [in],z_km,qx,qy,qz,qw\n0.025,1,1,1,0,0,.6,.8\n", [0.3048, 0.0254, 1000]),
        ("1,500000000,map,1,2,3,0,0,0.6,0.8\n", [1, 2, 3]),
        ("1,500000000,,0,0,0.6,0.8\n", None),
        (f"1,500000000,imu,0,0,0.6,0.8{IMU_TAIL}\n", None),
    ],
)
def test_read_rightly(saved, text, position):
    recording = read_recording(saved(text))
    assert recording.stamps_ns.tolist() == [1_500_000_000]
    assert recording.orientations.tolist() == [Q]
    assert position == (None if recording.positions is None else recording.positions[0].tolist())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "1 0 0 0 0 0 0 1\n# t x y z qw qx qy qz\n2 0 0 0 0.8 0 0 0.6\n",
            "line 2 has the columns in another order",
        ),
        ("1403636579758555392 0 0 0 0.8 0 0 0.6\n", "--format euroc"),
        ("# t position(xyz) quaternion(wxyz)\n1 0 0 0 0.8 0 0 0.6\n", "puts w first"),
        ("time,x,y,z,qx,qy,qz,qw\ns,yd,yd,yd,,,,\n0.5,1,2,3,0,0,0,1\n", "unit 'yd'"),
        ("t,x,y,z,qx,qy,qz,qw\n01/03/2025 10:00:00,1,2,3,0,0,0,1\n", "day and month are certain"),
        ("01/03/2025 10:00:00 1 2 3 0 0 0 1\n", "line 1, column 1.*day and month are certain"),
        ("2025-02-30 10:00:00 1 2 3 0 0 0 1\n", "line 1, column 1: '2025-02-30"),
        ("t,roll,pitch,yaw\n0 days 00:00:01,0,0,1\n", "'0 days 00:00:01' is not"),
        ("t,arm_x,leg_pos_x,y,z,arm_roll,arm_pitch,arm_yaw\n0,1,2,3,4,0,0,1\n", "could be x"),
        ("Angles in degrees\nt,roll,pitch,yaw\n0.5,0,0,2\n", "--angle-unit deg"),
        ("t,rotvec_x,rotvec_y,rotvec_z\n0.5,0,0,6.4\n", "over a turn in radians"),
        ("1,500000000,odom,base,1,2,3,0,0,0.6,0.8,0,0\n", "give --columns, or --skip-lines"),
    ],
)
def test_refused_with_the_cause(saved, text, cause):
    with pytest.raises(RecordingError, match=cause):
        read_recording(saved(text, "cp1252"))


@pytest.mark.parametrize(
    ("separator", "stamp"), [(";", "1.500"), ("\t", "1.500"), ("\t", "1,500"), (" ", "1,500")]
)
def test_a_mark_that_may_group_thousands_is_refused(read, separator, stamp):
    text = f"t_ms roll pitch yaw\n750 0 0 1\n{stamp} 0 0 1\n".replace(" ", separator)
    with pytest.raises(RecordingError, match=f"line 3, column 1: '{stamp}' may .* write {stamp}0"):
        read(text)
    assert read(text.replace(stamp, stamp + "0")).stamps_ns.tolist() == [1_500_000, 750_000_000]


@pytest.mark.parametrize("separator", [",", " "])
def test_a_point_between_commas_or_spaces_is_decimal(read, separator):
    text = "t roll pitch yaw\n1.500 0 0 1\n".replace(" ", separator)
    assert read(text).stamps_ns.tolist() == [1_500_000_000]


def test_a_point_beside_decimal_commas_is_refused_even_far_below_them(read):
    rows = "".join(f"{n};0;0;1\n" for n in range(1, 120_000))
    with pytest.raises(RecordingError, match=r"line 120002, column 1: '120.000' .* -1234,5"):
        read(f"t_ms;roll;pitch;yaw\n0;0;0;0,5\n{rows}120.000;0;0;1\n")


def test_a_list_of_stamps_may_group_thousands_unless_it_is_in_seconds(saved):
    assert read_stamps(saved("1.500\n1.750\n")).tolist() == [1_500_000_000, 1_750_000_000]
    with pytest.raises(RecordingError, match="thousands separator"):
        read_stamps(saved("time_ms\n1.500\n1.750\n"))


def test_two_time_columns_get_advice_that_suits_the_file(saved):
    path = saved("time,cam_time,roll,pitch,yaw\n1,2,0,0,1\n")
    with pytest.raises(RecordingError, match=r"as in --columns time=1$"):
        read_recording(path)
    assert read_recording(path, columns="time=1").stamps_ns.tolist() == [10**9]
    with pytest.raises(RecordingError, match=r"could be time; rename one$"):
        read_stamps(path)


@pytest.mark.parametrize("cell", ["#N/A", "#VALUE!", "#DIV/0!"])
@pytest.mark.parametrize("row", ["{},0,0,0,1", "2,0,{},0,1"])
def test_a_row_with_a_spreadsheets_error_is_counted(saved, cell, row):
    recording = read_recording(saved(f"t,qx,qy,qz,qw\n1,0,0,0,1\n{row.format(cell)}\n3,0,0,0,1\n"))
    assert len(recording) == 2
    assert "missing values: 1" in recording.summary()


def test_stamps_of_a_topic_echo_keep_their_nanoseconds(saved):
    stamps = read_stamps(saved("1305031099,250000000,cam\n1305031099,5,cam\n"))
    assert stamps.tolist() == [1305031099_000000005, 1305031099_250000000]


def test_missing_and_repeated_stamps_are_counted(saved):
    stamps, dropped = read_and_count_stamps(saved("0.5\n0.2\n0.2\nnan\n"), None, None)
    assert (stamps.tolist(), dropped) == ([200_000_000, 500_000_000], 2)
