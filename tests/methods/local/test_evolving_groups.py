import numpy as np
import pytest

import palace_gym
from palace_gym import InputError, Scenario
from palace_gym.methods.local.evolution.experience import DELAY, ZONES_TOLD
from palace_gym.methods.local.evolution.method import EvolvingGroups
from palace_gym.simulation.simulation import Simulation
from tests.floors import floor

GROUPS = "group_evolving_experience_sharing"
# Two equally short ways lead from a to z.
FORK = floor(
    "home-a a-n1 n1-n2 n2-z a-s1 s1-s2 s2-z",
    **{node: {"zone": "north"} for node in ("n1", "n2")},
    **{node: {"zone": "south"} for node in ("s1", "s2")},
)


def places_of(simulation, agent, steps):
    visited = []
    for _ in range(steps):
        simulation.step()
        visited.append(simulation.scenario.palace.ids[simulation.engine.state.agents["node"][agent]])
    return visited


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("heavy", "way"), [("north", ["s1", "s2", "z"]), ("south", ["n1", "n2", "z"])])
def test_zone_weights_choose_the_way(heavy, way, seed):
    scenario = Scenario(palace=FORK, agents={"start": ["home"]}, jobs={"list": [{"at": "home", "to": "z"}]})
    simulation = Simulation(scenario, EvolvingGroups({"zones": {heavy: 1}}), seed)
    assert places_of(simulation, 0, 4) == ["a", *way]


def test_each_group_claims_by_its_own_genome():
    jobs = [{"at": "b", "to": "a"}, {"at": "e", "to": "f", "priority": "STAT"}]
    palace = floor("a-b b-c c-d d-e e-f", c={"capacity": 2})
    scenario = Scenario(palace=palace, agents={"start": ["c", "c"]}, jobs={"list": jobs})
    nearest, urgent = ({"claims": {"priority": weight, "spread": 0, "loyalty": 0}} for weight in (0, 5))
    for genomes, claims in (([nearest, urgent], [0, 1]), ([urgent, nearest], [1, 0]), ([urgent], [1, 1])):
        assert Simulation(scenario, EvolvingGroups(genomes)).propose()[1].tolist() == claims


def test_only_summaries_cross_the_bus(monkeypatch):
    simulation, sent = Simulation(palace_gym.load_scenario("palace-small"), GROUPS), []
    send, zones = simulation.bus.send, len(simulation.scenario.palace.zones)
    monkeypatch.setattr(
        simulation.bus,
        "send",
        lambda topic, messages, *more: (sent.append((topic, messages)), send(topic, messages, *more)),
    )
    steps = set()
    for step in range(100):
        sent.clear()
        simulation.step()
        for topic, messages in sent:
            if (messages["sender"] == simulation.bus.board).all():
                continue
            steps.add((step, topic.name))
            assert topic.fields == ("sender", "recipient", "step", "zone", "delay", "waste")
            assert messages["zone"].shape[1] == ZONES_TOLD and messages["zone"].max() < zones
            assert all(
                0 <= messages[share].min() <= messages[share].max() <= 1_000 for share in topic.fields[4:]
            )
            if topic.name == "own summary":
                assert (messages["sender"] % 4 == messages["recipient"] % 4).all()
    assert steps == {(step, name) for step in (20, 40, 60, 80) for name in ("own summary", "group summary")}


@pytest.mark.parametrize("is_heard", [True, False])
def test_a_group_avoids_a_zone_that_only_another_has_been_slow_in(is_heard):
    """agent_1 is held up in the north, on an island of its own. Later agent_0 has the choice."""
    palace = {
        "nodes": [*FORK["nodes"], *({"id": f"i{i}", "zone": "north"} for i in range(30))],
        "edges": [*FORK["edges"], *({"from": f"i{i}", "to": f"i{i + 1}"} for i in range(29))],
    }
    faults = [{"id": "AGENT-STALL", "intensity": 1, "at": "agent_1"}]
    faults += [] if is_heard else [{"id": "COMMS-DROP", "intensity": 1, "at": "agent_1"}]
    jobs = [{"at": "i0", "to": "i29"}, {"at": "home", "to": "z", "released": 41}]
    scenario = Scenario(palace=palace, agents={"start": ["home", "i0"]}, jobs={"list": jobs}, faults=faults)
    north, ways = scenario.palace.zones.index("north"), set()
    for seed in range(6 if is_heard else 16):
        simulation = Simulation(scenario, EvolvingGroups({"claims": {"avoidance": 8}}, share_every=10), seed)
        ways.add(places_of(simulation, 0, 43)[-1])
        assert (simulation.method.experience.beliefs[0, north, DELAY] > 0) == is_heard
    assert ways == ({"s1"} if is_heard else {"s1", "n1"})


def test_a_genome_is_a_file_or_its_keys(tmp_path):
    (tmp_path / "genome.yaml").write_text("claims: {spread: 12}\r\n", "utf-16")
    hashes = [
        palace_gym.run("lab", GROUPS, steps=80, overrides=overrides).metrics["decision_hash"]
        for overrides in (
            {"method.genome": str(tmp_path / "genome.yaml")},
            {"method.genome.claims.spread": 12},
            {},
        )
    ]
    assert hashes[0] == hashes[1] != hashes[2]


@pytest.mark.parametrize(
    ("genome", "told"),
    [
        ("absent.yaml", "absent.yaml"),
        (7, "is no genome"),
        ([], "0 genomes for 4 groups"),
        ({"format": 2}, "Upgrade palace-gym"),
        ({"claims": {"sprad": 1}}, "Did you mean 'spread'"),
        ({"claims": {"reach": 0}}, "claims.reach"),
        ({"zones": {"attic": 1}}, "unknown zone 'attic'.*use_zones=false"),
    ],
)
def test_a_bad_genome_is_told(genome, told):
    with pytest.raises(InputError, match=told):
        palace_gym.run("lab", GROUPS, overrides={"method.genome": genome})


def test_a_genome_from_another_floor_runs_without_its_zones():
    method = EvolvingGroups({"zones": {"attic": 1}}, use_zones=False)
    assert palace_gym.run("lab", method, steps=100).metrics["jobs_completed"] > 0


def test_summaries_of_a_floor_with_many_zones_name_the_worst():
    simulation = Simulation(palace_gym.load_scenario("warehouse"), EvolvingGroups(share_every=1))
    simulation.step()
    experience = simulation.method.experience
    experience.tries[0, :, DELAY], experience.losses[0, :, DELAY] = (
        100,
        np.arange(experience.tries.shape[1]) + 1,
    )
    simulation.step()
    assert (
        np.flatnonzero(experience.beliefs[1, :, DELAY]).tolist() == [*range(experience.tries.shape[1])][-4:]
    )
