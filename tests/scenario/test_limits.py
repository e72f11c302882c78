"""A small file that asks for something huge is refused before memory is spent on it."""

import tracemalloc

import pytest

from palace_gym import InputError, load_scenario

ROOMS = "palace: {grid: ['....']}\n"
HUB = "palace:\n  nodes: [{id: hub}, %s]\n  edges: [%s]" % (  # noqa: UP031
    ", ".join(f"{{id: n{number}}}" for number in range(300)),
    ", ".join(f"{{from: hub, to: n{number}}}" for number in range(300)),
)
LONG_EDGES = "palace:\n  nodes: [%s]\n  edges: [%s]" % (  # noqa: UP031
    ", ".join(f"{{id: n{number}}}" for number in range(301)),
    ", ".join(f"{{from: n{number}, to: n{number + 1}, steps: 10000}}" for number in range(300)),
)
ALIASES = "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 20}]\n" for i in range(9))
ENTITIES = '<!DOCTYPE g [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;&a;">]><graphml>&b;</graphml>'

HUGE = {
    "side.map": ("type octile\nheight 999999999\nwidth 999999999\nmap\n..\n", "4,096"),
    "claimed.map": ("type octile\nheight 4000\nwidth 4000\nmap\n..\n", "line 5"),
    "wings.yaml": ("palace: {generate: {wings: 1000, rows: 100, columns: 100}}", "200,000 generated"),
    "degree.yaml": (HUB, "256"),
    "waypoints.yaml": (LONG_EDGES, "2,000,000"),
    "edge.yaml": ("palace: {nodes: [{id: a}, {id: b}], edges: [{from: a, to: b, steps: 99999999}]}", "10000"),
    "agents.yaml": (ROOMS + "agents: {count: 999999999}", "100000"),
    "steps.yaml": (ROOMS + "steps: 999999999999", "100000000"),
    "rate.yaml": (ROOMS + "jobs: {kind: deliver, rate: 1e12}", "10000"),
    "corpus.yaml": (
        "palace: {generate: {}}\nmemory: {generate: {closets: 99999999}}\njobs: {kind: inquiry}",
        "closets",
    ),
    "name.yaml": (f"palace: {{nodes: [{{id: {'n' * 10_001}}}]}}", "10000 characters"),
    "depth.yaml": ("a: " + "[" * 100 + "]" * 100, "32 levels"),
    "abyss.yaml": ("a: " + "[" * 50_000 + "]" * 50_000, "32 levels|nesting depth"),
    "aliases.yaml": (ALIASES, "1,000,000"),
    "entities.graphml": (ENTITIES, "entities"),
    "depth.json": ("[" * 100_000, "JSON"),
}


@pytest.mark.parametrize("name", HUGE)
def test_it_is_refused_by_name_in_little_memory(tmp_path, name):
    text, limit = HUGE[name]
    (tmp_path / name).write_text(text)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=f"{name}.*({limit})"):
            load_scenario(tmp_path / name)
        assert tracemalloc.get_traced_memory()[1] < 100 * 2**20
    finally:
        tracemalloc.stop()


def test_a_huge_file_is_not_read(tmp_path):
    with (tmp_path / "huge.map").open("wb") as file:
        file.truncate(2**30)
    with pytest.raises(InputError, match="256 MB"):
        load_scenario(tmp_path / "huge.map")
