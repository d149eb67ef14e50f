"""The one model of a channel's stream: when each target was true, and when the next is due.

Stamps are believed while they make sense. Otherwise a target is timed by its arrival, evened out,
since senders keep a steadier beat than networks and republishing timers do.
"""

from dataclasses import dataclass
from math import inf, nan

from ...compiling import ZERO, Vector, clamp, formula, maximum, minimum
from ..rules import Rules
from ..spaces import Point

# Stamps further from our clock than these, in seconds, come from another one.
AHEAD, BEHIND, _SCHEDULED_AHEAD = 0.1, 1.0, 10.0
# A time belongs to the nearest beat: the one that is within this share of an interval.
HALF_BEAT = 0.5
# A target may be expected this many times the mean jitter late. Further out than the second, it
# is off the beat.
LATE_JITTERS, _USUAL_JITTERS = 2.0, 4.0
# A step that differs from the last by less than this share of it is on course.
_ON_COURSE = 0.5
# Targets that arrive in a bunch are taken to be at least this share of an interval apart.
_BUNCHED_GAP = 0.25
# This many targets make a stream whose beat and course can be relied on.
ESTABLISHED = 4.0
# Targets closer together than this may be a burst, until the stream is established.
_BURST_GAP = 0.02
# The weight of the newest gap in the running means.
_LEARNING = 0.1
# The share of an arrival's surprise that moves an unstamped stream's beat.
_EVENING = 0.15
# The evened time trails the arrival by at most an interval and this.
_LONGEST_EVENING = 0.1
# It leads the arrival by under this share of `timeout`, or a stream that speeds up would queue.
_LONGEST_LEAD = 0.5
# A gap and a step that are both this many times the usual mean that targets were lost.
_LOST = 1.5
# After this many older stamps in a row, it is the sender's clock that has stepped back.
_STRAGGLERS = 2.0
# A pose that repeats has paused, unless that is too brief for a pause or keeps happening: then a
# timer is republishing it. Each run of repeats adds 1 to a score that fades with each new pose.
_SHORTEST_PAUSE, _REPUBLISHED, _REPEAT_MEMORY = 0.04, 2.5, 0.97
# Even a republished stream has paused after this many intervals.
_PAUSED = 2.5
_SHORTEST_GAP = 1e-6


@dataclass(slots=True)
class Stream:
    """Times are seconds on our clock. The newest target means the newest that was no repeat."""

    point: Point
    count: float = 0.0  # Targets since the stream began. 1 is a lone target.
    arrival: float = -inf
    time: float = -inf  # When the newest target was true.
    step: Vector = ZERO  # From the target before,
    gap: float = 0.0  # and the time that took.
    heard: float = -inf  # When anything last arrived, a repeat too.
    still_until: float = -inf  # When the newest target was last said to be true.
    repeat_score: float = 0.0
    stamp: float = nan
    was_ours: bool = False
    was_believed: bool = False
    was_stuck: bool = False
    stragglers: float = 0.0
    interval: float = 0.0
    jitter: float = 0.0
    wait: float = 0.0  # From the newest arrival until the next should have come; 0 if it is lone.
    change: Vector = ZERO  # Of the velocity, from the step before to the newest;
    swerve: float = 0.0  # its usual size;
    roughness: float = 0.0  # and how much it usually differs from the last, which shows noise.
    scatter: float = 0.0  # How much a step usually differs from the last, whatever its timing.
    lateness: float = 0.0  # The usual time from stamp to arrival.


def is_ours(rules: Rules, now: float, stamp: float) -> bool:
    ahead = _scheduled(rules)
    return (stamp <= now + ahead) & (stamp >= now - BEHIND - rules.delay)


@formula
def _scheduled(rules: Rules) -> float:
    return _SCHEDULED_AHEAD if rules.is_timed else AHEAD


@formula
def _is_on_course(stream: Stream, step: Vector) -> bool:
    """Whether `step` is the one that was to be expected next."""
    return stream.count >= ESTABLISHED and abs(step - stream.step) < _ON_COURSE * abs(stream.step)


@formula
def is_overtaken(stream: Stream, rules: Rules, step: Vector, now: float, stamp: float) -> bool:
    """Whether a newer target is already here. Its stamp may say so, and its pose say otherwise."""
    if not stamp < stream.stamp:
        return False
    same_clock = (
        stream.was_ours if is_ours(rules, now, stamp) else now - stream.heard <= rules.timeout
    )
    is_clock_step = stream.stragglers >= _STRAGGLERS and now > overdue_at(stream)
    return same_clock and not is_clock_step and not _is_on_course(stream, step)


def is_confirmed(stream: Stream) -> bool:
    """Whether there is an interval to go by, rather than a lone target or a burst."""
    return (stream.interval >= _BURST_GAP) | (stream.count >= ESTABLISHED)


def overdue_at(stream: Stream) -> float:
    return stream.arrival + stream.wait + HALF_BEAT * stream.interval


@formula
def has_paused(stream: Stream, now: float) -> bool:
    """Whether a repeat that came at `now` means that the motion has stopped."""
    is_sampled = stream.repeat_score < _REPUBLISHED and stream.still_until > stream.time
    is_on_the_beat = now - stream.arrival > maximum(_SHORTEST_PAUSE, HALF_BEAT * stream.interval)
    return now > overdue_at(stream) or (is_sampled and is_on_the_beat)


@formula
def record_repeat(stream: Stream, rules: Rules, now: float, stamp: float) -> None:
    stream.heard = now
    if stamp != stream.stamp:  # The same message twice says nothing.
        is_believed = stream.was_believed and is_ours(rules, now, stamp)
        stream.still_until = stamp if is_believed else now - stream.lateness
        stream.stamp = stamp


@formula
def record(
    stream: Stream, rules: Rules, point: Point, step: Vector, now: float, stamp: float
) -> None:
    ours = is_ours(rules, now, stamp)
    if now - stream.arrival <= rules.timeout:
        _continue(stream, rules, step, now, stamp, ours)
        wait = (
            stream.interval + LATE_JITTERS * stream.jitter - (now - stream.time - stream.lateness)
        )
        stream.wait = clamp(wait, HALF_BEAT * stream.interval, rules.timeout)
    else:
        stream.count, stream.step, stream.gap = 1.0, ZERO, 0.0
        stream.interval = stream.jitter = stream.wait = 0.0
        stream.swerve = stream.roughness = stream.scatter = stream.repeat_score = 0.0
        stream.time = stamp if ours else now
        stream.lateness = now - stream.time
        stream.stamp, stream.was_believed, stream.was_stuck = stamp, ours, False
    stream.point, stream.was_ours, stream.stragglers = point, ours, 0.0
    stream.arrival = stream.heard = now
    stream.still_until = -inf


@formula
def _continue(
    stream: Stream, rules: Rules, step: Vector, now: float, stamp: float, ours: bool
) -> None:
    interval, since, arrived = stream.interval, stream.time, stream.arrival
    weight = clamp(1.0 / stream.count, _LEARNING, 1.0)
    former_score = stream.repeat_score = _REPEAT_MEMORY * stream.repeat_score
    if stream.still_until > since:
        is_brief = now - arrived < _SHORTEST_PAUSE
        stream.repeat_score = stream.repeat_score + (2.0 * _REPUBLISHED if is_brief else 1.0)
        is_long = now - arrived > _PAUSED * interval and not is_brief
        if stream.repeat_score < _REPUBLISHED or (is_long and former_score >= _REPUBLISHED):
            since, arrived = stream.still_until, stream.heard
        elif is_long:
            interval = now - arrived  # What was learnt so far is the timer's.
    is_stuck = stamp == stream.stamp
    if is_stuck and stream.was_believed and now - arrived > HALF_BEAT * interval:
        since, stream.lateness = since + stream.lateness, 0.0  # It never was that late.
    is_early = stream.count >= ESTABLISHED and stream.lateness > -HALF_BEAT * interval
    is_early = is_early and ours and stamp > now + HALF_BEAT * interval
    is_doubtful = is_stuck or stream.was_stuck or is_early or stream.repeat_score >= _REPUBLISHED
    is_believed = ours and stamp > since and not is_doubtful

    gap = stamp - since if is_believed else now - stream.lateness - since
    beats, stride, last_stride = 1.0, abs(step), abs(stream.step)
    if stream.count >= ESTABLISHED and gap > _LOST * interval and stride > _LOST * last_stride:
        beats = minimum(stride * stream.gap / (last_stride * interval), gap / interval + HALF_BEAT)
        beats = maximum(beats, 1.0)
    if not is_believed:
        surprise = gap - beats * interval
        # Each gap uses at most half of the lead that is left, so there is always some.
        longest = maximum(gap, 0.0) + 0.5 * (_LONGEST_LEAD * rules.timeout + minimum(gap, 0.0))
        is_usual = abs(surprise) < maximum(HALF_BEAT * interval, _USUAL_JITTERS * stream.jitter)
        if stream.count >= ESTABLISHED and (is_usual or _is_on_course(stream, step)):
            gap = maximum(gap - (1.0 - _EVENING) * surprise, gap - interval - _LONGEST_EVENING)
        gap = maximum(minimum(maximum(gap, _BUNCHED_GAP * interval), longest), _SHORTEST_GAP)

    by_stamps = is_believed and stream.was_believed
    measured = gap if by_stamps else now - arrived
    late = now - stamp - stream.lateness if is_believed else 0.0
    if stream.count > 1.0:
        lost = minimum(beats - 1.0, 1.0) * interval  # A dropout counts as one lost target.
        surprise = abs(measured - beats * interval + (late if by_stamps else 0.0)) + lost
        stream.jitter = stream.jitter + weight * (surprise - stream.jitter)
        change = step / gap - stream.step / stream.gap
        stream.swerve = stream.swerve + weight * (abs(change) - stream.swerve)
        roughness = abs(change - stream.change) if stream.count > 2.0 else 0.0
        stream.roughness = stream.roughness + _LEARNING * (roughness - stream.roughness)
        stream.scatter = stream.scatter + _LEARNING * (abs(step - stream.step) - stream.scatter)
        stream.change = change
    stream.interval = maximum(interval + weight * (measured / beats - interval), _SHORTEST_GAP)
    stream.lateness = stream.lateness + weight * late
    stream.count, stream.time, stream.step, stream.gap = stream.count + 1.0, since + gap, step, gap
    stream.was_believed, stream.was_stuck = is_believed, is_stuck
    if not is_early:
        stream.stamp = stamp
