"""What the pictures share: the figure, the sphere, thinning long lines, and saving."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

from ..recordings import RecordingError
from ..recordings.recording import Floats, missing_extra
from ..recordings.writing import staged

AXES = {"x": (1.0, 0.0, 0.0), "y": (0.0, 1.0, 0.0), "z": (0.0, 0.0, 1.0)}
# Okabe and Ito's palette, which stays distinct to colour-blind readers.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")

_SUFFIXES = (".png", ".svg", ".pdf", ".jpg")
_MOST_POINTS = 8000  # Several to a pixel.


def add_picture_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="PNG", help="or .svg, .pdf or .jpg"
    )
    parser.add_argument(
        "--axis", choices=AXES, default="x", help="the body axis traced on the sphere (default x)"
    )


def new_figure(output: Path, height: float) -> Any:
    """A figure that needs no display. Fails before any work if it could not be made or saved."""
    if output.suffix.lower() not in _SUFFIXES:
        raise RecordingError(f"no picture format for {output}: use {', '.join(_SUFFIXES)}")
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise missing_extra("matplotlib", "plot", "pictures") from None
    return Figure(figsize=(10, height), dpi=130, constrained_layout=True)


def save(figure: Any, output: Path) -> None:
    with staged(output) as draft:
        figure.savefig(draft)


def style(panel: Any, label: str) -> None:
    panel.set_ylabel(label)
    panel.grid(color="0.9")
    panel.margins(x=0)
    panel.spines[["top", "right"]].set_visible(False)


def plain(text: str) -> str:
    """Keep a file's name from being read as a formula, or as a label to hide."""
    return " " * text.startswith("_") + text.replace("$", r"\$")


def thinned(times: Floats, values: Floats) -> tuple[Floats, Floats]:
    """A long line cut down to each stretch's lowest and highest point, so that no spike is lost."""
    stretch = len(values) // (_MOST_POINTS // 2)
    if stretch < 3:
        return times, values
    rows = np.pad(values, (0, -len(values) % stretch), mode="edge").reshape(-1, stretch)
    missing = np.isnan(rows)
    lowest = np.where(missing, np.inf, rows).argmin(axis=1)
    highest = np.where(missing, -np.inf, rows).argmax(axis=1)
    picks = np.column_stack([lowest, highest, missing.argmax(axis=1)])
    kept = np.unique(picks + stretch * np.arange(len(rows))[:, None]).clip(max=len(values) - 1)
    return times[kept], values[kept]


class Sphere:
    """The unit sphere, seen from above the middle of some paths and zoomed to them."""

    def __init__(self, panel: Any, paths: list[Floats], zoom: bool = True) -> None:
        self._panel = panel
        middle = np.mean([np.nanmean(path, axis=0) for path in paths], axis=0)
        if np.linalg.norm(middle) < 0.5:  # They go all round, which shows best from higher up.
            middle[2] = 0.5 * np.hypot(*middle[:2])
        yaw = np.arctan2(middle[1], middle[0])
        pitch = np.arctan2(middle[2], np.hypot(*middle[:2]))
        towards, right = _direction(yaw, pitch), _direction(yaw + np.pi / 2, 0.0)
        self._view = np.column_stack([right, np.cross(towards, right), towards])
        seen = np.vstack(paths) @ self._view
        reach = max(1.3 * np.nanmax(np.abs(seen[:, :2])), 0.03)
        if not zoom or reach > 0.8 or np.nanmin(seen[:, 2]) < 0:
            reach = 1.12
        step = 30 if reach > 1 else 10 if reach > 0.25 else 2
        self._draw_grid(step)
        panel.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal", xticks=[], yticks=[])
        panel.set_frame_on(reach < 1)
        self.caption = f"grid every {step}°" + ("; faint on the far side" if reach > 1 else "")

    def trace(self, path: Floats, **line: Any) -> None:
        """Draw a path, faint where it is behind the sphere."""
        across, up, near = (path @ self._view).T
        self._panel.plot(across, np.where(near >= -0.02, up, np.nan), **line)
        self._panel.plot(across, np.where(near <= 0.02, up, np.nan), **line | {"alpha": 0.25})

    def _label(self, point: Floats, text: str) -> None:
        """Mark a point and name it on its outer side, away from the paths in the middle."""
        self.trace(point[None], marker="+", color="0.45")
        spot = (point @ self._view)[:2]
        away = np.arctan2(spot[1], spot[0])
        offset = {"xytext": (11 * np.cos(away), 10 * np.sin(away)), "textcoords": "offset points"}
        self._panel.annotate(text, spot, ha="center", va="center", color="0.4", size=9, **offset)

    def _draw_grid(self, step: int) -> None:
        around = np.radians(np.arange(0, 360.5, 0.5))
        self._panel.plot(np.cos(around), np.sin(around), color="0.6", linewidth=0.8)
        meridians = [_direction(yaw, around) for yaw in np.radians(np.arange(0, 180, step))]
        parallels = [_direction(around, up) for up in np.radians(np.arange(-90, 90, step))]
        across, up, near = (np.array(meridians + parallels) @ self._view).T
        self._panel.plot(across, np.where(near >= 0, up, np.nan), color="0.87", linewidth=0.6)
        for name, unit in AXES.items():
            for sign, point in (("+", np.array(unit)), ("−", -np.array(unit))):
                if point @ self._view[:, 2] > 0.01:
                    self._label(point, sign + name)


def _direction(yaw: Any, pitch: Any) -> Floats:
    parts = np.cos(pitch) * np.cos(yaw), np.cos(pitch) * np.sin(yaw), np.sin(pitch)
    return np.stack(np.broadcast_arrays(*parts), axis=-1)
