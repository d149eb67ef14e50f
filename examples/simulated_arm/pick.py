"""A policy's overlapping chunks pick up a cube. On the way there, the operator pauses."""

from quat_interp import Smoother
from quat_interp.motion import read_params_file

from .arm import Arm
from .policy import GRIP_TIME, PICK, Policy
from .script import pose_at

CUBE_ORIENTATION, GRASP = pose_at(PICK, GRIP_TIME)
CUBE = *GRASP[:2], 0.02
PAUSE_NS = range(820_000_000, 2_000_000_000)
CHUNK_PERIOD_NS, END_NS = 400_000_000, 5_000_000_000


def run(as_paths=True, pause_ns=PAUSE_NS, **changes):
    """Without `as_paths`, each pose and gripper value is sent on its own when its time comes."""
    smoother = Smoother(**read_params_file("policy_chunks") | changes)
    arm, policy, unsent = Arm(smoother.settings.rate), Policy(), []
    arm.place_cube(CUBE_ORIENTATION, CUBE)

    while (now_ns := arm.now_ns) < END_NS:
        orientation, position = arm.pose()
        smoother.set_measured(now_ns, orientation, position)
        if now_ns == pause_ns.start:
            smoother.hold()
        if now_ns == pause_ns.stop:
            smoother.resume()
        if now_ns % CHUNK_PERIOD_NS == 0 and now_ns not in pause_ns:
            chunk = policy.chunk(now_ns, position)
            if as_paths:
                stamps_ns, orientations, positions, grippers = zip(*chunk, strict=True)
                smoother.set_path(now_ns, stamps_ns, orientations, positions, grippers=grippers)
            else:
                unsent = chunk
        if unsent and unsent[0].stamp_ns <= now_ns:
            waypoint = unsent.pop(0)
            smoother.set_target(now_ns, waypoint.orientation, waypoint.position)
            arm.data.ctrl[:] = waypoint.gripper
        arm.follow(smoother.step(now_ns))
    return arm.log()
