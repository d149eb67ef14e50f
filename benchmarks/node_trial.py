"""One node under measurement: a process fed moving targets at 10 Hz, with its output read."""

import math
import signal
import struct
import sys
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from geometry_msgs.msg import PoseStamped
from rclpy.serialization import serialize_message

from quat_interp.ros.wire.encode import TransformIds, stamp
from quat_interp.ros.wire.transforms import TransformsWriter
from tf2_msgs.msg import TFMessage

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))

from support.ros_motion import pose
from support.ros_rig import NODE, Network, Rig

__all__ = ["PEERS", "Figures", "Network", "Trial"]

PEERS = {name: ("-m", "benchmarks.peer_nodes", name) for name in ("plain", "scipy")}
INTERVAL = 0.1
_CYCLE = 40


class Figures(NamedTuple):
    cpu_per_tick_us: float
    cpu_percent: float
    rate: float
    jitter_us: float
    """The 99th percentile of how far a period is from the one asked for."""
    share_moving: float


def wandering(step, body):
    """A pose that turns about a changing axis and moves, within the default limits."""
    phase = 2 * math.pi * step / _CYCLE + body
    vector = 0.2 * math.sin(phase), 0.1 * math.cos(2 * phase), 0.3 * math.cos(phase)
    return (*vector, math.sqrt(1 - math.hypot(*vector) ** 2)), vector[::-1]


class Trial:
    """Between measurements the process is suspended, so that the peers can take turns."""

    def __init__(self, network, peer=None, bodies=0, listen=True, backend="numpy", **settings):
        network.environment["QUAT_INTERP_BACKEND"] = backend
        if bodies and not peer:
            settings["max_bodies"] = bodies
        self.rig = Rig(network, program=PEERS.get(peer, NODE), **settings)
        self.rate, self._bodies, self._listen = settings["rate"], bodies, listen
        self._step = 0
        self.recorders = []

    def connect(self):
        rig, steps, bodies = self.rig, range(_CYCLE), range(self._bodies)
        if self._bodies:
            self.targets = rig.publisher(TFMessage, "target_tf")
            writer = TransformsWriter([TransformIds("world", f"b{b}") for b in bodies])
            poses = ([p + q for q, p in (wandering(s, b) for b in bodies)] for s in steps)
            self._cycle = [writer.write(stamp(0), np.array(each)) for each in poses]
        else:
            self.targets = rig.publisher(PoseStamped, "target_pose")
            self._cycle = [serialize_message(pose(*wandering(step, 0))) for step in steps]
        if self._listen:
            self.recorders = [rig.record(TFMessage, "tf")]
            if not self._bodies:
                self.recorders.append(rig.record(PoseStamped, "smoothed_pose"))
        self._until_heard()
        self.feed(0.3)
        while self._is_compiling():
            self.feed(0.5)
        if self._bodies:
            rig.until(self._shows_all_bodies, meanwhile=lambda: self.feed(0.5))
        self.suspend()

    def _is_compiling(self):
        pid = self.rig.process.popen.pid
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                if int(stat.read_text().rpartition(")")[2].split()[1]) == pid:
                    return True
        return False

    def _shows_all_bodies(self):
        (recorder,) = self.recorders
        recorder.collect()
        counts = [struct.unpack_from("<I", data, 4)[0] for data, _ in recorder.raw]
        recorder.clear()
        return self._bodies in counts

    def _until_heard(self):
        for recorder in self.recorders:
            recorder.clear()
        self.rig.until(lambda: all(map(len, self.recorders)), meanwhile=lambda: self.feed(INTERVAL))

    def feed(self, seconds):
        start = time.monotonic()
        for sent in range(1, round(seconds / INTERVAL) + 1):
            self.targets.publish(self._cycle[self._step % _CYCLE])
            self._step += 1
            self.rig.sleep(start + sent * INTERVAL - time.monotonic())

    def suspend(self):
        self.rig.process.signal(signal.SIGSTOP)

    def resume(self):
        self.rig.process.signal(signal.SIGCONT)

    def measure(self, seconds):
        self.resume()
        self._until_heard()  # After a long suspension, DDS has to discover the process anew.
        self.feed(0.4)
        for recorder in self.recorders:
            recorder.clear()
        cpu, start = self.rig.process.cpu_seconds(), time.monotonic()
        self.feed(seconds)
        cpu, seconds = self.rig.process.cpu_seconds() - cpu, time.monotonic() - start
        self.suspend()
        if not self.recorders:
            return Figures(cpu / seconds / self.rate * 1e6, cpu / seconds * 100, *[math.nan] * 3)
        sent_ns = [info["source_timestamp"] for _, info in self.recorders[0].raw]
        periods = np.diff(sent_ns) * 1e-9
        rate, jitter = 1 / periods.mean(), np.percentile(abs(periods - 1 / self.rate), 99)
        busy = cpu / seconds
        return Figures(busy / rate * 1e6, busy * 100, rate, jitter * 1e6, self._share_moving())

    def _share_moving(self):
        """Of the messages recorded. Lost targets would leave bodies at rest, which is cheap."""
        last_poses = [data[-56:] for data, _ in self.recorders[0].raw]
        return np.mean([a != b for a, b in pairwise(last_poses)])

    def latency_ms(self, step):
        """From sending a goal to a still node until a pose that has moved arrives."""
        poses = self.recorders[1]

        def numbers(data):
            return struct.unpack_from("<7d", data, 28)

        def still():
            return len(poses) > 30 and len({numbers(data) for data, _ in poses.raw[-30:]}) == 1

        self.rig.until(still)
        rest = numbers(poses.raw[-1][0])
        time.sleep(0.00037 * step)  # Spreads the goals over the tick's period.
        poses.clear()
        goal, sent_ns = serialize_message(pose((0, 0, 0, 1), (0.001 * step, 0, 0))), time.time_ns()
        self.targets.publish(goal)

        def moved():
            return next((info for data, info in poses.raw if numbers(data) != rest), None)

        return (self.rig.until(moved)["received_timestamp"] - sent_ns) * 1e-6

    def close(self):
        self.rig.__exit__()
