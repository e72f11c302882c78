import re
from contextlib import suppress

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import palace_gym
from palace_gym import InputError, Palace, Scenario, load_scenario
from palace_gym.scenario.survey import survey
from tests.floors import floor, scenarios

FLOOR = """step_seconds: 60
palace: {nodes: [{id: a}, {id: b}, {id: c}], edges: [{from: a, to: b}, {from: b, to: c}]}
"""
CLEAN = "job,released,at,to,priority\nj1,2026-03-14 08:00,a,c,STAT\nj2,2026-03-14 08:07,c,b,ROUTINE\n"


def hall(lanes, **keys):
    nodes = [{"id": name, "capacity": 2} for name in ("west", "east")]
    return Scenario(
        palace={"nodes": nodes, "edges": [{"from": "west", "to": "east", "steps": 9, "lanes": lanes}]}, **keys
    )


@pytest.mark.parametrize("method", ["kernel_whca", "kernel_pibt"])
def test_a_long_edge_takes_its_steps_and_one_lane_is_taken_in_turns(method):
    alone, both = (
        {"start": ["west"], "goals": ["east"]},
        {"start": ["west", "east"], "goals": ["east", "west"]},
    )
    assert palace_gym.run(hall(1, agents=alone), method).metrics["makespan"] == 9
    assert palace_gym.run(hall(2, agents=both), method).metrics["sum_of_costs"] == 18
    assert 17 <= palace_gym.run(hall(1, agents=both), method).metrics["makespan"] <= 26
    assert palace_gym.run(hall(1, agents={"count": 3}), method).metrics["longest_stall"] < 40


def long_lane(near, far, steps, agents, jobs):
    nodes = [{"id": "near", "capacity": near}, {"id": "far", "capacity": far}]
    palace = {"nodes": nodes, "edges": [{"from": "near", "to": "far", "steps": steps}]}
    return Scenario(palace=palace, agents={"count": agents, "start": ["near"]}, jobs=jobs, steps=600)


@pytest.mark.parametrize("method", ["kernel_whca", "kernel_pibt"])
@pytest.mark.parametrize(("far", "together"), [(8, 6), (2, 2)])
def test_a_long_single_lane_is_crossed_in_convoys_that_fit_the_room_beyond(method, far, together):
    scenario = long_lane(8, far, 30, 6, {"kind": "visit", "at": ["near", "far"]})
    metrics = palace_gym.run(scenario, method).metrics
    assert metrics["jobs_completed"] >= 0.8 * together * 600 / (30 + together)
    assert metrics["longest_stall"] < 35 and metrics["shield_interventions"] == 0


@pytest.mark.parametrize("method", ["kernel_whca", "kernel_pibt", "kernel_trails"])
def test_the_idle_make_room_where_the_only_other_exit_is_locked(method):
    nodes = [{"id": "hall", "capacity": 4}, {"id": "lab", "capacity": 2}, {"id": "store", "requires": "key"}]
    edges = [{"from": "hall", "to": "lab", "steps": 12}, {"from": "lab", "to": "store"}]
    keeper = {"actions": ["move"], "tokens": [{"type": "key"}]}
    scenario = Scenario(
        palace={"nodes": nodes, "edges": edges},
        policy={"roles": {"porter": {"actions": ["move"]}, "keeper": keeper}},
        agents={"start": ["lab", "lab", "hall"], "roles": {"porter": 2, "keeper": 1}},
        jobs={"list": [{"kind": "visit", "at": "store"}]},
        steps=60,
    )
    metrics = palace_gym.run(scenario, method).metrics
    assert metrics["jobs_completed"] == 1 and metrics["steps"] > 12


def test_a_message_names_the_edge_that_was_written():
    found = palace_gym.Shield(hall(1, agents={"start": ["west", "west"]})).check(
        ["west~east/1", "west~east/1"]
    )
    assert "(on the edge from west to east)" in str(found[0])


def logged(folder, log, keys=""):
    (folder / "log.csv").write_bytes(log if isinstance(log, bytes) else log.encode())
    (folder / "a.yaml").write_text(FLOOR + f"jobs: {{file: log.csv{keys}}}")
    return sorted(
        (job.job, job.released, job.at, job.to, job.priority)
        for job in load_scenario(folder / "a.yaml").jobs[0].list
    )


def test_a_log_as_a_spreadsheet_saves_it_reads_like_the_clean_one(tmp_path):
    saved = "\ufeffLast week;;\r\n\r\nJob;Note;Received;At;To;Priority\r\n"
    saved += "j2;x;14/03/2026 08:07;c;b;routine\r\n;;;;;\r\nj1;;14/03/2026 08:00;a;c;Stat\r\n"
    expected = [("j1", 0, "a", "c", "STAT"), ("j2", 7, "c", "b", "ROUTINE")]
    assert logged(tmp_path, CLEAN) == logged(tmp_path, saved, ", columns: {released: received}") == expected
    assert logged(tmp_path, CLEAN.encode("utf-16"), ", origin: 2026-03-14 07:00")[0][1] == 60


@pytest.mark.parametrize(
    ("log", "message"),
    [
        (CLEAN.replace("c,b", "c,bb"), "log.csv, line 3: unknown node 'bb'. Did you mean 'b'?"),
        (CLEAN.replace("2026-03-14", "03/04/2026"), "log.csv, line 2: '03/04/2026 08:00' is ambiguous"),
        (CLEAN.replace("STAT", "asap"), "log.csv, line 2, priority: unknown value 'ASAP'"),
        (CLEAN.replace("2026-03-14 08:07", ""), "log.csv, line 3: the job has no time of release"),
        (
            CLEAN.replace("2026-03-14 08:07", "7"),
            "log.csv, line 3: released is '7', but the log's other times are dates",
        ),
        ("released,at\n1.000,a\n", "line 2: released '1.000' can be read in two ways"),
        ("released,at\n46095.3333,a\n", "line 2: released '46095.3333' looks like a spreadsheet's number"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(tmp_path, log, message):
    with pytest.raises(InputError, match=re.escape(message)):
        logged(tmp_path, log)


def test_jobs_after_the_last_step_are_not_dropped_in_silence(tmp_path):
    logged(tmp_path, CLEAN)
    assert (
        "1 listed jobs come after the last step" in palace_gym.run(tmp_path / "a.yaml", steps=5).warnings[0]
    )


def test_exported_jobs_load_back_as_the_same_jobs(palace, tmp_path):
    palace("run", "lab", "--out", tmp_path / "first")
    palace("export", tmp_path / "first", "--format", "jobs", "--out", tmp_path / "jobs.csv")
    palace("run", "lab", "--set", f"jobs={{file: '{tmp_path / 'jobs.csv'}'}}", "--out", tmp_path / "second")
    assert (
        palace("export", tmp_path / "second", "--format", "jobs").out == (tmp_path / "jobs.csv").read_text()
    )


@settings(max_examples=30)
@given(
    scenarios().map(lambda scenario: scenario.palace)
    | st.sampled_from(["lab", "palace-small"]).map(lambda name: load_scenario(name).palace)
)
def test_a_floor_survives_the_trip_through_networkx_and_graphml(tmp_path_factory, palace):
    file = tmp_path_factory.mktemp("trip") / "floor.graphml"
    nx.write_graphml(palace.to_networkx(), file)
    assert Palace.from_networkx(palace.to_networkx()).to_dict() == palace.to_dict()
    policy = {"roles": {"runner": {"actions": ["move"], "tokens": ["red", "blue", "restricted_entry"]}}}
    assert (
        load_scenario(file, overrides={"policy": policy, "jobs.rate": 1}).palace.to_dict() == palace.to_dict()
    )


@pytest.mark.parametrize(
    "graph",
    [
        nx.grid_2d_graph(4, 4),
        nx.petersen_graph().to_directed(),
        nx.MultiGraph([(0, 1), (0, 1), (1, 1), (1, 2), (2, 0)]),
    ],
)
def test_any_graph_is_a_floor(graph):
    palace = Palace.from_networkx(graph)
    assert len(palace) == len(graph) and not any(edge.one_way for edge in palace.drawing.edges)
    assert palace_gym.run(Scenario(palace=palace, steps=30)).metrics["jobs_completed"] > 5


def test_the_survey_names_what_is_weak_in_a_floor():
    palace = floor(
        "a-b b-c c-a c-d d-e e-f f-g g-e g-h h-i a-vault b>pit",
        vault={"requires": "restricted_entry"},
        a={"device": {"duration": 9}},
    )
    jobs = [{"kind": "deliver", "at": ["a"], "to": ["f"], "rate": 1}]
    found = {
        (each.topic, each.is_warning): each.text
        for each in survey(Scenario(palace=palace, agents={"count": 2}, jobs=jobs))
    }
    assert found["unreachable", False] == "for role runner: vault"
    assert found["no way back", True] == "for role runner: pit"
    assert "d (1.00 loaded trips a step)" in found["bottlenecks", False]
    assert found["dead ends", False] == "i (2 steps deep); vault"
    assert "keep 4.0 of 2 agents busy" in found["load", True]


def test_check_draws_the_floor_on_request(palace, tmp_path):
    assert palace("check", "lab", "--picture", tmp_path / "lab.png").code == 0
    assert (tmp_path / "lab.png").read_bytes().startswith(b"\x89PNG")


GRAPHML = """<?xml version="1.0"?><graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="c" for="node" attr.name="capacity"><default>2</default></key>
<key id="s" for="edge" attr.name="steps"/>
<graph edgedefault="undirected"><node id="a"/><node id="b"><data key="c">3</data></node>
<edge source="a" target="b"><data key="s">2</data></edge></graph></graphml>"""
SAMPLES = {
    "a.map": "type octile\nheight 2\nwidth 3\nmap\n.S.\nE@.\n",
    "a.scen": "version 1\n0\ta.map\t3\t2\t0\t0\t2\t1\t3\n",
    "a.json": '{"mapFile": "a.map", "agentFile": "a.agents", "teamSize": 1, '
    '"taskFile": "a.task", "taskAssignmentStrategy": "roundrobin"}',
    "a.agents": "1\n0\n",
    "a.task": "2\n5\n3\n",
    "a.graphml": GRAPHML,
    "log.csv": CLEAN,
    "p.yaml": "roles: {runner: {actions: [move, carry], tokens: [{type: key, uses: 2}]}}",
    "a.yaml": FLOOR + "policy: p.yaml\nagents: {count: 2}\nfaults: {id: DOOR-CLOSE, end: 3}\n"
    "jobs: [{file: log.csv}, {kind: deliver, rate: 0.5}]",
}
OPENED_BY = {"a.agents": "a.json", "a.task": "a.json", "log.csv": "a.yaml", "p.yaml": "a.yaml"}
SCRAPS = [
    "",
    "0",
    "-1",
    "99999999999",
    "1e400",
    "nan",
    "\n",
    ",",
    ":",
    "[",
    "{",
    '"',
    "\0",
    "é",
    "²",
    " ",
    "null",
    "@",
    "<",
]


@settings(max_examples=600)
@given(st.sampled_from(sorted(SAMPLES)), st.randoms(use_true_random=False))
def test_a_mutated_file_gives_a_run_or_our_own_error(tmp_path_factory, name, random):
    folder, pieces = tmp_path_factory.mktemp("mutant"), re.findall(r"\w+|\W", SAMPLES[name])
    for _ in range(random.randint(1, 2)):
        pieces[random.randrange(len(pieces))] = random.choice([*SCRAPS, random.choice(pieces)])
    for file, text in (SAMPLES | {name: "".join(pieces)}).items():
        (folder / file).write_text(text)
    with suppress(InputError):
        assert (
            palace_gym.run(folder / OPENED_BY.get(name, name), "kernel_pibt", steps=6).metrics["violations"]
            == 0
        )
