"""Tells a tracker's glitch from a real leap, which persists."""

from math import inf

from ...compiling import Vector, formula, minimum
from ..state import Body, Channel


@formula
def leap_of(channel: Channel, step: Vector, now: float, stamp: float) -> float:
    """How far a target is from both the last one and the stream's course."""
    stream = channel.stream
    if stream.count < 2.0:
        return abs(step) if stream.count > 0.0 else 0.0
    gap = (
        stamp - stream.time if stream.was_believed and stamp > stream.time else now - stream.arrival
    )
    return minimum(abs(step), abs(step - stream.step * (gap / stream.gap)))


@formula
def is_glitch(body: Body, leaps: bool, is_at_origin: bool, now: float) -> bool:
    """Takes note of a target, and says whether to refuse it."""
    timeout = body.rules.timeout
    if not leaps or (now - body.heard > timeout and now - body.leap_heard > timeout):
        body.leap_began = inf
        return False
    # A tracker that has lost its marker reports the exact origin, for as long as that lasts.
    body.leap_began = inf if is_at_origin else minimum(body.leap_began, now)
    body.leap_heard = now
    if now - body.leap_began < body.rules.outlier_time:
        return True
    body.leap_began = inf
    return False
