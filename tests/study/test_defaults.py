"""Real studies: nothing is ranked that says nothing, nothing is lost, and nothing is mixed."""

import shutil
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest

import palace_gym
from palace_gym.study.bench import StudyObserver, run_study
from palace_gym.study.planning.spec import load_study

PLUGIN = """
from pathlib import Path
import palace_gym

AT_IMPORT = Path(__file__).with_name("early.txt").read_text()

@palace_gym.register_method("weighted")
class Weighted(palace_gym.Kernel):
    def metrics(self):
        with Path(__file__).with_name("log.txt").open("a") as log:
            log.write("ran")
        Path(__file__).with_name("log.txt").read_text()
        return {"weights": AT_IMPORT + Path(__file__).with_name("late.txt").read_text()}
"""
STALLS = {
    "steps": 100,
    "palace": {"grid": ["..."]},
    "agents": {"start": ["0,0"]},
    "jobs": {"list": [{"released": step, "at": at} for step, at in ((0, "1,0"), (20, "2,0"), (900, "0,0"))]},
    "faults": [{"id": "DOOR-CLOSE", "intensity": 1, "start": 10, "end": 100, "at": ["2,0"]}],
}
BOTH = ["kernel_whca", "kernel_pibt"]


def bench(**keys):
    defaults = {"scenarios": "lab", "methods": "kernel_pibt", "seeds": 1, "steps": 20, "out": "out"}
    return palace_gym.bench(**defaults | keys, workers=1)


def yard(**jobs):
    return palace_gym.Scenario("yard", palace={"grid": ["....."] * 4}, agents={"count": 4}, jobs=jobs)


def test_where_all_keep_up_with_arrivals_the_ranking_is_by_service_time():
    light, heavy, lifelong = yard(rate=0.2), yard(rate=8), yard()
    floors = [palace_gym.load_scenario(one) for one in (light, heavy, lifelong)]
    for floor, name in zip(floors, ("light", "heavy", "lifelong"), strict=True):
        floor.name = name
    study = bench(scenarios=floors, methods=BOTH, seeds=3, steps=200)
    metrics = {row["scenario"]: row["metric"] for row in study.summary}
    assert metrics == {"light": "service_time_mean", "heavy": "throughput", "lifelong": "throughput"}
    assert study.verdict.startswith("In 1 of 3 conditions, every method finishes nearly all the jobs")


def test_a_fault_that_struck_nothing_ranks_nobody():
    study = bench(scenarios=yard(), methods=BOTH, faults="none,DEVICE-FAIL:1,AGENT-STALL:1", steps=60)
    unranked = [row for row in study.summary if row["verdict"] == "not ranked"]
    assert [(row["fault"], row["throughput_kept"]) for row in unranked] == [
        ("INJ-DEVICE-FAIL-001:1", None)
    ] * 2
    assert any("DEVICE-FAIL struck nothing" in warning for warning in study.warnings)


def test_auto_resumes_to_the_same_tables_and_keeps_to_its_limit():
    keys = {"methods": BOTH, "seeds": "auto", "max_seeds": 10, "margin": 0, "metric": "service_time_mean"}
    first = bench(**keys)
    assert [(row["runs"], row["verdict"]) for row in first.summary] == [(10, "best"), (10, "undecided")]
    assert bench(**keys).rows == first.rows


def test_a_study_carries_its_runs_warnings_also_when_resumed():
    keys = {"scenarios": palace_gym.Scenario("stalls", **STALLS), "seeds": 3, "steps": None}
    for study in (bench(**keys), bench(**keys)):
        for text in (
            " ".join(study.warnings),
            *(Path("out", name).read_text() for name in ("summary.md", "report.html")),
        ):
            assert text.count("the run stalled") == text.count("after the last step") == 1


def test_a_model_that_never_answered_is_not_ranked_and_is_asked_again(monkeypatch):
    pytest.importorskip("openai")
    calls = []

    class Unavailable(BaseHTTPRequestHandler):
        def do_POST(self):
            calls.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_error(503)

    asker = {"id": "llm_repair_over_kernel_whca", "label": "asker"}
    asker["set"] = {"backend": "openai", "retries": 0, "max_calls": 1}
    keys = {
        "scenarios": "corridor",
        "methods": ["kernel_whca", asker],
        "faults": "AGENT-STALL:1",
        "steps": 60,
    }
    with HTTPServer(("127.0.0.1", 0), Unavailable) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("PALACE_LLM_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("PALACE_LLM_MODEL", "small")
        study = bench(**keys)
        bench(**keys)
        server.shutdown()
    assert [row["verdict"] for row in study.summary] == ["best", "not ranked"]
    assert "model" in study.summary[1]["why_not_ranked"]
    assert len(calls) == 2


def test_the_user_s_files_and_edits_and_another_study_s_tables_are_kept():
    bench(agents=[4, 8])
    mine = [Path("out/figures", name) for name in ("2026-floor-plan.svg", "9-mine-costs.svg")]
    for path in (*mine, Path("out/summary.md")):
        path.write_text("mine")
    bench(agents=[4, 8], seeds=2)
    assert [path.read_text() for path in (*mine, *Path("out/earlier/1").iterdir())] == ["mine"] * 3
    tables = {name: Path("out", name).read_bytes() for name in ("results.csv", "figures/1-lab-agents.svg")}
    bench(agents=[4])
    assert {name: Path("out/earlier/2", name).read_bytes() for name in tables} == tables
    assert not Path("out/figures/1-lab-agents.svg").exists()
    bench(agents=[8], force=True)
    assert not Path("out/earlier/3").exists()


def test_the_tables_of_an_earlier_release_are_kept():
    shutil.copytree(Path(__file__).parents[1] / "promises/format-1/results", "out")
    Path("out/results.csv").write_text("of the earlier release")
    bench()
    assert Path("out/earlier/1/results.csv").read_text() == "of the earlier release"


@pytest.fixture
def weighted():
    Path("project").mkdir()
    for name, text in (("plug.py", PLUGIN), ("early.txt", "a"), ("late.txt", "b")):
        Path("project", name).write_text(text)
    return {"methods": "weighted", "plugins": "project/plug.py", "seeds": 2}


def test_runs_are_made_again_when_a_file_that_they_read_changes(weighted):
    first = bench(**weighted)
    assert bench(**weighted).rows == first.rows
    for name, weights in (("early.txt", "xb"), ("late.txt", "xx")):
        Path("project", name).write_text("x")
        assert [row["weights"] for row in bench(**weighted).rows] == [weights] * 2
    assert ",ab," in Path("out/earlier/1/results.csv").read_text()


def test_a_compiled_kernel_is_no_input_wherever_it_is_kept(weighted):
    Path("project/cached.kernel").write_text("compiled")
    Path("project/plug.py").write_text(PLUGIN + 'Path(__file__).with_name("cached.kernel").read_text()')
    first = bench(**weighted)
    Path("project/cached.kernel").write_text("compiled again")
    assert bench(**weighted).rows == first.rows


def test_a_file_that_changes_during_a_study_leaves_its_reader_unranked(weighted):
    class Editor(StudyObserver):
        def on_more(self, saved, total):
            Path("project/late.txt").write_text("x")

    flags = weighted | {"methods": "weighted,kernel_pibt", "scenarios": "lab", "steps": 20, "out": "out"}
    flags |= {"seeds": "auto", "max_seeds": 7, "margin": 0, "workers": 1}
    study, _ = run_study(load_study(None, flags), None, Editor())
    assert [row["verdict"] for row in study.summary] == ["best", "not ranked"]
    assert "late.txt was not the same in all runs" in study.summary[1]["why_not_ranked"]
