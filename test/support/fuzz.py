"""Seeded random call sequences for a Smoother. A failing one shrinks to a few lines.

A script is plain data: settings and a list of calls. Poses are a rotation vector and a position.

    ("ticks", count)                  usual ticks
    ("gap", seconds)                  one late tick
    ("target", rotvec, position, lateness)      either pose part or the lateness may be None
    ("echo", metres)                  a target where the output is, nudged along the axis
    ("path", times from now, rotvecs, positions)
    ("twist", angular, linear)
    ("hold",), ("resume",), ("configure", changes)
    ("settle",)                       resume, and tick until the output must have arrived
"""

import math
from typing import NamedTuple

import numpy as np

from quat_interp.settings import SETTINGS

from .motion import LIMIT_NAMES

MODES = ("slerp", "predict", "timed")
TROUBLES = (
    *("jitter", "loss", "dropout", "repeats", "bunches", "orientations", "late poses"),
    *("stuck stamp", "wrong stamp", "clock step", "glitch"),
)
_NEEDED = {"rate", "start_orientation", "start_position", "workspace_min", "workspace_max"}
# On one axis, turns stay this far from the start, so that the short arc is along that axis.
WIDEST_TURN = 1.4


class Script(NamedTuple):
    settings: dict
    calls: list
    axes: tuple | None = None  # Of the turns and of the positions, if each keeps to one.

    def __str__(self):
        calls = "".join(f"    {call!r},\n" for call in self.calls)
        return f"Script({self.settings!r}, [\n{calls}], {self.axes!r})"


def _plain(numbers):
    return tuple(np.asarray(numbers, float).tolist())


class _Writer:
    def __init__(self, seed):
        self.random = random = np.random.default_rng(seed)
        self.axes = None
        if random.random() < 0.6:
            self.axes = tuple(_plain(v / np.linalg.norm(v)) for v in random.normal(size=(2, 3)))
        self.rate = self.pick(50, 100, 100, 250, 1000, 1000)
        self.settings = {
            "mode": MODES[seed % 3],
            "rate": self.rate,
            "limits": bool(random.random() < 0.8),
            "start_orientation": (0, 0, 0, 1),
            "start_position": (0, 0, 0),
        }
        if random.random() < 0.6:
            for kind in ("angular", "linear"):
                for name in LIMIT_NAMES:
                    self.settings |= self.limit(f"max_{kind}_{name}")
        for _ in range(self.pick(0, 0, 1, 3)):
            self.settings |= self.change()
        if self.axes is None and random.random() < 0.2:
            self.settings["keep_level"] = True
        extra = self.pick(*[""] * 6, "workspace", "workspace", "relative", "reject_outliers")
        if extra == "workspace":
            low, high = np.round(random.uniform(0, 0.4, (2, 3)) ** 2, 3)
            self.settings |= {"workspace_min": _plain(-low), "workspace_max": _plain(high)}
        elif extra:
            self.settings[extra] = True
        if extra == "relative":
            self.settings["position_scale"] = (1, 0.4, 2)[seed // 3 % 3]
        if seed % 10 == 7:
            self.settings["stop_when_stale"] = True
        self.pose = np.zeros((2, 3))
        self.calls = []
        self.owed = 0.0

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def scale(self, least, most):
        return math.exp(self.random.uniform(math.log(least), math.log(most)))

    def limit(self, name):
        return {name: float(f"{SETTINGS[name].default * self.scale(0.15, 15):.3g}")}

    def change(self):
        choices = {
            "duration": (0, 0.05, 0.7),
            "easing": ("linear", "smoothstep", "min_jerk"),
            "delay": (None, 0, 0.03, 0.15, 0.6),
            "timeout": (0.1, 0.5, 1),
            "nlerp_threshold": (None, 0.5),
            "path_speed": (1, 0.3, 2),
            "path_blend": (0, 0.3),
            "smoothness": (1, 0, 3),
        }
        name = self.pick(*choices)
        return {name: self.pick(*choices[name])}

    def heading(self, size):
        if self.axes is None:
            return self.random.normal(0, size, (2, 3)) * ((1,), (0.4,))
        return self.random.normal(0, size, (2, 1)) * ((1,), (0.4,)) * self.axes

    def moved(self, step):
        self.pose = self.pose + step
        if self.axes is not None and (turn := np.linalg.norm(self.pose[0])) > WIDEST_TURN:
            self.pose[0] *= WIDEST_TURN / turn
        return _plain(self.pose[0]), _plain(self.pose[1])

    def wait(self, seconds):
        self.owed += seconds * self.rate
        if count := int(self.owed):
            self.calls.append(("ticks", count))
            self.owed -= count

    def course(self, count, gap):
        """Poses that sway, run steadily, creep and step, jitter, or stop dead."""
        kind = self.pick("sway", "steady", "step", "noise", "stop")
        stride, bend = (
            self.heading(gap * self.pick(1, self.scale(0.01, 3))),
            self.heading(gap * gap * 3),
        )
        turn_at = self.random.integers(count)
        for index in range(count):
            step = stride
            if kind == "sway":
                stride = stride + bend * math.sin(3 * index * gap + turn_at)
            elif kind == "step":
                step = self.heading(0.15) if index == turn_at else 0.01 * stride
            elif kind == "noise":
                step = stride * (turn_at % 2) + self.heading(self.scale(1e-4, 1e-2))
            elif kind == "stop" and index > turn_at:
                step = 0 * stride
            yield self.moved(step)

    def goal(self):
        rotvec, position = self.moved(self.heading(self.pick(1, self.scale(1e-4, 1))))
        self.calls.append(("target", rotvec, self.pick(position, position, position, None), None))

    def stream(self):
        gap, count = self.scale(0.003, 0.35), int(self.scale(3, 60))
        usual, odd_one = self.pick(None, None, 0.0, 0.0, 0.03, 100.0), self.random.integers(count)
        trouble = self.pick("", "", "", *TROUBLES)
        for index, (rotvec, position) in enumerate(self.course(count, gap)):
            late = self.random.uniform(0, 0.5 * gap) if trouble == "jitter" else 0.0
            lateness = None if usual is None else usual + late
            if trouble == "orientations" and index % 3:
                position = None
            elif trouble == "late poses":
                position, lateness = (None, 0.0) if index % 3 else (position, 2 * gap)
            elif trouble == "stuck stamp":
                lateness = index * gap
            elif trouble == "wrong stamp":
                lateness = self.pick(-0.08, 0.3) * (index == odd_one)
            elif trouble == "clock step":
                lateness = 0.9 * (index >= odd_one)
            elif trouble == "glitch" and 0 <= index - odd_one < 4:
                rotvec = position = (0.0, 0.0, 0.0)
            is_lost = trouble == "loss" and self.random.random() < 0.3
            is_lost = is_lost or (trouble == "dropout" and 0 <= (index - odd_one) * gap < 0.4)
            copies = self.pick(1, 2, 3) if trouble == "repeats" else 1
            self.wait(late)
            for _ in range(copies):
                self.calls += [("target", rotvec, position, lateness)] * (not is_lost)
                self.wait((gap - late) / copies * (3 * (index % 3 == 2)) ** (trouble == "bunches"))

    def jog(self):
        gap = self.scale(0.005, 0.2)
        for _ in range(self.pick(1, 2)):
            twist = ("twist", *map(_plain, self.heading(self.scale(0.05, 4))))
            for _ in range(int(self.scale(1, 30))):
                self.calls.append(twist)
                self.wait(gap)

    def path(self):
        gap, count = self.scale(0.005, 0.6), int(self.scale(1, 40))
        times = self.pick(-0.2, 0.0, gap, gap, 0.5) + gap * np.arange(count)
        rotvecs, positions = zip(*self.course(count, gap), strict=True)
        positions = self.pick(positions, positions, positions, None)
        self.calls.append(("path", _plain(times), rotvecs, positions))
        self.wait(min(self.random.uniform(0, 1.2) * gap * count, 3))

    def write(self):
        live_limits = self.random.random() < 0.25
        for _ in range(self.random.integers(3, 14)):
            what = self.pick(
                *["goal", "stream"] * 3, *["echo", "path", "gap"] * 2, "hold", "change", "settle"
            )
            if self.axes is None and self.random.random() < 0.15:
                self.jog()
            elif what in ("goal", "stream", "path"):
                getattr(self, what)()
            elif what == "echo":
                for _ in range(self.pick(1, 1, 8)):
                    self.calls.append(("echo", self.pick(0.0, 1e-4, -1e-3)))
                    self.wait(0.02)
            elif what == "gap":
                for _ in range(self.pick(1, 1, 4)):
                    self.calls.append(("gap", round(self.scale(0.003, 0.6), 4)))
            elif what == "hold":
                self.calls.append(("hold",))
                self.pick(self.goal, self.stream, self.path, lambda: None)()
                self.wait(self.scale(0.01, 1.5))
                self.calls.append(("resume",))
            elif what == "change":
                change = self.pick(self.change(), {"mode": self.pick(*MODES)})
                if live_limits:
                    kind = self.pick("angular", "linear")
                    change = self.limit(f"max_{kind}_{self.pick(*LIMIT_NAMES)}")
                self.calls.append(("configure", change))
            else:
                self.calls.append(("settle",))
            self.wait(self.pick(0, 1, 1) * self.scale(0.02, 0.8))
        return Script(self.settings, [*self.calls, ("settle",)], self.axes)


def script(seed):
    return _Writer(seed).write()


def lone_path(seed):
    """Random limits and one random path: the settings, and the path call's three parts."""
    writer = _Writer(seed)
    writer.path()
    kept = {key: v for key, v in writer.settings.items() if key.startswith(("max_", "start_"))}
    return kept, writer.calls[0][1:]


def shrink(failing, fails):
    """A script that still `fails`, with no call or setting that it could do without."""
    size = max(len(failing.calls) // 2, 1)
    while size:
        start = 0
        while start < len(failing.calls):
            calls = failing.calls[:start] + failing.calls[start + size :]
            if fails(shorter := failing._replace(calls=calls)):
                failing = shorter
            else:
                start += size
        size //= 2
        calls = []
        for call in failing.calls:
            if calls and call[0] == calls[-1][0] == "ticks":
                call = ("ticks", calls.pop()[1] + call[1])
            calls.append(call)
        failing = failing._replace(calls=calls)
    for name in set(failing.settings) - _NEEDED:
        settings = {key: value for key, value in failing.settings.items() if key != name}
        if fails(plainer := failing._replace(settings=settings)):
            failing = plainer
    return failing
