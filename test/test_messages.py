"""The one reading of Imu and Odometry fields."""

import math

import numpy as np
import pytest

from quat_interp.messages import frame_name, read_imu, read_odometry

QUARTER_TURN = (0.0, 0.0, math.sqrt(0.5), math.sqrt(0.5))
X, Y, STILL = (1.0, 0.0, 0.0), pytest.approx((0.0, 1.0, 0.0)), (0.0, 0.0, 0.0)


@pytest.mark.parametrize(
    ("angular", "linear", "variances", "expected"),
    [
        (X, X, [0] * 6, (Y, Y)),
        (STILL, STILL, [0] * 6, (None, None)),
        (STILL, STILL, [0.1] * 6, (STILL, STILL)),
        (STILL, X, [0.1, 0.1, 0.1, 0, 0, 0], (None, Y)),
        (X, X, [-1, 0, 0, 0, 0, 0], (Y, None)),
        (X, X, [0, 0, 0, -1, 0, 0], (None, Y)),
        (X, X, [0, 0, 0, 0, 0, -1], (None, Y)),
        ((math.nan, 0.0, 0.0), X, [0] * 6, (None, Y)),
    ],
)
def test_each_half_of_a_twist_is_judged_alone(angular, linear, variances, expected):
    reading = read_odometry(QUARTER_TURN, X, angular, linear, np.diag(variances).ravel())
    assert reading == (QUARTER_TURN, X, *expected)


def test_imu():
    unknown, absent = [0.0] * 9, [-1.0] + [0.0] * 8
    assert read_imu(QUARTER_TURN, unknown, X, unknown) == (QUARTER_TURN, None, Y, None)
    assert read_imu(QUARTER_TURN, unknown, X, absent).angular_velocity is None
    assert read_imu(QUARTER_TURN, absent, X, unknown) is None


@pytest.mark.parametrize(
    ("length", "turns"), [(0, False), (0.1, True), (1.9, True), (1e300, False)]
)
def test_a_rate_is_turned_by_any_quaternion_that_could_be_accepted(length, turns):
    orientation = tuple(length * part for part in QUARTER_TURN)
    assert read_imu(orientation, [0] * 9, X, [0] * 9).angular_velocity == (Y if turns else None)


def test_frame_names():
    assert [frame_name(text) for text in ("/odom", " odom ", "r1/odom", "/")] == [
        "odom",
        "odom",
        "r1/odom",
        "",
    ]
