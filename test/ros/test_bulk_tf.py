"""The bodies of target_tf when they are read in bulk and share a table, on the test's own clock."""

import math
import time

import numpy as np
import pytest
import rclpy
from rclpy.serialization import deserialize_message, serialize_message

from quat_interp import Smoother, rotation
from quat_interp.motion import TargetRefused
from quat_interp.motion.batch.live import MOST_SINGLES
from quat_interp.ros.bodies.body import Body, BodyContext
from quat_interp.ros.bodies.tf_bodies import TfBodies
from quat_interp.ros.bodies.tf_links import NoTransform
from quat_interp.ros.clock import NodeClock
from quat_interp.ros.health.log import ThrottledLog
from quat_interp.ros.transport.polled import PolledSubscription
from quat_interp.ros.wire import decode, encode
from quat_interp.ros.wire.transforms import TransformsReader, TransformsWriter
from quat_interp.settings import Settings
from support.ros_motion import assert_safe, is_at, parts, stamp_ns, tf, transform, yaw
from support.ros_rig import PATIENCE
from tf2_msgs.msg import TFMessage

TICK = 10**7
MANY = MOST_SINGLES + 5


class Bench:
    """`frames` has the pose in the parent of each frame that tf knows."""

    def __init__(self, node, **settings):
        self.frames, self.now_ns, self.log = {}, 10**10, ThrottledLog(node.get_logger())
        settings = Settings(rate=100, **settings)
        self.context = BodyContext(settings, NodeClock(node, 1), self.log, self._look_up, 1e9)
        self.main, self.bodies = Body(self.context, "main", settings), TfBodies(self.context)
        self.source = PolledSubscription(node, TFMessage, "bulk", 1)

    def _look_up(self, parent, frame, *_):
        if frame not in self.frames:
            raise NoTransform("no such frame")
        return self.frames[frame]

    def send(self, *transforms):
        data = serialize_message(tf(*transforms))
        self.bodies.hear(self.source, [(self.now_ns, (data, {}))])

    def tick(self, count=1):
        for _ in range(count):
            self.bodies.retry(self.now_ns)
            self.bodies.feed(self.now_ns, self.now_ns, math.inf)
            self.now_ns += TICK
            self.bodies.step(self.now_ns)
        data = self.bodies.output.message(encode.stamp(self.now_ns), self.main)
        sent = deserialize_message(data, TFMessage).transforms if data else []
        return {each.child_frame_id.removesuffix("_smoothed"): each for each in sent}

    def fill(self, count=MANY):
        self.send(*crowd(0, count))
        deadline = time.monotonic() + 4 * PATIENCE
        while len(self.tick()) < count:
            assert time.monotonic() < deadline
            time.sleep(0.1)

    def configure(self, **changes):
        self.context.settings = self.context.settings.changed(**changes)
        self.bodies.reconfigure()

    def states(self):
        return self.bodies.states(list(self.bodies.bodies.values()))


def crowd(degrees, count=MANY, **header):
    return [transform(f"b{i}", yaw(degrees + i), (i / 100, 0, 0), **header) for i in range(count)]


@pytest.fixture(params=["numpy", "auto"])
def make(network, request, caplog):
    node = rclpy.create_node("bulk", context=network.context, start_parameter_services=False)
    with rotation.use_backend(request.param):
        yield lambda **settings: Bench(node, **settings)
    node.destroy_node()
    assert "child process failed" not in str(caplog.get_records("call"))


def test_bulk_reading_and_writing_agree_with_rclpy_for_every_padding():
    reader = TransformsReader()
    for first in range(9):
        frames = [("p" * ((first + i) % 9), "c" * (i // 3) + "é") for i in range(27)]
        for at in (1.5, 2e9 + 0.25):  # The second time, the layout is known.
            message = tf(
                *(
                    transform(c, yaw(i), (at, i, -1), frame=p, at=at)
                    for i, (p, c) in enumerate(frames)
                )
            )
            read = reader.read(data := serialize_message(message), 27)
            assert read.targets(np.arange(27)) == decode.transforms(data, 27)
            writer = TransformsWriter([encode.TransformIds(*pair) for pair in frames])
            written = writer.write(encode.stamp(stamp_ns(message.transforms[0])), read.poses)
            assert deserialize_message(written, TFMessage) == message


def test_a_message_of_the_same_size_is_not_taken_for_a_known_layout():
    reader, message = TransformsReader(), crowd(0, 10)
    reader.read(data := serialize_message(tf(*message)), 10)
    swapped = reader.read(serialize_message(tf(*message[::-1])), 10)
    assert swapped.layout.children[0] == b"b9"
    with pytest.raises(TargetRefused, match="truncated"):
        reader.read(data[:-8], 10)
    with pytest.raises(ValueError, match="little-endian"):
        reader.read(b"\0\0" + data[2:], 10)


@pytest.mark.parametrize("mode", ["slerp", "predict"])
def test_a_body_moves_as_a_smoother_through_changes_and_a_hold(make, mode):
    bench, single = make(mode=mode), Smoother(rate=100, mode=mode)
    single.set_target(bench.now_ns, yaw(7), (0.07, 0, 0))
    bench.fill()
    bench.tick(200), single.step(bench.now_ns)
    for tick in range(80):
        if tick % 10 == 0:
            bench.send(*crowd(tick))
            single.set_target(bench.now_ns, yaw(7 + tick), (0.07, 0, 0))
        if tick == 25:
            changes = {"max_angular_velocity": 0.5, "max_angular_jerk": 200}
            bench.configure(**changes), single.configure(**changes)
        if tick in (45, 63):
            bench.context.holding = tick == 45
            bench.bodies.apply_hold(), (single.hold if tick == 45 else single.resume)()
        sent, sample = bench.tick()["b7"], single.step(bench.now_ns)
        assert is_at(sent, sample.orientation, sample.position, within=1e-9), tick
    assert bench.states()[7].status.held_back_by == single.status().held_back_by


def test_a_moving_body_carries_on_as_a_crowd_comes_and_the_mode_changes(make):
    bench = make()
    bench.fill(2)
    bench.send(*crowd(120, 2))
    path = [bench.tick()["b0"] for _ in range(10)]
    for change in (lambda: bench.send(*crowd(120)), lambda: bench.configure(mode="timed")):
        change()
        path += [bench.tick()["b0"] for _ in range(10)]
    assert_safe(path)
    bench.configure(mode="slerp")
    assert is_at(bench.tick(150)["b0"], yaw(120))


def test_a_new_body_in_a_dropped_bodys_row_starts_on_its_own_target(make):
    bench = make(body_timeout=0.3)
    bench.fill()
    bench.tick(40)
    bench.send(*crowd(0)[1:])  # Still pending when the silent are dropped.
    bench.bodies.drop_silent(bench.now_ns)
    assert set(bench.tick()) == {f"b{i}" for i in range(1, MANY)} and bench.bodies.output.settled
    bench.send(transform("new", yaw(-90), (0, 3, 0), frame="camera"))
    new = bench.tick()["new"]
    assert is_at(new, yaw(-90), (0, 3, 0)) and new.header.frame_id == "camera"


def test_one_bodys_refusal_and_sign_off_are_reported_and_pass(make):
    bench = make(timeout=0.1)
    bench.fill()
    for _ in range(3):
        bench.send(*crowd(1, at=bench.now_ns * 1e-9))
        bench.tick(2)
    bench.send(transform("b3", (math.nan, 0, 0, 1)), *crowd(1)[4:])
    bench.tick(20)
    states = bench.states()
    assert [state.stream_ended for state in states] == [False] * 4 + [True] * (MANY - 4)
    assert [(s.child, s.refusal.cause) for s in states if s.refusal] == [
        ("b3_smoothed", "not_finite")
    ]
    bench.send(*crowd(2))
    bench.tick()
    assert not any(state.refusal or state.status.stale for state in bench.states())


def test_a_target_that_waits_for_tf_is_placed_or_overtaken_but_never_late(make):
    bench = make()
    bench.fill()
    bench.send(*crowd(0, 2, frame="camera"))
    bench.tick()
    bench.send(*crowd(5)[1:])
    bench.tick()
    bench.frames["camera"] = yaw(10), (0.0, 0.2, 0.0)
    sent = bench.tick(150)
    assert is_at(sent["b0"], yaw(10), (0, 0.2, 0)) and is_at(sent["b1"], yaw(6), (0.01, 0, 0))
    assert bench.log.refused == {"frame": 1}


def test_bodies_are_never_relative_and_never_fall_silent(make):
    bench = make(relative=True, stop_when_stale=True, start_orientation=(1, 0, 0, 0))
    for degrees in range(5):
        bench.send(*crowd(degrees, 3))
        bench.tick(5)
    assert parts(bench.tick(300)["b2"])[0] == pytest.approx(yaw(6))


def test_a_crowd_with_rubbish_in_it_leaves_the_spare_rows_unseen(make):
    bench = make()
    bench.fill()
    bench.send(transform("nan", (math.nan, 0, 0, 1)), *crowd(0, 400))
    sent = bench.tick(3)
    assert len(sent) == 400 and bench.bodies.output.settled
    assert all(is_at(sent[f"b{i}"], yaw(i), (i / 100, 0, 0)) for i in range(400))
