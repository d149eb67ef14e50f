"""The manual's examples for the commands and formats run as written, in their order."""

import re
from pathlib import Path

import pytest

from quat_interp.recordings import write_recording
from support import bags
from support.trajectories import EPOCH_NS, about_z, run, wandering

DOCS = Path(__file__).parents[2] / "docs"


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

    examples = re.findall(r"```(sh|python)\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    assert examples
    for language, code in examples:
        if language == "python":
            exec(code, {})
        else:
            for line in code.splitlines():
                assert run(*line.split()[1:]) == 0, line
