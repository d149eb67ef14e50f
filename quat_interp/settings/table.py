"""The one table of settings: ROS parameters, launch arguments, flags and `Smoother` keywords.

Each group's docstring is its heading in the manual.
"""

from dataclasses import dataclass

from . import values
from .setting import row
from .values import flag, name, names, number, one_of, whole_number

Numbers = tuple[float, ...]

_LIMIT = number(1e-6, 1e9)
_SECONDS = number(0, 3600)


# fmt: off
@dataclass(frozen=True)
class Output:
    """Output"""

    rate: float = row(100.0, number(0.1, 20000), "Hz", "Output rate")
    tf_rate: float = row(
        None, number(0, 20000), "Hz",
        "Rate of /tf, by default `rate`. Lower spares every listener; 0 turns tf off",
        engine=False)


@dataclass(frozen=True)
class Modes:
    """Modes"""

    mode: str = row(
        "slerp", one_of("slerp", "predict", "timed"), "",
        "slerp: never pass the newest target; predict: least lag; timed: honour stamps")
    duration: float = row(
        0.0, _SECONDS, "s",
        "slerp: length of a segment. 0: a stream's own interval, and a lone target as fast"
        " as the limits allow")
    easing: str = row(
        "linear", one_of("linear", "smoothstep", "min_jerk"), "",
        "slerp: pace along a segment: linear, smoothstep or min_jerk")
    delay: float | None = row(
        None, _SECONDS, "s",
        "timed: how late to play. auto: enough for a stream's interval and lateness,"
        " 0 for a path")
    smoothness: float = row(
        1.0, number(0, 10), "", "predict: calm against error. 0 is least error")
    timeout: float = row(
        0.5, number(0.001, 3600), "s",
        "Silence after which a stream has stopped: finish the move, hold, report stale")
    stop_when_stale: bool = row(
        False, flag, "",
        "Stop the output once a stream has stopped and the output rests, so that watchdogs fire")
    relative: bool = row(
        False, flag, "",
        "Follow how the targets change, from where the output is. Hold and resume are the clutch",
        live=False)
    position_scale: float = row(
        1.0, number(0, 1000), "", "relative: metres of output for a metre of target")
    keep_level: bool = row(
        False, flag, "",
        "Hold roll at zero and move yaw and pitch evenly, for cameras and gimbals",
        live=False)


@dataclass(frozen=True)
class Paths:
    """Paths"""

    path_speed: float = row(
        1.0, number(0, 10), "", "Share of their stamped pace at which paths play")
    path_blend: float = row(
        0.0, _SECONDS, "s", "Time over which a new path is blended with the one it replaces")


@dataclass(frozen=True)
class Limits:
    """Limits"""

    limits: bool = row(
        True, flag, "",
        "Keep speed, acceleration and jerk within their limits. false: plain interpolation",
        live=False)
    max_angular_velocity: float = row(2.5, _LIMIT, "rad/s", "Limit on angular speed")
    max_angular_acceleration: float = row(17.0, _LIMIT, "rad/s^2", "Limit on angular acceleration")
    max_angular_jerk: float = row(500.0, _LIMIT, "rad/s^3", "Limit on angular jerk")
    max_linear_velocity: float = row(1.5, _LIMIT, "m/s", "Limit on linear speed")
    max_linear_acceleration: float = row(9.0, _LIMIT, "m/s^2", "Limit on linear acceleration")
    max_linear_jerk: float = row(250.0, _LIMIT, "m/s^3", "Limit on linear jerk")
    workspace_min: Numbers | None = row(
        None, values.position, "m",
        "Lowest corner of a box in the parent frame that the position never leaves",
        live=False, unset_word="none")
    workspace_max: Numbers | None = row(
        None, values.position, "m", "Highest corner of that box", live=False, unset_word="none")


@dataclass(frozen=True)
class Robot:
    """The robot"""

    start_orientation: Numbers | None = row(
        None, values.orientation, "x y z w",
        "Orientation the first move starts from. none: the first target's",
        live=False, unset_word="none")
    start_position: Numbers | None = row(
        None, values.position, "m",
        "Position the first move starts from. none: the first target's",
        live=False, unset_word="none")
    start_frame: str | None = row(
        None, name, "",
        "tf frame of the robot itself. A move begins where it is, and does not get far from it",
        engine=False, unset_word="none")
    max_tracking_distance: float = row(
        0.1, number(0, 1e9), "m", "The output waits for a robot further off than this; 0: never")
    max_tracking_angle: float = row(
        0.5, number(0, 4), "rad", "The output waits for a robot turned more than this; 0: never")


@dataclass(frozen=True)
class Checks:
    """Checks on targets"""

    reject_outliers: bool = row(
        False, flag, "",
        "Refuse a target that leaps from its stream, unless the leap persists")
    outlier_angle: float = row(
        0.35, number(1e-6, 4), "rad",
        "Turn away from the stream's course that counts as a leap")
    outlier_distance: float = row(
        0.2, _LIMIT, "m",
        "Distance from the stream's course that counts as a leap")
    outlier_time: float = row(0.25, _SECONDS, "s", "Time that a leap must persist to be followed")
    input_norm_tolerance: float = row(
        0.1, number(1e-12, 0.9), "",
        "A target this close to unit length is normalised; any other is refused")
    max_target_distance: float = row(
        1000.0, _LIMIT, "m",
        "Distance from the output beyond which a target is refused as garbage")


@dataclass(frozen=True)
class Numerics:
    """Thresholds and precision"""

    precision: str = row(
        "float64", one_of("float64", "float32"), "",
        "Float type the interpolation runs in: float64 or float32")
    nlerp_threshold: float | None = row(
        None, number(0, 1), "",
        "Dot product above which NLERP stands in for SLERP. auto costs no accuracy;"
        " 0.9995 is the textbook's")
    renormalize_period: int = row(
        None, whole_number(0, 10**9), "ticks",
        "Renormalise the carried orientation this often; 0: never."
        " auto: 100, or 10 in float32")
    renormalize_tolerance: float = row(
        None, number(0, 1e-3), "",
        "Also renormalise whenever the norm strays this far. auto: 1e-14, or 3e-7 in float32")
    tf2_check_period: float = row(
        1.0, _SECONDS, "s",
        "Time between cross-checks against tf2; 0 turns them off", engine=False)
    tf2_check_tolerance: float = row(
        None, number(0, 4), "rad",
        "Disagreement with tf2 that is allowed. auto: 1e-6, or 3e-6 in float32", engine=False)


@dataclass(frozen=True)
class Frames:
    """Frames and QoS"""

    parent_frame: str | None = row(
        None, name, "",
        "Frame of the output. auto: the first target's frame, else world",
        engine=False, live=False)
    child_frame: str = row(
        "smoothed", name, "", "Name of the output's frame in tf",
        engine=False, live=False)
    target_reliability: str = row(
        "auto", one_of("auto", "reliable", "best_effort"), "",
        "QoS of the inputs: auto (reliable where the publisher is), reliable or best_effort",
        engine=False, live=False)
    target_durability: str = row(
        "volatile", one_of("volatile", "transient_local"), "",
        "QoS of the inputs: volatile, or transient_local to receive a latched goal",
        engine=False, live=False)


@dataclass(frozen=True)
class Bodies:
    """Many bodies"""

    body_frames: tuple[str, ...] | None = row(
        None, names, "",
        "target_tf: child frames to smooth, as names or patterns like marker_*",
        engine=False, unset_word="all")
    body_suffix: str = row(
        "_smoothed", name, "",
        "target_tf: added to each child frame's name in the output", engine=False, live=False)
    body_timeout: float = row(
        5.0, number(0.001, 1e6), "s",
        "target_tf: silence after which a frame is dropped, once it is at rest", engine=False)
    max_bodies: int = row(
        1000, whole_number(1, 100_000), "",
        "target_tf: number of frames past which new ones are refused", engine=False)
# fmt: on


GROUPS = (Output, Modes, Paths, Limits, Robot, Checks, Numerics, Frames, Bodies)
