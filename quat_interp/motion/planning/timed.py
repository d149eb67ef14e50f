"""`timed` mode: the stamped poses themselves, played a little late."""

from collections import deque
from math import ceil, inf
from typing import NamedTuple

from ...settings import Settings
from ..intake.stream import HALF_BEAT, is_confirmed
from ..rules import Rules
from ..spaces import Point, Spaces
from ..state import Body, Channel, channels
from .knots import SPACING
from .plan import Plan
from .playback import Playback

# The automatic delay covers the worst of this many arrivals, with this margin on their gaps.
_REMEMBERED, _MARGIN = 64, 1.05
# Braking from the speed limit covers half of its time at that speed. Steering needs a little more.
# Limits so soft that this would be longer than the longest make the output lag when it is fast.
_BRAKING_SHARE, _LONGEST_BRAKING = 0.55, 0.25
# Noise is averaged until it asks for this share of the jerk limit, but over no more than this time.
_CALM_JERK, _WIDEST_SPACING = 0.1, 0.05
# A change of delay stretches time, so it is eased in: up, and down, by these shares of each gap.
_DELAY_RISE, _DELAY_FALL = 0.25, 0.05
# The delay allows for gaps of this many intervals. A longer dropout is waited out.
_ALLOWED_GAP = 2.0
# The curve needs this many averaged waypoints within the delay: two ahead, and one being averaged.
_WAYPOINTS_AHEAD = 3.0


class Delay:
    """The `delay` setting, or else enough for the curve ahead to be known and to brake in."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._needs: deque[float] = deque(maxlen=_REMEMBERED)

    def update(self, channels: list[Channel], setting: float | None, rules: Rules) -> None:
        """Take a target that was new to these channels."""
        if all(channel.stream.count == 1.0 for channel in channels):
            self._needs.clear()
            self.seconds = setting or 0.0
            return
        self._needs.append(max(_need(channel, rules) for channel in channels))
        wanted = max(0.0, *self._needs) if setting is None else setting
        gap = min(channel.stream.gap or inf for channel in channels)
        if len(self._needs) == 1:
            self.seconds = wanted
        elif setting is not None or wanted > self.seconds:
            self.seconds += min(max(wanted - self.seconds, -_DELAY_RISE * gap), _DELAY_RISE * gap)
        elif wanted * _MARGIN**2 < self.seconds:
            self.seconds -= min(self.seconds - wanted, _DELAY_FALL * gap)


def _spacing(channel: Channel) -> float:
    """The time over which to average targets, so that their noise does not shake the output."""
    interval = channel.stream.interval or inf
    shaking = channel.stream.roughness / (interval * interval * _CALM_JERK * channel.limits.jerk)
    # Averaging n of them lengthens the pieces n times, and leaves 1 / sqrt(n) of the noise.
    return (
        min(max(interval * shaking ** (1 / 3.5), SPACING), _WIDEST_SPACING) if shaking else SPACING
    )


def _need(channel: Channel, rules: Rules) -> float:
    stream, limits = channel.stream, channel.limits
    gap = max(min(stream.gap, _ALLOWED_GAP * stream.interval), 1e-6)
    # To leave a waypoint, the curve needs the one after next, and all that is averaged into it.
    span = gap * ceil(_spacing(channel) / gap)
    ahead = 2.0 * span + 0.5 * (span - gap)
    braking = _BRAKING_SHARE * limits.braking_time(limits.velocity) * rules.has_limits
    waiting = max(_MARGIN * ahead, _MARGIN * gap + min(braking, _LONGEST_BRAKING))
    return stream.arrival - stream.time + waiting


class Straight(NamedTuple):
    """The channels whose target is on no curve, and how they are to go to it."""

    which: list[bool]
    waits: list[float]
    duration: float


class Timed:
    """Both channels are played with one delay, so that the poses come out whole."""

    brakes_itself = False

    def __init__(self, spaces: Spaces) -> None:
        self.due = inf
        self.delay = Delay()
        self._playbacks = [Playback(space) for space in spaces]

    @property
    def end(self) -> float:
        return max(playback.end for playback in self._playbacks)

    def take(self, body: Body, settings: Settings, now: float, is_new: list[bool]) -> Straight:
        """Schedule the target that the streams have just recorded."""
        fresh = [channel for channel, new in zip(channels(body), is_new, strict=True) if new]
        before, is_playing = self.delay.seconds, self.end > now
        if not (is_playing and all(channel.stream.count == 1.0 for channel in fresh)):
            self.delay.update(fresh, settings.delay, body.rules)
        delay, which, waits, duration = self.delay.seconds, [False, False], [0.0, 0.0], 0.0
        for index, channel in enumerate(channels(body)):
            if not is_new[index]:
                continue
            stream, playback = channel.stream, self._playbacks[index]
            due, wait = stream.time + delay, stream.wait
            if stream.count == 2.0:  # The first was scheduled before the delay was known.
                playback.postpone(delay - before)
            # A curve that would run out before the next target comes is no curve: lag instead.
            is_short = due - now <= wait
            is_jump = wait and not settings.limits and not is_confirmed(stream)
            if is_short or is_jump or (stream.count == 1.0 and playback.end <= now):
                playback.restart(due, stream.point)
                which[index], waits[index] = True, wait
                duration = 0.0 if wait else max(due - now, 0.0)
                continue
            if stream.count > 1.0 and due - stream.gap - playback.end > HALF_BEAT * stream.interval:
                playback.pause(due - stream.gap)
            widest = max(delay / _WAYPOINTS_AHEAD, SPACING)
            playback.add(due, stream.point, min(_spacing(channel), widest))
        self._note_due()
        return Straight(which, waits, duration)

    def take_late(self, body: Body, now: float, stamp: float, points: list[Point]) -> bool:
        """Slot in a target that a newer one overtook. False if its time has gone."""
        taken = [
            channel.stream.was_ours and playback.insert(stamp + self.delay.seconds, point, now)
            for channel, playback, point in zip(
                channels(body), self._playbacks, points, strict=False
            )
        ]
        self._note_due()
        return True in taken

    def plans(self, body: Body, settings: Settings, now: float, tick: float) -> list[Plan | None]:
        plans = [
            playback.plan(channel, body.rules, now) if playback.due <= max(now, self.due) else None
            for channel, playback in zip(channels(body), self._playbacks, strict=True)
        ]
        self._note_due()
        return plans

    def interrupted(self, since: float, now: float, has_stopped: bool) -> None:
        for playback in self._playbacks:
            playback.due = -inf if playback.end > now else playback.due
        self._note_due()

    def moves(self, index: int) -> bool:
        return False

    def _note_due(self) -> None:
        self.due = min(self._playbacks[0].due, self._playbacks[1].due)
