"""Eigen and tf2 in C++, built from the system's headers (libeigen3-dev, libtf2-dev)."""

import ctypes
import shutil
import subprocess
import tempfile
from functools import cache
from glob import glob
from pathlib import Path
from typing import Any

import numpy as np

MISSING = "needs g++, libeigen3-dev and libtf2-dev"


def _includes() -> list[str]:
    folders = ["/usr/include/eigen3", "/usr/include", *glob("/opt/ros/*/include/tf2")]
    headers = ["Eigen/Geometry", "tf2/LinearMath/Quaternion.h"]
    found = [next((f for f in folders if Path(f, header).exists()), "") for header in headers]
    return found if all(found) else []


def available() -> bool:
    return bool(shutil.which("g++") and _includes())


@cache
def _library() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        built, source = f"{folder}/peers.so", str(Path(__file__).with_suffix(".cpp"))
        flags = ["-O3", "-march=native", "-DNDEBUG", "-std=c++17", "-shared", "-fPIC"]
        includes = [f"-I{path}" for path in _includes()]
        subprocess.run(["g++", *flags, *includes, source, "-o", built], check=True)
        return ctypes.CDLL(built)


def call(name: str, *arrays: Any) -> Any:
    """The quaternions that one of the C++ functions gives for these rows."""
    inputs = [np.ascontiguousarray(array) for array in arrays]
    out = np.empty((len(inputs[0]), 4), inputs[0].dtype)
    pointers = [ctypes.c_void_p(array.ctypes.data) for array in (*inputs, out)]
    getattr(_library(), name)(ctypes.c_long(len(out)), *pointers)
    return out
