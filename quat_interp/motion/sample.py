"""What a Smoother gives out."""

from dataclasses import dataclass
from typing import NamedTuple

from ..rotation.floats import Quaternion, Vector3


class Sample(NamedTuple):
    """One output. Velocities and accelerations are along the parent frame's axes."""

    time_ns: int
    orientation: Quaternion
    position: Vector3 | None  # None until a target or the start pose gives one.
    angular_velocity: Vector3
    linear_velocity: Vector3
    settled: bool  # At rest on the newest target, with no waypoints pending.
    angular_acceleration: Vector3 = (0.0, 0.0, 0.0)
    linear_acceleration: Vector3 = (0.0, 0.0, 0.0)
    gripper: tuple[float, ...] | None = None  # None until a target that gave one is reached.


@dataclass(frozen=True)
class Status:
    """How things stood at the last tick. Times are in seconds."""

    target_age: float | None  # Since a target or path was last taken.
    stale: bool  # That is longer than `timeout`, and no waypoints are pending.
    streaming: bool  # The last targets were a stream of three or more, and not a lone goal.
    refused: dict[str, int]  # By cause.
    norm_drift: float  # The furthest the carried orientation has strayed from unit length.
    renormalizations: int
    stalls: int
    holding: bool
    held_back_by: str | None  # The limit to raise, while the output is kept well behind.
    clock_offset: float | None  # How far the sender's stamps are ahead, if they are far from ours.
    delay: float = 0.0  # How late `timed` plays the stream.
    waiting_for_robot: bool = False  # The output has braked, as the robot is too far from it.
    displacements: int = 0  # How often something else moved the robot, so its pose was forgotten.
    outside_workspace: bool = False  # The newest target, as `relative` maps it, is over 1 mm out.
