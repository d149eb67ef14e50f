from decimal import Decimal

import numpy as np
import pytest

from quat_interp.recordings import RecordingError
from quat_interp.recordings.grid import Grid
from quat_interp.recordings.recording import MISSING
from quat_interp.recordings.text.stamps import parse_stamps
from quat_interp.recordings.units import size_of


@pytest.mark.parametrize(
    ("text", "unit", "expected"),
    [
        ("1305031098.6659", "s", 1305031098_665900000),
        ("1700000000.123456789", "s", 1700000000_123456789),
        ("1.700000000123456789e+09", "s", 1700000000_123456789),
        ("1403636579763555584.000000", "ns", 1403636579763555584),
        ("1700000000123.456", "ms", 1700000000_123456000),
        (" +12.5 ", "us", 12500),
        ("-0.5", "s", -500_000_000),
        ("1E3", "s", 10**12),
        ("0.30000000000000004", "s", 300_000_000),
        ("0.29999999999999999", "s", 300_000_000),
        ("0.0000000006", "s", 1),
        ("1e-300", "s", 0),
        ("0.000000000000000000e+00", "s", 0),
        ("1.5", "min", 90 * 10**9),
        ("7", "2.5ms", 17_500_000),
        ("17000000001234567", "100ns", 1700000000_123456700),
        ("133444736001234567", "100ns", 1700000000_123456700),  # Windows counts from 1601,
        ("638355968001234567", "1e-7", 1700000000_123456700),  # and .NET from the year 1.
        ("nan", "s", MISSING),
        ("-inf", "s", MISSING),
    ],
)
def test_text_becomes_exact_nanoseconds(text, unit, expected):
    assert parse_stamps(np.array([text], "S48"), size_of(unit, "time")).tolist() == [expected]


def test_any_notation_agrees_with_decimal_arithmetic():
    random = np.random.default_rng(0)
    exact = (
        random.integers(-(4 * 10**18), 4 * 10**18, 3000) >> random.integers(0, 62, 3000)
    ).tolist()
    texts = [format(Decimal(ns).scaleb(-9), "fe"[ns % 2]) for ns in exact]
    assert parse_stamps(np.array(texts, "S48"), 1e9).tolist() == exact


def grid_until(last_ns, rate):
    return np.concatenate(list(Grid(0, rate).blocks_until(last_ns))).tolist()


def test_grid_includes_the_last_stamp_only_if_it_lands_there():
    assert grid_until(300_000_000, 10) == [0, 100_000_000, 200_000_000, 300_000_000]
    assert grid_until(299_000_000, 10) == [0, 100_000_000, 200_000_000]
    assert grid_until(33_333_000, 30) == [0, 33_333_000]  # 1/30 s, printed to six places


def test_grid_does_not_drift():
    assert grid_until(3600 * 10**9, 30)[-2:] == [3599_966_666_667, 3600 * 10**9]


@pytest.mark.parametrize("rate", [0, -5, float("nan"), float("inf")])
def test_grid_refuses_a_bad_rate(rate):
    with pytest.raises(RecordingError, match="rate must be"):
        Grid(0, rate)
