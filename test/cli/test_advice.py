"""The flags that an error offers work, as they stand, on the file that raised it."""

import re
import shlex
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

from quat_interp.recordings import read_recording
from support.trajectories import about_z, run

PLACE = [1, 2, 3]


@pytest.mark.parametrize(
    ("header", "row", "position"),
    [
        ("t,p,q,r,q[0],q[1],q[2],q[3]", "9,9,9,0.8775825619,0,0,0.4794255386", None),
        ("t,rx,ry,rz,x,y,z", "0,0,1,1,2,3", PLACE),
        ("t,flange_x,flange_y,flange_z,roll,pitch,yaw", "1,2,3,0,0,1", PLACE),
        ("t,roll,pitch,yaw,East,North,Up", "0,0,1,1,2,3", PLACE),
        ("t,pos_0,pos_1,pos_2,rot_x,rot_y,rot_z", "1,2,3,0,0,1", PLACE),
        ("t,x1,y1,z1,roll,pitch,yaw", "1,2,3,0,0,1", PLACE),
        ("t,velodyne_x,velodyne_y,velodyne_z,roll,pitch,yaw", "1,2,3,0,0,1", PLACE),
        ("t,wristX,wristY,wristZ,roll,pitch,yaw", "1,2,3,0,0,1", PLACE),
        ("Units: mm\nt,x,y,z,roll,pitch,yaw", "1000,2000,3000,0,0,1", PLACE),
        ("t,roll,pitch,yaw,Body Name", "0,0,1,it's $HOME\n0.5,0,0,2,other", None),
    ],
)
def test_the_first_advice_leads_to_the_right_poses(
    tmp_path, monkeypatch, capsys, header, row, position
):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text(f"{header}\n0.1,{row}\n0.2,{row}\n")
    flags = []
    while run("convert", "in.csv", "-o", "out.csv", *flags):
        advice = re.search(r"--\S+ ('.*'|\S*[^\s,])", capsys.readouterr().err)
        flags += shlex.split(advice[0])
        assert len(flags) <= 4
    assert flags
    output = read_recording("out.csv")
    assert_allclose(output.orientations, [about_z(1)] * 2, atol=1e-9)
    assert position == (None if output.positions is None else output.positions[0].tolist())


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--time-unit fortnight", "is not s, ms"),
        ("--length-unit 0mm", "is not m, cm"),
        ("--run 0", "a number from 1, or all"),
        ("--where left", "is not COLUMN=VALUE"),
        ("--where hand=left", "no single column is called 'hand'"),
        ("--columns x=9", "no single column is called '9'"),
        ("--columns xx=2", "'xx' in --columns is not like"),
        ("--columns t,roll,pitch,yaw --columns x=2", "'t' in --columns is not like"),
        ("--skip-lines -1", "0 or more"),
    ],
)
def test_a_bad_flag_is_named(tmp_path, capsys, flags, cause):
    (tmp_path / "in.csv").write_text("t,roll,pitch,yaw\n0,0,0,1\n")
    assert run("inspect", tmp_path / "in.csv", *flags.split()) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("source", "flags", "cause"),
    [
        ("in.mcap", "--length-unit mm", "--length-unit is only for text files, not in.mcap"),
        ("in.mcap:/pose", "--input-rate 10", "--input-rate is only for text files"),
        ("in.tum", "--frames map base", "--frames is only for bags, not in.tum"),
        ("absent", "--topic /pose", "cannot read absent"),
    ],
)
def test_a_flag_that_would_do_nothing_is_refused(
    tmp_path, monkeypatch, capsys, source, flags, cause
):
    monkeypatch.chdir(tmp_path)
    Path("in.mcap").touch()
    Path("in.tum").touch()
    assert run("inspect", source, *flags.split()) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    "misplaced",
    [
        "  max_angular_velocity: 0.1",
        "max_angular_velocity: 0.1",
        "quat_interp: {ros_parameters: {max_angular_velocity: 0.1}}",
        "quat_interp: {ros__parameters: max_angular_velocity:0.1}",
    ],
)
def test_a_limit_outside_the_parameters_of_a_params_file_is_refused(tmp_path, capsys, misplaced):
    params, poses = tmp_path / "p.yaml", tmp_path / "in.tum"
    params.write_text(f"/**:\n  ros__parameters:\n    rate: 10\n{misplaced}\n")
    poses.write_text("0 0 0 0 0 0 0 1\n")
    assert run("smooth", poses, "-o", tmp_path / "out.tum", "--params-file", params) == 2
    assert "line 4 is not a 'name: value' under 'ros__parameters:'" in capsys.readouterr().err
