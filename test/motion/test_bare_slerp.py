"""With `limits` false the output is the SLERP segment itself."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from quat_interp import Smoother
from support.motion import IDENTITY, ORIGIN, angle, ns, run, stream, target, turned, z


def glide(a, b, ticks=(0, 0.25, 0.5, 0.75, 1), **settings):
    settings = {"limits": False, "duration": 1, "rate": 1, "start_orientation": a} | settings
    return run([target(0, b)], ticks=ticks, **settings)


def test_nothing_comes_out_before_a_pose_is_known():
    assert Smoother().step(0) is None
    assert Smoother(start_position=ORIGIN).step(0) is None


@pytest.mark.parametrize("mode", ["slerp", "predict", "timed"])
@pytest.mark.parametrize("limits", [True, False])
def test_the_first_output_is_the_start_pose_or_else_the_first_target(mode, limits):
    down = (1.0, 0.0, 0.0, 0.0)
    events = [target(0.001, down, (1, 2, 3)), target(0.002, z(90), (1, 2, 4))]
    first = run(events, 0.1, hz=100, mode=mode, limits=limits).samples[0]
    assert (first.orientation, first.position) == (down, (1, 2, 3))
    start = {"start_orientation": down, "start_position": ORIGIN}
    first = run([target(0, z(90), (1, 1, 1))], 0.1, mode=mode, limits=limits, **start).samples[0]
    assert (first.orientation, first.position) == (down, ORIGIN)


def test_it_takes_the_short_way_round():
    trace = glide(z(170), z(-170))
    assert trace.quats[1] == pytest.approx((0, 0, 0.999048, 0.043619), abs=1e-6)
    assert trace.quats[2] == pytest.approx((0, 0, 1, 0), abs=1e-15)


def test_nearly_antipodal_quaternions_are_close_rotations():
    assert glide(IDENTITY, (0, 0, -1e-6, -1)).quats[2] == pytest.approx((0, 0, 5e-7, 1), abs=1e-12)
    assert (glide(IDENTITY, (0, 0, 0, -1)).quats == IDENTITY).all()


def test_a_quaternion_whose_dot_with_itself_exceeds_one_stays_put():
    q = (*[1 / math.sqrt(3)] * 3, 0.0)
    assert (glide(q, q).quats == q).all()


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("limits", [True, False])
def test_at_a_half_turn_the_sign_given_decides_the_way(sign, limits):
    trace = run([target(0, (0, 0, sign, 0))], 2, start_orientation=IDENTITY, limits=limits)
    assert trace.yaw[-1] == pytest.approx(180 * sign)


def test_the_ends_are_exact_and_position_moves_along():
    a, b = turned((0.3, -1, 0.2)), turned((1, 0.4, -0.7))
    start = {"start_orientation": a, "start_position": (1, 1, 1)}
    trace = run([target(0, b, (3, 1, 0.1))], 1, hz=20, limits=False, duration=1, **start)
    assert trace.samples[0].orientation == a
    assert trace.samples[-1][1:6] == (b, (3, 1, 0.1), ORIGIN, ORIGIN, True)
    assert trace.positions[5] == pytest.approx((1.5, 1, 0.775))
    assert trace.sizes()[0] == pytest.approx(angle(a, b), rel=1e-12)


@pytest.mark.parametrize("limits", [True, False])
def test_an_orientation_leaves_the_position_alone(limits):
    events = [target(0, IDENTITY), target(0.1, IDENTITY, ORIGIN), target(1, z(5), (1, 0, 0))]
    trace = run([*events, target(1.2, z(40))], 3, limits=limits)
    assert trace.samples[50].position is None
    assert trace.samples[-1].position == (1, 0, 0)
    assert trace.yaw[-1] == pytest.approx(40)


@pytest.mark.parametrize(
    ("easing", "quarter"), [("linear", 0.25), ("smoothstep", 0.15625), ("min_jerk", 0.103515625)]
)
def test_easings(easing, quarter):
    expected = 80 * np.array([0, quarter, 0.5, 1 - quarter, 1])
    assert glide(IDENTITY, z(80), easing=easing).yaw == pytest.approx(expected)


@pytest.mark.parametrize("easing", ["linear", "smoothstep", "min_jerk"])
def test_a_lone_target_peaks_at_the_speed_limit(easing):
    trace = run([target(0, z(120))], 2, limits=False, easing=easing, start_orientation=IDENTITY)
    assert trace.sizes()[0].max() == pytest.approx(2.5, rel=1e-4)
    assert trace.settled[-1]


def test_a_stream_is_plain_slerp_one_interval_late_however_fast():
    trace = run(stream(lambda t: (0, 0, 9 * t), 10, 2), 2, limits=False).between(0.1, 2)
    assert np.radians(trace.yaw) == pytest.approx(9 * (trace.times - 0.1), abs=1e-7)


@pytest.mark.parametrize("mode", ["slerp", "predict", "timed"])
def test_a_burst_or_a_return_from_silence_is_no_jump(mode):
    burst = [target(0.5, z(0)), target(0.5001, z(90))]
    far_stream = stream(lambda t: (0, 0, -1.5 + 0.1 * t), 30, 5, start=3)
    trace = run(burst + far_stream, 6, limits=False, mode=mode)
    assert trace.sizes()[0].max() < 3.0
    assert trace.settled[-1]


def exact_error(mpmath, a, b, fraction, found):
    a, b, found = (
        mpmath.matrix(list(q)) / mpmath.norm(mpmath.matrix(list(q))) for q in (a, b, found)
    )
    b *= mpmath.sign((a.T * b)[0])
    arc = mpmath.acos((a.T * b)[0])
    exact = (mpmath.sin((1 - fraction) * arc) * a + mpmath.sin(fraction * arc) * b) / mpmath.sin(
        arc
    )
    return 2 * mpmath.norm(exact - found)


@pytest.mark.parametrize(("precision", "allowed"), [("float64", 7e-16), ("float32", 4e-7)])
def test_accuracy_at_default_settings(precision, allowed):
    mpmath = pytest.importorskip("mpmath")
    random = np.random.default_rng(3)
    worst = 0
    for size in np.r_[10.0 ** random.uniform(-9, 0, 60), random.uniform(0, math.pi, 90)]:
        start = Rotation.from_quat(random.normal(size=4))
        axis = Rotation.from_quat(random.normal(size=4)).apply((size, 0, 0))
        a, b = tuple(start.as_quat()), tuple((Rotation.from_rotvec(axis) * start).as_quat())
        ticks = (0, *(np.arange(1, 5) / 4 - random.uniform(0, 0.15, 4)))
        for sample in glide(a, b, ticks, precision=precision).samples:
            with mpmath.workdps(60):
                fraction = mpmath.mpf(sample.time_ns) / 10**9
                worst = max(worst, exact_error(mpmath, a, b, fraction, sample.orientation))
    assert worst <= allowed


def test_float32_really_interpolates_in_float32():
    a, b, ticks = turned((0.3, -1, 0.2)), turned((1, 0.4, -0.7)), np.linspace(0, 1, 50)
    single, double = (glide(a, b, ticks, precision=p).quats for p in ("float32", "float64"))
    assert (single == single.astype(np.float32)).all()
    assert (single != double.astype(np.float32)).any(), "float64 that is merely rounded"


def test_nlerp_threshold_trades_even_speed():
    assert glide(IDENTITY, z(60)).yaw[1] == pytest.approx(15, abs=1e-12)
    chord = 0.75 * np.array(IDENTITY) + 0.25 * np.array(z(60))
    trace = glide(IDENTITY, z(60), nlerp_threshold=0.5)
    assert trace.quats[1] == pytest.approx(chord / np.linalg.norm(chord))
    assert trace.smoother.segment.uses_nlerp


def test_renormalising_by_period_or_by_tolerance_bounds_the_drift():
    events = stream(lambda t: (math.sin(t), math.cos(2 * t), 0.3), 10, 10)

    def status(period, tolerance):
        settings = {"renormalize_period": period, "renormalize_tolerance": tolerance}
        return run(events, 10, **settings).smoother.status()

    never, periodic, watched = status(0, 1e-3), status(4, 1e-3), status(0, 8e-16)
    assert (never.renormalizations, periodic.renormalizations) == (0, 2500)
    assert watched.renormalizations > 0
    assert max(periodic.norm_drift, watched.norm_drift) < 1.5e-15 < never.norm_drift


@pytest.mark.parametrize("limits", [True, False])
def test_the_segment_outlasts_its_move_and_follows_the_settings(limits):
    events = [target(0, z(10)), target(1, z(70)), target(1.9, z(70))]
    smoother = run(events, 2, hz=100, nlerp_threshold=0.5, limits=limits).smoother
    assert smoother.segment.angle == pytest.approx(math.radians(60)) and smoother.segment.uses_nlerp
    smoother.configure(nlerp_threshold="auto")
    assert not smoother.segment.uses_nlerp


def test_each_target_gives_one_new_segment():
    smoother = Smoother(start_orientation=IDENTITY)
    smoother.step(0)
    assert smoother.segment is None
    smoother.set_target(0, z(60))
    smoother.step(ns(0.01))
    first = smoother.segment
    smoother.step(ns(0.02))
    assert smoother.segment is first
    assert first.angle == pytest.approx(math.radians(60))
    smoother.set_target(ns(0.02), z(-30))
    assert smoother.segment.end == z(-30)
