"""Simulated time, and clocks that step."""

import signal

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rcl_interfaces.msg import ParameterEvent

from support.ros_motion import (
    assert_safe,
    clock,
    frames_in,
    is_at,
    path,
    pose,
    stamp_ns,
    yaw,
    yaw_of,
)
from support.ros_simulation import Simulation
from tf2_msgs.msg import TFMessage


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
    rig.diagnosis(lambda report: "Simulated time is paused" in report["message"])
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


def test_rate_and_tf_rate_hold_and_change_while_running(start):
    simulation = Simulation(rig := start(use_sim_time=True, rate=1000, tf_rate=50))
    transforms = rig.record(TFMessage, "tf")
    simulation.send(0)
    simulation.begin(3.0)
    rig.until(lambda: len(transforms), meanwhile=lambda: simulation.run(0.001, step=0.001))
    simulation.run(0.15, step=0.001)
    rig.until(lambda: len(transforms) > 6)
    assert set(np.diff([stamp_ns(t) for t in frames_in(transforms, "smoothed")[-5:]])) == {2e7}

    assert rig.set(rate=200, tf_rate=0).successful
    off_ns = stamp_ns(simulation.poses.last)
    for _ in range(4):
        simulation.clock.publish(clock(simulation.now + 0.001))  # Too soon for a tick now.
        rig.sleep(0.01)
        simulation.go_to(simulation.now + 0.005)
    assert set(np.diff([stamp_ns(p) for p in simulation.poses.messages[-4:]])) == {5e6}
    assert stamp_ns(transforms.last.transforms[0]) <= off_ns


def test_use_sim_time_changes_while_running_and_stamps_parameter_events(start):
    rig = start(rate=200, max_angular_velocity=0.2)
    poses, events = (
        rig.record(PoseStamped, "smoothed_pose"),
        rig.record(ParameterEvent, "/parameter_events"),
    )
    targets = rig.publisher(PoseStamped, "target_pose")
    targets.publish(pose(yaw(0)))
    rig.until(lambda: poses.last)
    targets.publish(pose(yaw(30)))
    for on in (True, False) * 10:
        assert rig.set(use_sim_time=on).successful
        rig.sleep(0.02)
    assert not rig.set(use_sim_time=True, rate=-1).successful
    rig.until_count(poses, 20)  # The refused request left the clock alone.

    assert rig.set(use_sim_time=True).successful
    simulation = Simulation(rig)
    simulation.begin(40.0)
    simulation.run(0.1)
    assert rig.set(timeout=0.7).successful
    event = rig.until(
        lambda: next(
            (e for e in events.messages for p in e.changed_parameters if p.name == "timeout"), None
        )
    )
    assert event.stamp == simulation.poses.last.header.stamp

    assert rig.set(use_sim_time=False, max_angular_velocity=2.0).successful
    rig.until(lambda: is_at(poses.last, yaw(30)))
    assert_safe(poses.messages, clock_falls=1)
    assert int(rig.diagnosis()["missed_ticks"]) < 10**6  # Not the years between the two clocks.


def test_system_clock_steps_move_the_stamps_and_not_the_pose(start):
    # A test cannot set the machine's clock, so the signal steps this process's view of it.
    stepping = (
        "import signal, sys, time; from quat_interp.ros.main import main\n"
        "real, offsets = time.time_ns, [0, 500 * 10**9, -3600 * 10**9]\n"
        "time.time_ns = lambda: real() + offsets[0]\n"
        "signal.signal(signal.SIGUSR1, lambda *_: offsets.pop(0))\n"
        "sys.exit(main())"
    )
    rig = start(program=("-c", stepping), rate=200, max_angular_velocity=0.5)
    poses, paths = rig.record(PoseStamped, "smoothed_pose"), rig.publisher(Path, "target_path")
    targets = rig.publisher(PoseStamped, "target_pose")
    targets.publish(pose(yaw(0)))
    rig.until(lambda: poses.last)
    for degrees in (15, -5):
        targets.publish(pose(yaw(degrees)))
        rig.until(lambda goal=degrees: abs(yaw_of(poses.last) - goal) < 12)
        before_ns = stamp_ns(poses.last)
        rig.process.signal(signal.SIGUSR1)
        rig.until(lambda ns=before_ns: abs(stamp_ns(poses.last) - ns) > 499e9)
        rig.until(lambda goal=degrees: is_at(poses.last, yaw(goal)))
        # A path counted from zero is on no clock, so the step means nothing to it.
        paths.publish(path([(0, degrees), (0.2, degrees + 2), (0.4, degrees + 3)]))
        rig.until(lambda goal=degrees + 3: is_at(poses.last, yaw(goal)))
    assert "Refused" not in rig.log and "from this node's clock" not in rig.log
    assert_safe(poses.messages, angular=(0.5,), clock_falls=1)
