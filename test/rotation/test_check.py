import sys

import pytest

from quat_interp import rotation
from quat_interp.cli.main import main
from quat_interp.rotation import accuracy


@pytest.fixture(autouse=True)
def few_rows(monkeypatch):
    monkeypatch.setattr("quat_interp.cli.check.ROWS", 300)
    monkeypatch.setattr("quat_interp.cli.check.ROWS_ONE_BY_ONE", 120)


def lines_from(source, capsys):
    return [line for line in capsys.readouterr().out.splitlines() if line.startswith(source)]


@pytest.mark.parametrize(
    ("source", "module"), [("oracle", "numpy"), ("SciPy", "scipy"), ("tf2", "tf2_ros")]
)
def test_each_source_passes_and_catches_nlerp_posing_as_slerp(source, module, capsys, monkeypatch):
    pytest.importorskip(module)
    assert main(["check"]) == 0
    assert lines_from(source, capsys)[0].endswith("ok")
    real = rotation.Slerp
    monkeypatch.setattr(accuracy, "slerp", rotation.nlerp)
    monkeypatch.setattr(rotation, "slerp", rotation.nlerp)
    monkeypatch.setattr(rotation, "Slerp", lambda a, b: real(a, b, nlerp_threshold=0.5))
    assert main(["check"]) == 1
    assert lines_from(source, capsys)[0].endswith("FAILED")


def test_a_missing_peer_is_unavailable_not_passed(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "tf2_ros", None)
    assert main(["check"]) == 0
    (line,) = lines_from("tf2", capsys)
    assert "unavailable" in line
