import csv

import numpy as np
import pytest

WALLED = "type octile\nheight 2\nwidth 5\nmap\n..@..\n..@..\n"


def test_a_run_without_out_writes_nothing_and_reads_well(palace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = palace("run", "--steps", 60)
    assert outcome.code == 0 and not list(tmp_path.iterdir())
    assert outcome.out.startswith("kernel_whca on palace-small, seed 0: 32 agents, 60 steps")


def test_the_exports_agree_with_the_metrics(palace, tmp_path):
    metrics = palace("run", "corridor", "--steps", 120, "--json", "--out", tmp_path).json
    positions = list(csv.reader(palace("export", tmp_path, "--format", "positions").out.splitlines()))
    mapf = palace("export", tmp_path, "--format", "mapf").out.splitlines()
    assert positions[0] == ["step", "agent", "node"] and len(positions) == 1 + 121 * 10
    assert mapf[120] == "120:" + "".join(f"({node})," for _, _, node in positions[-10:])
    jobs = list(csv.DictReader(palace("export", tmp_path, "--format", "jobs").out.splitlines()))
    times = [int(job["completed"] or 120) - int(job["released"]) for job in jobs]  # unfinished: at its age
    assert len(jobs) == metrics["jobs_released"]
    assert sum(bool(job["completed"]) for job in jobs) == metrics["jobs_completed"]
    assert [metrics["service_time_mean"], metrics["service_time_p95"]] == pytest.approx(
        [np.mean(times), np.percentile(times, 95)]
    )


def test_a_run_that_completes_nothing_says_so(palace):
    assert "warning: the run completed nothing" in palace("run", "corridor", "--steps", 10).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--set shield.mod=hold", "shield.mod: unknown key 'mod'. Did you mean 'mode'?"),
        ("--set method.horizn=9", "method.horizn: unknown parameter 'horizn'. Did you mean 'horizon'?"),
        ("--set method.horizon=0", "method.horizon: it must be greater than or equal to 1"),
        ("--set steps", "KEY=VALUE"),
        ("--method kernel_whka", "Did you mean 'kernel_whca'?"),
        ("--seed -1", "is not a seed"),
        ("--fault DOOR-CLOSED", "Did you mean 'INJ-DOOR-CLOSE-001'?"),
        ("--fault DOOR-CLOSE:2", "intensity: it must be less than or equal to 1"),
        ("lob", "Did you mean 'lab'?"),
        ("missing.yaml", "missing.yaml: cannot read it"),
        ("a.map --agents 9", "9 agents do not fit; where the role runner may start there is room for 8"),
        ("wall.scen", "wall.scen, line 2, agents.start[0]: '2,0' is in a wall"),
        ("cut.scen", "cut.scen, line 2, agents.goals[0]: '4,1' is unreachable from '0,0'"),
        ("ragged.map", "ragged.map, line 6: this row has 4 cells, but the map is 5 wide"),
    ],
)
def test_bad_input_exits_2_with_the_place_and_the_fix(palace, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.map").write_text(WALLED)
    (tmp_path / "ragged.map").write_text(WALLED[:-2])
    (tmp_path / "wall.scen").write_text("version 1\n0 a.map 5 2 2 0 0 0 2\n")
    (tmp_path / "cut.scen").write_text("version 1\n0 a.map 5 2 0 0 4 1 4\n")
    outcome = palace("run", *arguments.split(), "--out", "run")
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err
    assert not (tmp_path / "run").exists()


def test_another_run_is_never_overwritten(palace, tmp_path):
    palace("run", "lab", "--steps", 5, "--out", tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    again = palace("run", "lab", "--seed", 1, "--out", tmp_path)
    assert again.code == 2 and "holds another run" in again.err
    assert palace("export", tmp_path, "--format", "jobs", "--out", tmp_path / "run.json").code == 2
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_everything_listed_can_be_checked(palace):
    scenarios = palace("list", "scenarios", "--json").json
    assert {"palace-small", "palace-large", "lab", "warehouse", "corridor"} <= {
        entry["id"] for entry in scenarios
    }
    for entry in scenarios:
        assert "is a valid scenario" in palace("check", entry["file"]).out
