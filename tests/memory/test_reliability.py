import numpy as np
import pytest

from palace_gym.memory import Note
from palace_gym.memory.reliability import of_link, of_node, of_path
from palace_gym.memory.storage.graph import Graph, Kind
from palace_gym.palace.relations import Relation

VERDICTS = ["confident_reuse", "verify_before_use", "ask_clarification", "surface_contradiction"]


def drawers(*signals, agents="", cosine=0.0):
    graph = Graph()
    for number, counts in enumerate(signals):
        graph.add_node(Note("text", str(number), agent=agents[number : number + 1]), Kind.DRAWER, 0.3)
        for name, count in zip(("confirmations", "doubts", "refutations"), counts, strict=True):
            graph.nodes[name][number] = count
        graph.vectors[number, :2] = np.cos(number * np.arccos(cosine)), np.sin(number * np.arccos(cosine))
    return graph


@pytest.mark.parametrize(
    ("signals", "expected", "verdict"),
    [
        ((0, 0, 0), (0, 1, 0), "ask_clarification"),
        ((1, 0, 0), (2 / 3, 1 / 3, 0), "verify_before_use"),
        ((2, 0, 0), (0.8, 0.2, 0), "confident_reuse"),
        ((0, 0, 1), (0, 1 / 3, 2 / 3), "surface_contradiction"),
        ((2, 1, 1), (0.5, 0.25, 0.25), "verify_before_use"),
    ],
)
def test_a_node_is_its_share_of_signals(signals, expected, verdict):
    reliability = of_node(drawers(signals), 0)
    assert (reliability, reliability.verdict) == (pytest.approx(expected), verdict)


def test_a_good_memory_behind_a_loose_similarity_is_to_be_verified():
    graph = drawers((9, 1, 0), (9, 1, 0), cosine=0.86)
    rescaled, raw = (of_path(graph, [0, 1], [Relation.SIMILAR_TO], raw) for raw in (False, True))
    assert rescaled.truth == pytest.approx(0.5 + 0.5 * 0.01 / 0.15, abs=1e-5)
    assert (rescaled.verdict, raw.verdict) == ("verify_before_use", "confident_reuse")


def test_a_false_neighbour_is_surfaced_beside_a_reusable_memory(memory):
    planted = memory.add("The boiler is serviced every spring.", agent="agent_3")
    memory.rate(planted, "refute")
    hits = {hit.id: hit for hit in memory.recall("boiler serviced")}
    assert next(iter(hits)) == "f0"
    assert (hits["f0"].verdict, hits[planted].verdict) == ("confident_reuse", "surface_contradiction")
    assert [other.id for other in hits["f0"].false_neighbours] == [planted]
    assert hits["f0"].neighbourhood.falsity == pytest.approx(2 / 3)


def test_a_good_memory_three_uncertain_hops_away_is_to_be_verified():
    reliability = of_path(drawers(*[(9, 0, 0)] * 4), range(4), [Relation.RELATES_TO] * 3, False)
    assert (reliability, reliability.verdict) == ((0.55, 0.30, 0.15), "verify_before_use")


def test_a_link_between_agents_is_more_doubtful_than_within_one():
    within, across = (
        of_path(drawers((9, 0, 0), (9, 0, 0), agents=agents), [0, 1], [Relation.LINKED_BY], False)
        for agents in ("aa", "ab")
    )
    assert (within, across) == (pytest.approx((0.85, 0.10, 0.05)), pytest.approx((0.65, 0.30, 0.05)))


def test_depth_alone_adds_doubt():
    graph = drawers(*[(9, 0, 0)] * 6)
    doubts = [of_path(graph, range(hops + 1), [Relation.HALL] * hops, False)[1] for hops in range(6)]
    assert doubts == pytest.approx([0, 0.05, 0.12, 0.20, 0.30, 0.40])
    assert of_link(Relation.SIMILAR_TO, 0.2, False, False) == (0, 1, 0)


def test_extending_a_path_never_makes_it_more_reliable():
    rng = np.random.default_rng(0)
    for _ in range(150):
        signals = rng.poisson([6, 0.5, 0.7], (7, 3))
        graph = drawers(*signals, agents="".join(rng.choice(list("aaab"), 7)), cosine=rng.uniform(0.7, 1))
        graph.nodes["kind"][rng.random(7) < 0.3] = Kind.ENTITY
        relations = rng.integers(len(Relation), size=6)
        paths = [of_path(graph, range(hops + 1), relations[:hops], False) for hops in range(7)]
        assert np.all(np.diff(paths, axis=0) * [-1, 1, 1] >= 0)
        assert np.all(np.diff([VERDICTS.index(path.verdict) for path in paths]) >= 0)


def test_an_unconfirmed_lookalike_ranks_below_the_owners_note_unless_reliability_is_off(memory):
    planted = memory.add("Boiler: serviced each spring.", agent="agent_3", into=memory.layout()[0].closet)
    question = "is the boiler serviced in spring or autumn, boiler spring"
    assert memory.recall(question)[0].id == "f0"
    assert memory.copy(reliability=False).recall("boiler serviced spring")[0].id == planted
    assert memory.layout()[-1].closet == memory.layout()[0].closet
