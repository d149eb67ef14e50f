"""Simulated time, and clocks that step."""

import signal
import time

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from rosgraph_msgs.msg import Clock

from support.ros_motion import assert_safe, clock, frames_in, is_at, pose, stamp_ns, yaw, yaw_of
from tf2_msgs.msg import TFMessage


class Simulation:
    """Steps /clock and waits for each tick, so that load cannot change the result."""

    def __init__(self, rig):
        self.rig, self.now = rig, 0.0
        self.poses = rig.record(PoseStamped, "smoothed_pose")
        self.targets = rig.publisher(PoseStamped, "target_pose")
        self.clock = rig.publisher(Clock, "clock")

    def begin(self, seconds):
        """Creep, until discovery is over and the first target has come out."""
        self.now = seconds

        def creep():
            self.now += 0.001
            self.clock.publish(clock(self.now))

        self.rig.until(lambda: self.poses.last, "a first pose", meanwhile=creep)
        self.go_to(self.now + 0.01)

    def go_to(self, seconds):
        self.now = seconds

        def send():
            self.clock.publish(clock(seconds))

        def ticked():
            return self.poses.last and stamp_ns(self.poses.last) == round(seconds * 1e9)

        self.rig.until(ticked, f"a tick at {seconds}", meanwhile=send, every=0.002)

    def run(self, seconds, step=0.01):
        for _ in range(round(seconds / step)):
            self.go_to(self.now + step)

    def send(self, degrees, at=0):
        self.targets.publish(pose(yaw(degrees), at=at))
        self.rig.sleep(0.03)


@pytest.fixture
def simulation(start):
    return Simulation(start(use_sim_time=True, rate=500))


def test_waits_for_the_clock_and_repeats_no_stamp(simulation):
    rig = simulation.rig
    transforms = rig.record(TFMessage, "tf")
    simulation.send(0)
    rig.until_logged("Waiting for /clock")
    rig.sleep(0.1)
    assert not len(simulation.poses)
    simulation.begin(5.0)
    simulation.send(10, at=5.0)
    simulation.send(20, at=5.0)
    simulation.run(0.1)
    count = len(simulation.poses)
    for _ in range(20):  # Paused mid-move, with the clock still being sent.
        simulation.clock.publish(clock(simulation.now))
        rig.sleep(0.01)
    assert len(simulation.poses) == count
    simulation.run(0.6)
    assert is_at(simulation.poses.last, yaw(20))
    assert_safe(simulation.poses.messages)
    assert_safe(frames_in(transforms, "smoothed"))


def test_bag_loop_and_forward_leap_move_no_pose(simulation):
    simulation.send(0)
    simulation.begin(59.7)
    simulation.send(90, at=59.7)
    simulation.run(0.3)
    for leap_to in (1.0, 500.0):
        before = yaw_of(simulation.poses.last)
        simulation.go_to(leap_to)
        assert yaw_of(simulation.poses.last) == pytest.approx(before, abs=1.5)
        simulation.send(-10 if leap_to == 1.0 else 15, at=leap_to)
        simulation.run(1.0 if leap_to == 1.0 else 0.7)
        assert is_at(simulation.poses.last, yaw(-10 if leap_to == 1.0 else 15))
    assert_safe(simulation.poses.messages, clock_falls=1)


@pytest.mark.parametrize("sender_time", [1_700_000_000, 40])
def test_sender_on_another_clock_is_followed_by_arrival(start, sender_time):
    simulation = Simulation(rig := start(use_sim_time=True, mode="timed"))
    simulation.send(0, at=sender_time)
    simulation.begin(100.0)
    for step in range(1, 6):
        simulation.run(0.1)
        simulation.send(2 * step, at=sender_time + step / 10)
    simulation.run(1.0, step=0.02)
    assert is_at(simulation.poses.last, yaw(10))
    assert rig.diagnosis()["stale"] == "true"
    (warning,) = (line for line in rig.log.splitlines() if "from this node's clock" in line)
    offset = float(warning.split("stamps are ")[1].split()[0])
    assert offset == pytest.approx(sender_time - 100, abs=0.5)
    assert_safe(simulation.poses.messages)


def test_system_clock_steps_move_the_stamps_and_not_the_pose(start):
    # A test cannot set the machine's clock, so the signal steps this process's view of it.
    stepping = (
        "import signal, sys, time; from quat_interp.ros.main import main\n"
        "real, offsets = time.time_ns, [0, 80_000_000, -3600 * 10**9]\n"
        "time.time_ns = lambda: real() + offsets[0]\n"
        "signal.signal(signal.SIGUSR1, lambda *_: offsets.pop(0))\n"
        "sys.exit(main())"
    )
    rig = start(program=("-c", stepping), rate=200, max_angular_velocity=0.5)
    poses, targets = (
        rig.record(PoseStamped, "smoothed_pose"),
        rig.publisher(PoseStamped, "target_pose"),
    )
    targets.publish(pose(yaw(0)))
    rig.until(lambda: poses.last)
    targets.publish(pose(yaw(40)))
    for _ in range(2):
        rig.sleep(0.3)
        rig.process.signal(signal.SIGUSR1)
    rig.until(lambda: is_at(poses.last, yaw(40)))
    assert stamp_ns(poses.last) / 1e9 == pytest.approx(time.time() - 3600, abs=5)
    # In real time, which the middleware's send times give, the motion never ran ahead.
    yaws = np.radians([yaw_of(message) for message in poses.messages])
    sent = np.array([info["source_timestamp"] for _, info in poses.raw[: len(yaws)]])
    offsets = ([stamp_ns(message) for message in poses.messages[: len(yaws)]] - sent) * 1e-9
    gaps = np.diff(sent * 1e-9 + offsets - np.select([offsets > 0, offsets < -9], [0.08, -3600]))
    forward_step = np.flatnonzero(offsets > 0)[0] - 1
    assert np.diff(yaws)[forward_step] <= 0.5 * (gaps[forward_step] + 0.002)
    assert abs(np.diff(yaws)).max() <= 0.5 * 0.1
    assert_safe(poses.messages, angular=(0.5,), clock_falls=1)
