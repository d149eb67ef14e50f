from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from quat_interp.cli import compare, drawing, plot
from quat_interp.recordings import write_recording
from quat_interp.settings import Settings
from support.trajectories import run, turning

pytest.importorskip("matplotlib", reason="pictures need matplotlib")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def is_png(name):
    return Path(name).read_bytes().startswith(b"\x89PNG")


def panels_for(*recordings, **settings):
    figure = drawing.new_figure(Path("a.png"), height=6)
    plot.draw(figure, list(recordings), ["a"] * len(recordings), Settings(**settings))
    return figure.axes[1:4]


def test_plot_draws_the_true_angle_speed_and_limits_on_one_clock():
    seconds = np.arange(100) / 100
    first, later = turning(seconds, yaw=seconds**2), turning(seconds + 0.5)
    angle, speed, acceleration = panels_for(first, later, max_angular_velocity=3)
    assert_allclose(angle.lines[0].get_ydata(), np.degrees(seconds**2), atol=1e-12)
    assert_allclose(angle.lines[1].get_xydata()[0], [0.5, np.degrees(0.5)])
    assert_allclose(speed.lines[0].get_ydata(), 2 * speed.lines[0].get_xdata())
    assert_allclose(acceleration.lines[0].get_ydata(), 2)
    assert list(speed.lines[-1].get_ydata()) == [3, 3]


def test_plot_draws_nothing_across_a_dropout_and_aligns_other_clocks():
    gappy, far = turning(np.r_[np.arange(50), 200:250] / 100), turning([0, 1], start_ns=10**18)
    angle, speed, _ = panels_for(gappy, far)
    assert np.isnan(angle.lines[0].get_ydata()[50])
    assert np.isnan(speed.lines[0].get_ydata()[49:51]).all()
    assert angle.lines[1].get_xdata().tolist() == [0, 1]


def test_plot_averages_noise_but_never_a_corner():
    seconds = np.arange(2000) / 1000
    corners = turning(seconds, yaw=np.abs(seconds % 0.2 - 0.1))
    noisy = turning(seconds, yaw=seconds + np.random.default_rng(0).normal(0, 1e-3, 2000))
    sharp, faint, averaged = (
        line.get_ydata().max() for line in panels_for(corners, noisy)[2].lines[:3]
    )
    assert sharp == pytest.approx(2000)
    assert faint > 1000 * averaged


def test_thinning_keeps_spikes_and_breaks():
    values = np.zeros(1_000_001)
    values[[123_457, 500_001, 777_777]] = 9, np.nan, -4
    times, kept = drawing.thinned(np.arange(len(values)), values)
    assert len(kept) < 15_000
    assert times[kept != 0].tolist() == [123_457, 500_001, 777_777]


def test_plot_takes_one_row_and_any_name():
    write_recording("_a$\\frac$.tum", turning([0]))
    write_recording("b.csv", turning(np.arange(9) / 2))
    assert run("plot", "_a$\\frac$.tum", "b.csv", "-o", "out.png", "--between", 0, 3) == 0
    assert is_png("out.png")


def test_compare_shows_each_methods_flaw():
    methods = compare.interpolate(np.radians([-90, 90, 0]), np.radians([0, 0, 90]))
    assert_allclose(methods["slerp"].speeds, np.pi / 2)
    for title, method in methods.items():
        assert_allclose(method.matrices[[0, -1]], methods["slerp"].matrices[[0, -1]], atol=1e-15)
        assert (method.distances.max() > 0.1) == (title in ("matrix elements", "lerp"))
        assert (np.ptp(method.speeds) > 1e-3) == (title != "slerp") or title == "rotation vector"
    assert methods["rotation vector"].speeds.mean() > np.pi / 2 + 1e-3
    # Halfway through a quarter turn, two of the matrix's axes have shrunk to cos 45 degrees.
    assert methods["matrix elements"].distances.max() == pytest.approx(2**0.5 - 1)


@pytest.mark.parametrize("flags", ["", "--start 0 0 0 --end 180 0 0", "--end -90 90 0 --axis z"])
def test_compare_draws_any_turn(flags):
    assert run("compare", "-o", "out.png", *flags.split()) == 0
    assert is_png("out.png")
