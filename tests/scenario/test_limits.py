"""Input past each limit in the manual's table is refused by the command, before memory is spent on it."""

import json
import math
import os
import re
import struct
import tracemalloc
import zipfile
from pathlib import Path

import pytest

from palace_gym import InputError, load_scenario

MANUAL = Path(__file__).parents[2] / "docs" / "scenarios.md"
TABLE = re.findall(r"^\| (.+) \| ([\d,]+)( MB| GiB)? \|$", MANUAL.read_text().split("## Limits")[1], re.M)
UNITS = {"": 1, " MB": 2**20, " GiB": 2**30}
ROOMS = {"grid": ["....", "...."]}
STUDY = ["bench", "--scenarios", "corridor", "--methods", "kernel_pibt", "--out", "results"]


def saved(name, text):
    Path(name).write_text(text)
    return name


def run(palace=ROOMS, **keys):
    return ["run", saved("a.yaml", json.dumps({"palace": palace, **keys}))]


def open_floor(cells):
    side = math.isqrt(cells - 1) + 1
    return {"grid": ["." * side] * side}


def star(*edges):
    nodes = [{"id": f"n{number}"} for number in range(len(edges) + 1)]
    return {
        "nodes": nodes,
        "edges": [{"from": "n0", "to": f"n{i}", **keys} for i, keys in enumerate(edges, 1)],
    }


def line(moves):
    steps = [10_000] * (moves // 10_000) + [moves % 10_000 or 1]
    edges = [{"from": f"n{i}", "to": f"n{i + 1}", "steps": each} for i, each in enumerate(steps)]
    return star(*[{}] * len(steps)) | {"edges": edges}


def policy(roles=1, tokens=0):
    return {
        "roles": {f"r{number}": {"actions": "move"} for number in range(roles)},
        "tokens": [f"t{number}" for number in range(tokens)],
    }


def sparse(name, size):
    os.truncate(saved(name, ""), size)
    return name


def zipped(name, size):
    """An archive whose directory gives this size for its one file."""
    with zipfile.ZipFile(name, "w") as archive:
        archive.writestr("a.json", "{}")
    content = bytearray(Path(name).read_bytes())
    struct.pack_into("<I", content, content.rindex(b"PK\1\2") + 24, size)
    Path(name).write_bytes(content)
    return name


def aliases(values):
    return f"a: &a [{'x, ' * 999}]\nb: [{'*a, ' * (values // 1000)}]"


def ros_map(pixels):
    side = math.isqrt(pixels - 1) + 1
    saved("a.pgm", f"P5\n{side} {side}\n255\n")
    return ["import", saved("a.yaml", "image: a.pgm\nresolution: 0.05\nfree_thresh: 0.2")]


def notes(text):
    return ["memory", "build", saved("a.jsonl", text), "--out", "a.db", "--embedder", "lexical"]


# For each row of the table, a command that asks for `n`.
COMMANDS = {
    "Nodes, with waypoints": lambda n: run(star(*[{"steps": 10_000}] * (n // 10_000))),
    "Nodes of a generated `wings` floor": lambda n: run({"generate": {"wings": n // 18 + 1}}),
    "Nodes of a floor with inquiries": lambda n: run(
        open_floor(n), jobs={"kind": "inquiry"}, memory={"generate": {"closets": 2, "topics": 1}}
    ),
    "Cells on a side of a grid": lambda n: ["run", saved("a.map", f"height {n}\nwidth {n}\nmap\n..")],
    "Edges at a node": lambda n: run(star(*[{}] * n)),
    "Steps on an edge": lambda n: run(star({"steps": n})),
    "Lanes of an edge": lambda n: run(star({"lanes": n})),
    "Steps that one move takes": lambda n: run(star({"length": n}), motion={"spacing": 1e6}),
    "Moves on a route": lambda n: run(line(n)),
    "Capacity of a node": lambda n: run({"nodes": [{"id": "a", "capacity": n}]}),
    "Stops of a lift": lambda n: run(star({}) | {"lifts": [{"id": "a", "ride": 1, "stops": [*range(n)]}]}),
    "Agents": lambda n: ["run", "--agents", n],
    "Agents × nodes": lambda n: run(open_floor(250_000), agents={"count": n // 250_000 + 1}),
    "Roles": lambda n: run(policy=policy(roles=n)),
    "Types of token": lambda n: run(policy=policy(tokens=n)),
    "Steps": lambda n: ["run", "--steps", n],
    "A stream's `rate`, also once it is scaled": lambda n: run(jobs={"rate": n / 2}, demand={"scale": 2}),
    "A stream's `backlog`": lambda n: run(jobs={"backlog": n}),
    "Jobs in a `pool`": lambda n: run(jobs={"pool": n, "sequence": ["0,0"]}),
    "Goals dealt ahead by `reveal`": lambda n: run(jobs={"reveal": n, "sequence": ["0,0"]}),
    "Jobs that would wait even if each agent did one a step": lambda n: run(jobs={"rate": 2}, steps=n),
    "The `scale` of demand": lambda n: run(jobs={"rate": 1}, demand={"scale": n}),
    "Listed jobs, once they are scaled": lambda n: run(
        jobs={"list": [{"at": "0,0"}] * (n // 1000 + 1)}, demand={"scale": 1000}
    ),
    "Days that are resampled": lambda n: run(
        jobs={"list": [{"at": "0,0", "released": n - 1}]}, demand={"resample": True}, step_seconds=86_400
    ),
    "Items": lambda n: run(items={"kinds": ["a", "b"], "count": n // 2 + 1}),
    "Kinds of item": lambda n: run(items=[f"k{number}" for number in range(n)]),
    "Agents with a fleet memory": lambda n: run(open_floor(n), items=["a"], agents={"count": n}),
    "A fleet memory, at 16 bytes for each agent and node": lambda n: run(
        open_floor(40_000), items=["a"], agents={"count": n // 16 // 40_000 + 1}
    ),
    "Closets of a generated memory": lambda n: run(memory={"generate": {"closets": n}}),
    "Topics of a generated memory": lambda n: run(memory={"generate": {"topics": n}}),
    "Runs of a study": lambda n: [*STUDY, "--seeds", n // 2 + 1, "--agents", "1,2"],
    "Intensities in a sweep": lambda n: [*STUDY, "--faults", f"AGENT-STALL:0..1:{n}"],
    "Generations, genomes or seeds of an evolution": lambda n: ["evolve", "--out", "a", "--population", n],
    "A text file": lambda n: ["run", sparse("a.map", n)],
    "A workbook, unzipped": lambda n: run(jobs={"file": zipped("a.xlsx", n)}),
    "A League output, unzipped": lambda n: [*run(), "--plan", zipped("a.zip", n)],
    "Lines of a table, a plan, notes, or a list of starts or tasks": lambda n: run(
        jobs={"file": saved("a.csv", "released,at\n" + "0,a\n" * (n - 1))}
    ),
    "Pixels of a ROS map": ros_map,
    "Characters in a name, or in a node's text": lambda n: run({"nodes": [{"id": "n" * n}]}),
    "Characters in a note": lambda n: notes(json.dumps({"text": "n" * n})),
    "Levels of YAML": lambda n: ["run", saved("a.yaml", "a: " + "[" * n + "]" * n)],
    "Values in YAML, with aliases written out": lambda n: ["run", saved("a.yaml", aliases(n))],
}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_table_has_every_limit():
    assert [what for what, _, _ in TABLE] == list(COMMANDS)


@pytest.mark.parametrize(("what", "figure", "unit"), TABLE)
def test_input_just_past_a_limit_is_refused(palace, what, figure, unit):
    limit = int(figure.replace(",", "")) * UNITS[unit]
    printed = palace(*COMMANDS[what](limit + 1))
    assert printed.code == 2
    told = limit // 250_000 if what == "Agents × nodes" else limit  # as the agents that this floor takes
    assert re.search(rf"(?<![\d,])({told}|{told:,}|{figure}{unit})(?!,?\d)", printed.err), printed.err


ENTITIES = '<!DOCTYPE g [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;&a;">]><graphml>&b;</graphml>'
ALIASES = "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 20}]\n" for i in range(9))

FAR_PAST = {
    "a claimed map": (lambda: ["run", saved("a.map", "height 4000\nwidth 4000\nmap\n..\n")], "line 4"),
    "a map of many rows": (lambda: ["run", saved("a.map", ".\n" * 10**7)], "lines"),
    "a huge file": (lambda: ["run", sparse("a.map", 2**33)], "256 MB"),
    "wings": (lambda: run({"generate": {"wings": 1000, "rows": 100, "columns": 100}}), "200,000"),
    "a route": (lambda: run(line(1_900_000)), "65,000"),
    "a rate": (lambda: run(jobs={"rate": 5000}, steps=10**6), "waiting at once"),
    "backlogs": (lambda: run(jobs=[{"backlog": 100_000}] * 200), "waiting at once"),
    "digits": (lambda: run(steps="9" * 10_000), "too many digits"),
    "deep YAML": (lambda: ["run", saved("a.yaml", "a: " + "[" * 50_000)], "32 levels|nesting depth"),
    "deep JSON": (lambda: ["run", saved("a.json", "[" * 100_000)], "too deep"),
    "deep keys": (lambda: ["run", "--set", "a." * 5000 + "a=1"], "levels of keys"),
    "an index": (lambda: [*run(jobs=[{}]), "--set", f"jobs.{'9' * 5000}.rate=1"], "unknown key"),
    "aliases": (lambda: ["run", saved("a.yaml", ALIASES)], "1,000,000"),
    "entities": (lambda: ["run", saved("a.graphml", ENTITIES)], "entities"),
    "GraphML": (lambda: ["run", saved("a.graphml", "<node " * 2_000_001)], "2,000,000"),
    "notes": (lambda: notes("{}\n" * 10**7), "lines"),
    "a plan": (lambda: [*run(), "--plan", saved("a.txt", "0:" + "(0,0)," * 10**6)], "100,000"),
    "a League output": (
        lambda: [*run(), "--plan", saved("a.json", json.dumps({"actualPaths": ["F"] * 100_001}))],
        "100,000",
    ),
}


@pytest.mark.parametrize("what", FAR_PAST)
def test_input_far_past_a_limit_is_refused_in_little_memory(palace, what):
    command, reason = FAR_PAST[what]
    arguments = command()
    tracemalloc.start()
    try:
        printed = palace(*arguments)
        assert tracemalloc.get_traced_memory()[1] < 150 * 2**20
    finally:
        tracemalloc.stop()
    assert printed.code == 2
    assert re.search(reason, printed.err), printed.err


def test_a_stream_with_no_end_is_not_read_for_ever():
    with pytest.raises(InputError, match="256 MB"):
        load_scenario("corridor", map="/dev/zero")


def test_a_short_cut_keeps_long_edges_within_the_limit():
    ring = line(70_000)
    ring["edges"].append({"from": "n0", "to": ring["nodes"][-1]["id"]})
    assert len(load_scenario(run(ring)[1]).palace) == 70_002
