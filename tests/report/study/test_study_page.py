import csv
import re
import shlex
from xml.etree import ElementTree

FAILING = """
from pathlib import Path
import palace_gym

@palace_gym.register_method("failing")
class Failing(palace_gym.Method):
    def propose(self, view):
        Path(__file__).with_name("data").joinpath("weights.npz").read_bytes()
"""


def test_the_verdict_comes_first(visit, study):
    page = visit(study.folder / "report.html")
    assert page.text_content("h1") == study.verdict
    for heading in ("kept under faults", "against agents", "smallest fleet", "holds and CPU cost"):
        assert page.locator("h3", has_text=heading).is_visible()
    assert page.inner_text(".kicker") == "palace-gym · study"
    assert page.inner_text("#command").startswith("palace_gym.bench(scenarios='lab', methods=[{")


def test_a_row_leads_to_its_runs_and_their_replays(visit, study):
    page = visit(study.folder / "report.html")
    page.locator(".leaderboard:visible a", has_text="=1+1").click()
    assert page.inner_text("#matches") == "3 of 72 runs"
    page.get_by_role("button", name="command").nth(2).click()
    assert shlex.split(page.inner_text("#rows pre:visible"))[:7] == shlex.split(
        "palace run lab --method kernel_centralized_edf --seed 13"
    )
    page.get_by_role("link", name="watch").nth(2).click()
    page.wait_for_selector("#tally dd")
    assert "kernel_centralized_edf on lab\nseed 13 · 8 agents" in page.inner_text("header")


def test_awkward_labels_stay_text_in_the_page(visit, study, awkward_names):
    page = visit(study.folder / "report.html")
    labels = {*awkward_names, "_hidden"}
    assert set(page.locator(".leaderboard:visible tbody th").all_inner_texts()) == labels
    for figure in page.locator("figure").all():
        assert labels <= set(figure.locator("text").all_text_contents())


def test_awkward_labels_stay_text_in_the_files(study, awkward_names):
    figures = list((study.folder / "figures").glob("*.svg"))
    assert len(figures) == 22
    for figure in figures:
        assert set(awkward_names) <= set(ElementTree.parse(figure).getroot().itertext())
    for name in ("results.csv", "summary.csv", "fleets.csv"):
        cells = {cell for row in csv.reader((study.folder / name).read_text().splitlines()) for cell in row}
        assert {"'=1+1", "$x$", "</script><b>"} <= cells
        assert not [cell for cell in cells if cell.startswith(("=", "+", "@"))]
    markdown = (study.folder / "summary.md").read_text()
    assert r"| \</script\>\<b\> |" in markdown
    assert r"| \$x\$ |" in markdown


def test_each_figure_fits_a_column_says_what_it_rests_on_and_links_to_its_files(visit, study):
    page = visit(study.folder / "report.html")
    for text in page.locator("figure").all_text_contents():
        assert re.search(r"Means of 3 seeds\. \w+ are 95% intervals", text)
    links = page.locator("figcaption a").evaluate_all("(all) => all.map((link) => link.getAttribute('href'))")
    assert sorted(study.folder / link for link in links) == sorted((study.folder / "figures").glob("[0-9]*"))
    for path in (study.folder / "figures").glob("*.pdf"):
        assert re.search(rb"MediaBox \[ 0 0 234 ", path.read_bytes()) and b"/Type3" not in path.read_bytes()


def test_the_markdown_has_every_table_of_the_page_with_its_units(visit, study):
    page = visit(study.folder / "report.html")
    markdown = (study.folder / "summary.md").read_text()
    titles = page.locator("article .scroll").evaluate_all("(all) => all.map((table) => table.ariaLabel)")
    assert sorted(re.findall("^### (.*)", markdown.replace("\\", ""), re.MULTILINE)) == sorted(titles)
    assert "| throughput (jobs a step) | difference (jobs a step) |" in markdown


def test_nothing_to_pass_on_names_a_folder_of_its_author(tmp_path, palace):
    home = tmp_path / "Ada Secret"
    for folder in ("east", "west"):
        (home / folder).mkdir(parents=True)
        (home / folder / "floor.yaml").write_text("palace: {grid: ['...']}\nagents: {count: 1}")
    (home / "own.py").write_text(FAILING)
    out = home / "out"
    flags = ("--plugin", home / "own.py", "--seeds", 1, "--steps", 5, "--workers", 1, "--out", out)
    palace("bench", "--scenarios", home / "*/floor.yaml", "--methods", "kernel_pibt,failing", *flags)
    files = [out / name for name in ("report.html", "summary.md", "summary.tex")]
    for path in (*files, *out.glob("figures/*.svg")):
        text = path.name + path.read_text()
        assert "Secret" not in text and tmp_path.name not in text
    assert all(name in files[0].read_text() for name in ("east/floor.yaml", "west/floor.yaml", "weights.npz"))
    assert str(home / "own.py") in (out / "results.csv").read_text()
