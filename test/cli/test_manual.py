"""The manual's examples for the commands and formats run as written, in their order."""

import re
import shlex
from pathlib import Path

import pytest

from quat_interp.recordings import read_recording, write_recording
from support import bags
from support.trajectories import EPOCH_NS, about_z, run, wandering

DOCS = Path(__file__).parents[2] / "docs"

# For each export in the table of formats.md: 2 m along x, turned about z, 10 ms after the start.
EXPORTS = {
    "OptiTrack": "Length Units,Millimeters\n\nFrame,Time (Seconds),X,Y,Z,W,X,Y,Z,Error\n"
    "0,0,0,0,0,1,0,0,0,1\n1,0.01,0,0,0.6,0.8,2000,0,0,1\n",
    "Vicon": "Objects\n100\nFrame,Sub Frame,RX,RY,RZ,RW,TX,TY,TZ\n,,,,,,mm,mm,mm\n"
    "1,0,0,0,0,1,0,0,0\n2,0,0,0,0.6,0.8,2000,0,0\n",
    "A UR": "timestamp,x,y,z,rx,ry,rz\n0,0,0,0,0,0,0\n0.01,2,0,0,0,0,1.2870022175865687\n",
    "PX4": "timestamp,rollspeed,q[0],q[1],q[2],q[3],x,y,z\n"
    "0,0,1,0,0,0,0,0,0\n10000,0,0.8,0,0,0.6,2,0,0\n",
    "`ros2 topic echo": "0,0,odom,base,0,0,0,0,0,0,1,0,0\n"
    "0,10000000,odom,base,2,0,0,0,0,0.6,0.8,0,0\n",
}


@pytest.mark.parametrize("export", EXPORTS)
def test_the_flags_listed_for_an_export_read_it(export, tmp_path):
    page = (DOCS / "formats.md").read_text("utf-8")
    flags = re.search(rf"^\| {export}[^|]*\| `(--.*?)`", page, re.MULTILINE)[1]
    (tmp_path / "in.csv").write_text(EXPORTS[export])
    assert run("convert", tmp_path / "in.csv", "-o", tmp_path / "out.csv", *shlex.split(flags)) == 0
    recording = read_recording(tmp_path / "out.csv")
    assert recording.stamps_ns.tolist() == [0, 10_000_000]
    assert recording.orientations[1].tolist() == pytest.approx([0, 0, 0.6, 0.8])
    assert recording.positions[1].tolist() == [2, 0, 0]


@pytest.mark.parametrize("page", ["command-line.md", "formats.md"])
def test_examples_run(page, tmp_path, monkeypatch):
    pytest.importorskip("matplotlib", reason="pictures need matplotlib")
    monkeypatch.chdir(tmp_path)
    write_recording("hand.tum", wandering())
    Path("frames.txt").write_text("1700000000.3 first.png\n")
    messages = []
    for step in range(20):
        stamp, q = EPOCH_NS + step * 10**7, about_z(step / 100)
        messages.append(("/imu", stamp, bags.imu(stamp, q)))
        messages.append(("/tf", stamp, bags.tf(stamp, "map", "base_link", q)))
        messages.append(("/camera/image_raw", stamp, bags.image(stamp + 1000)))
    (bags.write_bag(Path("run"), messages) / "run.mcap").rename("run.mcap")
    fleet = [
        (f"/robot{robot}/tf", stamp, bags.tf(stamp, "odom", "base_link", about_z(robot)))
        for robot in (1, 2)
        for stamp in (EPOCH_NS, EPOCH_NS + 10**8)
    ]
    (bags.write_bag(Path("fleet"), fleet) / "fleet.mcap").rename("fleet.mcap")

    examples = re.findall(r"```(sh|python)\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    assert examples
    for language, code in examples:
        if language == "python":
            exec(code, {})
        else:
            for line in code.splitlines():
                assert run(*line.split()[1:]) == 0, line
