import math
import random
from datetime import datetime, timedelta

import numpy as np
import pytest

from palace_gym.errors import InputError
from palace_gym.memory import Memory, Note, Recall, evaluate, read_notes, read_questions
from palace_gym.memory.learning import consolidation
from palace_gym.memory.learning.hyperedges import salience
from palace_gym.memory.retrieval.activation import Attention, activate
from palace_gym.memory.settings import Settings
from palace_gym.memory.storage.graph import Graph, Kind, Origin
from palace_gym.palace.relations import Relation

NOON = datetime(2024, 5, 1, 12)


def graph_of(memory):
    return memory._sync.read()


def weight(memory, first, second):
    graph = graph_of(memory)
    link = graph.link_between(graph.number[first], graph.number[second])
    return None if link is None else graph.links["weight"][link]


def tie(memory, *pairs):
    graph = graph_of(memory)
    graph.connect(
        [[graph.number[name] for name in pair] for pair in pairs], Relation.LINKED_BY, 0.55, Origin.LEARNED
    )


def firing(terms=(), now=None, **energies):
    return Recall("", now, [], list(terms), energies)


def network(node_count, pairs, weight=0.5):
    graph = Graph()
    for number in range(node_count):
        graph.add_node(Note("", str(number)), Kind.DRAWER, 0.3)
    graph.connect(pairs, Relation.SIMILAR_TO, weight)
    return graph


def spread(graph, cues, **changes):
    return activate(graph, cues, np.ones(len(graph), bool), Settings(**changes))


def test_activation_rescales_each_hop_and_stops_at_depth_three():
    activation = spread(network(5, [(0, 1), (1, 2), (2, 3), (3, 4)]), {0: 1.0})
    assert (activation.fired.tolist(), activation.energy.tolist()) == ([0, 1, 2, 3], [1, 0.5, 0.5, 0.5])
    assert activation.traces.received.sum(axis=0) == pytest.approx(
        [0, 0.5 * 0.85, 0.25 * 0.85, 0.25 * 0.85, 0]
    )
    assert activation.route_to(3) == [0, 1, 2, 3]


def test_a_node_fires_only_above_its_own_threshold():
    graph = network(6, [(0, 3), (1, 4), (2, 5)])
    activation = spread(graph, {0: 1.0, 1: 0.4, 2: 0.25})
    assert activation.fired[3:].tolist() == [3, 4]
    assert activation.energy[4] == pytest.approx(0.4 / 1.4)
    graph.nodes["threshold"][4] = 0.5
    assert spread(graph, {0: 1.0, 1: 0.4, 2: 0.25}).fired[3:].tolist() == [3]


def test_total_energy_is_scaled_down_to_its_cap():
    star = network(31, [(0, leaf) for leaf in range(1, 31)])
    assert spread(star, {0: 1.0}).energy[:2] == pytest.approx([10 / 16, 5 / 16])


@pytest.mark.parametrize(("phase", "kept"), [("explore", 0.9), ("inference", 0.7), ("consolidate", 0.5)])
def test_heat_diffuses_by_degree_and_fades_by_phase_but_not_on_goals(phase, kept):
    graph, attention, settings = network(4, [(0, 1), (0, 2)]), Attention(), Settings(phase=phase)
    attention.absorb(graph, spread(graph, {0: 1.0}, spread_depth=0), [3], settings)
    attention.absorb(graph, spread(graph, {}), [3], settings)
    assert attention.heat(graph) == pytest.approx([0.9 * kept, 0.05 * kept, 0.05 * kept, 0.3])


def test_working_memory_has_three_slots_and_favours_what_they_share():
    graph, attention = network(5, []), Attention()
    for node in (1, 2, 3, 4):
        attention.absorb(graph, spread(graph, {0: 1.0, node: 1.0}), [], Settings())
    assert attention.cues(Settings()) == pytest.approx({0: 0.15, 2: 0.15 / 9, 3: 0.15 / 9, 4: 0.15 / 9})


def test_a_stated_goal_emits_with_every_question(memory):
    memory.add("Finish the roof", id="goal", type="goal")
    assert memory.recall("boiler", fresh=True).energies["goal"] == 0.3


def test_telemetry_follows_its_formulas(memory):
    memory.configure(learning_rate=0.15)
    graph, attention = network(4, []), Attention()
    attention.absorb(graph, spread(graph, {0: 1.0, 1: 1.0}), [], Settings())
    expected = {"focus": 1 - math.log(2) / math.log(4), "stability": 1 / (1 + 10 * 0.25)}
    assert attention.telemetry(graph) == pytest.approx(expected)
    tie(memory, ("f0", "f1"), ("f0", "f2"))
    memory.learn(firing(f0=1, f1=1))
    changes = [memory.telemetry()[f"{name}_weight_change"] for name in ("mean", "max")]
    assert changes == pytest.approx([0.15 * (0.45 + 0.55) / 2, 0.15 * 0.55])


def test_first_weights():
    graph = graph_of(Memory(["We sent Ana to Bergen."], embedder="lexical"))
    weights = {Relation(link["relation"]).name: link["weight"] for link in graph.links}
    assert [weights[name] for name in ("HAS_DRAWER", "REFERENCES", "RELATES_TO")] == [0.85, 0.55, 0.75]


@pytest.mark.parametrize(("phase", "rate"), [("explore", 0.15), ("consolidate", 0.03), ("inference", 0)])
def test_the_hebbian_rule_on_energies_scaled_to_their_peak(memory, phase, rate):
    memory.configure(learning_rate=0.15)
    tie(memory, ("f0", "f1"), ("f2", "f3"))
    memory.configure(phase=phase)
    memory.learn(firing(f0=0.2, f1=0.16))
    assert weight(memory, "f0", "f1") == pytest.approx(0.55 + rate * (1 * 0.8 - 0.55))
    assert weight(memory, "f2", "f3") == 0.55


def test_a_used_link_stays_and_an_unused_one_goes_under_the_least_weight(memory):
    memory.configure(learning_rate=0.15)
    tie(memory, ("f0", "f1"), ("f0", "f2"))
    for _ in range(14):
        memory.learn(firing(f0=0.1, f1=0.1))
    assert weight(memory, "f0", "f2") == pytest.approx(0.55 * 0.85**14)
    memory.learn(firing(f0=0.1, f1=0.1))
    assert weight(memory, "f0", "f2") is None
    assert weight(memory, "f0", "f1") == pytest.approx(1 - 0.45 * 0.85**15)


def test_a_link_read_from_the_text_weakens_only_to_its_floor(memory):
    memory.configure(learning_rate=0.15)
    memory.add("We sent Ana away.", id="note")
    for _ in range(20):
        memory.learn(firing(note=1))
    assert weight(memory, "note", "@entity/ana") == 0.3


def test_unlike_types_that_are_too_similar_repel(memory):
    memory.configure(learning_rate=0.15)
    for name, kind in (("a", "goal"), ("b", "constraint"), ("c", "goal")):
        memory.add("Paint the fence green", id=name, type=kind)
    memory.learn(firing(a=1, b=1, c=1))
    assert (weight(memory, "a", "b"), weight(memory, "a", "c")) == pytest.approx((0.55 * 0.85, 0.6175))


def test_five_new_links_a_query_and_fifteen_a_sitting(memory):
    counts = []
    for number, minutes in enumerate([0, 10, 20, 30, 89, 150]):
        terms = [f"word{number}{letter}" for letter in "abcdefg"]
        memory.learn(firing(terms, NOON + timedelta(minutes=minutes)), "f0")
        counts.append(memory.stats()["learned_links"])
    assert counts == [5, 10, 15, 15, 15, 20]


def test_a_new_link_between_memories_spans_at_most_three_hops(memory):
    memory.add("Descale the kettle.", id="near", room="room 0")
    memory.learn(firing(f5=1), "f0")
    memory.learn(firing(near=1), "f0")
    assert (weight(memory, "near", "f0"), weight(memory, "f5", "f0")) == (0.55, None)


def test_an_answer_two_hops_away_is_tied_to_the_drawer_that_led_there(memory):
    memory.add("The kettle, the blue kettle, was descaled.", id="best", room="kitchen")
    memory.add("The kettle was bought from Harrow Supplies.", id="bridge", room="office")
    memory.add("Orders to Harrow Supplies go by post.", id="far", room="hall")
    memory.configure(shared=1000)
    recalled = memory.recall("blue kettle")
    assert next(hit.path for hit in recalled if hit.id == "far")[0] == "bridge"
    memory.learn(recalled, "far")
    tied = [line["link"] for line in memory.export() if line.get("relation") == "LINKED_BY"]
    assert ["bridge", "far"] in tied
    assert ["best", "far"] not in tied


def test_only_exploring_adds_links(memory):
    for changes in ({"phase": "consolidate"}, {"phase": "inference"}, {"learning": False}, {}):
        twin = memory.copy(**changes)
        twin.learn(twin.recall("furnace upkeep"), "f0")
        assert twin.stats()["learned_links"] == (0 if changes else 2)


def test_a_topic_that_recurs_in_new_words_is_found_sooner(memory):
    assert memory.recall("furnace upkeep in the library")[0].id == "f3"
    memory.learn(memory.recall("who does furnace upkeep?"), "f0")
    hit = memory.recall("furnace upkeep in the library")[0]
    assert (hit.id, hit.steps[0].relation) == ("f0", "LINKED_BY")


def test_a_lesson_outlasts_other_questions_that_touch_its_answer(memory):
    memory.learn(memory.recall("furnace"), "f0")
    for _ in range(20):
        memory.learn(memory.recall("is the boiler on the invoices?"), "f2")
    assert [hit.id for hit in memory.recall("furnace", k=1, fresh=True)] == ["f0"]


def test_contexts_form_from_goals_and_from_decisions():
    notes = ["Ana wants to learn #welding", "Ben decided on oak.", "The beams must bear snow."]
    graph = graph_of(Memory(notes, embedder="lexical"))
    contexts = {
        graph.notes[hub].text: sorted(graph.notes[node].text for _, node in graph.around(hub))
        for hub in np.flatnonzero(graph.live(Kind.HUB))
    }
    assert contexts == {
        "project context": ["Ana", notes[0], "welding"],
        "decision context": ["Ben", *notes[1:]],
    }


def test_three_nodes_firing_together_more_than_five_times_get_a_hyperedge(memory):
    counts = []
    for _ in range(7):
        memory.learn(firing(f0=1, f1=1, f2=1))
        counts.append(memory.stats()["hyperedges"])
    assert counts == [0, 0, 0, 0, 0, 1, 1]
    memory.configure(together=10)
    assert {hit.id for hit in memory.recall("boiler", k=3)} == {"f0", "f1", "f2"}


def test_salience_decays_each_cycle_gains_on_firing_and_ends_the_hyperedge(memory):
    for _ in range(6):
        memory.learn(firing(f0=1, f1=1, f2=1))
    graph = graph_of(memory)
    hubs = np.flatnonzero(graph.live(Kind.HUB))
    graph.bookkeeping.cycle += 99
    memory.learn(firing(f0=1, f1=1, f2=1))
    assert salience(graph, hubs, memory.settings) == pytest.approx([0.999**100 + 0.05])
    graph.bookkeeping.cycle += math.floor(math.log(0.1 / (0.999**100 + 0.05), 0.999)) - 1
    for expected in (1, 0):
        memory.learn(firing(f0=1))
        assert memory.stats()["hyperedges"] == expected


@pytest.mark.parametrize(("cliques", "expected"), [(True, 1), (False, 0)])
def test_a_dense_clique_gets_a_hyperedge_every_fifty_queries_as_an_option(memory, cliques, expected):
    tie(memory, ("f0", "f1"), ("f1", "f2"), ("f0", "f2"), ("f3", "f4"), ("f4", "f5"))
    memory.configure(cliques=cliques)
    for _ in range(50):
        assert memory.stats()["hyperedges"] == 0
        memory.learn(firing())
    assert memory.stats()["hyperedges"] == expected


def test_consolidation_replays_a_frequent_path_and_adds_a_shortcut(memory):
    memory.configure(learning_rate=0.15)
    memory.add_fact("Ana", "works_at", "North Lab", id="a")
    memory.add_fact("North Lab", "located_in", "Bergen", id="c")
    memory.configure(phase="consolidate")
    for shortcuts in (0, 0, 1):
        memory.learn(memory.recall("Where does Ana work?", fresh=True), "c")
        before = weight(memory, "a", "@entity/northlab")
        assert memory.consolidate().shortcuts_added == shortcuts
        assert weight(memory, "a", "@entity/northlab") == pytest.approx(before + 0.03 * (1 - before))
    assert memory.path("a", "c")[0].steps[0].relation == "LINKED_BY"


def test_consolidation_fades_idle_links_and_touches_neither_text_nor_floor(memory):
    memory.configure(learning_rate=0.15)

    def fixed():
        links = graph_of(memory).links
        return memory.notes(), memory.layout(), links[links["relation"] <= Relation.HAS_DRAWER].tolist()

    tie(memory, ("f0", "f1"), ("f2", "f3"))
    before, weights = fixed(), []
    for _ in range(4):
        memory.learn(firing(f0=1, f1=1))
        memory.consolidate()
        weights.append(weight(memory, "f2", "f3"))
    assert weights == [0.275, 0.1375, 0.06875, None]
    assert weight(memory, "f0", "f1") > 0.55
    assert fixed() == before


def test_consolidation_normalises_an_overloaded_node(memory):
    tie(memory, ("f0", "f1"), ("f0", "f2"), ("f3", "f4"))
    memory.configure(max_learned_weight=0.8)
    memory.consolidate()
    assert (weight(memory, "f0", "f1"), weight(memory, "f3", "f4")) == pytest.approx((0.4, 0.55))


@pytest.mark.parametrize("in_a_file", [False, True])
def test_consolidation_is_one_transaction(store, monkeypatch, in_a_file):
    memory = Memory.open(store) if in_a_file else Memory.open(store).copy()
    memory.learn(memory.recall("furnace"), "f0")
    memory.consolidate()
    memory.learn(firing())
    before = list(memory.export())

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(consolidation, "prune", interrupt)
        memory.consolidate()
    assert list(memory.export()) == before
    memory.consolidate()
    assert list(memory.export()) != before


def test_inference_changes_nothing_and_repeats_exactly(store):
    before, transcripts = store.read_bytes(), []
    for _ in range(2):
        memory, transcript = Memory.open(store, settings=Settings(phase="inference")), []
        for question in ["boiler water", "library bread", "boiler invoices"] * 5:
            transcript.append(memory.recall(question, now=NOON))
            memory.learn(transcript[-1], "f0")
        memory.consolidate()
        transcripts.append(transcript)
    assert transcripts[0] == transcripts[1]
    assert transcripts[0][0] != transcripts[0][3]
    assert memory.recall("boiler water", now=NOON, fresh=True) == transcripts[0][0]
    assert store.read_bytes() == before


def test_conflicting_facts_are_both_shown_until_resolved(memory):
    loser, winner = (memory.add_fact("The Server", "is_in", city) for city in ("Oslo", "Quito"))
    hits = memory.recall("where is the server", k=2)
    assert {hit.id: (hit.verdict, hit.conflicts[0].id) for hit in hits} == {
        loser: ("surface_contradiction", winner),
        winner: ("surface_contradiction", loser),
    }
    assert memory.resolve(winner) == [loser]
    assert memory._attention.latest.heat(graph_of(memory))[graph_of(memory).number[loser]] == 0
    assert [(hit.id, hit.verdict) for hit in memory.recall("server in Oslo", k=1)] == [
        (winner, "confident_reuse")
    ]
    exported = next(line for line in memory.export() if line["id"] == loser)
    assert (exported["text"], exported["superseded_by"]) == ("The Server is in Oslo", winner)
    with pytest.raises(InputError, match="nothing else"):
        memory.resolve(winner)


def test_facts_of_different_users_do_not_conflict(memory):
    memory.add_fact("editor", "is", "vim", user="ana")
    memory.add_fact("editor", "is", "emacs", user="ben")
    assert memory.contradictions() == []
    shared = memory.add_fact("editor", "is", "vim")
    assert memory.contradictions() == [[memory.notes()[-2].id, shared]]


def test_endless_new_questions_leave_the_graph_bounded(memory):
    rng, sizes = random.Random(0), []
    for number in range(300):
        note = rng.choice(memory.notes())
        recalled = memory.recall(f"{note.text} new{number} odd{number} rare{number}", k=2)
        memory.learn(recalled, note.id)
        sizes.append((len(graph_of(memory)), len(graph_of(memory).links)))
        assert sum(recalled.energies.values()) <= 10 + 1e-9
    assert memory.stats()["learned_links"] == 8 * len(memory)
    assert np.all(np.array(sizes[-1]) <= np.array(sizes[100]) + 20)


def test_learning_does_no_harm_to_other_questions(locomo):
    memory = Memory(read_notes(locomo / "26.memories.jsonl"), embedder="lexical")
    questions = read_questions(locomo / "26.questions.jsonl")
    taught, others = questions[::2], questions[1::2]
    before = [evaluate(memory, half) for half in (taught, others)]
    for question in taught:
        memory.learn(memory.recall(question.text), question.evidence[0])
    memory.consolidate()
    assert evaluate(memory, taught).mrr > before[0].mrr + 0.05
    assert evaluate(memory, others).recall >= before[1].recall - 0.01
