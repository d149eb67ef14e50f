import doctest
from pathlib import Path

import pytest

from quat_interp.rotation import interpolation, keyframes, segment


def test_the_manuals_examples_run():
    text = (Path(__file__).parents[2] / "docs/library.md").read_text().replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, "library.md", None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted and not failed


@pytest.mark.parametrize("module", [interpolation, keyframes, segment])
def test_the_docstrings_examples_run(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed
