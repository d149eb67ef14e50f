"""What every command promises: help, exit status, and care for the user's files."""

import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import quat_interp
from quat_interp.cli import main
from quat_interp.recordings import read_recording, write_recording
from support.trajectories import run, turning, wandering

ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(quat_interp.__file__).parents[1])}
OPTIONAL = ["orjson", "yaml", "rosbags", "matplotlib", "scipy", "numba", "rclpy"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_recording("in.tum", wandering())


def run_with_numpy_alone(*arguments):
    hide = f"import sys, runpy; sys.modules.update(dict.fromkeys({OPTIONAL}))"
    code = f"{hide}; runpy.run_module('quat_interp', run_name='__main__')"
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT)


@pytest.mark.parametrize("command", main.COMMANDS)
def test_help_ends_in_an_example_that_parses(command, capsys):
    assert run(command, "--help") == 0
    program, *example = shlex.split(capsys.readouterr().out.splitlines()[-1])
    assert program == "quat-interp"
    assert main.parser_for(command).parse_args(example).command == command


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("smoth in.tum", "invalid choice"),
        ("smooth none.tum -o out.tum", "cannot read none.tum: No such file"),
        ("smooth in.tum -o none/out.tum", "cannot write none/out.tum"),
        ("smooth in.tum -o out.xyz", "no format for out.xyz"),
        ("smooth in.tum -o out.tum --rate fast", "rate must be a number"),
        ("smooth in.tum -o out.tum --rate -5", "rate must be a number"),
        ("smooth in.tum -o out.tum --max-speed 1", "--max-speed"),
        ("smooth in.tum -o out.tum --params-file none.yaml", "none.yaml"),
        ("smooth in.tum -o out.tum --rate 20000 --max-angular-velocity 1e-6", "limit is"),
        ("smooth in.tum -o out.tum --rate 20000 --max-linear-velocity 1e-6", "limit is"),
        ("smooth in.tum -o out.tum --start-position 5000 0 0", "every target was refused"),
        ("resample in.tum -o out.tum", "--rate --at"),
        ("resample in.tum -o out.tum --rate 0", "rate must be"),
        ("resample in.tum -o out.tum --rate 1e12", "rate must be"),
        ("resample in.tum -o out.tum --rate 10 --max-gap nan", "gap must be positive"),
        ("convert in.tum -o out.tum --to mcap", "does not suit"),
        ("convert in.tum -o out.tum --message imu", "are only for bags"),
    ],
)
def test_bad_input_exits_2_with_one_line_and_no_output(line, cause, capsys):
    assert run(*line.split()) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message
    assert os.listdir() == ["in.tum"]


@pytest.mark.parametrize("output", ["take#2/x.db3", "take#2/../a%20b.db3"])
def test_a_path_that_sqlite_would_misread_is_refused_with_nothing_left(output, capsys):
    pytest.importorskip("rosbags")
    os.mkdir("take#2")
    assert run("convert", "in.tum", "-o", output) == 2
    assert "in its path" in capsys.readouterr().err
    assert (sorted(os.listdir()), os.listdir("take#2")) == (["in.tum", "take#2"], [])


def test_an_unknown_back_end_is_one_line(monkeypatch, capsys):
    monkeypatch.setenv("QUAT_INTERP_BACKEND", "gpu")
    assert run("resample", "in.tum", "--rate", "1000", "-o", "out.tum") == 2
    assert "QUAT_INTERP_BACKEND must be" in capsys.readouterr().err


def test_a_folder_that_is_no_bag_is_refused(capsys):
    pytest.importorskip("rosbags")
    assert run("inspect", ".") == 2
    assert "not a bag" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["smooth --rate 1000", "resample --rate 1000"])
def test_an_absurd_number_of_rows_is_refused(command, capsys):
    write_recording("long.tum", turning([0, 1e9]))
    assert run(*command.split(), "long.tum", "-o", "out.tum") == 2
    assert "1,000,000,000,001 rows" in capsys.readouterr().err


@pytest.mark.parametrize(
    "line",
    [
        "smooth in.tum -o in.tum",
        "convert in.tum -o link.tum",
        "convert hard.tum -o ./in.tum",
        "resample other.tum --at in.tum -o in.tum",
        "convert other.tum --times a.times.txt -o a.kitti",
        "inspect in.tum -o in.tum",
    ],
)
def test_no_run_overwrites_an_input(line, capsys):
    write_recording("other.tum", wandering(seed=1))
    os.symlink("in.tum", "link.tum")
    os.link("in.tum", "hard.tum")
    os.link("in.tum", "a.times.txt")
    before = Path("in.tum").read_bytes()
    assert run(*line.split()) == 2
    assert "would overwrite the input" in capsys.readouterr().err
    assert Path("in.tum").read_bytes() == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_long_run_shows_progress_on_a_terminal_and_cleans_up_when_stopped(stop):
    write_recording("long.tum", turning([0, 90_000]))
    ours, theirs = os.openpty()
    arguments = ["smooth", "long.tum", "-o", "out.tum", "--rate", "1000"]
    with subprocess.Popen(
        [sys.executable, "-m", "quat_interp", *arguments],
        stderr=theirs,
        env=ENVIRONMENT,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(theirs)
        try:
            shown = b""
            while b"%" not in shown:
                shown += os.read(ours, 1000)
        finally:
            process.send_signal(stop)
    os.close(ours)
    assert b"writing [" in shown
    assert process.returncode == 130
    assert sorted(os.listdir()) == ["in.tum", "long.tum"]


def test_output_can_go_down_a_pipe():
    result = run_with_numpy_alone("convert", "in.tum", "-o", "/dev/stdout", "--to", "csv")
    assert len(np.loadtxt(result.stdout.splitlines()[1:], delimiter=",")) == 50


def test_a_format_of_several_files_cannot_go_down_a_pipe(capsys):
    os.mkfifo("pipe")
    assert run("convert", "in.tum", "-o", "pipe", "--to", "kitti") == 2
    assert "needs a file" in capsys.readouterr().err


def test_numpy_alone_smooths_to_the_same_numbers():
    assert run_with_numpy_alone("smooth", "in.tum", "-o", "alone.tum").returncode == 0
    assert run("smooth", "in.tum", "-o", "full.tum") == 0
    assert_array_equal(np.loadtxt("alone.tum"), np.loadtxt("full.tum"))
    assert len(read_recording("alone.tum")) >= 49


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("convert in.tum -o out.mcap", "pip install rosbags"),
        ("plot in.tum -o out.png", "pip install matplotlib"),
        ("node", "needs ROS 2"),
    ],
)
def test_a_missing_extra_says_what_to_install(line, advice):
    result = run_with_numpy_alone(*line.split())
    assert result.returncode == 2
    (message,) = result.stderr.splitlines()
    assert advice in message
