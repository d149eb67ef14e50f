"""The manual agrees with the code. Other folders test the pages about their own subject."""

import doctest
import re
from pathlib import Path

import pytest

from quat_interp.motion import SETTINGS, smoother

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]


def text(page):
    return (ROOT / page).read_text("utf-8")


def test_the_settings_page_is_the_settings_table():
    rows = re.findall(r"^\| `.*", text("docs/settings.md"), re.MULTILINE)
    assert rows == [
        f"| `{s.name}` | {s.shown_default} | {s.unit} | {s.meaning} |"
        f" {'' if s.engine else 'N'}{'' if s.live else 'F'} |"
        for s in SETTINGS.values()
    ]


@pytest.mark.parametrize("page", ["README.md", "docs/smoother.md"])
def test_python_snippets_run(page):
    snippets = re.findall(r"```python\n(.*?)```", text(page), re.DOTALL)
    assert snippets
    exec("\n".join(snippets), {})


def test_the_smoothers_docstring_runs():
    failed, attempted = doctest.testmod(smoother)
    assert attempted and not failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", text(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", text(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
