"""Plays a policy's overlapping 10 Hz chunks from a plain 500 Hz loop, with no ROS."""

import math
import time
from concurrent.futures import ThreadPoolExecutor

from quat_interp import Smoother
from quat_interp.rotation import from_euler, to_euler

TICK_NS, STEP_NS = 2_000_000, 100_000_000


def policy(observed_ns, began_ns):
    """Put yours here: eight poses, 0.1 s apart, from the moment it observed the robot.

    This one goes by the clock. For one that can be paused and slowed, see simulated_arm/pick.py.
    """
    time.sleep(0.25)  # Inference. The first poses will have expired, and are skipped.
    stamps = [observed_ns + step * STEP_NS for step in range(8)]
    phases = [min(0.5e-9 * (stamp - began_ns), 1.0) for stamp in stamps]
    orientations = [from_euler((0, 0, 60 * phase), degrees=True) for phase in phases]
    positions = [(0.4, 0.2 * math.sin(phase * math.pi / 2), 0.3) for phase in phases]
    return stamps, orientations, positions


def play(send_to_robot, seconds=3.0):
    # Start where the robot really is.
    smoother = Smoother(start_orientation=(0, 0, 0, 1), start_position=(0.4, 0, 0.3), rate=500)
    began_ns = now_ns = time.monotonic_ns()
    with ThreadPoolExecutor(1) as inference:
        chunk = inference.submit(policy, now_ns, began_ns)
        while now_ns - began_ns < seconds * 1e9:
            now_ns = time.monotonic_ns()
            if chunk.done():
                smoother.set_path(now_ns, *chunk.result())
                chunk = inference.submit(policy, now_ns, began_ns)
            send_to_robot(smoother.step(now_ns))
            time.sleep((TICK_NS - time.monotonic_ns() % TICK_NS) * 1e-9)


if __name__ == "__main__":
    samples = []
    play(samples.append)
    for sample in samples[::100]:
        yaw = to_euler(sample.orientation, degrees=True)[2]
        print(f"yaw {yaw:5.1f} deg   y {sample.position[1]:.3f} m")
