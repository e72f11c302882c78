import csv
import shlex
from xml.etree import ElementTree

import pytest

import palace_gym


@pytest.fixture(scope="module")
def study(tmp_path_factory, awkward_names):
    methods = [{"id": "kernel_pibt", "label": label} for label in (*awkward_names, "_hidden")]
    methods[1]["id"] = "kernel_centralized_edf"
    return palace_gym.bench(
        scenarios="lab",
        methods=methods,
        faults=["none", "AGENT-CRASH:1"],
        agents=[3, 8],
        seeds=3,
        steps=120,
        record=True,
        workers=1,
        out=tmp_path_factory.mktemp("study"),
    )


def test_the_verdict_comes_first_and_the_leaderboard_follows_the_buttons(visit, study):
    page = visit(study.folder / "report.html")
    assert page.text_content("h1") == study.verdict
    for heading in ("kept under faults", "against agents", "smallest fleet", "holds and CPU cost"):
        assert page.locator("h3", has_text=heading).is_visible()
    for button, agents, fault in (("3 agents", 3, "none"), ("AGENT-CRASH:1", 3, "INJ-AGENT-CRASH-001:1")):
        page.get_by_role("button", name=button).first.click()
        rows = [row for row in study.summary if (row["agents"], row["fault"]) == (agents, fault)]
        shown = page.locator(".leaderboard:visible td.strong").all_inner_texts()
        assert list(map(float, shown)) == pytest.approx([row["mean"] for row in rows], rel=1e-2)
        assert page.locator(".leaderboard:visible .tag").all_inner_texts() == [row["verdict"] for row in rows]
    assert page.inner_text("#command").startswith("palace_gym.bench(scenarios='lab', methods=[{")


def test_a_row_leads_to_its_runs_and_their_replays(visit, study):
    page = visit(study.folder / "report.html")
    page.locator(".leaderboard:visible a", has_text="=1+1").click()
    assert page.inner_text("#matches") == "3 of 48 runs"
    page.get_by_role("button", name="command").nth(2).click()
    assert shlex.split(page.inner_text("#rows pre:visible"))[:7] == shlex.split(
        "palace run lab --method kernel_centralized_edf --seed 2"
    )
    page.get_by_role("link", name="watch").nth(2).click()
    page.wait_for_selector("#tally dd")
    assert "kernel_centralized_edf on lab\nseed 2 · 8 agents" in page.inner_text("header")


def test_awkward_labels_stay_text_in_the_page(visit, study, awkward_names):
    page = visit(study.folder / "report.html")
    labels = {*awkward_names, "_hidden"}
    assert set(page.locator(".leaderboard:visible tbody th").all_inner_texts()) == labels
    for figure in page.locator("figure").all():
        assert labels <= set(figure.locator("text").all_text_contents())


def test_awkward_labels_stay_text_in_the_files(study, awkward_names):
    figures = list((study.folder / "figures").glob("*.svg"))
    assert len(figures) == 12
    for figure in figures:
        assert set(awkward_names) <= set(ElementTree.parse(figure).getroot().itertext())
    for name in ("results.csv", "summary.csv", "fleets.csv"):
        cells = {cell for row in csv.reader((study.folder / name).read_text().splitlines()) for cell in row}
        assert {"'=1+1", "$x$", "</script><b>"} <= cells
        assert not [cell for cell in cells if cell.startswith(("=", "+", "@"))]
    markdown = (study.folder / "summary.md").read_text()
    assert r"| \</script\>\<b\> |" in markdown
    assert r"| \$x\$ |" in markdown
