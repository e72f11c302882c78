"""The page's numbers, and the places of the marks in its figures, against the CSV files."""

import csv
import re

import numpy as np
import pytest

from palace_gym.files.cells import unguarded
from palace_gym.study.output.verdicts import fault_words

ROWS = """(table) => [...table.tBodies[0].rows].map((row) => [...row.cells].map((cell) => cell.innerText))"""

# For one series: where its marks and the ends of its intervals are drawn, and its panel's grid, in pixels.
MARKS = """(line, axis) => {
    const [low, high] = axis === "x" ? ["left", "right"] : ["top", "bottom"];
    const ends = (element) => [low, high].map((side) => element.getBoundingClientRect()[side]);
    const middle = (element) => (ends(element)[0] + ends(element)[1]) / 2;
    const ticks = [...line.parentNode.querySelectorAll(`[id^=${axis}tick]`)];
    const interval = line.parentNode.querySelector(`[id="${line.id}-interval"]`);
    return {
        ticks: ticks.map((tick) => [middle(tick.querySelector("path")), tick.textContent]),
        marks: [...line.querySelectorAll("use")].map(middle),
        ends: ends(interval),
    };
}"""


def numbers(text):
    found = re.findall(r"([+−]?[0-9][0-9,.]*)(%?)", text)
    return [
        float(digits.replace("−", "-").replace(",", "")) / (100 if percent else 1)
        for digits, percent in found
    ]


def rows_of(study, name, **wanted):
    with (study.folder / name).open(newline="") as file:
        rows = [{key: unguarded(cell) for key, cell in row.items()} for row in csv.DictReader(file)]
    rows = [row for row in rows if all(row[key] == str(value) for key, value in wanted.items())]
    assert rows
    return rows


def estimate(row, name):
    return [float(row[name + end]) for end in ("", "_low", "_high") if row[name + end]]


def shown(page, table):
    return page.locator(f"table.{table}:visible").evaluate(ROWS)


def assert_drawn(page, kind, series, axis, estimates):
    drawn = page.locator(f"figure[data-kind={kind}]:visible [id='{series}']").evaluate(MARKS, axis)
    pixels, values = zip(*((pixel, numbers(text)[0]) for pixel, text in drawn["ticks"]), strict=True)
    scale = np.polynomial.Polynomial.fit(pixels, values, 1)
    a_pixel = abs(scale(1) - scale(0))
    estimates = np.array(estimates)
    assert scale(np.array(drawn["marks"])) == pytest.approx(estimates[:, 0], abs=a_pixel)
    assert sorted(scale(np.array(drawn["ends"]))) == pytest.approx(
        [estimates.min(), estimates.max()], abs=2 * a_pixel
    )


def choose(page, agents, fault="none"):
    for name in (f"{agents} agents", fault_words(fault)):
        page.get_by_role("button", name=name, exact=True).press("Enter")


def test_each_condition_s_tables_and_figures(page, study):
    labels = list(dict.fromkeys(row["label"] for row in study.rows))
    for agents, fault in dict.fromkeys((row["agents"], row["fault"]) for row in study.summary):
        choose(page, agents, fault)
        rows = rows_of(study, "summary.csv", agents=agents, fault=fault)
        for row, cells in zip(rows, shown(page, "leaderboard"), strict=True):
            assert cells[0] == row["label"] and cells[1].startswith(row["verdict"])
            assert numbers(f"{cells[2]} {cells[3]}") == pytest.approx(estimate(row, "mean"), rel=0.006)
            gap = estimate(row, "difference")
            assert numbers(cells[4]) == pytest.approx(gap if any(gap) else gap[:1], rel=0.006, abs=5e-5)
            assert numbers(cells[7]) == pytest.approx([float(row["on_time_rate_stat"])], abs=6e-4)
            series = f"{row['metric']}-{labels.index(row['label'])}"
            assert_drawn(page, "leaderboard", series, "x", [estimate(row, "mean")])
        titles = page.locator("section > div > figure:visible").all_text_contents()
        assert len(titles) == 4 and all(fault_words(fault) in title for title in titles)


@pytest.mark.parametrize("agents", [3, 8])
def test_the_sweep_s_tables_and_figures(page, study, agents):
    labels = list(dict.fromkeys(row["label"] for row in study.rows))
    choose(page, agents)
    rows = rows_of(study, "robustness.csv", agents=agents)
    for row, area, kept in zip(rows, shown(page, "robustness"), shown(page, "points"), strict=True):
        assert area[0] == kept[0] == row["label"]
        assert numbers(area[1]) == pytest.approx(estimate(row, "area"), abs=6e-4)
        assert numbers(area[2])[0] == pytest.approx(float(row["half_point"] or row["swept_to"]), abs=6e-3)
        points = rows_of(study, "curves.csv", agents=agents, label=row["label"])
        assert numbers(kept[2]) == pytest.approx(estimate(points[1], "throughput_kept"), abs=6e-3)
        for kind, key in (("robustness", "throughput_kept"), ("crossings", "throughput")):
            series = f"{key}-{labels.index(row['label'])}"
            assert_drawn(page, kind, series, "y", [estimate(point, key) for point in points])


def test_the_fleets_and_what_is_kept(page, study):
    fleets = rows_of(study, "fleets.csv", fault="none")
    assert [cells[:2] for cells in shown(page, "sizing")] == [
        [row["label"], row["fleet_needed"]] for row in fleets
    ]
    for label, _, kept in shown(page, "kept"):
        [row] = rows_of(study, "summary.csv", agents=8, fault="INJ-ZONE-FREEZE-001:1", label=label)
        assert numbers(kept) == pytest.approx(estimate(row, "throughput_kept"), abs=6e-3)
