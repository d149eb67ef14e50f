"""An obstacle stops the arm while its targets go on. Then the obstacle is taken away."""

from quat_interp import Smoother
from quat_interp.motion import read_params_file

from .arm import Arm
from .script import pose_at

TARGETS = [(0.0, 0.45, 0.0, 0.25, 0), (2.5, 0.35, 0.5, 0.25, 0)]
OBSTACLE, AWAY = (0.45, 0.15, 0.2), (2, 0, 1)
RELEASE_NS, END_NS, TARGET_PERIOD_NS = 2_800_000_000, 4_200_000_000, 50_000_000


def run(is_measured=True, **changes):
    """Without `is_measured`, the smoother is told only where the arm starts."""
    # The force on an obstacle is the stiffness times the sum of this and the braking distance.
    smoother = Smoother(**read_params_file("arm") | {"max_tracking_distance": 0.03} | changes)
    arm = Arm(smoother.settings.rate)
    arm.place_obstacle(OBSTACLE)
    smoother.start_at(*arm.pose())

    while (now_ns := arm.now_ns) < END_NS:
        if is_measured:
            smoother.set_measured(now_ns, *arm.pose())
        if now_ns == RELEASE_NS:
            arm.place_obstacle(AWAY)
        if now_ns % TARGET_PERIOD_NS == 0:
            smoother.set_target(now_ns, *pose_at(TARGETS, now_ns / 1e9))
        arm.follow(smoother.step(now_ns))
    return arm.log()
