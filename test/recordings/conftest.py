import pytest

from quat_interp.recordings import read_recording


@pytest.fixture
def read(tmp_path):
    """Saves text or bytes as a file, and reads that."""

    def read(text, name="in.txt", **hints):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_recording(tmp_path / name, **hints)

    return read
