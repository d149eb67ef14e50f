"""What is wrong with the node, and its figures: a pure function of snapshots. Needs no ROS."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from ...motion import Status
from ...settings import Settings

RATE_SHORTFALL = 0.9  # Of `rate`. An ordinary busy machine misses fewer ticks than that.
SLOW_REPORTS = 2  # In a row, before the rate is reported: one hiccup is a stall, not a slow CPU.
LOCKED_OUT_AFTER = 3  # Targets in a row that are out of reach. One or two are a glitch.


class Refusal(NamedTuple):
    cause: str
    reason: str
    in_a_row: int


class BodyState(NamedTuple):
    child: str
    parent: str
    status: Status
    has_output: bool = True
    has_position: bool = True
    refusal: Refusal | None = None  # Set if its newest target was refused.
    stream_ended: bool = False  # Its sender marked the end of the stream.


class MainState(NamedTuple):
    """What only the main body has."""

    has_target: bool = True
    topic: str = "target_pose"  # Where its newest target came from.
    follows_path: bool = False
    is_outside: bool = False  # Its newest target is outside the workspace.
    awaiting_start: bool = False
    start_frame: str | None = None  # The frame that the output started from.
    robot_tf_error: str = ""  # Why tf has no transform for that frame.
    robot_waits: int = 0  # Rises while the output waits for the robot.
    is_displaced: bool = False


class Tf2State(NamedTuple):
    state: str = "unavailable"
    checks: int = 0
    failures: int = 0
    error: float = 0.0
    failure: str = ""


@dataclass(frozen=True)
class Snapshot:
    """The node at one moment. The first of `bodies` is the main one."""

    settings: Settings
    bodies: Sequence[BodyState]
    seconds: float  # On the steady clock.
    now_ns: int  # Node time.
    ticks: int
    missed_ticks: int = 0
    dropouts: int = 0  # Of the main body's stream.
    simulated: bool = False
    holding: bool = False
    settled: bool = False
    input_topics: Sequence[str] = ()
    main: MainState = field(default_factory=MainState)
    button_topic: str = "engage"
    button_is_awaited: bool = False
    button_timed_out: bool = False
    held_by_service: bool = False
    refused: Mapping[str, int] = field(default_factory=dict)
    findings: Mapping[str, str] = field(default_factory=dict)  # Other warnings, by their kind.
    tf2: Tf2State = field(default_factory=Tf2State)


class Problem(NamedTuple):
    """A sentence of the report. If it has a `kind`, it is also logged, once for each kind."""

    text: str
    kind: str = ""
    is_error: bool = False


class Report(NamedTuple):
    level: str  # OK, WARN or ERROR
    message: str
    values: dict[str, str]
    problems: list[Problem]


def diagnose(history: Sequence[Snapshot]) -> Report:
    """The report on the last of two or more snapshots. Only `SLOW_REPORTS` + 1 of them matter."""
    *_, before, now = history
    found = [
        *_tf2_problems(before, now),
        *_robot_problems(before, now),
        *_button_problems(now),
        *([Problem(awaited)] if (awaited := waiting_for(now)) else []),
        *_refusal_problems(before, now),
        *_motion_problems(before, now),
        *_timing_problems(history),
        *(Problem(text, kind) for kind, text in now.findings.items()),
    ]
    # A problem that many bodies share is reported for the first only.
    unique: dict[str, Problem] = {}
    for problem in found:
        unique.setdefault(problem.kind or problem.text, problem)
    problems = sorted(unique.values(), key=lambda problem: not problem.is_error)
    level = "OK" if not problems else "ERROR" if problems[0].is_error else "WARN"
    message = "; ".join(problem.text for problem in problems)
    values = {key: str(value).lower() for key, value in _figures(before, now).items()}
    return Report(level, message or ("Holding" if now.holding else "Following"), values, problems)


def waiting_for(now: Snapshot) -> str:
    """What keeps the node from publishing, if anything does."""
    main, start_frame = now.bodies[0], now.settings.start_frame
    if now.simulated and not now.now_ns:
        return "Waiting for /clock, because use_sim_time is true"
    if now.main.awaiting_start and main.parent:
        why = f": {now.main.robot_tf_error}" if now.main.robot_tf_error else ""
        return f"Waiting for a transform for start_frame {start_frame!r} in {main.parent!r}{why}"
    if (main.has_output and now.main.has_target) or len(now.bodies) > 1:
        return ""
    if now.main.has_target and not now.main.awaiting_start:
        if now.holding:
            return "Waiting for the hold to end before publishing the first pose"
        if now.main.robot_tf_error:
            return "Waiting for the robot's transform before publishing the first pose"
    then = f", then for tf to start_frame {start_frame!r}" if now.main.awaiting_start else ""
    target = f"a target on {', '.join(now.input_topics)}{then}"
    if now.holding and now.settings.relative:
        return f"Waiting for the hold to end (relative ignores poses until then), then for {target}"
    return f"Waiting for {target}"


def has_just_lost_start(before: Snapshot, now: Snapshot) -> bool:
    """A reset forgets tf, and the moment until the next transform is not worth a log line."""
    return now.main.awaiting_start and not before.main.awaiting_start


def describe_output(now: Snapshot) -> str:
    main, settings = now.bodies[0], now.settings
    if not (main.has_output and now.main.has_target):
        rate = min(settings.tf_rate, settings.rate)
        return f"Publishing the frames from target_tf on /tf at {rate:g} Hz"
    text = f"Publishing {main.child!r} in {main.parent!r} at {settings.rate:g} Hz"
    if not main.has_position:
        text += "; smoothed_pose waits for a position, from a target or start_position"
    return text


def _tf2_problems(before: Snapshot, now: Snapshot) -> Iterator[Problem]:
    failed = now.tf2.state == "failed" or now.tf2.failures > before.tf2.failures
    if failed and now.settings.tf2_check_period:
        yield Problem(now.tf2.failure, "tf2_check", is_error=True)


def _robot_problems(before: Snapshot, now: Snapshot) -> Iterator[Problem]:
    main, status, frame = now.main, now.bodies[0].status, now.main.start_frame
    if main.robot_tf_error and not main.awaiting_start:
        text = f"The output is stopped until the robot's transform returns: {main.robot_tf_error}"
        yield Problem(text, "robot_lost", is_error=True)
    elif status.waiting_for_robot or main.robot_waits > before.main.robot_waits:
        text = (
            f"The output waits for the robot: {frame!r} is further from it than"
            " max_tracking_distance or max_tracking_angle"
        )
        yield Problem(text, "robot_far")
    if main.is_displaced or status.displacements > before.bodies[0].status.displacements:
        text = (
            f"The robot's {frame!r} was moved away while the output was at rest."
            " The next move will start from the robot's new pose"
        )
        yield Problem(text, "displaced")
    if not main.awaiting_start and frame != now.settings.start_frame:
        yield Problem("start_frame has changed; call ~/reset to apply it", "start_frame")
    if main.is_outside:
        yield Problem("The newest target is outside the workspace, so the output stops at its edge")


def _button_problems(now: Snapshot) -> Iterator[Problem]:
    if now.held_by_service:  # Then the node does as it was asked, whatever the button does.
        return
    if now.button_is_awaited:
        text = (
            f"Holding until {now.button_topic} is true: nothing has come on it yet."
            " If the button is already down, release it and press it again"
        )
        yield Problem(text, "engage_awaited")
    if now.button_timed_out:
        yield Problem(f"Holding, because messages on {now.button_topic} stopped arriving", "engage")


def _refusal_problems(before: Snapshot, now: Snapshot) -> Iterator[Problem]:
    if count := sum(now.refused.values()) - sum(before.refused.values()):
        yield Problem(f"Refused {count} target{'s' if count > 1 else ''} in the last second")
    refused = [(body, body.refusal) for body in now.bodies if body.refusal]
    for body, (cause, _, in_a_row) in refused:
        if cause == "too_far" and in_a_row >= LOCKED_OUT_AFTER and body.has_position:
            text = (
                f"Every target for {body.child!r} is further than max_target_distance from the"
                " output. If the targets are right, call ~/reset to start from them"
            )
            yield Problem(text, "locked_out", is_error=True)
    for body, refusal in refused[:1]:
        yield Problem(f"The last target for {body.child!r} was refused: {refusal.reason}")


def _motion_problems(before: Snapshot, now: Snapshot) -> Iterator[Problem]:
    for body in now.bodies:
        status = body.status
        if limit := status.held_back_by:
            text = (
                f"The limits are holding the output back: raise {limit}"
                f" (now {getattr(now.settings, limit):g}) if the robot allows"
            )
            yield Problem(text, limit)
        if status.clock_offset is not None:
            is_path = body is now.bodies[0] and now.main.follows_path
            is_awaited = status.clock_offset > 0 and (is_path or now.settings.mode == "timed")
            effect = (
                "the output may be delayed by that much"
                if is_awaited
                else "following them by arrival time"
            )
            text = (
                f"Target stamps are {status.clock_offset:+.3f} s from this node's clock;"
                f" {effect}. Check use_sim_time and clock synchronisation"
            )
            yield Problem(text, "clock_offset")
        has_stopped = status.stale and status.streaming and not body.stream_ended
        if body is not now.bodies[0]:
            if has_stopped:
                yield Problem(f"The stream of targets has stopped for {body.child!r}", "tf_stream")
        elif has_stopped:  # Logged when it is counted.
            yield Problem(f"The stream of targets has stopped on {now.main.topic}")
        elif now.dropouts > before.dropouts:
            text = f"The stream of targets dropped out on {now.main.topic}"
            yield Problem(f"{text} (dropouts so far: {now.dropouts})")
    if (stalls := _stalls(now)) > _stalls(before):
        text = f"The control loop stalled, and the output resumed from rest ({stalls} so far)"
        if stalls > _stalls(before) + 1:
            text += ". It keeps stalling, which makes the output slow"
        yield Problem(text, "stall")
    if len(now.bodies) > 1 and not now.settings.tf_rate:
        yield Problem("Frames from target_tf are not published, because tf_rate is 0", "tf_rate")


def _timing_problems(history: Sequence[Snapshot]) -> Iterator[Problem]:
    *_, before, now = history
    if now.simulated and now.now_ns and now.now_ns == before.now_ns:
        yield Problem("Simulated time is paused, so nothing is published")
    rates = [_rate_if_short(*pair) for pair in pairwise(history)][-SLOW_REPORTS:]
    if len(rates) == SLOW_REPORTS and None not in rates:
        why = "the CPU is too busy"
        if now.simulated:
            why = f"/clock is published too slowly, or {why}"
        text = f"Running at {rates[-1]:.0f} Hz, but rate is {now.settings.rate:g}: {why}"
        yield Problem(text, "rate")


def _rate_if_short(before: Snapshot, now: Snapshot) -> float | None:
    """Ticks for each second of node time, which is what `rate` asks for."""
    seconds, ticks = (now.now_ns - before.now_ns) * 1e-9, now.ticks - before.ticks
    is_short = before.now_ns and ticks + 1 < RATE_SHORTFALL * now.settings.rate * seconds
    return ticks / seconds if is_short else None


def _stalls(snapshot: Snapshot) -> int:
    return max(body.status.stalls for body in snapshot.bodies)


def _figures(before: Snapshot, now: Snapshot) -> dict[str, object]:
    statuses, tf2 = [body.status for body in now.bodies], now.tf2
    ages = [status.target_age for status in statuses if status.target_age is not None]
    return {
        "rate": f"{(now.ticks - before.ticks) / (now.seconds - before.seconds):.1f}",
        "missed_ticks": now.missed_ticks,
        "stalls": _stalls(now),
        "target_age": f"{max(ages):.3f}" if ages else "none",
        "stale": any(status.stale for status in statuses),
        "dropouts": now.dropouts,
        "settled": now.settled,
        "holding": now.holding,
        "waiting_for_robot": statuses[0].waiting_for_robot,
        "displacements": statuses[0].displacements,
        "held_back_by": next((s.held_back_by for s in statuses if s.held_back_by), "none"),
        "bodies": len(now.bodies) - 1,
        "refused": sum(now.refused.values()),
        **{f"refused_{cause}": count for cause, count in sorted(now.refused.items())},
        "norm_drift": f"{max(status.norm_drift for status in statuses):.3g}",
        "renormalizations": sum(status.renormalizations for status in statuses),
        "tf2_check": tf2.state if now.settings.tf2_check_period else "off",
        "tf2_checks": tf2.checks,
        "tf2_check_failures": tf2.failures,
        "tf2_check_error": f"{tf2.error:.3g}" if tf2.checks else "none",
    }
