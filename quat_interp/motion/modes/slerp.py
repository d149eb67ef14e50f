"""`slerp` mode: straight to the newest target. The other modes use it for a lone target."""

from ...settings import Settings
from ..limiter import Limiter
from ..limits import FULL_PACE, Limits, Pace, stoppable_speed
from ..segment import Eased, Fastest, Segment, Timing, peak_pace
from ..vectors import ZERO, Point, Vector, length
from .mode import Arrival, Move

# A stream is followed this many braking distances behind where its next target is due, so that
# it comes out at constant speed and can still be stopped on any target.
_BRAKING_MARGIN = 1.5
# Each new pace is eased into over this share of an interval. On recorded hand motion that takes
# a third off the RMS acceleration and adds 4% to the lag.
_EASING_SHARE = 0.2
# Position keeps step with orientation all along the way if that costs no more than this.
_IN_STEP_COST = 1.02


class SlerpMode:
    def receive(self, moves: list[Move], arrival: Arrival) -> None:
        settings = arrival.settings
        go_straight(moves, arrival, settings.duration, settings.easing)


class _Leg:
    """One channel's way from its present reference to its new goal."""

    def __init__(self, move: Move, now_ns: int, settings: Settings) -> None:
        self.channel, self.goal = move.channel, move.point
        self.targets_apart = move.targets_apart
        self.start: Point = self.channel.output.point
        reference = self.channel.reference
        if isinstance(reference, Segment) and now_ns >= reference.end_ns:
            self.start = self.channel.goal if not settings.limits else self.start
        elif isinstance(reference, Segment) or (reference is not None and not settings.limits):
            self.start = reference.state(min(now_ns, reference.end_ns - 1))[0]
        self.step: Vector = self.channel.space.step(self.start, self.goal)
        self.distance = length(self.step)
        self.limits = self.channel.output.limits

    def travel(self, timing: Timing, now_ns: int, settings: Settings) -> None:
        path = self.channel.space.path(self.start, self.goal, settings)
        obeys = isinstance(timing, Fastest) and not _strays(path, settings)
        self.channel.aim(self.goal, Segment(path, self.step, self.goal, timing, now_ns, obeys))


def go_straight(
    moves: list[Move], arrival: Arrival, duration: float = 0.0, easing: str = "linear"
) -> None:
    """Aim for a target. One that repeats the goal leaves the move under way as it is."""
    replan([move for move in moves if not _is_under_way(move)], arrival, duration, easing)


def _is_under_way(move: Move) -> bool:
    channel = move.channel
    is_going_straight = channel.reference is None or isinstance(channel.reference, Segment)
    return is_going_straight and channel.space.step(channel.goal, move.point) == ZERO


def replan(moves: list[Move], arrival: Arrival, duration: float, easing: str) -> None:
    now_ns, tick_ns, stream, settings = arrival
    legs = [_Leg(move, now_ns, settings) for move in moves]
    for leg in legs:
        # So short that its limits, as fractions of it, would overflow.
        if leg.distance < 1e-30:
            leg.channel.aim(leg.goal)
    legs = [leg for leg in legs if leg.distance >= 1e-30]
    if not legs:
        return
    wanted = duration or stream.until_next()
    if stream.gaps >= 3 and duration > 1.5 * stream.interval:
        easing = "linear"  # Each segment would be cut short before it had got going.
    if not settings.limits:
        eased = Eased(easing, duration or max(wanted, _bare_duration(legs, arrival, easing)))
        timings: list[Timing] = [eased] * len(legs)
    elif _can_go_fastest(legs, wanted):
        timings = _fastest_together(legs)
        now_ns = max(leg.channel.start_of_move(now_ns, tick_ns) for leg in legs)
    elif duration or (wanted and easing != "linear"):
        timings = [Eased(easing, wanted)] * len(legs)
    else:
        for leg in legs:
            leg.channel.aim(
                leg.goal,
                pace=_pace(leg, wanted + stream.interval * (leg.targets_apart - 1), arrival),
            )
        return
    for leg, timing in zip(legs, timings, strict=True):
        leg.travel(timing, now_ns, settings)


def _bare_duration(legs: list[_Leg], arrival: Arrival, easing: str) -> float:
    """The least time that is no jump: at the speed limit, or twice a faster stream's speed."""
    stream = arrival.stream
    durations = []
    for leg in legs:
        speed = leg.limits.velocity / peak_pace(easing)
        if stream.is_confirmed:
            stride = length(leg.channel.space.step(leg.channel.goal, leg.goal))
            speed = max(speed, 2.0 * stride / stream.interval)
        durations.append(leg.distance / speed)
    return max(durations)


def _can_go_fastest(legs: list[_Leg], wanted: float) -> bool:
    """Whether the move starts from rest, and the limits leave no time to spare."""
    return all(
        leg.channel.output.at_rest and leg.start == leg.channel.output.point for leg in legs
    ) and any(leg.limits.move_time(leg.distance) >= wanted for leg in legs)


def _fastest_together(legs: list[_Leg]) -> list[Timing]:
    own = [leg.limits.scaled(1.0 / leg.distance) for leg in legs]
    duration = max(limits.move_time(1.0) for limits in own)
    shared = Limits(*map(min, zip(*own, strict=True)))
    if shared.move_time(1.0) <= _IN_STEP_COST * duration:
        return [Fastest(shared)] * len(legs)
    return [Fastest(limits, duration) for limits in own]


def _pace(leg: _Leg, until_next: float, arrival: Arrival) -> Pace:
    """The steady speed that leaves room to brake at the moment the next target is due."""
    output = leg.channel.output
    assert isinstance(output, Limiter)
    _, acceleration, jerk = leg.limits
    if not until_next:
        return FULL_PACE
    # The distance is from where the output was at the last tick.
    wait = (arrival.now_ns - arrival.tick_ns) * 1e-9 + until_next + 0.75 * output.response
    speed = stoppable_speed(
        leg.distance, wait, acceleration / _BRAKING_MARGIN, jerk / _BRAKING_MARGIN**2
    )
    # The pace is for the distance seen now. Braking may carry the output much further off.
    overdue_ns = arrival.now_ns + 1e9 * (until_next + leg.limits.braking_time(speed))
    return Pace(speed, _EASING_SHARE * until_next, overdue_ns)


def _strays(path: object, settings: Settings) -> bool:
    """Whether NLERP was chosen where it is measurably uneven, so that the limiter must check it."""
    return settings.nlerp_threshold is not None and getattr(path, "uses_nlerp", False)
