"""What slerp costs a new process, with numba's start and its compiling counted."""

import os
import subprocess
import sys
import tempfile
import time

import numpy as np

from quat_interp import rotation as r
from quat_interp.rotation.accuracy import random_rotations

from .report import table

CALLS = (1, 10, 30, 100)
PEER_CALLS = 3  # It has nothing to start, so the best of a few calls stands for any number.


def _measure(pairs: int) -> list[float]:
    """Nanoseconds of CPU per pair: numpy-quaternion's, then ours after each number of calls."""
    rng = np.random.default_rng(0)
    a, b, t = random_rotations(rng, pairs), random_rotations(rng, pairs), rng.random(pairs)
    peer, ours = [], []
    start = time.process_time()
    for calls in range(1, CALLS[-1] + 1):
        r.slerp(a, b, t)
        if calls in CALLS:
            ours.append((time.process_time() - start) / calls)

    import quaternion  # Only now: it imports numba, which would hide that cost from our times.

    theirs = [quaternion.as_quat_array(np.roll(q, 1, axis=1)) for q in (a, b)]
    for _ in range(PEER_CALLS):
        start = time.process_time()
        np.slerp_vectorized(*theirs, t)
        peer.append(time.process_time() - start)
    return [1e9 * seconds / pairs for seconds in (min(peer), *ours)]


def default(pairs: int) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as cache:
        for label, backend, folder in (
            ("Default, empty cache", "auto", "default"),
            ("numba forced, empty cache", "numba", "forced"),
            ("Default, loop cached", "auto", "forced"),
            ("numba forced, loop cached", "numba", "forced"),
        ):
            settings = {"QUAT_INTERP_BACKEND": backend, "NUMBA_CACHE_DIR": f"{cache}/{folder}"}
            command = [sys.executable, "-m", __name__, str(pairs)]
            output = subprocess.check_output(command, env=os.environ | settings, text=True)
            peer, *ours = map(float, output.split())
            rows.append([label, peer, *(f"{ns:,.1f} ({peer / ns:.2g}x)" for ns in ours)])
    title = (
        f"Slerp of {pairs:,} pairs a call in a new process, ns per pair (times the peer's speed)"
    )
    table(title, ["Back end", "numpy-quaternion", *(f"Calls: {n}" for n in CALLS)], rows)


if __name__ == "__main__":
    print(*_measure(int(sys.argv[1])))
