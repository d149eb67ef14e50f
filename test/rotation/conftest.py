import numpy as np
import pytest

from quat_interp import rotation


class OneByOne:
    """The library, called a row at a time: on plain floats, or on single float32 rows."""

    def __getattr__(self, name):
        def call(*arrays, **options):
            count = len(arrays[0])
            columns = [x if np.ndim(x) else np.full(count, x) for x in arrays]
            columns = [x.tolist() if x.dtype == np.float64 else x for x in columns]
            rows = [getattr(rotation, name)(*row, **options) for row in zip(*columns, strict=True)]
            return np.array(rows)

        return call


@pytest.fixture(params=["numpy", "numba"])
def backend(request):
    if request.param == "numba":
        pytest.importorskip("numba")
    with rotation.use_backend(request.param):
        yield request.param


@pytest.fixture(params=["floats", "numpy", "numba"])
def lib(request):
    """The library on each back end in turn. Give it arrays of rows."""
    if request.param == "numba":
        pytest.importorskip("numba")
    with rotation.use_backend("numba" if request.param == "numba" else "numpy"):
        yield OneByOne() if request.param == "floats" else rotation
