"""The pose of one tf frame in another, as tf2 would look it up."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import Any

import numpy as np

from ... import rotation
from ...messages import frame_name
from ..hints import Run
from ..recording import MISSING, BagChoiceError, Recording, RecordingError, Stamps, listed
from .links import Link, rows_of_run
from .messages import TRANSFORM, Track

# The frames whose links lead up from the first of a pair, and those that lead down to the second.
Route = tuple[tuple[str, ...], tuple[str, ...]]
Spans = dict[Route, tuple[list[int], list[int]]]  # When each route starts and stops being in force.

_POSE = ("stamps_ns", "orientations", "positions")


class FrameTree:
    """Every transform that a listener heard, kept by child frame as tf2 keeps them."""

    def __init__(self) -> None:
        self._tracks: dict[str, Track] = {}
        self._static: dict[str, bool] = {}
        self._arrivals: dict[str, array[int]] = {}
        self._replaced: Counter[str] = Counter()
        self._heard = 0

    def add(self, transforms: Iterable[Any], received_ns: int, static: bool) -> None:
        self._heard += 1
        for transform in transforms:
            child = frame_name(transform.child_frame_id)
            if not child or frame_name(transform.header.frame_id) in ("", child):
                continue
            if self._static.get(child) != static:  # tf2 then forgets what it had of the frame.
                self._replaced[child] += len(self._arrivals.get(child, ()))
                self._tracks[child], self._arrivals[child] = Track(TRANSFORM), array("q")
                self._static[child] = static
            self._tracks[child].add(transform, received_ns)
            self._arrivals[child].append(self._heard)

    def has(self, frames: Sequence[str]) -> bool:
        return {*map(frame_name, frames)} <= {frame for edge in self._edges() for frame in edge}

    def lookup(self, frames: Sequence[str] | None, run: Run) -> Recording:
        """The pose of frames[1] in frames[0]; with no frames given, of the only one that moves.

        The stamps are those of the busiest link on the way, wherever every other has a pose.
        """
        edges = listed(f"{parent} -> {child}" for parent, child in self._edges())
        moving = [edge for edge in self._edges() if not self._static[edge[1]]]
        if not frames and len(moving) != 1:
            raise BagChoiceError(f"choose a tf pair with --frames PARENT CHILD: {edges}")
        parent, child = map(frame_name, frames or moving[0])
        if unknown := next(filter(None, map(self._if_unknown, (parent, child))), None):
            raise RecordingError(f"{unknown}; it has {edges}")
        links = self._links(self._between(parent, child), run)
        spans = _spans_by_route(links, parent, child)
        if not spans:
            raise RecordingError(f"tf does not connect {parent} to {child}; it has {edges}")
        used = {frame for up, down in spans for frame in up + down}
        if all(links[frame].static for frame in used):
            raise RecordingError(f"nothing moves between {parent} and {child}: it is static tf")

        parts, repairs = [], Counter[str]()
        for route, (starts, stops) in spans.items():
            moving_links = [links[f] for f in route[0] + route[1] if not links[f].static]
            own = (_within(link.stamps_ns, starts, stops) for link in moving_links)
            stamps = max(own, key=len, default=np.empty(0, np.int64))
            parts.append(_compose(links, route, stamps))
            shared = stamps
            for link in moving_links:
                shared = shared[(link.stamps_ns[0] <= shared) & (shared <= link.stamps_ns[-1])]
            unshared = len(stamps) - len(shared)
            repairs["rows left out before a tf link begins or after it ends"] += unshared
            repairs["rows left out in a long tf dropout"] += len(shared) - len(parts[-1])
            silent = [links[f].in_dropout(parts[-1].stamps_ns) for f in route[0] + route[1]]
            repairs["rows interpolated across a tf dropout"] += np.any(silent, 0).sum()
        for frame in sorted(used):
            repairs.update({} if links[frame].static else links[frame].repairs)
            repairs["transforms replaced by a later static or moving one"] += self._replaced[frame]
        whole = replace(_joined(parts), parent_frame=parent, child_frame=child)
        if not len(whole):
            raise RecordingError(f"the transforms from {parent} to {child} have no time in common")
        lookup = partial(_look_up, links, spans)
        return replace(
            whole, layout=f"tf {parent} -> {child}", repairs=dict(repairs), lookup=lookup
        )

    def _if_unknown(self, frame: str) -> str:
        """If no transform names the frame, a phrase that says so, with any names like it."""
        known = sorted({each for edge in self._edges() for each in edge})
        if frame in known:
            return ""
        near = [each for each in known if frame and frame.lower() in each.lower()]
        near = near or get_close_matches(frame, known)
        return f"tf has no frame {frame}" + (f" (did you mean {listed(near)}?)" if near else "")

    def _edges(self) -> list[tuple[str, str]]:
        return sorted({edge for track in self._tracks.values() for edge in track.frames})

    def _between(self, parent: str, child: str) -> set[str]:
        """The frames whose links can be on the way. A fault elsewhere does not matter."""
        above: dict[str, set[str]] = {}
        for edge in self._edges():
            above.setdefault(edge[1], set()).add(edge[0])

        def ancestry(frame: str) -> list[str]:
            found = [frame]
            for each in found:
                found.extend(above.get(each, set()) - set(found))
            return found

        frames = {*ancestry(parent), *ancestry(child)}
        # Frames above the pair's common ancestor play no part, so drop them from the top down.
        while len(roots := [f for f in frames if not above.get(f, set()) & frames]) == 1:
            below = [f for f in frames if roots[0] in above.get(f, ())]
            if roots[0] in (parent, child) or len(below) != 1:
                break
            frames.remove(roots[0])
        return {frame for frame in frames if above.get(frame, set()) & frames}

    def _links(self, frames: set[str], run: Run) -> dict[str, Link]:
        raws = {frame: self._tracks[frame].recording() for frame in sorted(frames)}
        stamps = {frame: raw.stamps_ns for frame, raw in raws.items() if not self._static[frame]}
        arrivals = {frame: np.array(self._arrivals[frame]) for frame in stamps}
        chosen = rows_of_run(stamps, arrivals, run) if stamps else {}
        links = {}
        for frame, raw in raws.items():
            track, static = self._tracks[frame], self._static[frame]
            parents = np.array([parent for parent, _ in track.frames])[track.frames_of_rows]
            rows = np.array([-1]) if static else chosen[frame]
            if static:  # The last one heard holds at every time.
                assert raw.positions is not None
                poses = np.column_stack([raw.orientations, raw.positions, track.frames_of_rows])
                self._replaced[frame] += int((poses != poses[-1]).any(axis=1).sum())
                raw = replace(raw, stamps_ns=np.zeros(len(raw), np.int64))
            try:
                if len(rows):
                    merged: Run = "all" if run == "all" else None
                    links[frame] = Link(raw.rows(rows), parents[rows], static, merged)
            except RecordingError as error:
                raise RecordingError(f"in the transforms of {frame}, {error}") from None
        return links


def _spans_by_route(links: dict[str, Link], parent: str, child: str) -> Spans:
    """When each route from `parent` to `child` starts and stops being the one in force."""
    changes = sorted({int(ns) for link in links.values() for ns in link.parent_changes_ns})
    spans: Spans = {}
    for start, stop in zip([MISSING, *changes], [*changes, -MISSING - 1], strict=True):
        up, down = (_to_root(links, frame, start) for frame in (parent, child))
        if (meeting := next((frame for frame in up if frame in down), None)) is not None:
            route = tuple(up[: up.index(meeting)]), tuple(reversed(down[: down.index(meeting)]))
            starts, stops = spans.setdefault(route, ([], []))
            starts.append(start)
            stops.append(stop)
    return spans


def _to_root(links: dict[str, Link], frame: str, stamp_ns: int) -> list[str]:
    chain = [frame]
    while frame in links and (frame := links[frame].parent_at(stamp_ns)) not in chain:
        chain.append(frame)
    return chain


def _within(stamps: Stamps, starts: list[int], stops: list[int]) -> Stamps:
    span = np.searchsorted(starts, stamps, side="right") - 1
    return stamps[(span >= 0) & (stamps < np.array(stops)[span])]


def _look_up(links: dict[str, Link], spans: Spans, stamps: Stamps) -> Recording:
    """As tf2 does: each link is interpolated, and then they are composed."""
    return _joined([_compose(links, r, _within(stamps, *span)) for r, span in spans.items()])


def _joined(parts: list[Recording]) -> Recording:
    if len(parts) == 1:
        return parts[0]
    stamps, q, p = (np.concatenate([getattr(part, name) for part in parts]) for name in _POSE)
    return Recording(stamps, q, p).rows(np.argsort(stamps))


def _compose(links: dict[str, Link], route: Route, stamps: Stamps) -> Recording:
    """The poses along a route, at those of the stamps where each link has one."""
    up, down = route
    for frame in up + down:
        stamps = links[frame].covered(stamps)
    orientations = np.tile([0.0, 0.0, 0.0, 1.0], (len(stamps), 1))
    positions = np.zeros((len(stamps), 3))
    for frame in (up + down) if len(stamps) else ():
        turn, offset = links[frame].at(stamps)
        if frame in up:
            orientations = rotation.multiply(orientations, rotation.conjugate(turn))
            positions -= rotation.rotate(orientations, offset)
        elif not up and frame == down[0]:  # Nothing to compose it with yet.
            orientations, positions = turn, offset
        else:
            positions += rotation.rotate(orientations, offset)
            orientations = rotation.multiply(orientations, turn)
    return Recording(stamps, orientations, positions)
