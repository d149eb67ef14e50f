"""The `interp_node` executable: the tick on the main thread, the executor on another."""

import gc
import os
import sys
import threading
import time
import traceback
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from .process import Stop, run

_GIL_SWITCH_SECONDS = 2e-4  # The longest that a service or timer keeps the tick waiting.
_RETRY_SECONDS = 0.01  # So that a callback which keeps failing does not take a whole core.


def main(argv: Sequence[str] | None = None) -> int:
    """Run the node until Ctrl-C or SIGTERM. Returns 0, 2 for bad arguments, 1 if the tick fails."""
    # With shared memory, Fast DDS may block a publish for 333 ms when a process joins or leaves.
    os.environ.setdefault("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4")
    return run(_make_node, argv, _serve)


def _make_node() -> Any:
    from .node import InterpNode

    return InterpNode()


def _serve(node: Any, stop: Stop) -> int:
    from rclpy.executors import SingleThreadedExecutor

    executor = SingleThreadedExecutor()
    executor.add_node(node)

    def spin() -> None:
        while not stop.asked:
            try:
                executor.spin_once()
            except Exception:  # A client that left before its answer must not end it.
                node.loop.log.warn("callback", f"A callback failed: {traceback.format_exc()}")
                time.sleep(_RETRY_SECONDS)

    sys.setswitchinterval(_GIL_SWITCH_SECONDS)
    with suppress(OSError):  # Linux lets a sleep run 50 us over: a quarter of a tick at 5 kHz.
        Path("/proc/self/timerslack_ns").write_text("1000")
    gc.freeze()  # A full collection would otherwise walk every imported module, mid-motion.
    spinner = threading.Thread(target=spin, name="executor", daemon=True)
    spinner.start()
    try:
        node.loop.run(stop)
    except Exception:
        node.get_logger().fatal(f"The control loop failed: {traceback.format_exc()}")
        return 1
    finally:
        stop.ask()
        executor.wake()
        spinner.join()
        executor.shutdown()
    return 0


if __name__ == "__main__":
    sys.exit(main())
