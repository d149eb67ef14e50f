"""The demo publisher and `scripts/demo`, as real processes."""

import re
import sys

import numpy as np
import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import PoseStamped, QuaternionStamped

from quat_interp.ros.tools.demo_motion import BuiltInMotion
from support.installing import CHECKOUT, run
from support.recorded import shared_recording
from support.ros_motion import assert_safe, frames_in, is_at, stamp_ns, turns, yaw, yaw_of
from support.ros_rig import PATIENCE, Rig
from tf2_msgs.msg import TFMessage

PUBLISHER = ("-m", "quat_interp.ros.tools.demo_publisher")
DEMO = (sys.executable, "-m", "quat_interp.ros.tools.demo")


def write_turn(path, times):
    """Turns 10 degrees a second."""
    path.write_text("".join(f"{t:.2f} 1 2 3 {' '.join(map(str, yaw(10 * t)))}\n" for t in times))
    return path


def test_the_built_in_motion_is_smooth_and_inside_the_default_limits():
    targets = [BuiltInMotion().at(step * 10**7) for step in range(6000)]
    orientations = np.array([target.orientation for target in targets])
    speeds = np.linalg.norm(turns(orientations[:-1], orientations[1:]), axis=1) * 100
    assert speeds.min() > 0.1 and speeds.max() < 2.5
    assert orientations[:, 3].min() < -0.9


def test_a_recording_is_thinned_to_the_rate_and_keeps_its_dropout(network, tmp_path):
    times = [*np.arange(0, 0.6, 0.01), *np.arange(1.2, 1.805, 0.01)]
    with Rig(network, program=(*PUBLISHER, write_turn(tmp_path / "turn.tum", times))) as rig:
        targets = rig.record(PoseStamped, "target_pose")
        assert rig.process.popen.wait(PATIENCE) == 0
        end_ns = stamp_ns(targets.last)
        played = np.array([stamp_ns(m) - end_ns + 1_800_000_000 for m in targets.messages])
        assert [yaw_of(message) for message in targets.messages] == pytest.approx(played * 1e-8)
        assert 3 < len(played) <= 16
        assert np.diff(played).min() > 0 and np.diff(played).max() > 0.6e9


def test_a_recording_without_positions_loops_on_the_orientation_topic(network, tmp_path):
    path = tmp_path / "turn.csv"
    path.write_text("time,qx,qy,qz,qw\n0,0,0,0,1\n0.1,0,0,0.6,0.8\n")
    with Rig(network, program=(*PUBLISHER, path, "--loop", "--rate", 50)) as rig:
        targets = rig.record(QuaternionStamped, "target_orientation")
        rig.until(lambda: len(targets) >= 6)
        rows = [round(message.quaternion.z, 9) for message in targets.messages[-4:]]
        assert rows in ([0, 0.6, 0, 0.6], [0.6, 0, 0.6, 0])
        assert (np.diff([stamp_ns(message) for message in targets.messages]) > 0).all()


def test_real_motion_at_10_hz_comes_out_safe_at_1_khz(network, tmp_path):
    rows = shared_recording("tum_fr1_xyz.txt").read_text().splitlines()[:300]
    (tmp_path / "start.txt").write_text("\n".join(rows))
    *position, x, y, z, w = map(float, rows[-1].split()[1:])
    with Rig(network, rate=1000) as rig:
        poses, transforms = rig.record(PoseStamped, "smoothed_pose"), rig.record(TFMessage, "tf")
        rig.spawn(*PUBLISHER, tmp_path / "start.txt")
        rig.until(lambda: is_at(poses.last, (x, y, z, w), position))
        assert_safe(poses.messages)
        assert_safe(frames_in(transforms, "smoothed"))


def test_the_live_line_shows_the_output_following(tmp_path):
    write_turn(tmp_path / "turn.tum", np.arange(0, 60, 0.01))
    output = run(*DEMO, tmp_path / "turn.tum", "rate:=200", "--seconds", 3, cwd=CHECKOUT)
    line = [line for line in output.splitlines() if line.startswith("target")][-1]
    *target, target_rate, _, _, output_yaw, output_rate = map(float, re.findall(r"-?[\d.]+", line))
    assert len(line) < 80
    assert target[:2] == [0, 0] and 5 < output_yaw <= target[2]
    assert output_rate > 3 * target_rate > 0


@pytest.mark.parametrize(
    ("word", "message"),
    [("rte:=5", "did you mean rate?"), ("demo_rate:=0", "demo_rate"), ("no.tum", "no.tum")],
)
def test_bad_input_to_the_demo_is_named(word, message):
    output = run(*DEMO, word, cwd=CHECKOUT, status=2)
    assert message in output and "Traceback" not in output
