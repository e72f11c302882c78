"""The manual's snippets run, and its links lead somewhere."""

import re
import shlex
from itertools import zip_longest
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
RUNNABLE = [
    "README.md",
    *(f"docs/{page}.md" for page in ("first-study", "scenarios", "rules", "faults", "site", "league")),
]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", RUNNABLE)
def test_commands_and_snippets_run(page, palace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved_as = re.findall(r"Save this as `(.*?)`", (ROOT / page).read_text())
    for text, name in zip_longest(blocks(page, "yaml"), saved_as):
        Path(name or "example.yaml").write_text(text)
        assert palace("check", name or "example.yaml").code == 0
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        assert palace(*shlex.split(line)[1:]).code == 0, line
    for code in blocks(page, "python"):
        exec(code, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]
