"""`quat-interp compare`: six ways from one orientation to another, and why slerp is the one."""

import argparse
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import rotation
from ..recordings import RecordingError
from ..recordings.recording import Floats
from . import drawing

_FRACTIONS = np.linspace(0, 1, 401)
_DOT_EVERY = 50


@dataclass(frozen=True)
class Method:
    """One interpolation over one second, as the matrices it would apply to a body."""

    matrices: Floats

    @property
    def distances(self) -> Floats:
        """Frobenius distance of each matrix from the nearest rotation."""
        return np.linalg.norm(self.matrices - self._nearest_rotations(), axis=(1, 2))

    @property
    def speeds(self) -> Floats:
        """How fast that nearest rotation turns, in rad/s."""
        turns = self.orientations
        return rotation.angle_between(turns[:-1], turns[1:]) / np.diff(_FRACTIONS)

    @property
    def orientations(self) -> Floats:
        return rotation.from_matrix(self._nearest_rotations())

    def _nearest_rotations(self) -> Floats:
        left, _, right = np.linalg.svd(self.matrices)
        left[:, :, 2] *= np.sign(np.linalg.det(left @ right))[:, None]
        return left @ right


def add_arguments(parser: argparse.ArgumentParser) -> None:
    drawing.add_picture_arguments(parser)
    for flag, default in (("--start", (-90, 90, 0)), ("--end", (0, 0, 90))):
        parser.add_argument(
            flag,
            nargs=3,
            type=float,
            default=default,
            metavar=("YAW", "PITCH", "ROLL"),
            help=f"ZYX Euler angles in degrees (default {' '.join(map(str, default))})",
        )


def run(args: argparse.Namespace) -> int:
    if not np.all(np.abs([args.start, args.end]) <= 3600):
        raise RecordingError("--start and --end must be angles from -3600 to 3600 degrees")
    figure = drawing.new_figure(args.output, height=5.6)
    _draw(figure, interpolate(np.radians(args.start), np.radians(args.end)), args.axis)
    start, end = (", ".join(f"{a:g}°" for a in angles) for angles in (args.start, args.end))
    figure.suptitle(f"From ZYX ({start}) to ({end}) in one second. Dashed: slerp.")
    drawing.save(figure, args.output)
    return 0


def interpolate(start_zyx: Floats, end_zyx: Floats) -> dict[str, Method]:
    """Every method between two sets of Euler angles in radians, by its title."""

    def straight(first: Floats, last: Floats) -> Floats:
        return first + np.multiply.outer(_FRACTIONS, last - first)

    ends = rotation.make_continuous(rotation.from_euler(np.array([start_zyx, end_zyx]), "ZYX"))
    nlerp = rotation.to_matrix(rotation.nlerp(ends[0], ends[1], _FRACTIONS))
    matrices = {
        "matrix elements": straight(*rotation.to_matrix(ends)),
        "Euler angles": rotation.to_matrix(
            rotation.from_euler(straight(start_zyx, end_zyx), "ZYX")
        ),
        "rotation vector": rotation.to_matrix(
            rotation.from_rotvec(straight(*rotation.to_rotvec(ends)))
        ),
        # q v q* with q off the unit sphere scales by its squared length.
        "lerp": nlerp * (rotation.norm(straight(*ends)) ** 2)[:, None, None],
        "nlerp": nlerp,
        "slerp": rotation.to_matrix(rotation.slerp(ends[0], ends[1], _FRACTIONS)),
    }
    return {title: Method(each) for title, each in matrices.items()}


def _draw(figure: Any, methods: dict[str, Method], axis: str) -> None:
    panels = figure.subplots(
        3, len(methods), sharey="row", gridspec_kw={"height_ratios": (5, 4, 4)}
    )
    slerp, body_axis = methods["slerp"], np.array(drawing.AXES[axis])
    reference = {"color": "0.3", "linestyle": "--", "linewidth": 1, "zorder": 3}
    # Seen from one side, a path that cuts through the sphere parts from the arc over it.
    arc = slerp.matrices @ body_axis
    side = np.cross(arc[0], arc[len(arc) // 2])
    side *= np.copysign(1.3, side @ (methods["Euler angles"].matrices @ body_axis).mean(axis=0))
    viewpoint = arc.mean(axis=0) + side
    midpoints = (_FRACTIONS[1:] + _FRACTIONS[:-1]) / 2
    for (title, method), (globe, speed, distance) in zip(methods.items(), panels.T, strict=True):
        line = {"color": drawing.COLOURS[0 if method is slerp else 1], "linewidth": 2}
        sphere = drawing.Sphere(globe, [viewpoint[None]], zoom=False)
        sphere.trace(arc, **reference)
        sphere.trace(method.matrices @ body_axis, marker="o", ms=3.5, markevery=_DOT_EVERY, **line)
        globe.set_title(title, fontweight="bold", fontsize=11)
        error = np.degrees(rotation.angle_between(method.orientations, slerp.orientations).max())
        globe.set_xlabel("the shortest arc" if method is slerp else f"up to {error:.1f}° off")
        speed.plot(midpoints, slerp.speeds, **reference)
        speed.plot(midpoints, method.speeds, **line)
        distance.plot(_FRACTIONS, method.distances, **line)
        for panel in (speed, distance):
            drawing.style(panel, "")
            panel.set(xlim=(0, 1), xticks=(0, 0.5, 1), xticklabels=("0", "0.5", "1"))
        distance.set_xlabel("time (s)")

    # Matrix elements leap at half a turn, which must not flatten every other line.
    speeds = np.array([method.speeds for method in methods.values()])
    top = min(speeds.max(), max(speeds[1:].max(), 3 * slerp.speeds.max()))
    low = min(speeds.min(), 0.9 * top)
    panels[1, 0].set_ylim(low - 0.1 * (top - low), top + 0.1 * (top - low) + 1e-6)
    furthest = max(0.01, *(method.distances.max() for method in methods.values()))
    panels[2, 0].set_ylim(-0.06 * furthest, 1.1 * furthest)
    panels[0, 0].set_ylabel(f"path of the {axis} axis\n(a dot every 1/8 s)")
    panels[1, 0].locator_params(axis="y", nbins=5)
    panels[1, 0].set_ylabel("angular speed\n(rad/s)")
    panels[2, 0].set_ylabel("distance from a\nrotation (Frobenius)")
    figure.align_ylabels(panels[:, 0])
