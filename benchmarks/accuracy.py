"""Worst errors of quat_interp.rotation and its peers against an extended-precision oracle."""

import argparse
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from quat_interp import rotation as r
from quat_interp.rotation import accuracy
from quat_interp.rotation.accuracy import worst_angle

from . import rotation_peers as cpp
from .report import table

BACKENDS = ("numpy", "numba")


def _shown(error: float) -> str:
    return f"{error:.2e}"


def library(n: int) -> None:
    rows, fewer = [], n // 50  # One row at a time is that much slower.
    for dtype in "float64", "float32":
        columns = [list(accuracy.measure(dtype, fewer, one_by_one=True))]
        for backend in BACKENDS:
            with r.use_backend(backend):
                columns.append(list(accuracy.measure(dtype, n)))
        for found in zip(*columns, strict=True):
            errors = [_shown(each.error) for each in found]
            rows.append([f"{found[0].what}, {dtype}", *errors, f"{found[0].limit:.0e}"])
    header = ["Check", f"One by one ({fewer:,})", "NumPy", "numba", "Limit"]
    table(f"Worst error over {n:,} rotations (random, near 0, near 180°), rad", header, rows)


def peers(n: int) -> None:
    a, b, t = accuracy.awkward_pairs(n)
    start = Rotation.from_quat(a)
    step = (start.inv() * Rotation.from_quat(b)).as_rotvec()
    results = {"SciPy": (start * Rotation.from_rotvec(step * t[:, None])).as_quat()}
    if cpp.available():
        results |= {name: cpp.call(f"{name.lower()}_slerp", a, b, t) for name in ("Eigen", "tf2")}
    exact = accuracy.exact_slerp(a, b, t)
    rows = [[name, _shown(worst_angle(q, exact))] for name, q in results.items()]
    table("Peers' worst slerp error on the same pairs, float64, rad", ["Peer", "Error"], rows)


def _log(q: Any) -> Any:
    return r.to_rotvec(q) / q.dtype.type(np.pi)


def _exp(v: Any) -> Any:
    return r.from_rotvec(v * v.dtype.type(np.pi))


def _distance(a: Any, b: Any) -> str:
    return _shown(np.linalg.norm(a - b, axis=1).max())


def ball(n: int) -> None:
    """The unit-ball fits, beside the errors that Marc B. Reynolds published with them."""
    rng = np.random.default_rng(0)
    q = accuracy.random_rotations(rng, n).astype(np.float32)
    q *= np.sign(q[:, 3:])
    wide_v = _log(q.astype(float))
    v = wide_v.astype(np.float32)
    wide_q = _exp(v.astype(float))
    flipped = (v.view(np.int32) ^ 1).view(np.float32)
    trips = {
        "float64 log and exp, stored as float32": wide_q,
        "the same, with each last bit flipped": _exp(flipped.astype(float)),
    }
    rows = []
    for backend in BACKENDS:
        with r.use_backend(backend):
            for name, log, exp, published in (
                ("standard functions", _log, _exp, ("3.40e-07", "2.64e-07")),
                ("ball_log and ball_exp", r.ball_log, r.ball_exp, ("3.37e-07", "2.30e-07")),
            ):
                errors = (
                    _distance(_exp(log(q).astype(float)), _exp(wide_v)),
                    _distance(exp(v), wide_q),
                )
                rows.append(
                    [f"{name}, {backend}", errors[0], published[0], errors[1], published[1]]
                )
                trips[f"{name}, {backend}"] = exp(log(q))
    header = ["float32", "log", "Published", "exp", "Published"]
    table(f"Unit ball: worst distance from float64, as quaternions, over {n:,}", header, rows)
    angles = {name: r.angle_between(q.astype(float), back) for name, back in trips.items()}
    rows = [[name, _shown(x.mean()), _shown(x.max())] for name, x in angles.items()]
    table("Unit ball: round trip, rad", ["Way", "Mean", "Worst"], rows)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the rotations")
    n = 10**5 if parser.parse_args(argv).quick else 10**6
    for part in library, peers, ball:
        part(n)


if __name__ == "__main__":
    main()
