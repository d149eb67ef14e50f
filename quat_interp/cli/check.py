"""`quat-interp check`: measures the rotation maths on this machine."""

import argparse
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

import numpy as np

from .. import rotation
from ..rotation import accuracy
from ..rotation.accuracy import Finding, worst_angle

ROWS = 30_000
ROWS_ONE_BY_ONE = 1_200

# These allow for the other side's own error: tf2 does not interpolate ends under 4e-8 rad apart.
SCIPY_LIMIT = 1e-14
TF2_LIMIT = 2e-7


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """There is nothing to choose."""


def _against_oracle(backend: str) -> Iterator[Finding]:
    if not accuracy.HAS_ORACLE:
        raise ImportError("this platform has no extended precision")
    one_by_one = backend == "floats"
    for dtype in "float64", "float32":
        with rotation.use_backend("numpy" if one_by_one else backend):
            rows = ROWS_ONE_BY_ONE if one_by_one else ROWS
            findings = list(accuracy.measure(dtype, rows, one_by_one))
        yield from (found._replace(what=f"{found.what}, {dtype}") for found in findings)


def _against_scipy() -> Iterator[Finding]:
    scipy = import_module("scipy.spatial.transform").Rotation
    a, b, t = accuracy.awkward_pairs(ROWS)
    start, end = scipy.from_quat(a), scipy.from_quat(b)
    step = (start.inv() * end).as_rotvec()
    comparisons = {
        "slerp": (rotation.slerp(a, b, t), start * scipy.from_rotvec(step * t[:, None])),
        "multiply": (rotation.multiply(a, b), start * end),
        "to matrix": (a, scipy.from_matrix(rotation.to_matrix(a))),
        "from matrix": (rotation.from_matrix(start.as_matrix()), start),
        "rotation vector": (a, scipy.from_rotvec(rotation.to_rotvec(a))),
        "Euler angles": (a, scipy.from_euler("xyz", rotation.to_euler(a))),
    }
    for what, (ours, theirs) in comparisons.items():
        yield Finding(what, worst_angle(ours, theirs.as_quat()), SCIPY_LIMIT)


def _against_tf2() -> Iterator[Finding]:
    import_module("tf2_ros")
    from ..ros.health.tf2_check import Tf2Check

    check = Tf2Check()
    a, b, _ = accuracy.awkward_pairs(ROWS_ONE_BY_ONE)
    errors = [check.slerp_error(rotation.Slerp(*ends)) for ends in zip(a, b, strict=True)]
    yield Finding("slerp", float(np.max(errors)), TF2_LIMIT)


def _line(*cells: Any) -> None:
    print("{:<16}{:<38}{:>12}{:>9}  {}".format(*cells), flush=True)


def run(args: argparse.Namespace) -> int:
    """0 if all that could be compared agrees; 1 if something does not, or nothing could be."""
    sources: dict[str, Callable[[], Iterator[Finding]]] = {
        "oracle, floats": lambda: _against_oracle("floats"),
        "oracle, NumPy": lambda: _against_oracle("numpy"),
        "oracle, numba": lambda: _against_oracle("numba"),
        "SciPy": _against_scipy,
        "tf2": _against_tf2,
    }
    _line("Against", "Check", "Worst (rad)", "Limit", "Result")
    passed = []
    for source, findings in sources.items():
        try:
            for found in findings():
                passed.append(found.passed)
                verdict = "ok" if found.passed else "FAILED"
                _line(source, found.what, f"{found.error:.1e}", f"{found.limit:.0e}", verdict)
        except ImportError as error:
            print(f"{source:<16}unavailable: {error}")
    print(f"{sum(passed)} of {len(passed)} checks passed")
    return 0 if passed and all(passed) else 1
