import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation, Slerp

from quat_interp.recordings.resampling import Resampler, find_dropouts
from quat_interp.rotation import METHODS
from support.trajectories import angles_between, turning, wandering, yaw_of

TENTHS = np.arange(11) / 10


def at(resampler, seconds):
    return resampler.at(turning(seconds).stamps_ns)


def test_slerp_agrees_with_scipy_at_unix_stamps():
    source = wandering(rows=500)
    stamps = np.arange(source.stamps_ns[0], source.stamps_ns[-1], 3_333_337)
    oracle = Slerp(source.stamps_ns - stamps[0], Rotation.from_quat(source.orientations))
    ours = Resampler(source).at(stamps)
    assert angles_between(ours.orientations, oracle(stamps - stamps[0]).as_quat()).max() < 3e-15


@pytest.mark.parametrize("method", METHODS)
def test_every_method_passes_through_the_rows(method):
    source = wandering()
    same = Resampler(source, method).at(source.stamps_ns)
    assert angles_between(same.orientations, source.orientations).max() < 1e-14
    assert_array_equal(same.positions, source.positions)


@pytest.mark.parametrize("method", METHODS)
def test_blocks_join_as_if_done_at_once(method):
    source = wandering(rows=600)
    stamps = np.arange(source.stamps_ns[0], source.stamps_ns[-1], 7_000_000)
    resampler = Resampler(source, method)
    whole, parts = resampler.at(stamps), [resampler.at(each) for each in np.array_split(stamps, 7)]
    assert_allclose(np.vstack([p.orientations for p in parts]), whole.orientations, atol=1e-12)
    assert_allclose(np.vstack([p.positions for p in parts]), whole.positions, atol=1e-15)


def test_curved_methods_curve_the_position_too():
    source = turning(TENTHS)
    source.positions[:, 0] = TENTHS**2
    assert at(Resampler(source, "spline"), [0.45]).positions[0, 0] == pytest.approx(0.45**2)


@pytest.mark.parametrize(
    ("interval", "gap", "is_dropout"),
    [(0.01, 0.5, False), (0.01, 0.51, True), (0.1, 1.0, False), (0.1, 1.01, True)],
)
def test_a_dropout_is_over_both_half_a_second_and_ten_intervals(interval, gap, is_dropout):
    stamps = turning(np.cumsum([interval] * 5 + [gap] + [interval] * 5)).stamps_ns
    assert find_dropouts(stamps).tolist() == [4] * is_dropout


@pytest.mark.parametrize("method", METHODS)
def test_no_motion_is_invented_and_none_leaks_across_a_dropout(method):
    seconds = np.r_[TENTHS, 3, TENTHS + 5]
    resampler = Resampler(turning(seconds, yaw=np.r_[TENTHS * 0, 1, TENTHS * 0 + 2]), method)
    poses = at(resampler, [-1, 0.95, 1, 2, 3, 4, 5, 5.05, 6, 7, 8])
    assert_allclose(poses.stamps_ns / 1e9, [0.95, 1, 3, 5, 5.05, 6])
    assert_allclose(yaw_of(poses.orientations), [0, 0, 1, 2, 2, 2], atol=1e-15)
    assert (resampler.outside, resampler.in_dropouts) == (3, 2)


def test_gaps_are_bridged_and_ends_held_on_request():
    resampler = Resampler(turning(np.r_[TENTHS, 3]), max_gap=np.inf, hold_ends=True)
    poses = at(resampler, [-1, 2, 9])
    assert_allclose(poses.stamps_ns / 1e9, [-1, 2, 9])
    assert_allclose(yaw_of(poses.orientations), [0, 2, 3])


def test_a_low_rate_keeps_one_sign():
    poses = at(Resampler(turning(np.arange(200) / 10)), [0, 4, 8, 12]).orientations
    assert (np.sum(poses[1:] * poses[:-1], axis=1) > 0).all()
