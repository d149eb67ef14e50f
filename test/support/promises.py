"""The four promises of docs/guarantees.md as oracles. They see only calls and output poses."""

import math
from contextlib import suppress
from itertools import count, pairwise

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from quat_interp import Smoother, TargetRefused
from quat_interp.rotation import floats

from .motion import IDENTITY, LIMIT_NAMES, ORIGIN, SLACK, ns

KINDS = ("angular", "linear")
INSIDE = (math.radians(0.1), 1e-3)
ON_CURVE = (math.radians(0.2), 1e-3)
ARRIVAL_FACTOR = 1.5
STEP_SECONDS, STEP_TICKS, STALL_SECONDS = 0.02, 3, 0.1


class BrokenPromise(AssertionError):
    def __init__(self, promise, detail):
        super().__init__(f"{promise}: {detail}")
        self.promise = promise


def keep(promise, is_kept, detail):
    if not is_kept:
        raise BrokenPromise(promise, detail)


def limits_of(settings):
    """Speed, acceleration and jerk, for each kind."""
    return np.array([[getattr(settings, f"max_{k}_{n}") for n in LIMIT_NAMES] for k in KINDS])


def braking_time(speed, limits):
    _, acceleration, jerk = limits
    ramp = min(acceleration / jerk, math.sqrt(speed / jerk))
    return speed / (jerk * ramp) + ramp if speed else 0.0


def move_time(distance, limits):
    """The time-optimal move from rest to rest, by bisection on its top speed."""
    slow, fast = 0.0, limits[0]
    for _ in range(50):
        speed = 0.5 * (slow + fast)
        slow, fast = (
            (speed, fast) if speed * braking_time(speed, limits) < distance else (slow, speed)
        )
    return distance / fast + braking_time(fast, limits)


def distances(a, b):
    return floats.angle_between(a[0], b[0]), math.dist(a[1], b[1])


def steps_of(quats, positions):
    rotations = Rotation.from_quat(quats)
    return (rotations[1:] * rotations[:-1].inv()).as_rotvec(), np.diff(positions, axis=0)


def longest_step(rate):
    return max(STEP_SECONDS, STEP_TICKS / rate)


def check_limits(times, steps, limits, rate):
    """`limits` has those in force at each sample. A long gap has its own promise."""
    spans = np.diff(times)
    for kind, change, allowed in zip(KINDS, steps, limits.transpose(1, 2, 0), strict=True):
        is_whole = spans <= longest_step(rate) + 1e-9
        for order, name in enumerate(LIMIT_NAMES, 1):
            rates = order * change / (times[order:] - times[:-order])[:, None]
            bound = np.maximum(allowed[order - 1][order:], allowed[order - 1][:-order])
            shares = np.r_[0, np.linalg.norm(rates, axis=1) * is_whole / bound]
            detail = f"{kind} {name} is {shares.max():.4g} of it at {times[shares.argmax()]:.4f} s"
            keep("limits", shares.max() <= SLACK[order - 1], detail)
            change, is_whole = np.diff(rates, axis=0), is_whole[1:] & is_whole[:-1]


def check_no_step(times, steps, limits, rate):
    reach = longest_step(rate)
    spans = np.r_[np.diff(times), 0]
    for kind, step, (speed, _, jerk) in zip(KINDS, steps, limits.transpose(1, 2, 0), strict=True):
        sizes = np.r_[np.linalg.norm(step, axis=1), 0]
        shares = sizes / (np.maximum(speed, np.r_[speed[1:], 0]) * reach)
        detail = f"{kind} step of {sizes[shares.argmax()]:.4g} at {times[shares.argmax()]:.4f} s"
        keep("no step", shares.max() <= SLACK[0], detail)
        stalls = spans > max(STALL_SECONDS, reach) + 1e-9
        from_rest = sizes[stalls] <= SLACK[2] * jerk[stalls] * reach**3 / 6
        keep("no step", from_rest.all(), f"{kind} motion did not resume from rest after a stall")


def check_inside(kind, along, lowest, highest, lead=0.0):
    """`along` is the output on its one axis; the others give the range at each sample."""
    beyond = np.maximum(along - highest, lowest - along) - lead
    detail = f"{kind} output is {beyond.max():.4g} outside at sample {beyond.argmax()}"
    keep("stays inside", beyond.max() <= INSIDE[KINDS.index(kind)], detail)


def check_on_curve(quats, positions, curve_quats, curve_positions):
    """Each pose is near one place on the curve, in position and orientation at once."""

    def scaled(q, p):  # Two unit quaternions are half their turn apart.
        return np.c_[2 * q / ON_CURVE[0], p / ON_CURVE[1]]

    poses, curve = scaled(quats, positions), scaled(curve_quats, curve_positions)
    nearest = cKDTree(curve).query(poses, k=4)[1]
    starts = np.clip(np.c_[nearest - 1, nearest], 0, len(curve) - 2)
    chords, offsets = curve[starts + 1] - curve[starts], poses[:, None] - curve[starts]
    shares = np.clip(np.sum(offsets * chords, -1) / (np.sum(chords**2, -1) + 1e-300), 0, 1)
    off = offsets - shares[..., None] * chords
    off = np.maximum(*(np.linalg.norm(part, axis=-1) for part in np.split(off, [4], -1))).min(
        axis=1
    )
    keep("on the path", off.max() <= 1, f"{off.max():.3g} tolerances off at sample {off.argmax()}")
    return off.max()


def greatest_lead(stride, gap, timeout, limits):
    """The documented bound on how far `predict` passes its newest target."""
    speed = min(2 * stride / max(gap, 0.004), limits[0])
    return speed * (0.15 + timeout + braking_time(speed, limits))


def levelled(q):
    smoother = Smoother(keep_level=True)
    smoother.set_target(0, q)
    return smoother.step(0).orientation


class Play:
    """Plays a script, and raises BrokenPromise if the output breaks one."""

    def __init__(self, script, engine=Smoother):
        self.script, self.smoother = script, engine(**script.settings)
        self.rate = self.smoother.settings.rate
        self.now_ns, self.samples = ns(1000), []
        # For each channel, where it may end. A target with an older stamp may or may not be the
        # newest. The list is empty where no call says.
        self.goals, self.newest_stamp_ns, self.is_free = [[IDENTITY], [ORIGIN]], 0, False
        self.changes = [(0, limits_of(self.smoother.settings))]
        self.given = [(0, 0.0, 0.0)]  # Sample number, and each target's place on the axes.
        self.holds, self.held_since = [], None
        self.is_ranged = script.axes and not {"relative", "workspace_min"} & set(script.settings)
        self.path_seconds, self.path_legs = 0.0, []
        self.lead, self.newest = np.zeros(2), [None, None]
        self.longest_lag, self.longest_timeout, self.slowest_path = 0.0, 0.0, 1.0
        # A gripper takes the tick off its fast path, so only the slower loops have one.
        self.grips, self.last_grip = count(1) if self.rate <= 100 else None, None
        self.configure({})
        self.ticks(20)
        for name, *arguments in script.calls:
            getattr(self, name)(*arguments)
        self.resume()
        self.judge()

    def ticks(self, number, gap=None):
        gap_ns, step = ns(gap or 1 / self.rate), self.smoother.step
        times_ns = range(self.now_ns + gap_ns, self.now_ns + number * gap_ns + 1, gap_ns)
        for time_ns in times_ns:  # With no command, a robot stays where it is.
            self.samples.append(step(time_ns) or self.samples[-1]._replace(time_ns=time_ns))
        self.now_ns += number * gap_ns

    def gap(self, seconds):
        self.ticks(1, seconds)

    def target(self, rotvec, position, lateness):
        self._send(floats.from_rotvec(rotvec), position, lateness)

    def echo(self, nudge):
        last = self.samples[-1]
        axis = self.script.axes[1] if self.script.axes else (1, 0, 0)
        self._send(last.orientation, tuple(last.position + nudge * np.array(axis)), None)

    def path(self, times, rotvecs, positions):
        quats = [floats.from_rotvec(rotvec) for rotvec in rotvecs]
        with suppress(TargetRefused):
            grips = self.grips and [self._grip() for _ in times]
            stamps_ns = [self.now_ns + ns(t) for t in times]
            self.smoother.set_path(self.now_ns, stamps_ns, quats, positions, grippers=grips)
            self.last_grip = grips and grips[-1]
            poses = list(zip(quats, positions or [None] * len(quats), strict=True))
            for pose in poses:
                self._note(*pose)
            self.is_free = True
            self.path_seconds += max(times[-1], 0) - min(times[0], 0)
            self.path_legs += [(q, p or ORIGIN) for q, p in [self._pose(), *poses]]

    def twist(self, angular, linear):
        self.smoother.set_twist(self.now_ns, angular, linear)
        self.goals, self.is_free, self.is_ranged = [[], []], True, False
        self.last_grip = None

    def hold(self):
        self.smoother.hold()
        self.held_since = self.held_since or len(self.samples)

    def resume(self):
        self.smoother.resume()
        if self.held_since:
            self.holds.append((self.held_since, len(self.samples)))
        self.held_since = None

    def configure(self, changes):
        self.smoother.configure(**changes)
        settings = self.smoother.settings
        if (limits_of(settings) != self.changes[-1][1]).any():
            self.changes.append((len(self.samples), limits_of(settings)))
        self.longest_timeout = max(self.longest_timeout, settings.timeout)
        self.longest_lag = max(self.longest_lag, settings.duration + (settings.delay or 0))
        self.slowest_path = min(self.slowest_path, settings.path_speed)

    def settle(self):
        self.resume()
        self.ticks(1)
        limits = np.min([limits for _, limits in self.changes], axis=0)
        if self.smoother.settings.keep_level:  # Its way round is longer, and its limits lower.
            limits[0] /= 3
        if self.smoother.settings.workspace_min:  # Near a wall it brakes with less.
            limits[1, 1:] *= 0.4
        automatic_delay = self.smoother.status().delay
        lag = self.longest_timeout + self.longest_lag + automatic_delay
        # A path may have to stop at each waypoint, and its moves are smooth, not time-optimal.
        lag += self.path_seconds / self.slowest_path
        for a, b in pairwise(self.path_legs):
            lag += 2 * ARRIVAL_FACTOR * max(map(move_time, distances(a, b), limits))
        self._tick_until_settled(lag)
        if not any(self.goals) or self.smoother.settings.relative:
            self._tick_until_settled(60)  # Where it is to end is unknown, but not that it must.
        last = self.samples[-1]
        speeds = map(np.linalg.norm, (last.angular_velocity, last.linear_velocity))
        needed = 0.0
        for speed, distance, own in zip(speeds, self._distances_to_goals(max), limits, strict=True):
            braking = braking_time(speed, own)
            needed = max(needed, braking + move_time(distance + 0.5 * speed * braking, own))
        self._tick_until_settled(ARRIVAL_FACTOR * needed)
        keep("arrives", self.samples[-1].settled, f"not settled at sample {len(self.samples)}")
        off = self._distances_to_goals(min)
        keep("arrives", max(off) < 1e-7, f"settled {off} from the last target")
        if self.last_grip and not self.smoother.settings.relative:
            grip = self.samples[-1].gripper
            keep("arrives", grip == self.last_grip, f"the gripper is {grip}, not {self.last_grip}")
        self.path_seconds, self.path_legs = 0.0, []

    def judge(self):
        times = (np.array([sample.time_ns for sample in self.samples]) - ns(1000)) * 1e-9
        quats = np.array([sample.orientation for sample in self.samples])
        positions = np.array([sample.position for sample in self.samples])
        keep("limits", abs(np.linalg.norm(quats, axis=1) - 1).max() < 1e-12, "not of unit length")
        steps, limits = steps_of(quats, positions), self._limits_in_force(times)
        if self.smoother.settings.limits:
            check_limits(times, steps, limits, self.rate)
        else:
            limits[:, :, 2] = math.inf
        check_no_step(times, steps, limits, self.rate)
        slowest = np.min([own for _, own in self.changes], axis=0)
        for start, end in self.holds:
            # On a path it brakes along the curve, which may leave little of the limits to spare.
            braking = 4 * max(map(braking_time, limits[start - 1, :, 0], slowest))
            start += math.ceil(braking * self.rate) + 3 if self.smoother.settings.limits else 0
            moved = max(abs(step[start - 1 : end - 1]).max(initial=0) for step in steps)
            keep("no step", moved < 1e-12, f"moved on hold between samples {start} and {end}")
        is_lowered = any((b < a).any() for (_, a), (_, b) in pairwise(self.changes))
        if (low := self.smoother.settings.workspace_min) and not is_lowered:
            beyond = np.maximum(positions - self.smoother.settings.workspace_max, low - positions)
            detail = f"{beyond.max():.4g} outside the workspace at sample {beyond.argmax() // 3}"
            keep("stays inside", beyond.max() <= 0, detail)
        if self.is_ranged and not is_lowered:
            given = np.array(self.given)
            newest = np.searchsorted(given[:, 0], np.arange(len(times)), side="right") - 1
            for index, (step, axis) in enumerate(zip(steps, self.script.axes, strict=True)):
                lowest = np.fmin.accumulate(given[:, index + 1])[newest]
                highest = np.fmax.accumulate(given[:, index + 1])[newest]
                along = np.r_[0, np.cumsum(step @ axis)]
                check_inside(KINDS[index], along, lowest, highest, self.lead[index])

    def _distances_to_goals(self, pick):
        settings, (orientation, position) = self.smoother.settings, self._pose()
        quats, places = self.goals
        if settings.keep_level:
            quats = list(map(levelled, quats))
        if settings.workspace_min:
            places = [np.clip(p, settings.workspace_min, settings.workspace_max) for p in places]
        return (
            pick([floats.angle_between(q, orientation) for q in quats], default=0.0),
            pick([math.dist(p, position) for p in places], default=0.0),
        )

    def _grip(self):
        return self.grips and (next(self.grips) // 3,)

    def _pose(self):
        return self.samples[-1].orientation, self.samples[-1].position

    def _send(self, orientation, position, lateness):
        stamp_ns = None if lateness is None else self.now_ns - ns(lateness)
        more = {"stamp_ns": stamp_ns, "gripper": self._grip()}
        try:
            self.smoother.set_target(self.now_ns, orientation, position, **more)
        except TargetRefused:
            return
        self.last_grip = more["gripper"]
        is_older = stamp_ns is not None and stamp_ns < self.newest_stamp_ns
        self.newest_stamp_ns = max(stamp_ns or 0, self.newest_stamp_ns)
        self._note(orientation, position, is_older)
        self.is_free, settings = False, self.smoother.settings
        for index, value in enumerate(self.given[-1][1:]):
            if not math.isnan(value):
                last = self.newest[index]
                if last and settings.mode == "predict":
                    stride, gap = abs(value - last[1]), (self.now_ns - last[0]) * 1e-9
                    limits = limits_of(settings)[index]
                    lead = greatest_lead(stride, gap / 2, self.longest_timeout, limits)
                    self.lead[index] = max(self.lead[index], lead)
                self.newest[index] = self.now_ns, value

    def _note(self, orientation, position, is_older=False):
        for goals, value in zip(self.goals, (orientation, position), strict=True):
            if value is not None:
                goals[:] = [*goals, value] if is_older and goals else [value]
            elif self.is_free:  # A path or a jog stops wherever its position has got to.
                goals.clear()
        if self.smoother.settings.relative:
            self.goals = [[], []]
        if self.script.axes:
            turn = np.dot(floats.to_rotvec(orientation), self.script.axes[0])
            place = math.nan if position is None else np.dot(position, self.script.axes[1])
            self.given.append((len(self.samples), turn, place))

    def _tick_until_settled(self, seconds):
        for _ in range(math.ceil(seconds * self.rate)):
            if self.samples[-1].settled:
                break
            self.ticks(1)

    def _limits_in_force(self, times):
        """A raised limit holds at once, and a lowered one once there was time to get within it."""
        limits = np.zeros((len(times), 2, 3))
        lowest = np.min([own for _, own in self.changes], axis=0)
        for (start, own), (end, _) in pairwise([*self.changes, (len(times), None)]):
            for kind in range(2):
                grace = braking_time(own[kind, 0], lowest[kind]) + own[kind, 1] / lowest[kind, 2]
                part = slice(start, end + math.ceil(ARRIVAL_FACTOR * grace * self.rate) + 3)
                limits[part, kind] = np.maximum(limits[part, kind], own[kind])
        return limits


def broken_promise(script, engine=Smoother):
    """The promise that playing `script` breaks, or None."""
    try:
        Play(script, engine)
    except BrokenPromise as broken:
        return broken
    return None
