"""Real motion-capture recordings, which are kept beside the checkout and not in it."""

from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "data"


def shared_recording(name):
    path = FOLDER / name
    if not path.is_file():
        pytest.skip(f"the recording {name} is not in {FOLDER}")
    return path
