"""The pose of one tf frame in another, composed along the recorded tree."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from .. import rotation
from .recording import Recording, RecordingError, Stamps
from .resampling import Resampler
from .tidy import tidy

Edge = tuple[str, str]  # Parent and child.

_MOST_LISTED = 20


def chain_frames(
    edges: dict[Edge, Recording], static: Collection[Edge], frames: Sequence[str] | None
) -> Recording:
    """The pose of frames[1] in frames[0]; with no frames given, of the only edge that moves.

    The stamps are those of the busiest edge on the way, wherever every other edge has a pose.
    """
    moving = [edge for edge in edges if edge not in static]
    if not frames and len(moving) != 1:
        raise RecordingError(f"choose a tf pair with --frames PARENT CHILD: {_listed(edges)}")
    parent, child = (frame.lstrip("/") for frame in frames or moving[0])
    steps = _route(edges, parent, child)
    tracks = {edge: tidy(edges[edge]) for edge, _ in steps}
    moving = [edge for edge in tracks if edge not in static]
    if not moving:
        raise RecordingError(f"nothing moves between {parent} and {child}: no tf, or only static")

    stamps = busiest = max((tracks[edge] for edge in moving), key=len).stamps_ns
    for edge in moving:
        stamps = Resampler(tracks[edge]).at(stamps).stamps_ns
    if not len(stamps):
        raise RecordingError(f"the transforms from {parent} to {child} have no time in common")

    orientations = np.tile([0.0, 0.0, 0.0, 1.0], (len(stamps), 1))
    positions = np.zeros((len(stamps), 3))
    repairs: Counter[str] = Counter()
    for edge, downwards in steps:
        link = _at(tracks[edge], stamps, edge in static)
        repairs.update({} if edge in static else tracks[edge].repairs)
        assert link.positions is not None  # A transform always has a translation.
        if downwards:
            positions += rotation.rotate(orientations, link.positions)
            orientations = rotation.multiply(orientations, link.orientations)
        else:
            orientations = rotation.multiply(orientations, rotation.conjugate(link.orientations))
            positions -= rotation.rotate(orientations, link.positions)
    repairs["rows dropped where a link of the chain has no pose"] = len(busiest) - len(stamps)
    chained = Recording(stamps, orientations, positions, parent_frame=parent, child_frame=child)
    return replace(chained, layout=f"tf {parent} -> {child}", repairs=dict(repairs))


def _at(track: Recording, stamps_ns: Stamps, static: bool) -> Recording:
    return track.rows(np.full(len(stamps_ns), -1)) if static else Resampler(track).at(stamps_ns)


def _route(edges: Collection[Edge], start: str, end: str) -> list[tuple[Edge, bool]]:
    """The edges from `start` to `end`, each with whether it is walked from parent to child."""
    links: dict[str, list[tuple[str, Edge, bool]]] = {}
    for edge in edges:
        links.setdefault(edge[0], []).append((edge[1], edge, True))
        links.setdefault(edge[1], []).append((edge[0], edge, False))
    routes: dict[str, list[tuple[Edge, bool]]] = {start: []}
    reached = [start]
    for frame in reached:
        for neighbour, edge, downwards in links.get(frame, []):
            if neighbour not in routes:
                routes[neighbour] = [*routes[frame], (edge, downwards)]
                reached.append(neighbour)
    if end not in routes:
        raise RecordingError(f"tf does not connect {start} to {end}; it has {_listed(edges)}")
    return routes[end]


def _listed(edges: Collection[Edge]) -> str:
    names = [f"{parent} -> {child}" for parent, child in sorted(edges)]
    return ", ".join(names[:_MOST_LISTED] + ["..."] * (len(names) > _MOST_LISTED))
