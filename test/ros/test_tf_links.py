"""When tf's newest transform may be used."""

import pytest

from quat_interp.ros.bodies.tf_links import NoTransform, StaleTransform, TfLinks
from quat_interp.ros.wire.targets import Target

NOW = 5000.0


def ns(seconds):
    return round(seconds * 1e9)


def edge(parent, at=0):
    return Target(parent, ns(at), (0, 0, 0, 1), (0, 0, 0))


def robot(rate=50, offset=0.0, count=10, frozen=False):
    """map > base moves and was last heard at NOW; the camera and the table are fixed."""
    links = TfLinks()
    links.record(b"/camera", edge(b"base"), 0, is_static=True)
    links.record(b"table", edge(b"/map"), 0, is_static=True)
    for at in (NOW - back / rate for back in reversed(range(count))):
        links.record(b"base", edge(b"map", NOW if frozen else at + offset), ns(at), False)
    return links


@pytest.mark.parametrize(("rate", "grace"), [(100, 0.13), (10, 0.4), (1, 3.1)])
@pytest.mark.parametrize("ends", [("map", "camera"), ("camera", "table")])
def test_the_grace_follows_the_links_own_rate(rate, grace, ends):
    links = robot(rate)
    assert links.check_newest(*ends, 0, ns(NOW + grace - 0.005)) == 0
    for stamp in (0, NOW + grace):
        with pytest.raises(StaleTransform, match="tf for 'base' stopped"):
            links.check_newest(*ends, ns(stamp), ns(NOW + grace + 0.005))


def test_a_dropout_does_not_lengthen_the_grace():
    links = robot()
    for at in (NOW + 8, NOW + 16):
        links.record(b"base", edge(b"map", at), ns(at), False)
    with pytest.raises(StaleTransform):
        links.check_newest("map", "base", 0, ns(NOW + 16.2))


@pytest.mark.parametrize("links", [robot(count=1), robot(frozen=True, rate=1e6)])
def test_a_link_with_one_stamp_lasts_two_seconds_however_often_it_is_repeated(links):
    links.record(b"base", edge(b"map", NOW), ns(NOW + 1.8), False)
    assert links.check_newest("map", "base", 0, ns(NOW + 1.9)) == 0
    with pytest.raises(StaleTransform, match="stopped"):
        links.check_newest("map", "base", 0, ns(NOW + 2.1))


def test_fixed_links_never_go_stale_whatever_else_has():
    links = robot()
    assert links.check_newest("base", "camera", 0, ns(NOW + 3600)) == 0
    assert links.check_newest("map", "table", 0, ns(NOW + 3600)) == 0


@pytest.mark.parametrize("offset", [-3600, -2.1, 30])
def test_stamps_far_from_now_serve_only_a_target_on_their_clock(offset):
    links = robot(offset=offset)
    with pytest.raises(StaleTransform, match=f"stamped \\{offset:+.1f} s"):
        links.check_newest("map", "base", 0, ns(NOW))
    assert links.check_newest("map", "base", ns(NOW + offset - 0.05), ns(NOW)) == 0


def test_a_lagging_tf_is_used_and_its_lag_is_given():
    assert robot(offset=-0.7).check_newest("map", "base", ns(NOW), ns(NOW)) == pytest.approx(0.7)


@pytest.mark.parametrize(("rate", "later"), [(50, 0.02), (50, 0.15), (10, 0.39), (2, 0.09)])
def test_a_target_ahead_of_a_fast_tf_waits_for_the_exact_transform(rate, later):
    with pytest.raises(NoTransform, match="has not arrived yet"):
        robot(rate, offset=-0.005).check_newest("map", "camera", ns(NOW + later), ns(NOW + later))


def test_a_target_ahead_of_a_slow_tf_does_not_wait_long():
    assert robot(5).check_newest("map", "camera", ns(NOW + 0.11), ns(NOW + 0.11)) == 0


def test_forgetting_keeps_the_fixed_links_for_the_next_buffer():
    links = robot()
    assert dict(links.keep_only_static()) == {b"camera": edge(b"base"), b"table": edge(b"/map")}
    assert not links.passes_through("map", "camera", "base")


def test_which_links_lie_between_two_frames_even_with_a_loop():
    links = robot()
    assert links.passes_through("table", "camera", "base")
    assert not links.passes_through("base", "camera", "base")
    links.record(b"map", edge(b"camera"), 0, is_static=True)
    assert not links.passes_through("map", "nowhere", "base")
