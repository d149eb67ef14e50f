"""Speed of quat_interp.rotation beside its peers, through the public functions with checks on.

The first table is what the default settings give, start-up included. The others force a back end,
and give the best CPU time of several interleaved runs, warm, on one core unless they say otherwise.
Peers get their own types ready made, and every contender allocates its result.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
import quaternion as nq
from scipy.spatial import transform as scipy

from quat_interp import rotation as r
from quat_interp.rotation.accuracy import random_rotations

from . import rotation_peers as cpp
from .report import table
from .rotation_start import default

Job = Callable[[], Any]
Clock = Callable[[], float]
RNG = np.random.default_rng(0)

SHORTEST_TIMING = 0.005  # Seconds. A quicker job is repeated, so that the clock's cost is lost.
ENOUGH_TIMING = 0.3  # Seconds. A job that has run this long gets no more rounds.
LEVEL_SEARCH = (2, 8192)  # The rows between which `level` bisects, to within 5%.


def race(
    jobs: dict[str, Job], rows: int, rounds: int = 5, clock: Clock = time.process_time
) -> dict[str, float]:
    """Nanoseconds per row of each job. Short jobs are repeated and slow ones get fewer rounds."""
    best = {name: _seconds(name, job, 1, clock) for name, job in jobs.items()}
    for done in range(rounds):
        for name, job in jobs.items():
            if done == 0 or best[name] * done < ENOUGH_TIMING:
                repeats = 1 + int(SHORTEST_TIMING / best[name])
                best[name] = min(best[name], _seconds(name, job, repeats, clock))
    return {name: 1e9 * seconds / rows for name, seconds in best.items()}


def _seconds(name: str, job: Job, repeats: int, clock: Clock) -> float:
    """The time of one run. Ours is on NumPy if its name starts with "numpy", else on numba."""
    with r.use_backend("numpy" if name.startswith("numpy") else "numba"):
        start = clock()
        for _ in range(repeats):
            job()
        return (clock() - start) / repeats


def ours(job: Job) -> dict[str, Job]:
    """A job for each back end, which `race` chooses by the job's name."""
    return {"numba": job, "numpy": job}


def _copy_like(*arrays: Any) -> Job:
    """A plain copy with the memory traffic of these arrays: it reads half and writes half."""
    return np.ones(sum(np.asarray(x).nbytes for x in arrays) // 2, np.uint8).copy


def _theirs(q: Any) -> Any:
    """As numpy-quaternion's own type."""
    return nq.as_quat_array(r.to_wxyz(q).astype(float))


def _pairs(n: int) -> tuple[Any, Any, Any]:
    return random_rotations(RNG, n), random_rotations(RNG, n), RNG.random(n)


def slerp(n: int) -> None:
    rows = []
    cases = [(size, "float64") for size in (1, 10, 100, 1000, 10**4, 10**5, n, 10 * n)]
    for size, layout in [*cases, (n, "float32"), (n, "strided"), (n, "one pair")]:
        a, b, t = _pairs(size)
        if layout == "float32":
            a, b, t = (x.astype(np.float32) for x in (a, b, t))
        elif layout == "strided":  # The quaternion columns of a table of poses.
            a, b = (np.hstack([q, q])[:, 4:] for q in (a, b))
        elif layout == "one pair":
            a, b = a[0], b[0]
        jobs = ours(partial(r.slerp, a, b, t))
        jobs["peer"] = partial(np.slerp_vectorized, _theirs(a), _theirs(b), t)
        if cpp.available() and size >= 1000 and layout.startswith("float"):
            name = "eigen_slerp_float32" if layout == "float32" else "eigen_slerp"
            jobs["eigen"] = partial(cpp.call, name, a, b, t)
        ns = race(jobs, size)
        eigen = ns.get("eigen")
        times = ns["numba"], ns["numpy"], eigen, ns["peer"]
        ratios = eigen and eigen / ns["numba"], ns["peer"] / ns["numba"], ns["peer"] / ns["numpy"]
        rows.append([f"{size:,} {layout}", *times, *ratios])
    header = ["Pairs", "numba", "NumPy", "Eigen", "numpy-quaternion", "Eigen / numba"]
    header += ["numpy-quaternion / numba", "numpy-quaternion / NumPy"]
    table("Slerp on a forced back end, ns per pair", header, rows)


def level(_: int) -> None:
    rows = []
    for backend, label in (
        ("numpy", "NumPy (the default at these sizes)"),
        ("numba", "numba, forced"),
    ):
        slower, faster = LEVEL_SEARCH
        while faster > 1.05 * slower + 1:
            size = round((slower * faster) ** 0.5)
            a, b, t = _pairs(size)
            peer = partial(np.slerp_vectorized, _theirs(a), _theirs(b), t)
            ns = race({backend: partial(r.slerp, a, b, t), "peer": peer}, size, rounds=10)
            slower, faster = (slower, size) if ns[backend] <= ns["peer"] else (size, faster)
        rows.append([label, faster if faster < LEVEL_SEARCH[1] else f"{faster:,} or more"])
    table("Rows at which slerp draws level with numpy-quaternion", ["Back end", "Rows"], rows)


def single(_: int) -> None:
    a, b = (tuple(q) for q in random_rotations(RNG, 2).tolist())
    segment, peer = r.Slerp(a, b), scipy.Slerp([0, 1], scipy.Rotation.from_quat([a, b]))
    jobs: dict[str, Job] = {
        "SciPy's prebuilt Slerp": partial(peer, 0.3),
        "slerp on floats": partial(r.slerp, a, b, 0.3),
        "Slerp, evaluated": partial(segment, 0.3),
        "Slerp, built": partial(r.Slerp, a, b),
        "slerp on (4,) arrays": partial(r.slerp, np.array(a), np.array(b), 0.3),
    }
    ns = race(jobs, 1, rounds=30)
    rows = [[name, value, ns["SciPy's prebuilt Slerp"] / value] for name, value in ns.items()]
    table("One call", ["Call", "ns", "SciPy / this"], rows)


def _keyframe_peers(times: Any, quats: Any, new: Any) -> dict[str, dict[str, Job]]:
    rotations, rotors = scipy.Rotation.from_quat(quats), _theirs(quats)

    def slerp_by_search() -> Any:
        i = np.minimum(times.searchsorted(new, side="right"), len(times) - 1)
        fraction = (new - times[i - 1]) / (times[i] - times[i - 1])
        return np.slerp_vectorized(rotors[i - 1], rotors[i], fraction)

    return {
        "slerp": {
            "numpy-quaternion": slerp_by_search,
            "SciPy": lambda: scipy.Slerp(times, rotations)(new),
        },
        "squad": {"numpy-quaternion": lambda: nq.squad(rotors, times, new)},
        "spline": {"SciPy": lambda: scipy.RotationSpline(times, rotations)(new)},
    }


def keyframes(n: int) -> None:
    rows = []
    for count, size, order in (
        (1000, n, "sorted"),
        (1000, n, "shuffled"),
        (n // 10, n // 10, "sorted"),
        (30, 1000, "sorted"),
    ):
        times = np.cumsum(RNG.uniform(0.5, 1.5, count))
        quats = r.make_continuous(r.from_euler(np.cumsum(RNG.normal(0, 0.3, (count, 3)), axis=0)))
        new = np.linspace(times[0], times[-1], size)
        if order == "shuffled":
            RNG.shuffle(new)
        for method, peers in _keyframe_peers(times, quats, new).items():
            ns = race(ours(partial(r.resample, times, quats, new, method)) | peers, size)
            peer = min(peers, key=ns.__getitem__)
            label = f"{method}, {count:,} to {size:,} {order}"
            ratios = ns[peer] / ns["numba"], ns[peer] / ns["numpy"]
            rows.append([label, ns["numba"], ns["numpy"], peer, ns[peer], *ratios])
    header = ["Keyframes to times", "numba", "NumPy", "Fastest peer", "Peer", "Peer / numba"]
    table("Resampling, preparation included, ns per output", [*header, "Peer / NumPy"], rows)


def _functions(n: int) -> list[tuple[Any, tuple[Any, ...], Job | None, Job | None]]:
    """Each function and its arguments, with numpy-quaternion's and SciPy's counterparts."""
    a, b, t = _pairs(n)
    v, m, euler = r.to_rotvec(b), r.to_matrix(a), r.to_euler(a)
    qa, qb, qv = _theirs(a), _theirs(b), nq.from_vector_part(v)
    rotation = scipy.Rotation
    sa, sb = rotation.from_quat(a), rotation.from_quat(b)
    return [
        (r.add, (a, b), lambda: qa + qb, None),
        (r.subtract, (a, b), lambda: qa - qb, None),
        (r.scale, (a, t), lambda: qa * t, None),
        (r.multiply, (a, b), lambda: qa * qb, lambda: sa * sb),
        (r.conjugate, (a,), lambda: np.conjugate(qa), sa.inv),
        (r.norm, (a,), lambda: np.abs(qa), None),
        (r.normalize, (a,), lambda: np.normalized(qa), lambda: rotation.from_quat(a)),
        (r.inverse, (a,), lambda: np.reciprocal(qa), sa.inv),
        (r.rotate, (a, v), lambda: qa * qv * qa.conj(), lambda: sa.apply(v)),
        (r.difference, (a, b), lambda: qb / qa, None),
        (r.angle_between, (a, b), lambda: nq.rotation_intrinsic_distance(qa, qb), None),
        (r.log, (a,), lambda: np.log(qa), None),
        (r.exp, (a,), lambda: np.exp(qa), None),
        (r.power, (a, t), lambda: qa**t, None),
        (r.integrate, (a, v, 0.01), lambda: np.exp(qv * 0.005) * qa, None),
        (r.make_continuous, (a,), lambda: nq.unflip_rotors(qa), None),
        (r.to_wxyz, (a,), None, lambda: sa.as_quat(scalar_first=True)),
        (r.to_matrix, (a,), lambda: nq.as_rotation_matrix(qa), sa.as_matrix),
        (r.from_matrix, (m,), None, lambda: rotation.from_matrix(m, assume_valid=True)),
        (r.to_rotvec, (a,), lambda: nq.as_rotation_vector(qa), sa.as_rotvec),
        (r.from_rotvec, (v,), lambda: nq.from_rotation_vector(v), lambda: rotation.from_rotvec(v)),
        (r.to_axis_angle, (a,), lambda: nq.as_rotation_vector(qa), sa.as_rotvec),
        (r.from_axis_angle, (v, t), None, lambda: rotation.from_rotvec(v)),
        (r.to_euler, (a,), lambda: nq.as_euler_angles(qa), lambda: sa.as_euler("xyz")),
        (r.from_euler, (euler,), lambda: nq.from_euler_angles(euler), None),
        (r.nlerp, (a, b, t), lambda: np.normalized(qa * (1 - t) + qb * t), None),
    ]


def functions(n: int) -> None:
    rows = []
    for function, arguments, *peers in _functions(n):
        result = function(*arguments)
        results = result if isinstance(result, tuple) else (result,)
        narrow = [x.astype(np.float32) if np.ndim(x) else x for x in arguments]
        named = {name: job for name, job in zip(("nq", "scipy"), peers, strict=True) if job}
        jobs = (
            ours(partial(function, *arguments)) | named | {"copy": _copy_like(*arguments, *results)}
        )
        ns = race(jobs | {"float32": partial(function, *narrow)}, n)
        peer = min(ns[name] for name in named)
        times = ns["numba"], ns["float32"], ns["numpy"], peer, ns["copy"]
        rows.append([function.__name__, *times, peer / ns["numba"], ns["numba"] / ns["copy"]])
    header = ["Function", "numba", "numba float32", "NumPy", "Faster peer", "Copy", "Peer / numba"]
    table(f"Other functions on {n:,} rows, ns per row", [*header, "numba / copy"], rows)


def ball(n: int) -> None:
    rows = []
    for size in n // 30, n:  # In the processor's cache, and beyond it.
        q = random_rotations(RNG, size).astype(np.float32)
        cases = (r.ball_log, q, r.log, q), (r.ball_exp, r.ball_log(q), r.exp, r.log(q))
        for fast, given, exact, exact_given in cases:
            jobs = {"copy": _copy_like(given, fast(given))}
            for backend in "numba", "numpy":
                jobs[f"{backend} fit"] = partial(fast, given)
                jobs[f"{backend} exact"] = partial(exact, exact_given)
            ns = race(jobs, size, rounds=10)
            for backend in "numba", "numpy":
                fit, full = ns[f"{backend} fit"], ns[f"{backend} exact"]
                label = f"{fast.__name__}, {size:,} rows, {backend}"
                rows.append([label, fit, full, ns["copy"], full / fit])
    header = ["Work", "Fit", "Exact", "Copy", "Exact / fit"]
    table("Unit-ball fits in float32, ns per row", header, rows)


def scaling(n: int) -> None:
    job, rows = partial(r.slerp, *_pairs(4 * n)), []
    wall = partial(race, clock=time.perf_counter)
    for threads in sorted({1, os.cpu_count() or 1}):
        os.environ["QUAT_INTERP_THREADS"] = str(threads)
        rows.append([f"slerp on {threads} threads, ns per pair", wall({"": job}, 4 * n)[""]])
    with tempfile.TemporaryDirectory() as folder:  # With bytecode cached, as when installed.
        env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
        jobs: dict[str, Job] = {
            name: partial(
                subprocess.run, [sys.executable, "-c", f"import {name}"], env=env, check=True
            )
            for name in ("numpy", "quat_interp")
        }
        rows += [[f"Start Python, import {name}, ms", ms] for name, ms in wall(jobs, 10**6).items()]
    table("Threads and start-up, by the wall clock", ["Work", "Time"], rows)


def main(argv: Sequence[str] | None = None) -> None:
    parts = {
        f.__name__: f for f in (default, slerp, level, single, keyframes, functions, ball, scaling)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the rows")
    parser.add_argument("--only", choices=parts, nargs="+", default=list(parts))
    args = parser.parse_args(argv)
    for name in args.only:
        with patch.dict(os.environ, QUAT_INTERP_THREADS="1"):
            parts[name](10**5 if args.quick else 10**6)


if __name__ == "__main__":
    main()
