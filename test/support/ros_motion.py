"""Builds target messages, and judges the node's output as a robot would."""

import math

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped, QuaternionStamped, TransformStamped, TwistStamped
from nav_msgs.msg import Path
from rosgraph_msgs.msg import Clock

from tf2_msgs.msg import TFMessage

ANGULAR_LIMITS = (2.5, 17.0, 500.0)
LINEAR_LIMITS = (1.5, 9.0, 250.0)
_CLOCK_STEP = 400.0  # Seconds. No test stalls a node this long.


def yaw(degrees):
    half = math.radians(degrees) / 2
    return 0.0, 0.0, math.sin(half), math.cos(half)


def fill(field, values):
    for name, value in zip("xyzw", values, strict=False):
        setattr(field, name, float(value))


def numbers(field):
    return tuple(getattr(field, name) for name in "xyzw" if hasattr(field, name))


def stamp(seconds):
    whole, nanoseconds = divmod(round(seconds * 1e9), 10**9)
    return Time(sec=whole, nanosec=nanoseconds)


def stamp_ns(message):
    return message.header.stamp.sec * 10**9 + message.header.stamp.nanosec


def headed(message, frame="world", at=0):
    message.header.frame_id, message.header.stamp = frame, stamp(at)
    return message


def pose(orientation, position=(0, 0, 0), **header):
    message = headed(PoseStamped(), **header)
    fill(message.pose.orientation, orientation)
    fill(message.pose.position, position)
    return message


def quaternion(orientation, **header):
    message = headed(QuaternionStamped(), **header)
    fill(message.quaternion, orientation)
    return message


def transform(child, orientation, position=(0, 0, 0), **header):
    message = headed(TransformStamped(child_frame_id=child), **header)
    fill(message.transform.rotation, orientation)
    fill(message.transform.translation, position)
    return message


def tf(*transforms):
    return TFMessage(transforms=list(transforms))


def path(yaws_by_time, frame="world"):
    poses = [pose(yaw(degrees), frame="", at=at) for at, degrees in yaws_by_time]
    return headed(Path(poses=poses), frame)


def path_through(points, seconds_apart, **header):
    """Positions, counted from zero."""
    poses = [pose(yaw(0), p, frame="", at=i * seconds_apart) for i, p in enumerate(points)]
    return headed(Path(poses=poses), **header)


def twist(linear, angular=(0, 0, 0), **header):
    message = headed(TwistStamped(), **header)
    fill(message.twist.linear, linear)
    fill(message.twist.angular, angular)
    return message


def clock(seconds):
    return Clock(clock=stamp(seconds))


def parts(message):
    """The orientation and position in any of the output messages."""
    if isinstance(message, TransformStamped):
        return numbers(message.transform.rotation), numbers(message.transform.translation)
    if isinstance(message, PoseStamped):
        return numbers(message.pose.orientation), numbers(message.pose.position)
    return numbers(message.quaternion), (0.0, 0.0, 0.0)


def turns(a, b):
    """Rotation vectors from `a` to `b`, worked out apart from the package's own maths."""
    a, b = np.asarray(a, float), np.asarray(b, float)
    vector = a[..., 3:] * b[..., :3] - b[..., 3:] * a[..., :3] - np.cross(b[..., :3], a[..., :3])
    scalar = np.sum(a * b, axis=-1, keepdims=True)
    size = np.linalg.norm(vector, axis=-1, keepdims=True)
    return (
        np.copysign(2, scalar) * np.arctan2(size, abs(scalar)) * vector / np.maximum(size, 1e-300)
    )


def is_at(message, orientation, position=None, within=1e-7):
    if message is None:
        return False
    q, p = parts(message)
    placed = position is None or math.dist(p, position) < within
    return placed and np.linalg.norm(turns(q, orientation)) < within


def yaw_of(message):
    (_, _, z, w), _ = parts(message)
    return math.degrees(2 * math.atan2(z, w))


def positions_in(recorder):
    return np.array([parts(message)[1] for message in recorder.messages])


def frames_in(recorder, child):
    return [t for m in recorder.messages for t in m.transforms if t.child_frame_id == child]


def assert_safe(
    messages, angular=ANGULAR_LIMITS, linear=LINEAR_LIMITS, clock_falls=0, unit=1e-12, rate=None
):
    """Finite, unit, of one sign, within the limits, no step, and stamps that fall with the clock.

    Limits that are left off the end are not checked. `rate` is by default that of the messages.
    """
    from support import promises  # It imports SciPy, which would slow the start of every actor.

    assert len(messages) > 3
    q, p = (np.array(column) for column in zip(*map(parts, messages), strict=True))
    gaps = np.diff([stamp_ns(message) for message in messages]) * 1e-9
    assert np.isfinite(q).all() and np.isfinite(p).all()
    assert abs(np.linalg.norm(q, axis=1) - 1).max() < unit
    assert (np.sum(q[1:] * q[:-1], axis=1) > 0).all()
    assert (gaps != 0).all() and (gaps < 0).sum() == clock_falls
    rate = rate or round(1 / np.median(gaps))
    # A step of the system clock takes no time, and the output goes on as after a late tick.
    is_clock_step = (gaps < 0) | (gaps > _CLOCK_STEP)
    times = np.r_[0, np.cumsum(np.where(is_clock_step, promises.STALL_SECONDS, gaps))]
    given = [(*limits, math.inf, math.inf)[:3] for limits in (angular, linear)]
    steps, limits = (turns(q[:-1], q[1:]), np.diff(p, axis=0)), np.tile(given, (len(q), 1, 1))
    promises.check_limits(times, steps, limits, rate)
    promises.check_no_step(times, steps, limits, rate)
