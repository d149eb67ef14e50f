"""When numba starts, and what happens when it cannot. Each case needs a process of its own."""

import os
import subprocess
import sys

import pytest

START = """
import sys, numpy as np, quat_interp
from quat_interp import rotation as r
q = np.ones((1_000_000, 4), np.float32)
"""
THIRTY_MILLION_ROWS = "print(sum(r.norm(q)[0] for _ in range(30)))\n"


@pytest.fixture
def python(tmp_path):
    """Runs code with a cache that starts empty, and gives its output and its errors."""

    def run(code, backend="", cache=tmp_path / "cache"):
        env = {**os.environ, "QUAT_INTERP_BACKEND": backend, "NUMBA_CACHE_DIR": str(cache)}
        done = subprocess.run(
            [sys.executable, "-c", START + code], env=env, capture_output=True, text=True
        )
        return done.stdout.split(), done.stderr

    return run


def test_numba_starts_only_once_it_repays(python):
    pytest.importorskip("numba")
    code = """
for calls in 1, 30:
    for _ in range(calls): r.norm(q)
    print("numba" in sys.modules, "scipy.spatial" in sys.modules)
"""
    assert python(code) == (["False", "False", "True", "False"], "")
    assert python(code, "numpy") == (["False"] * 4, "")


def test_numba_starts_sooner_for_a_loop_that_is_cached(python):
    pytest.importorskip("numba")
    code = """
for function, calls in (r.norm, 2), (r.conjugate, 8), (r.norm, 1):
    for _ in range(calls): function(q)
    print("numba" in sys.modules)
"""
    assert python(code) == (["False"] * 3, "")
    python("r.norm(q)", "numba")
    assert python(code) == (["False", "False", "True"], "")


def test_small_batches_never_start_numba(python):
    pytest.importorskip("numba")
    python("r.norm(q)", "numba")
    code = "for _ in range(2000): r.norm(q[:19_000])\nprint('numba' in sys.modules)"
    assert python(code) == (["False"], "")


def test_without_numba_only_an_outright_choice_fails(python):
    code = "sys.modules['numba'] = None\n" + THIRTY_MILLION_ROWS
    assert python(code) == (["60.0"], "")
    assert "pip install" in python(code, "numba")[1]
    assert "QUAT_INTERP_BACKEND must be one of" in python(code, "cuda")[1]


@pytest.mark.parametrize("error", ["SystemError", "AttributeError", "OSError", "ImportError"])
def test_a_numba_that_imports_badly_leaves_the_work_to_numpy(python, tmp_path, error):
    (tmp_path / "numba.py").write_text(f"raise {error}('built for another NumPy')")
    code = f"sys.path.insert(0, {str(tmp_path)!r})\n" + THIRTY_MILLION_ROWS
    output, errors = python(code)
    assert output == ["60.0"] and errors.count("built for another NumPy") == 1
    assert "BackendError: numba cannot run" in python(code, "numba")[1]


def test_a_numba_that_cannot_compile_leaves_the_work_to_numpy(python):
    pytest.importorskip("numba")
    code = "import numba\nnumba.njit = lambda *_, **__: 1 / 0\n" + THIRTY_MILLION_ROWS
    code += "print(r.resample([0, 1], q[:2], np.zeros(30_000))[-1, 0])"
    output, errors = python(code)
    assert output == ["60.0", "0.5"] and errors.count("stay on NumPy") == 1


def test_a_damaged_cache_is_rebuilt(python, tmp_path):
    pytest.importorskip("numba")
    code = "print(r.norm(q)[0])"
    assert python(code, "numba") == (["2.0"], "")
    for pattern in "*.nbc", "*.nbi":  # The machine code, and the index of it.
        (file,) = (tmp_path / "cache").rglob(pattern)
        file.write_bytes(damaged := file.read_bytes()[:40])
        assert python(code, "numba") == (["2.0"], "")
        assert file.read_bytes() != damaged


def test_numba_runs_with_nowhere_to_keep_a_cache(python, tmp_path):
    pytest.importorskip("numba")
    (tmp_path / "a file").touch()
    assert python("print(r.norm(q)[0])", "numba", cache=tmp_path / "a file") == (["2.0"], "")


@pytest.mark.parametrize(
    "damage",
    [
        "sys.modules['llvmlite'] = None",
        "from llvmlite import binding; del binding.parse_assembly",
        "from llvmlite import binding; binding.create_mcjit_compiler = lambda *_: 1 / 0",
    ],
)
def test_a_smoother_batch_runs_on_numpy_if_llvmlite_cannot_compile(python, damage):
    pytest.importorskip("numba")
    code = f"""
{damage}
batch = quat_interp.SmootherBatch(200)
batch.set_targets(0, [(0, 0, 1, 0)] * 200)
print(batch.step(0).orientations[-1, 2])
"""
    assert python(code)[0] == ["1.0"]
    assert "BackendError: numba cannot run" in python(code, "numba")[1]
