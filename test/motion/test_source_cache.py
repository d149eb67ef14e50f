"""The engine's generated source is kept on disk, and only today's, whole, is ever run."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import quat_interp

# Prints how many formulas were traced, and a number that one of them holds.
PROGRAM = """
from quat_interp.compiling.program import Program
from quat_interp.motion.planning.geometry import for_floats
from quat_interp.motion.spaces import POSITIONS
traced, body = [], Program.body
Program.body = lambda *given: traced.append(1) or body(*given)
fence = for_floats(POSITIONS).fence((-1, 0, 0, 0, 0, 0), (0, 0, 0), (0, 0, 0))[1]
print(len(traced), round(-1 - fence[0], 6))
"""


@pytest.fixture
def start(tmp_path):
    shutil.copytree(Path(quat_interp.__file__).parent, tmp_path / "quat_interp")

    def start(cache="cache"):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / cache)}
        command = [sys.executable, "-B", "-c", PROGRAM]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    return start


def test_a_second_process_traces_nothing(start):
    assert [start(), start()] == [["7", "0.0003"], ["0", "0.0003"]]


def test_changed_formulas_are_traced_again(start, tmp_path):
    start()
    knots = tmp_path / "quat_interp/motion/planning/knots.py"
    knots.write_text(knots.read_text("utf-8").replace("SLACK = 0.3", "SLACK = 0.25"), "utf-8")
    assert start() == ["7", "0.00025"]


def test_a_damaged_file_is_not_run(start, tmp_path):
    start()
    for path in (tmp_path / "cache").rglob("*.py"):
        path.write_bytes(path.read_bytes()[:-20])
    assert start() == ["7", "0.0003"]


def test_it_runs_with_nowhere_to_keep_them(start, tmp_path):
    (tmp_path / "a file").touch()
    assert start("a file") == ["7", "0.0003"]
