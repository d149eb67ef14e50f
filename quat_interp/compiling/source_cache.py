"""Keeps generated source on disk, since tracing the engine takes most of a second."""

import pickle
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from ..rotation._kernels.loop_cache import cache_folder

_PACKAGE = Path(__file__).parents[1]
_TRACED = "compiling", "motion", "rotation"
_IMPORTED = time.time()


@cache
def _formulas_digest() -> bytes:
    files = sorted(path for part in _TRACED for path in (_PACKAGE / part).rglob("*.py"))
    if not files or max(path.stat().st_mtime for path in files) > _IMPORTED:
        raise OSError("the files on disk are not the ones that were imported")
    return sha256(b"".join(map(Path.read_bytes, files))).digest()


def _seal(job: bytes, source: bytes) -> bytes:
    """A first line that matches only this source, whole, made by today's formulas for this job."""
    return b"# " + sha256(_formulas_digest() + job + source).hexdigest().encode()


def cached_source(
    back_end: str, function: Callable[..., Any], examples: tuple[Any, ...], trace: Callable[[], str]
) -> str:
    """What `trace` gives. A file that is stale, damaged or cannot be kept only costs time."""
    if not getattr(function, "func", function).__module__.startswith(f"{_PACKAGE.name}.motion"):
        return trace()  # Nothing would notice a change to it.
    job, path = pickle.dumps((str(_PACKAGE), sys.version, back_end, function, examples)), None
    with suppress(OSError, RuntimeError):  # The latter where there is no home folder.
        path = cache_folder() / f"engine_{sha256(job).hexdigest()[:16]}.py"
        seal, _, kept = path.read_bytes().partition(b"\n")
        if seal == _seal(job, kept):
            return kept.decode()
    source = trace()
    if path:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(_seal(job, source.encode()) + b"\n" + source.encode())
    return source
