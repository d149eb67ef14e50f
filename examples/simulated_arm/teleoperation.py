"""A hand drives the arm down through the table and along it, clutches, and carries on."""

from pathlib import Path

import numpy as np

from quat_interp import Smoother
from quat_interp.motion import read_params_file

from .arm import Arm
from .script import pose_at

HAND = [
    (0.2, 0.45, 0.0, 0.25, 0),
    (1.2, 0.45, 0.0, -0.05, 0),  # 50 mm under the table.
    (2.0, 0.45, 0.2, -0.05, 30),
    (2.6, 0.45, 0.2, -0.05, 30),
    (3.2, 0.45, -0.1, 0.1, 0),  # Brought back, with the clutch out.
    (4.2, 0.45, -0.1, 0.1, 0),
    (5.0, 0.45, -0.1, 0.2, 0),  # Up by 100 mm.
]
CLUTCH_OUT_NS, CLUTCH_IN_NS, END_NS = 2_500_000_000, 3_300_000_000, 5_500_000_000
TRACKER_PERIOD_NS, TRACKER_NOISE = 33_000_000, 0.0003


def run(send=lambda sample: sample, **changes):
    """`send` picks what the controller gets of each sample, and `changes` are settings."""
    settings = read_params_file(Path(__file__).parents[1] / "hand_to_arm.yaml")
    del settings["start_frame"]  # The node reads the robot from tf. Here set_measured does that.
    smoother = Smoother(**settings | changes)
    arm, random = Arm(smoother.settings.rate), np.random.default_rng(0)

    while (now_ns := arm.now_ns) < END_NS:
        smoother.set_measured(now_ns, *arm.pose())
        if now_ns == CLUTCH_OUT_NS:
            smoother.hold()
        if now_ns == CLUTCH_IN_NS:
            smoother.resume()
        if now_ns % TRACKER_PERIOD_NS == 0:
            orientation, position = pose_at(HAND, now_ns / 1e9)
            smoother.set_target(now_ns, orientation, random.normal(position, TRACKER_NOISE))
        sample = smoother.step(now_ns)
        arm.follow(sample and send(sample))
    return arm.log()
