"""Drives a Smoother on made-up time, and measures its output as a robot would: by differencing."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from quat_interp import Smoother

IDENTITY = (0.0, 0.0, 0.0, 1.0)
ORIGIN = (0.0, 0.0, 0.0)
AT_HOME = {"start_orientation": IDENTITY, "start_position": ORIGIN}
SLACK = (1.001, 1.01, 1.05)
LIMIT_NAMES = ("velocity", "acceleration", "jerk")


def limits(angular=(), linear=()):
    kinds = {"angular": angular, "linear": linear}
    return {
        f"max_{kind}_{name}": value
        for kind, values in kinds.items()
        for name, value in zip(LIMIT_NAMES, values, strict=False)
    }


GENTLE = limits((1, 5, 50))


def ns(seconds):
    return round(seconds * 1e9)


def z(degrees):
    half = math.radians(degrees) / 2
    return (0.0, 0.0, math.sin(half), math.cos(half))


def turned(rotvec):
    return tuple(Rotation.from_rotvec(rotvec).as_quat())


def sway(t):
    """A smooth rotation vector on all three axes, well inside the default limits."""
    return np.array((0.3 * math.sin(2 * t), 0.2 * math.sin(3.1 * t + 1), 0.4 * math.cos(1.3 * t)))


def angle(a, b):
    return (Rotation.from_quat(a) * Rotation.from_quat(b).inv()).magnitude()


def target(time, orientation, position=None, stamp=None, **more):
    """An event: at `time`, in seconds, a target arrives."""
    stamp_ns = None if stamp is None else ns(stamp)
    return time, lambda s: s.set_target(ns(time), orientation, position, stamp_ns=stamp_ns, **more)


def along_x(time, x, **more):
    return target(time, IDENTITY, (x, 0, 0), **more)


def path(time, stamps, orientations, positions=None):
    return time, lambda s: s.set_path(ns(time), [ns(t) for t in stamps], orientations, positions)


def stream(motion, hz, until, start=0.0):
    """Targets from `motion(t)`, which gives a rotation vector."""
    times = start + np.arange(round((until - start) * hz) + 1) / hz
    return [target(t, turned(motion(t)), stamp=t) for t in times]


def run(events, until=None, *, hz=1000, ticks=None, smoother=None, settle=None, **settings):
    """Play `events` (time, action) against ticks at `hz`, or at the given times.

    With `settle` in place of `until`, it ends as soon as the output has settled after the last.
    """
    until = until or settle
    smoother = smoother or Smoother(**{"rate": hz} | settings)
    ticks = np.arange(round(until * hz) + 1) / hz if ticks is None else ticks
    pending = sorted(events, key=lambda event: event[0])[::-1]
    samples = []
    for tick_ns in map(ns, ticks):
        while pending and ns(pending[-1][0]) <= tick_ns:
            pending.pop()[1](smoother)
        samples.append(smoother.step(tick_ns))
        if settle and not pending and samples[-1].settled:
            break
    return Trace(smoother, [sample for sample in samples if sample is not None])


class Trace:
    def __init__(self, smoother, samples):
        self.smoother = smoother
        self.samples = samples
        self.times = np.array([sample.time_ns for sample in samples]) * 1e-9
        self.quats = np.array([sample.orientation for sample in samples])
        self.positions = np.array([sample.position or ORIGIN for sample in samples])
        self.settled = np.array([sample.settled for sample in samples])
        self.rotations = Rotation.from_quat(self.quats)
        self.turns = (self.rotations[1:] * self.rotations[:-1].inv()).as_rotvec()

    @property
    def yaw(self):
        """Degrees turned about z, unwrapped."""
        first = 2 * math.atan2(self.quats[0, 2], self.quats[0, 3])
        return np.degrees(first + np.r_[0, np.cumsum(self.turns[:, 2])])

    @property
    def arrival(self):
        """When the output settled for good."""
        assert self.settled[-1], "the output never settled"
        return self.times[np.flatnonzero(~np.r_[False, self.settled])[-1]]

    def index(self, time):
        return int(np.argmin(abs(self.times - time)))

    def between(self, start, end):
        return Trace(self.smoother, self.samples[self.index(start) : self.index(end) + 1])

    def rates(self, kind="angular"):
        """Velocity, acceleration and jerk by divided differences, which suit uneven ticks."""
        times = (np.array([s.time_ns for s in self.samples]) - self.samples[0].time_ns) * 1e-9
        change = self.turns if kind == "angular" else np.diff(self.positions, axis=0)
        found = []
        for order in (1, 2, 3):
            found.append(order * change / (times[order:] - times[:-order])[:, None])
            change = np.diff(found[-1], axis=0)
        return found

    def sizes(self, kind="angular"):
        return [np.linalg.norm(rate, axis=1) for rate in self.rates(kind)]

    def assert_sound(self):
        assert np.isfinite(self.positions).all()
        single = self.smoother.settings.precision == "float32"
        assert abs(np.linalg.norm(self.quats, axis=1) - 1).max() < (4e-7 if single else 1e-12)
        assert (np.sum(self.quats[1:] * self.quats[:-1], axis=1) > 0).all()

    def assert_within_limits(self, settings=None):
        self.assert_sound()
        settings = settings or self.smoother.settings
        for kind in ("angular", "linear"):
            for name, sizes, slack in zip(LIMIT_NAMES, self.sizes(kind), SLACK, strict=True):
                limit = getattr(settings, f"max_{kind}_{name}")
                worst = sizes.argmax()
                assert sizes[worst] <= limit * slack, (kind, name, self.times[worst], sizes[worst])
