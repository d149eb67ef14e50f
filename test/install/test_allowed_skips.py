"""A test that silently stops running fails CI."""

import os
import sys

import pytest

from support.installing import CHECKOUT, run

LISTED = "# A comment\nlisted_module\n"


@pytest.mark.parametrize(("module", "status"), [("listed_module", 0), ("absent", 1)])
@pytest.mark.parametrize("source", ["{}", "def test_it(): {}"])
def test_only_listed_skips_pass(tmp_path, source, module, status):
    skip = source.format(f"pytest.importorskip({module!r})")
    (tmp_path / "test_one.py").write_text(f"import pytest\n{skip}\n")
    (tmp_path / "test_two.py").write_text("def test_it(): pass\n")
    command = [sys.executable, "-m", "pytest", "-p", "conftest", "--continue-on-collection-errors"]
    (tmp_path / "skips.txt").write_text(LISTED)
    command += ["--allowed-skips=skips.txt"]
    alone = {
        "PYTHONPATH": os.pathsep.join([str(CHECKOUT / "test"), *sys.path]),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1,
        "PYTEST_ADDOPTS": None,
    }
    output = run(*command, cwd=tmp_path, status=status, **alone)
    assert ("That is not in" in output) == bool(status)
