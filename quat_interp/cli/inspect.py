"""`quat-interp inspect`: what a recording holds, printed as a params file whose limits suit it."""

import argparse
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..recordings import Recording
from ..recordings.faults import Motion, real_motion
from ..recordings.kinematics import ACCELERATION, JERK, SPEED, Course
from ..recordings.reading import bag_contents
from ..recordings.recording import BagChoiceError, listed
from ..recordings.resampling import find_dropouts
from ..recordings.tidy import SIGN_FLIPS
from ..recordings.writing import protect_inputs, staged
from ..settings import SETTINGS
from . import files

_HEADROOM = 1.25  # Averaging shaves the true peaks, and a follower has to catch up.
_QUANTITIES = {SPEED: "velocity", ACCELERATION: "acceleration", JERK: "jerk"}
_STILL = 1e-6  # rad/s or m/s
_LIMIT_RANGE = (1e-3, 1e9)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s IN [-o YAML] [options]"
    parser.add_argument(
        "-o", "--output", type=Path, metavar="YAML", help="also save what is printed"
    )
    files.add_input_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if args.output:
        protect_inputs(args.output, None, [args.input, args.times])
    try:
        recording = files.read_input(args, args.input)
    except BagChoiceError:
        print("\n".join(map(_comment, bag_contents(args.input))), flush=True)
        raise
    real = real_motion(recording)
    rows, jumps = real.recording, real.jumps.tolist()
    courses = {"angular": Course.of_turning(rows, jumps)}
    if rows.positions is not None:
        courses["linear"] = Course(rows, rows.positions, jumps)

    facts = [("recording", args.input), *_facts(recording), *_left_out(real, recording)]
    limits: dict[str, float] = {}
    for kind, course in courses.items():
        peaks = {}
        for order, quantity in _QUANTITIES.items():
            name = f"max_{kind}_{quantity}"
            motion = course.without_noise(order)
            peaks[name] = motion.peak
            said = f"{_short(motion.peak)} {SETTINGS[name].unit}"
            if motion.window:
                said += f" averaged over {motion.window * 1e3:.0f} ms"
                said += f", {_short(course.row_to_row(order).peak)} from row to row"
            if order != JERK:
                facts.append((f"peak {kind} {'speed' if order == SPEED else quantity}", said))
        limits |= _limits(peaks)

    text = _params_file(facts, limits)
    if args.output:
        with staged(args.output) as draft:
            draft.write_text(text, encoding="utf-8")
    print(text, end="")
    return 0


def _facts(recording: Recording) -> Iterator[tuple[str, str]]:
    stamps = recording.stamps_ns
    intervals = np.diff(stamps) / 1e9
    yield "format", recording.layout + (", no positions" if recording.positions is None else "")
    yield (
        "rows",
        f"{len(recording):,} over {recording.duration:.6g} s, from {stamps[0] / 1e9:.3f} s",
    )
    if len(intervals):
        low, median, high = np.percentile(intervals, [1, 50, 99]) * 1e3
        yield "rate", f"{1e3 / median:.4g} Hz (98% of intervals are {low:.3g} to {high:.4g} ms)"
        longest = intervals.argmax()
        since_start = (stamps[longest] - stamps[0]) / 1e9
        yield "longest gap", f"{intervals[longest]:.4g} s, starting {since_start:.3f} s in"
        dropouts = intervals[find_dropouts(stamps)]
        total = f", {dropouts.sum():.4g} s in all" if len(dropouts) else ""
        yield "dropouts", f"{len(dropouts):,}{total}"
    repairs = dict(recording.repairs)
    yield "sign flips", f"{repairs.pop(SIGN_FLIPS, 0):,}"
    yield "largest norm error", f"{recording.norm_error:.2g}"
    yield "other repairs", "; ".join(f"{what}: {n:,}" for what, n in repairs.items()) or "none"


def _left_out(real: Motion, recording: Recording) -> Iterator[tuple[str, str]]:
    """What the peaks and limits take no account of."""
    jumps_ns = real.recording.stamps_ns[real.jumps + 1].tolist()
    for label, stamps_ns in ("glitches", real.glitches_ns), ("lasting jumps", jumps_ns):
        times = listed(f"{(ns - recording.stamps_ns[0]) / 1e9:.3f}" for ns in stamps_ns)
        yield (
            label,
            f"{len(stamps_ns):,}" + (f" (at {times} s), not in the peaks" if stamps_ns else ""),
        )
    repeats = f"{real.repeats:,}"
    if real.repeats:
        repeats += f" ({real.repeats / len(recording):.0%} of the rows), not in the peaks"
    yield "repeated poses", repeats


def _limits(peaks: dict[str, float]) -> dict[str, float]:
    """Limits over the peaks of speed, acceleration and jerk; none for what does not move.

    Steady motion shows no acceleration, yet has to be reached from rest. So each limit is at
    least as far above the one before it as among the defaults.
    """
    if next(iter(peaks.values())) < _STILL:
        return {}
    limits, times_default = {}, 0.0
    for name, peak in peaks.items():
        default = SETTINGS[name].default
        times_default = max(times_default, peak * _HEADROOM / default)
        limits[name] = _round_up(float(np.clip(times_default * default, *_LIMIT_RANGE)))
    return limits


def _round_up(value: float) -> float:
    """To two significant digits."""
    step = 10.0 ** (math.floor(math.log10(value)) - 1)
    return float(f"{math.ceil(value / step) * step:.2g}")


def _short(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _comment(text: str) -> str:
    """A line break in a file or topic name must not end the comment."""
    return "# " + "".join(c if c.isprintable() else "?" for c in text)


def _params_file(facts: list[tuple[str, str]], limits: dict[str, float]) -> str:
    lines = [_comment(f"{label:26}{fact}") for label, fact in facts]
    if limits:
        lines += [
            "#",
            "# Limits that let this motion through. Lower any that your robot cannot take.",
        ]
    else:
        lines += ["#", "# There is no continuous motion to measure, so the default limits stay."]
    lines += ["/**:", "  ros__parameters:", "    limits: true"]
    lines += [f"    {name}: {value}  # {SETTINGS[name].unit}" for name, value in limits.items()]
    return "\n".join(lines) + "\n"
