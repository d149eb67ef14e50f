"""`scripts/demo`: the node in a process of its own, fed over DDS, and a live line of both."""

import argparse
import json
import math
import os
import shutil
import subprocess
import sys
import time
from collections import deque
from collections.abc import Sequence

from geometry_msgs.msg import QuaternionStamped
from rclpy.serialization import deserialize_message

from ...rotation import to_euler
from ...settings import SettingError, Settings
from .. import process
from ..frames import DEFAULT_PARENT
from ..transport.polled import PolledSubscription
from .demo_motion import DEMO_RATE
from .demo_publisher import DemoPublisher

_REFRESH_SECONDS = 0.1
_RATE_WINDOW = 20  # Refreshes that the rates are averaged over.
_REFRESHES_PER_LOGGED_LINE = 10


class Demo(DemoPublisher):
    """Rewrites one line on a terminal; elsewhere prints one a second."""

    def __init__(self, words: list[str], seconds: float) -> None:
        recordings = [word for word in words if ":=" not in word]
        if len(recordings) > 1:
            raise SettingError(f"expected one recording and SETTING:=VALUE, got {recordings[1]!r}")
        given = dict(word.split(":=", 1) for word in words if ":=" in word)
        rate = given.pop(DEMO_RATE.name, DEMO_RATE.shown_default)
        frame = Settings(**given).parent_frame or DEFAULT_PARENT
        super().__init__(next(iter(recordings), None), rate, frame)
        self._seconds = seconds
        self._outputs = PolledSubscription(
            self, QuaternionStamped, "smoothed_orientation", 10_000, "reliable"
        )
        self._counts: deque[tuple[float, int, int]] = deque(maxlen=_RATE_WINDOW + 1)
        self._received = self._refreshes = 0
        self.create_timer(_REFRESH_SECONDS, self._refresh)
        command = [sys.executable, "-m", "quat_interp", "node", "--ros-args"]
        for name, text in given.items():
            command += ["-p", f"{name}:={json.dumps(text)}"]
        self._smoother = subprocess.Popen(command)

    def destroy_node(self) -> None:
        if self._refreshes and sys.stdout.isatty():
            print()
        self._smoother.terminate()
        self._smoother.wait()
        super().destroy_node()

    def _refresh(self) -> None:
        if (node_status := self._smoother.poll()) is not None:
            self._exit_status = abs(node_status)
            self._stop.ask()
        deliveries = self._outputs.take()
        if not deliveries or self.newest is None:
            return
        self._received += len(deliveries)
        self._counts.append((time.monotonic(), self.published, self._received))
        if len(self._counts) == 1:
            self._end = time.monotonic() + self._seconds
            print("Roll, pitch and yaw in degrees, and measured rates. Ctrl-C stops.", flush=True)
            return
        q = deserialize_message(deliveries[-1][0], QuaternionStamped).quaternion
        seconds, targets, outputs = (
            new - old for old, new in zip(self._counts[0], self._counts[-1], strict=True)
        )
        self._show(
            f"target {_describe(self.newest.orientation, targets / seconds)}  ->  "
            f"output {_describe((q.x, q.y, q.z, q.w), outputs / seconds)}"
        )
        if time.monotonic() >= self._end:
            self._stop.ask()

    def _show(self, line: str) -> None:
        self._refreshes += 1
        if sys.stdout.isatty():
            # A line that wraps cannot be rewritten.
            print(line[: shutil.get_terminal_size().columns - 1], end="\r", flush=True)
        elif self._refreshes % _REFRESHES_PER_LOGGED_LINE == 0:
            print(line, flush=True)


def _describe(orientation: Sequence[float], rate: float) -> str:
    angles = (f"{math.degrees(angle):6.1f}" for angle in to_euler(orientation, "xyz"))
    return f"{' '.join(angles)} {rate:5.0f} Hz"


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="scripts/demo",
        description="Run the node on moving targets: a built-in motion, or a recording.",
        epilog="example: scripts/demo rate:=1000 mode:=predict demo_rate:=30",
    )
    parser.add_argument("words", nargs="*", metavar="RECORDING | SETTING:=VALUE")
    parser.add_argument("--seconds", type=float, default=math.inf, help="stop after this long")
    args = parser.parse_intermixed_args(argv)
    # Demo targets must not reach a node that is driving something.
    usual = os.environ.get("ROS_DOMAIN_ID")
    spare = [domain for domain in map(str, range(215, 233)) if domain != usual]
    os.environ["ROS_DOMAIN_ID"] = spare[os.getpid() % len(spare)]
    os.environ.setdefault("RCUTILS_CONSOLE_OUTPUT_FORMAT", "[{name}] {message}")
    return process.run(lambda: Demo(args.words, args.seconds), [], Demo.serve)


if __name__ == "__main__":
    sys.exit(main())
