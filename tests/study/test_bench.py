import csv
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from contextlib import chdir
from functools import partial
from pathlib import Path

import pytest

import palace_gym
from palace_gym.study.bench import StudyObserver, run_study
from palace_gym.study.execution.request import RunResult
from palace_gym.study.output.rows import row_of
from palace_gym.study.planning.plan import Plan
from palace_gym.study.planning.spec import load_study

PLUGIN = """
import os, time
import palace_gym

class Logged(palace_gym.Kernel):
    def __init__(self):
        super().__init__(router="pibt")

    def reset(self, setting):
        super().reset(setting)
        time.sleep(0.1)  # so that a kill finds it at work
        with open({log!r}, "a") as log:
            print("began", file=log)

class Idle(palace_gym.Method):
    def propose(self, view):
        print("a method may print")
        return palace_gym.Proposal([palace_gym.WAIT] * len(view.agents))

class Raises(palace_gym.Method):
    def propose(self, view):
        return 1 / 0

class Hangs(palace_gym.Method):
    def propose(self, view):
        while True:
            pass

class Crashes(palace_gym.Method):
    def propose(self, view):
        os._exit(7)

for method in (Logged, Idle, Raises, Hangs, Crashes):
    palace_gym.register_method(method.__name__.lower(), method)
"""
STUDY = """
scenarios: [floor.map]
methods: [logged, {id: kernel_whca, label: w4, set: {horizon: 4}}]
faults: [none, {id: AGENT-STALL, intensity: 0.8, start: 5, end: 30}]
agents: [6]
seeds: 5
steps: 40
plugins: [methods.py]
"""
RUNS = 20
COMMAND = [sys.executable, "-c", "from palace_gym.cli.main import main; main()"]


def lay_out(folder):
    (folder / "methods.py").write_text(PLUGIN.format(log=str(folder / "log")))
    (folder / "floor.map").write_text("......\n.@@.@.\n......\n.@.@@.\n......\n")
    (folder / "study.yaml").write_text(STUDY)


def table(path):
    """Without the timings."""
    with Path(path).open(newline="") as file:
        rows = list(csv.DictReader(file))
    return [{key: cell for key, cell in row.items() if not key.endswith("_seconds")} for row in rows]


@pytest.fixture(autouse=True)
def files(tmp_path):
    lay_out(tmp_path)


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    """The study's folder after one worker has run it undisturbed."""
    folder = tmp_path_factory.mktemp("alone")
    lay_out(folder)
    subprocess.run(
        [*COMMAND, "bench", "study.yaml", "--out", "out", "--workers", "1"], cwd=folder, check=True
    )
    rows = table(folder / "out/results.csv")
    assert [row["status"] for row in rows] == ["ok"] * RUNS
    assert len({row["decision_hash"] for row in rows}) == RUNS
    return folder / "out"


def test_two_workers_give_the_same_tables(palace, alone):
    outcome = palace("bench", "study.yaml", "--out", "out", "--workers", 2)
    assert outcome.code == 0
    assert "unfinished" in outcome.out
    for name in ("results.csv", "summary.csv"):
        assert table(f"out/{name}") == table(alone / name)


def test_dask_gives_the_same_table_though_a_worker_is_killed_and_the_files_are_gone(alone):
    distributed = pytest.importorskip("distributed")

    class Saboteur(StudyObserver):
        finished = 0

        def on_start(self, saved, total):
            Path("floor.map").unlink()
            Path("methods.py").unlink()

        def on_run(self, outcome):
            self.finished += 1
            if self.finished == 6:
                busy = next(nanny for nanny in nannies if workers[nanny.worker_address].processing)
                os.kill(busy.pid, signal.SIGKILL)
                self.killed = busy.worker_address

    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        processes=True,
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        nannies, workers, saboteur = list(cluster.workers.values()), cluster.scheduler.workers, Saboteur()
        run_study(load_study("study.yaml", {"out": "out"}), cluster.scheduler_address, saboteur)
        assert saboteur.killed not in workers
    assert table("out/results.csv") == table(alone / "results.csv")


def stop(arguments, how, after):
    """What the command said, once its worker has gone too."""
    hears = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits deafness to it
    with subprocess.Popen(
        [*COMMAND, *arguments], stderr=subprocess.PIPE, text=True, preexec_fn=hears
    ) as study:
        while len(list(Path("out/runs").glob("*.json"))) < after:
            assert study.poll() is None
            time.sleep(0.01)
        study.send_signal(how)
        return study.communicate()[1]


def test_a_study_that_is_interrupted_and_then_killed_repeats_no_finished_run(palace, alone):
    arguments = ["bench", "study.yaml", "--out", "out", "--workers", "1"]
    assert stop(arguments, signal.SIGINT, 2).endswith("finished runs are saved. The same command resumes.\n")
    assert "Traceback" not in stop(arguments, signal.SIGKILL, RUNS / 2)
    saved = {path: path.stat().st_mtime_ns for path in Path("out/runs").glob("*.json")}
    logged = sum(json.loads(path.read_text())["metrics"]["method"] == "logged" for path in saved)
    assert 0 < logged < RUNS / 2
    Path("log").write_text("")

    assert f"{len(saved)} of {RUNS} runs are already saved" in palace(*arguments).err
    assert len(Path("log").read_text().split()) == RUNS / 2 - logged
    assert saved == {path: path.stat().st_mtime_ns for path in saved}
    for name in ("results.csv", "summary.csv"):
        assert table(f"out/{name}") == table(alone / name)


def test_a_rows_command_repeats_its_run(palace, alone):
    for row in table(alone / "results.csv")[4::5]:
        again = palace(*shlex.split(row["command"])[1:], "--json")
        assert again.json["decision_hash"] == row["decision_hash"]


def test_a_changed_plugin_is_not_mixed_with_its_old_results(palace):
    arguments = (
        "bench",
        "study.yaml",
        "--methods",
        "logged",
        "--faults",
        "none",
        "--seeds",
        1,
        "--out",
        "out",
    )
    palace(*arguments)
    (before,) = table("out/results.csv")
    Path("methods.py").write_text(Path("methods.py").read_text().replace('"pibt"', '"direct"'))
    assert "1 saved run" in palace(*arguments).err
    (after,) = table("out/results.csv")
    assert after["decision_hash"] != before["decision_hash"]


def test_runs_that_raise_hang_or_crash_are_rows_and_the_rest_go_on(palace):
    methods = "raises,hangs,crashes,idle,kernel_pibt"
    flags = ("--faults", "none", "--seeds", 1, "--time-limit", 2, "--workers", 1, "--record")
    outcome = palace("bench", "study.yaml", "--methods", methods, *flags, "--out", "out")
    rows = table("out/results.csv")
    assert outcome.code == 1
    assert [row["status"] for row in rows] == ["failed", "timeout", "failed", "ok", "ok"]
    assert "ZeroDivisionError" in rows[0]["error"]
    assert "code 7" in rows[2]["error"]
    assert [row["throughput"] for row in rows[:4]] == ["", "", "", "0.0"]
    assert "3 of 5 runs, with raises, hangs and crashes, failed or timed out" in outcome.err
    assert palace("verify", Path("out", rows[4]["replay"]).parent).code == 0


def test_python_takes_a_scenario_and_a_method_that_exist_only_in_this_process():
    class Still(palace_gym.Method):
        def propose(self, view):
            return palace_gym.Proposal([palace_gym.WAIT] * len(view.agents))

    palace_gym.register_method("still", Still)
    floor = palace_gym.Scenario("yard", palace={"grid": ["....", "...."]}, agents={"count": 2}, steps=30)
    before = set(Path().iterdir())
    result = palace_gym.bench(scenarios=[floor], methods=["still", "kernel_whca"], seeds=5, workers=1)
    assert result.verdict.startswith("kernel_whca has the best observed throughput")
    assert result.verdict.endswith("Behind: still (−100.0%).")
    assert (
        result.rows[-1]["decision_hash"] == palace_gym.run(floor, "kernel_whca", 4).metrics["decision_hash"]
    )
    assert set(Path().iterdir()) == before


def test_one_shot_problems_are_grouped_by_map_and_paired_by_file(palace):
    for number in range(4):
        rows = [f"0 floor.map 6 5 {x} 0 {(x + number + 1) % 6} 4 1" for x in range(3)]
        Path(f"problem-{number}.scen").write_text("\n".join(["version 1", *rows]))
    flags = ("--agents", "2,3", "--steps", 50, "--plugin", "methods.py", "--workers", 1)
    palace(
        "bench", "--scenarios", "*.scen", "--methods", "kernel_pibt,kernel_whca,idle", *flags, "--out", "out"
    )
    summary = {(row["agents"], row["label"], row["metric"]): row for row in table("out/summary.csv")}
    assert {row["scenario"] for row in summary.values()} == {"floor"}
    assert [summary["3", label, "solved"]["mean"] for label in ("kernel_pibt", "idle")] == ["1.0", "0.0"]
    runs = [row for row in table("out/results.csv") if (row["agents"], row["label"]) == ("3", "kernel_pibt")]
    over = [int(row["sum_of_costs"]) / int(row["lower_bound"]) - 1 for row in runs]
    cost = summary["3", "kernel_pibt", "cost_over_bound"]
    assert (cost["pairs"], float(cost["mean"])) == ("4", pytest.approx(sum(over) / 4))
    assert summary["3", "idle", "cost_over_bound"]["mean"] == ""


def test_a_saved_run_is_held_to_the_present_time_limit(alone):
    shutil.copytree(alone.parent, "copy")
    statuses = {}
    for limit in (0.05, 1000):  # `logged` sleeps for 0.1 s
        with chdir("copy"):
            study = palace_gym.bench("study.yaml", out="out", methods="logged", time_limit=limit)
        statuses[limit] = {row["status"] for row in study.rows}
    assert statuses == {0.05: {"timeout"}, 1000: {"ok"}}
    assert (alone.parent / "log").read_text() == Path("copy/log").read_text()  # nothing ran again


def test_a_methods_metric_does_not_give_way_to_a_column_of_the_study():
    [run] = Plan(load_study(None, {"scenarios": "corridor", "methods": "kernel_pibt", "seeds": 1})).runs
    row = row_of(run, RunResult("ok", {"error": 0.25}), None)
    assert (row["error"], row["method.error"]) == (None, 0.25)
