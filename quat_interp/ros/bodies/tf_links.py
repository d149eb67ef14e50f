"""Tracks the tf tree and the rate of each link, to tell when the latest transform is too old.

tf2 answers "the latest" with whatever it last heard, however long ago. Needs no ROS.
"""

from collections import deque
from itertools import pairwise
from statistics import median_low

from ..wire.targets import Target

# A link has stopped after this many of its own periods of silence, plus time for a late delivery.
TIMEOUT_PERIODS, LATE_NS = 3, 100_000_000
# How far a live link's stamps may be from the target's or from now. Also the timeout of a link
# that has been heard only once.
RECENT_NS = 2_000_000_000
# The timeout of a link of 7.5 Hz. A target waits for a faster link, and does not use its latest
# transform: either the next one comes soon and is exact, or the link has stopped.
FAST_LINK_TIMEOUT_NS = 500_000_000
_STAMPS_KEPT = 6  # The median of five intervals ignores two dropouts.


class NoTransform(LookupError):
    """tf cannot relate two frames, at least not yet."""


class StaleTransform(NoTransform):
    """tf could relate them once, but what it has is too old to steer by."""


class _Link:
    """What is known of one child frame's transform. `static` is the transform if it is fixed."""

    __slots__ = ("heard_ns", "parent", "stamps_ns", "static")

    def __init__(self, parent: bytes) -> None:
        self.parent = parent
        self.static: Target | None = None
        self.stamps_ns: deque[int] = deque(maxlen=_STAMPS_KEPT)
        self.heard_ns = 0

    @property
    def timeout_ns(self) -> int:
        intervals = [b - a for a, b in pairwise(self.stamps_ns) if b > a]
        return TIMEOUT_PERIODS * median_low(intervals) + LATE_NS if intervals else RECENT_NS


class TfLinks:
    """Times here are on the clock of the stamps."""

    def __init__(self) -> None:
        self._links: dict[bytes, _Link] = {}

    def record(self, child: bytes, transform: Target, now_ns: int, is_static: bool) -> None:
        child, parent = child.lstrip(b"/"), transform.frame.lstrip(b"/")
        link = self._links.get(child)
        if link is None or link.parent != parent:
            link = self._links[child] = _Link(parent)
        link.static = transform if is_static else None
        # A driver that repeats its last stamp has nothing new. A zero stamp cannot show that.
        stamps_ns = link.stamps_ns
        if not stamps_ns or transform.stamp_ns > stamps_ns[-1] or not stamps_ns[-1]:
            stamps_ns.append(transform.stamp_ns)
            link.heard_ns = now_ns

    def keep_only_static(self) -> list[tuple[bytes, Target]]:
        """Forget the moving links, and return the others: nobody will send those again."""
        self._links = {child: link for child, link in self._links.items() if link.static}
        return [(child, link.static) for child, link in self._links.items() if link.static]

    def passes_through(self, parent: str, frame: str, child: str) -> bool:
        """Whether the transform of `child` is a part of that from `parent` to `frame`."""
        return child.encode() in self._between(parent, frame)

    def is_static(self, parent: str, frame: str) -> bool:
        """Whether no moving link lies between the two."""
        return all(self._links[child].static for child in self._between(parent, frame))

    def check_newest(self, parent: str, frame: str, stamp_ns: int, now_ns: int) -> float:
        """Raise NoTransform unless tf's newest transform may serve for `stamp_ns` (0: now).

        Returns the seconds by which it lags, if that is more than its rate explains, or else 0.
        """
        lag_ns, is_due = 0, False
        for child in self._between(parent, frame):
            link, name = self._links[child], child.decode(errors="replace")
            if link.static:
                continue
            timeout_ns, newest_ns = link.timeout_ns, link.stamps_ns[-1]
            if (silence_ns := now_ns - link.heard_ns) > timeout_ns:
                raise StaleTransform(f"tf for {name!r} stopped {silence_ns * 1e-9:.1f} s ago")
            if not newest_ns:
                continue
            age_ns, lead_ns = now_ns - newest_ns, (stamp_ns or now_ns) - newest_ns
            behind_ns = min(age_ns, lead_ns, key=abs)
            if abs(behind_ns) > max(RECENT_NS, timeout_ns):
                raise StaleTransform(
                    f"tf for {name!r} is stamped {-age_ns * 1e-9:+.1f} s from this node's clock"
                )
            is_fast = timeout_ns <= FAST_LINK_TIMEOUT_NS and link.heard_ns - newest_ns < LATE_NS
            if stamp_ns and 0 < lead_ns < age_ns + LATE_NS and (is_fast or age_ns < LATE_NS):
                is_due = True
            elif behind_ns > timeout_ns:
                lag_ns = max(lag_ns, behind_ns)
        if is_due and not lag_ns:
            raise NoTransform("the transform for its stamp has not arrived yet")
        return lag_ns * 1e-9

    def _between(self, parent: str, frame: str) -> list[bytes]:
        """The child frames of the links that join the two; none if they are not joined."""
        up, down = self._to_root(frame.encode()), self._to_root(parent.encode())
        if up[-1] != down[-1]:
            return []
        return [name for name in up + down if (name in up) != (name in down)]

    def _to_root(self, frame: bytes) -> list[bytes]:
        chain = [frame]
        while (link := self._links.get(chain[-1])) and link.parent not in chain:
            chain.append(link.parent)
        return chain
