"""On a small site where one thing at a time is made scarce, the study names that thing."""

import csv
import shlex

import palace_gym
from palace_gym import Scenario
from tests.floors import floor

ROOMS = {name: {"capacity": 12} for name in "abcd"}


def site(ride=1, **keys):
    """Rooms a and b are downstairs, and c and d upstairs. A round trip takes about 20 steps."""
    palace = floor("a-b c-d", **ROOMS | {"a": {"capacity": 12, "tags": ["charger"]}})
    for edge in palace["edges"]:
        edge |= {"steps": 4, "lanes": 2}
    palace["lifts"] = [{"id": "east", "stops": ["b", "c"], "ride": ride}]
    jobs = {"kind": "deliver", "at": "a", "to": "d", "rate": 0.1}
    return {"palace": palace, "jobs": jobs, "slack": {"ROUTINE": 40}, "steps": 1500} | keys


def with_one_charger():
    keys = site(battery={"range": 100, "charge": 150})
    keys["palace"]["nodes"][0]["tags"] = []
    keys["palace"]["nodes"].append({"id": "socket", "tags": ["charger"]})
    keys["palace"]["edges"].append({"from": "a", "to": "socket"})
    return keys


def with_one_lane():
    keys = site()
    keys["palace"]["edges"][0] |= {"steps": 12, "lanes": 1}
    keys["palace"]["blocks"] = [{"id": "narrows", "places": [f"a~b/{n}" for n in range(1, 12)]}]
    return keys


def with_a_slow_device():
    keys = site(agents={"roles": {"analyst": 1}})
    keys["palace"]["nodes"][3]["device"] = {"duration": 14}
    keys["jobs"]["kind"] = "run"
    return keys


def study(tmp_path, sites, **flags):
    flags = {"methods": "kernel_pibt", "agents": [4, 6], "seeds": 3, "workers": 1, "out": tmp_path} | flags
    result = palace_gym.bench(scenarios=[Scenario(name, **keys) for name, keys in sites.items()], **flags)
    return (
        result,
        list(csv.DictReader((tmp_path / "fleets.csv").open())),
        (tmp_path / "summary.md").read_text(),
    )


def test_the_scarce_thing_is_named(tmp_path):
    sites = {
        "lift": site(ride=7),
        "chargers": with_one_charger(),
        "lane": with_one_lane(),
        "device": with_a_slow_device(),
        "trips": site(slack={"ROUTINE": 0}, jobs={"kind": "deliver", "at": "a", "to": "b", "rate": 0.02}),
    }
    _, fleets, summary = study(tmp_path, sites)
    assert [(fleet["binds"], fleet["smallest_fleet"]) for fleet in fleets] == [(kind, "") for kind in sites]
    for words in ("the lift east.", "the chargers.", "the lane between a and b.", "the device at d."):
        assert f"What binds is {words}" in summary


def test_a_fleet_bears_the_demand_that_is_said_and_then_binds_itself(tmp_path, palace):
    _, [fleet], summary = study(tmp_path, {"site": site()}, agents=[1, 4])
    assert (fleet["smallest_fleet"], fleet["binds"]) == ("4", "fleet")
    bears = float(fleet["bears_demand"])
    assert 1 < bears < 2  # four agents do a job in five steps at best
    assert f"would bear {bears - 1:.0%} more demand" in summary
    probe = next(
        row for row in csv.DictReader((tmp_path / "headroom.csv").open()) if row["verdict"] != "enough"
    )
    assert float(probe["demand"]) > bears
    again = palace(*shlex.split(probe["command"])[1:], "--json", "--out", tmp_path / "again").json
    assert again["on_time_rate"] == float(probe["on_time_rate"])


def test_each_seed_of_a_resampled_study_has_its_own_week_and_each_demand_its_own_fleet(tmp_path, palace):
    week = [
        {"released": 200 * day + 9 * n, "at": "a", "to": "d"} for day in range(5) for n in range(4 * day + 2)
    ]
    keys = site(jobs={"list": week}, step_seconds=432, steps=None)
    result, fleets, summary = study(tmp_path, {"site": keys}, resample=True, demand=[1, 2], headroom=False)
    released = {(row["scenario"], row["seed"]): row["jobs_released"] for row in result.rows}
    assert len({released["site", seed] for seed in range(3)}) > 1
    assert all(released["site at 2× demand", seed] == 2 * released["site", seed] for seed in range(3))
    assert [fleet["scenario"] for fleet in fleets] == ["site", "site at 2× demand"]
    assert "Each seed drew 5 days" in summary
    row = result.rows[-1]
    again = palace(*shlex.split(row["command"])[1:], "--json", "--out", tmp_path / "again").json
    assert (again["decision_hash"], again["steps"]) == (row["decision_hash"], row["steps"])
