"""Keeps each loop's source in a file, for which numba then keeps the machine code.

The files give numba's errors a source to show, and tell which loops have been compiled before
without starting numba. They are never run: the source comes from the tracer each time.
"""

import os
import sys
from functools import cache
from hashlib import sha256
from pathlib import Path


def cache_folder() -> Path:
    root = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(root).expanduser() / "quat_interp"


@cache
def _toolchain() -> bytes:
    """What else shapes the machine code: this installation, and our options for numba."""
    options = Path(__file__).with_name("compiled.py").read_bytes()
    return f"{sys.prefix} {sys.version}".encode() + options


def unique_name(name: str, source: str) -> str:
    """numba's cache goes by file and function name: the digest keeps stale code from being used."""
    return f"{name}_{sha256(_toolchain() + source.encode()).hexdigest()[:16]}"


def holds(name: str, source: str) -> bool:
    try:
        return (cache_folder() / f"{unique_name(name, source)}.py").is_file()
    except (OSError, RuntimeError):  # The folder is unreadable, or there is no home.
        return False


def store(name: str, source: str) -> str | None:
    """The file that holds this source, or None if there is nowhere to write it."""
    try:
        path = cache_folder() / f"{unique_name(name, source)}.py"
        if not path.is_file():  # Writing it again would make numba drop its machine code.
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(source, encoding="utf-8")
    except (OSError, RuntimeError):
        return None
    return str(path)
