"""Sorts the transforms on target_tf.

Those of a known body in its usual parent frame go to the batch as arrays. The others are queued by
name, and offered to their bodies one at a time.
"""

import time
from collections import Counter
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...motion import TargetRefused
from ..transport.polled import PolledSubscription
from ..transport.rclpy_internals import Delivery
from ..wire import decode
from ..wire.decode import MAX_TRANSFORMS
from ..wire.targets import Target, frame_name
from ..wire.transforms import Layout, Transforms, TransformsReader
from .body import BodyContext
from .pending import RowTargets
from .tf_body import TfBody

Array = Any
Decoded = Transforms | list[tuple[bytes, Target]]

_QUEUED_TARGETS, _QUEUED_WAYPOINTS = 2, 8  # For each body, between two ticks.
_LEAST_BULK_BYTES = 800  # About eight transforms. Fewer are quicker to read one by one.
_BY_NAME, _IGNORED = -1, -2


class _Route(NamedTuple):
    """For each transform of a layout: its body's row (or _BY_NAME or _IGNORED) and its name."""

    rows: Array
    names: list[str]


class TfIntake:
    """`queued` has the targets that each body is still to be offered, with their arrivals."""

    def __init__(
        self, context: BodyContext, bodies: dict[str, TfBody], gather: Callable[[RowTargets], None]
    ) -> None:
        self._context, self._bodies, self._gather = context, bodies, gather
        self.queued: dict[str, list[tuple[int, Target]]] = {}
        self.waiting_for_tf: set[TfBody] = set()
        self._reader = TransformsReader()
        self._names: dict[bytes, str] = {}
        self._routes: WeakKeyDictionary[Layout, _Route] = WeakKeyDictionary()

    @property
    def depth(self) -> int:
        return _QUEUED_WAYPOINTS if self._context.settings.mode == "timed" else _QUEUED_TARGETS

    def hear(self, source: PolledSubscription, messages: list[tuple[int, Delivery]]) -> None:
        """Sort the transforms in these (arrival, TFMessage). Of a flood, keep the newest."""
        depth, heard = self.depth, (time.monotonic(), source.topic, source.publishers)
        has_many_publishers = source.publishers > 1
        for arrival_ns, info, transforms in self._newest(messages):
            if isinstance(transforms, Transforms):
                rows, names = self._route(transforms.layout)
                if len(direct := np.flatnonzero(rows >= 0)):
                    stamps_ns, poses = transforms.stamps_ns[direct], transforms.poses[direct]
                    arrivals_ns = np.full(len(direct), arrival_ns)
                    self._gather(RowTargets(rows[direct], arrivals_ns, stamps_ns, poses))
                if has_many_publishers:
                    for index, (_, target) in zip(direct, transforms.targets(direct), strict=True):
                        self._bodies[names[index]].sources.note(*heard, info, target)
                transforms = transforms.targets(np.flatnonzero(rows == _BY_NAME))
            for child, target in transforms:
                name = self._names.get(child)
                if name is None:
                    name = self._admit(child)
                if name:
                    queue = self.queued.setdefault(name, [])
                    queue.append((arrival_ns, target))
                    del queue[:-depth]
                    if has_many_publishers and (body := self._bodies.get(name)):
                        body.sources.note(*heard, info, target)

    def reroute(self) -> None:
        """Call it when a body comes or goes, or its usual frame changes."""
        self._routes.clear()

    def forget_names(self) -> None:
        self._names.clear()
        self.reroute()

    def refuse_surplus(self, name: str) -> None:
        reason = f"max_bodies is {self._context.settings.max_bodies}"
        self._context.log.refuse("too_many_bodies", f"the new frame {name!r}", reason)

    def _newest(self, messages: list[tuple[int, Delivery]]) -> list[tuple[int, Any, Decoded]]:
        budget = 2 * self._context.settings.max_bodies
        limit, kept = max(budget, MAX_TRANSFORMS), []
        for arrival_ns, (data, info) in reversed(messages):
            read = decode.transforms if len(data) < _LEAST_BULK_BYTES else self._reader.read
            try:
                found: Decoded = read(data, limit)
            except TargetRefused as error:
                self._context.log.refuse(error.cause, "a message on target_tf", error)
                continue
            kept.append((arrival_ns, info, found))
            budget -= len(found.poses if isinstance(found, Transforms) else found)
            if budget <= 0:
                break
        return kept[::-1]

    def _route(self, layout: Layout) -> _Route:
        if (route := self._routes.get(layout)) is None:
            route = self._routes[layout] = self._plan_route(layout)
        if not (self.queued or self.waiting_for_tf):
            return route
        # A target must not pass an older one for its body.
        busy = [self._bodies[name].row for name in self.queued.keys() & self._bodies.keys()]
        busy += [body.row for body in self.waiting_for_tf]
        return route._replace(rows=np.where(np.isin(route.rows, busy), _BY_NAME, route.rows))

    def _plan_route(self, layout: Layout) -> _Route:
        known = [self._names.get(child) for child in layout.children]
        rows, counts = [], Counter(known)
        for name, parent in zip(known, layout.parents, strict=True):
            body = self._bodies.get(name or "")
            if body is not None and parent == body.usual_frame and counts[name] == 1:
                rows.append(body.row)
            else:
                rows.append(_IGNORED if name == "" else _BY_NAME)
        return _Route(np.array(rows), [name or "" for name in known])

    def _admit(self, child: bytes) -> str:
        """The name to smooth `child` under, or "" to ignore it."""
        settings = self._context.settings
        try:
            if not (name := frame_name(child)):
                raise TargetRefused("frame", "its child_frame_id is empty")
            if name + settings.body_suffix == settings.child_frame:
                raise TargetRefused(
                    "frame", f"{name!r} with body_suffix is the same as child_frame"
                )
        except TargetRefused as refusal:
            self._context.log.refuse(refusal.cause, "a transform on target_tf", refusal)
            return ""
        is_output = name == settings.child_frame or name.endswith(settings.body_suffix)
        patterns = settings.body_frames or ("*",)
        if is_output or not any(fnmatchcase(name, pattern) for pattern in patterns):
            name = ""
        elif name not in self._bodies and len(self.queued) >= 2 * settings.max_bodies:
            self.refuse_surplus(name)
            return ""
        if len(self._names) > 4 * settings.max_bodies + MAX_TRANSFORMS:
            self._names.clear()
        self._names[child] = name
        if self._routes:
            self.reroute()
        return name
