import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import quat_interp
from quat_interp.cli.setting_flags import flag_for
from quat_interp.motion import Smoother
from quat_interp.recordings import read_recording, write_recording
from quat_interp.settings import SETTINGS
from support.recorded import shared_recording
from support.trajectories import EPOCH_NS, about_z, angles_between, run, turning, wandering, yaw_of


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def smooth(recording, *flags):
    write_recording("in.tum", recording)
    assert run("smooth", "in.tum", "-o", "out.tum", *flags) == 0
    return read_recording("out.tum")


def peak_speed(output):
    turns = angles_between(output.orientations[1:], output.orientations[:-1])
    return np.max(turns / np.diff(output.stamps_ns) * 1e9)


@pytest.mark.parametrize("mode", ["slerp", "predict", "timed"])
def test_output_is_the_engines_from_the_first_stamp_until_settled(mode):
    source = wandering()
    output = smooth(source, "--mode", mode, "--rate", 250)
    assert_array_equal(output.stamps_ns, source.stamps_ns[0] + 4_000_000 * np.arange(len(output)))

    smoother, row, samples = Smoother(mode=mode, rate=250), 0, []
    for now in output.stamps_ns.tolist():
        while row < len(source) and source.stamps_ns[row] <= now:
            stamp = int(source.stamps_ns[row])
            pose = source.orientations[row], source.positions[row]
            smoother.set_target(stamp, *pose, stamp_ns=stamp)
            row += 1
        samples.append(smoother.step(now))
    assert output.positions.tolist() == [list(sample.position) for sample in samples]
    assert_allclose(output.orientations, [sample.orientation for sample in samples], atol=1e-13)
    assert [sample.settled for sample in samples[-2:]] == [False, True]
    assert angles_between(output.orientations[-1], source.orientations[-1]) < 1e-9


def test_a_single_row_is_a_single_row():
    assert len(smooth(turning([5]))) == 1


@pytest.mark.parametrize("start_ns", [0, -3 * 10**9])
def test_where_the_clock_starts_does_not_matter(start_ns):
    seconds = np.arange(20) / 10
    expected = smooth(turning(seconds, start_ns=EPOCH_NS))
    output = smooth(turning(seconds, start_ns=start_ns))
    assert_allclose(output.orientations, expected.orientations, atol=1e-12)


def test_every_engine_setting_is_a_flag_that_takes_its_shown_default():
    engine = [setting for setting in SETTINGS.values() if setting.engine]
    flags = [word for each in engine for word in (flag_for(each.name), each.shown_default)]
    assert_array_equal(smooth(wandering(), *flags).orientations, smooth(wandering()).orientations)


@pytest.mark.parametrize("words", [["0", "0", "-0.6", "0.8"], ["[0, 0, -0.6, 0.8]"]])
def test_the_first_move_starts_from_the_given_pose(words):
    output = smooth(turning([1], yaw=[0]), "--start-orientation", *words)
    assert_allclose(output.orientations[[0, -1]], [[0, 0, -0.6, 0.8], about_z(0)], atol=1e-9)


def test_a_flag_beats_the_params_file_and_node_settings_are_allowed_in_it():
    settings = "{rate: 50, max_angular_velocity: 0.5, tf_rate: 10, use_sim_time: true}"
    Path("p.yaml").write_text(f"/**:\n  ros__parameters: {settings}\n")
    output = smooth(turning([0, 0.1], yaw=[0, 2]), "--params-file", "p.yaml", "--rate", 200)
    assert set(np.diff(output.stamps_ns)) == {5_000_000}
    assert peak_speed(output) == pytest.approx(0.5, rel=1e-3)


def test_the_summary_names_dropped_rows_refused_targets_and_the_limit_to_raise(capsys):
    source = turning(np.arange(100) / 10)
    source.positions[:] = 0
    source.positions[50] = 1e6
    source.orientations[60] = 0
    output = smooth(source, "--max-angular-velocity", 0.8)
    summary = capsys.readouterr().err
    assert "far from unit length: 1" in summary
    assert "targets refused" in summary
    assert "by --max-angular-velocity" in summary
    assert not output.positions.any()
    assert yaw_of(output.orientations)[-1] == pytest.approx(9.9)


def test_an_imus_rates_reach_the_predictor():
    from support import bags

    def error(rates_given):
        rows = []
        for tenth in range(30):
            stamp, spin = EPOCH_NS + tenth * 10**8, rates_given * 1.2 * np.cos(0.3 * tenth)
            orientation = about_z(0.4 * np.sin(0.3 * tenth))
            rows.append(("/imu", stamp, bags.imu(stamp, orientation, (0.0, 0.0, spin))))
        bag = bags.write_bag(Path(f"bag{rates_given}"), rows)
        assert run("smooth", bag, "-o", "out.csv", "--mode", "predict") == 0
        truth = 0.4 * np.sin(3 * np.arange(100, 290) / 100)
        return np.abs(yaw_of(read_recording("out.csv").orientations)[100:290] - truth).mean()

    assert error(True) < 0.8 * error(False)


def test_a_real_recording_comes_out_with_no_flip_or_jump():
    assert run("smooth", shared_recording("tum_fr2_desk.txt"), "-o", "out.tum") == 0
    output = read_recording("out.tum")
    assert output.repairs == {}
    assert set(np.diff(output.stamps_ns)) == {10_000_000}
    assert peak_speed(output) <= 2.5 * 1.001


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_does_not_grow_with_the_output():
    # In a process of its own, since tracemalloc crawls in the engine's long generated functions.
    code = (
        "from quat_interp.cli.main import main; assert not main(sys.argv[1:]); "
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    root = str(Path(quat_interp.__file__).parents[1])

    def peak_kilobytes(seconds):
        write_recording("in.tum", turning([0, seconds], yaw=[0, 0.1]))
        words = "smooth", "in.tum", "-o", "out.tum", "--rate", "1000"
        command = sys.executable, "-c", f"import sys; sys.path.insert(0, {root!r}); {code}", *words
        return int(subprocess.check_output(command).split()[-1])

    assert peak_kilobytes(400) < peak_kilobytes(100) + 5000  # Holding the rows: 12,000 more.


def test_stop_when_stale_ends_the_file_although_settling_outlasts_the_timeout():
    flags = "--max-angular-velocity", 0.2, "--timeout", 0.1
    whole = smooth(wandering(), *flags)
    stopped = smooth(wandering(), *flags, "--stop-when-stale")
    assert_array_equal(stopped.orientations, whole.orientations)
