"""`quat-interp plot`: recordings over one another, with the limits drawn in."""

import argparse
import itertools
from typing import Any

import numpy as np

from .. import rotation
from ..recordings import Recording, RecordingError
from ..recordings.kinematics import ACCELERATION, SPEED, Course
from ..recordings.reading import split_source
from ..recordings.writing import protect_inputs
from ..settings import Settings
from . import drawing, files
from .setting_flags import add_setting_arguments, given_settings

_MOST_PATH_POINTS = 50_000
_WIDEST_LINEAR_RANGE = 5  # A peak more times over the limit than this calls for a log scale.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s IN [IN ...] -o PNG [options]"
    drawing.add_picture_arguments(parser)
    parser.add_argument("--labels", nargs="+", metavar="TEXT", help="default: the files' names")
    parser.add_argument(
        "--between",
        nargs=2,
        type=float,
        metavar=("FROM", "TO"),
        help="show only these seconds, counted from the start",
    )
    add_setting_arguments(parser, ["max_angular_velocity", "max_angular_acceleration"])
    files.add_input_arguments(parser, nargs="+")


def run(args: argparse.Namespace) -> int:
    settings = Settings(**given_settings(args))
    protect_inputs(args.output, None, [*args.input, args.times, args.params_file])
    figure = drawing.new_figure(args.output, height=6)
    labels = args.labels or _names(args.input)
    if len(labels) != len(args.input):
        raise RecordingError(f"{len(labels)} labels for {len(args.input)} recordings")
    recordings = [files.read_input(args, source) for source in args.input]
    for source, recording in zip(args.input, recordings, strict=True):
        files.report(source, recording)
    draw(figure, recordings, labels, settings, args.axis, args.between)
    drawing.save(figure, args.output)
    return 0


def draw(
    figure: Any,
    recordings: list[Recording],
    labels: list[str],
    settings: Settings,
    axis: str = "x",
    between: tuple[float, float] | None = None,
) -> None:
    """Fill `figure`: the sphere on the left; angle, speed and acceleration on the right."""
    shared_clock = max(r.stamps_ns[0] for r in recordings) <= min(
        r.stamps_ns[-1] for r in recordings
    )
    earliest_ns = min(r.stamps_ns[0] for r in recordings)
    origins_ns = [earliest_ns if shared_clock else r.stamps_ns[0] for r in recordings]
    if between:
        recordings = [_cut(*each, *between) for each in zip(recordings, origins_ns, strict=True)]

    grid = figure.add_gridspec(3, 2, width_ratios=(2, 3))
    left, angle = figure.add_subplot(grid[:2, 0]), figure.add_subplot(grid[0, 1])
    speed, acceleration = (figure.add_subplot(grid[row, 1], sharex=angle) for row in (1, 2))
    pointing = [Course(r, rotation.rotate(r.orientations, drawing.AXES[axis])) for r in recordings]
    paths = [course.points[:: len(course.points) // _MOST_PATH_POINTS + 1] for course in pointing]
    sphere = drawing.Sphere(left, paths)
    left.set(title=f"Path of the {axis} axis (dot: start)", xlabel=sphere.caption)

    lines, averaged, top_speed = [], False, 0.0
    colours = itertools.cycle(drawing.COLOURS)
    for number, (recording, path) in enumerate(zip(recordings, paths, strict=True)):
        # The first is drawn widest, so that it shows under any that follow it closely.
        line = {"color": next(colours), "linewidth": 2.0 if number == 0 else 1.1}
        shift = (recording.stamps_ns[0] - origins_ns[number]) / 1e9
        sphere.trace(path, **line)
        sphere.trace(path[:1], marker="o", **line)
        angles = rotation.angle_between(recordings[0].orientations[0], recording.orientations)
        turned = Course(recording, np.degrees(angles)[:, None])
        lines += angle.plot(*drawing.thinned(turned.times + shift, turned.points[:, 0]), **line)
        course = Course.of_turning(recording)
        is_noisy = course.is_noisy()
        for panel, order in ((speed, SPEED), (acceleration, ACCELERATION)):
            motion = course.without_noise(order) if is_noisy else course.row_to_row(order)
            top_speed = max(top_speed, motion.peak if order == SPEED else 0.0)
            if motion.window:
                averaged, rough = True, course.row_to_row(order)
                faint = line | {"linewidth": 0.6, "alpha": 0.3, "zorder": 1.8}
                panel.plot(*drawing.thinned(rough.times + shift, rough.sizes), **faint)
            panel.plot(*drawing.thinned(motion.times + shift, motion.sizes), **line)

    drawing.style(angle, "angle from\nfirst pose (°)")
    drawing.style(speed, "angular speed\n(rad/s)")
    drawing.style(acceleration, "angular acceleration\n(rad/s²)")
    _draw_limit(speed, settings.max_angular_velocity, top_speed)
    lines += [_draw_limit(acceleration, settings.max_angular_acceleration, acceleration.dataLim.y1)]
    for panel in (angle, speed):
        panel.tick_params(labelbottom=False)
    acceleration.set_xlabel("time (s)" if shared_clock else "time from each recording's start (s)")
    figure.align_ylabels([angle, speed, acceleration])

    labels = [*map(drawing.plain, labels), _limits_label(settings)]
    if averaged:
        lines += acceleration.plot([], [], color="0.7", linewidth=0.6)
        labels += ["faint: row to row; solid: averaged"]
    key = figure.add_subplot(grid[2, 0])
    key.axis("off")
    key.legend(lines, labels, loc="center", frameon=False).set_in_layout(False)


def _draw_limit(panel: Any, limit: float, peak: float) -> Any:
    line = panel.axhline(limit, color="0.15", linestyle="--", linewidth=1)
    peak = max(limit, peak)
    if peak > _WIDEST_LINEAR_RANGE * limit:
        panel.set(yscale="log", ylim=(limit / 100, peak * 1.5))
    else:
        panel.set(ylim=(0, peak * 1.1))
    return line


def _limits_label(settings: Settings) -> str:
    speed, acceleration = settings.max_angular_velocity, settings.max_angular_acceleration
    return f"limits: {speed:g} rad/s, {acceleration:g} rad/s²"


def _cut(recording: Recording, origin_ns: int, start: float, end: float) -> Recording:
    seconds = (recording.stamps_ns - origin_ns) / 1e9
    part = recording.rows((seconds >= start) & (seconds <= end))
    if not len(part):
        raise RecordingError(f"a recording has no rows between {start:g} and {end:g} s")
    return part


def _names(sources: list[str]) -> list[str]:
    """The files' names, with their folders only where names alone would be the same."""
    parts = map(split_source, sources)
    short = [file.name + (f":{topic}" if topic else "") for file, topic in parts]
    return short if len(set(short)) == len(short) else sources
