import json
import re

import networkx as nx
import pytest

import palace_gym
from palace_gym import InputError, Scenario, load_scenario

MAP = "type octile\nheight 3\nwidth 4\nmap\n.S.@\n.T..\nE..G\n"


def write(folder, **files):
    for name, text in files.items():
        (folder / name.replace("_", ".")).write_bytes(text if isinstance(text, bytes) else text.encode())


@pytest.mark.parametrize(
    "saved",
    [
        MAP.replace("\n", "\r\n"),
        "\ufeff" + MAP,
        MAP.encode("utf-16"),
        MAP.replace("type octile\n", ""),
        MAP.replace("height", "HEIGHT").replace("\n", "  \n") + "\n\n",
    ],
)
def test_a_map_reads_the_same_however_it_was_saved(tmp_path, saved):
    write(tmp_path, a_map=saved)
    palace = load_scenario(tmp_path / "a.map").palace
    assert palace.to_dict() == {"grid": [".S.@", ".T..", "E..G"]}
    assert [palace.ids[palace.tags[tag][0]] for tag in "SE"] == ["1,0", "0,2"]


@pytest.mark.parametrize("separator", ["\t", " ", ";"])
def test_a_scen_file_is_a_one_shot_problem_on_the_map_beside_it(tmp_path, separator):
    rows = ["0 maps/a.map 4 3 0 0 3 2 3.8", "0 maps/a.map 4 3 2 0 0 2 2.8"]
    write(tmp_path, a_map=MAP, a_scen="version 1\n" + "\n".join(rows).replace(" ", separator))
    metrics = palace_gym.run(tmp_path / "a.scen", agents=1).metrics
    assert [metrics[key] for key in ("solved", "lower_bound", "sum_of_costs", "makespan", "steps")] == [
        True,
        5,
        5,
        5,
        5,
    ]


def test_yaml_names_stay_names_and_numbers_are_numbers(tmp_path):
    text = """
palace:
  nodes: [{id: no}, {id: on}, {id: 007}, {id: 1:30}]
  edges: [{from: no, to: on}, {from: on, to: 007}, {from: 007, to: 1:30, one_way: no}]
jobs: {kind: deliver, rate: 1e-3}
"""
    write(tmp_path, a_yaml=text)
    scenario = load_scenario(tmp_path / "a.yaml")
    assert scenario.palace.ids == ["no", "on", "007", "1:30"]
    assert (scenario.jobs[0].rate, len(scenario.palace.floor.head)) == (0.001, 6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps: 1\nsteps: 2", "line 2: the key 'steps' is repeated"),
        ("format:\xa01\nsteps: 5", "Line 1 has a no-break space"),
        ("format: 2", "line 1, format: this release reads formats up to 1"),
        (
            "palace: {grid: ['..']}\nagents:\n  cuont: 1",
            "line 3, agents.cuont: unknown key 'cuont'. Did you mean 'count'?",
        ),
        ("palace: {grid: ['..']}\nsteps: many", "line 2, steps: it must be a valid integer, but is 'many'"),
        (
            "palace: {grid: ['..']}\njobs: {kind: delivr}",
            "jobs.kind: unknown value 'delivr'. Did you mean 'deliver'?",
        ),
        (
            "palace:\n  nodes: [{id: hall}]\n  edges:\n  - {from: hall, to: hal}",
            "line 4, palace.edges[0]: unknown node 'hal'",
        ),
        (
            "palace: {nodes: [{id: a}, {id: b, requires: key}], edges: [{from: a, to: b}]}",
            "unknown token 'key'",
        ),
        ("palace: {grid: ['..']}\nagents: {roles: {runer: 1}}", "Did you mean 'runner'?"),
        ("palace: {grid: ['..']}\njobs: {kind: run}", "a run needs a device"),
        ("palace: {generate: {}}\njobs: {kind: run}", "no free agent's role may start a run"),
        ("palace: {generate: {}}\njobs: {kind: deliver, to: vault}", "vault' is unreachable from"),
        ("palace: {grid: ['..']}\njobs: [{kind: visit}, {kind: deliver}]", "always has a lifelong visit"),
        ("a: !!python/object/apply:os.getcwd []", "is not supported"),
        ("a: " + "[" * 40 + "]" * 40, "nests deeper"),
        (
            "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 20}]\n" for i in range(9)),
            "aliases written out",
        ),
    ],
)
def test_a_bad_scenario_names_the_place_and_the_fix(tmp_path, text, message):
    write(tmp_path, a_yaml=text)
    with pytest.raises(InputError, match=re.escape(message)):
        load_scenario(tmp_path / "a.yaml")


def test_an_accent_is_the_same_however_it_is_stored(tmp_path):
    floor = "palace: {nodes: [{id: cafe\u0301}, {id: b}], edges: [{from: caf\xe9, to: b}]}"
    write(tmp_path, a_yaml=floor + "\nagents: {count: 1}")
    assert list(load_scenario(tmp_path / "a.yaml").palace.ids) == ["caf\xe9", "b"]


def test_paths_are_relative_to_the_file_that_names_them(tmp_path):
    write(
        tmp_path,
        a_map=MAP,
        p_yaml="roles: {walker: {actions: [move]}}",
        a_yaml="palace: {map: a.map}\npolicy: p.yaml",
    )
    assert load_scenario(tmp_path / "a.yaml").team.role_names == ["walker"]


@pytest.mark.parametrize("name", ["palace-small", "lab", "warehouse"])
def test_a_resolved_scenario_runs_as_the_original(name):
    original = load_scenario(name, steps=60, faults=["AGENT-STALL"])
    resolved = Scenario(**json.loads(json.dumps(original.to_dict())))
    assert (
        palace_gym.run(resolved).metrics["decision_hash"] == palace_gym.run(original).metrics["decision_hash"]
    )


@pytest.mark.parametrize("name", ["palace-small", "palace-large"])
def test_a_generated_floor_can_flow(name):
    scenario = load_scenario(name)
    palace = scenario.palace
    open_rooms = {node.id for node in palace.nodes if node.kind != "closet" and not node.requires}
    graph = nx.Graph((edge.source, edge.target) for edge in palace.drawing.edges)
    assert nx.is_biconnected(graph.subgraph(open_rooms))
    assert all((graph.degree[node.id] == 1) == (node.kind == "closet") for node in palace.nodes)
    assert all(node.capacity >= {"closet": 1, "room": 2, "junction": 4}[node.kind] for node in palace.nodes)
    assert scenario.agents <= palace.floor.capacity.sum() / 4


def test_unnamed_zones_are_connected_parts():
    palace = load_scenario("warehouse").palace
    graph = nx.Graph(zip(palace.floor.tail.tolist(), palace.floor.head.tolist(), strict=True))
    parts = [
        graph.subgraph((palace.floor.zone == zone).nonzero()[0].tolist()) for zone in range(len(palace.zones))
    ]
    assert len(parts) > 2 and all(map(nx.is_connected, parts))


def test_a_genome_is_read_into_the_scenario(tmp_path):
    (tmp_path / "bred.yaml").write_text("generation: 3\n")
    (tmp_path / "own.yaml").write_text("palace: {grid: ['....']}\nmethod: {genome: bred.yaml}\n")
    assert list(load_scenario(tmp_path / "own.yaml").to_dict()["method"]["genome"]) == ["generation"]
