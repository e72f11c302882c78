"""Switching off any one mechanism changes what recall returns."""

from datetime import datetime, timedelta

import pytest

from palace_gym.memory import Memory, Note, Recall

NOW = datetime(2025, 6, 1)
FILLER = [
    "Tomatoes need water.",
    "Invoices go out monthly.",
    "Bread keeps in linen.",
    "Bulbs are downstairs.",
]
CASES = {}


def case(on=None, **off):
    """Registers a function that builds and asks a memory, and returns whether it got the right answer."""

    def register(function):
        CASES[function.__name__] = function, on or {}, off
        return function

    return register


def ids(memory, question, **options):
    return [hit.id for hit in memory.recall(question, **options)]


def wins(memory, question, **options):
    return ids(memory, question, **options)[:1] == ["right"]


def twins(memory, wrong="The pump is red.", right="The pump is tan.", **details):
    """They match "pump" alike, and of equals the first would win."""
    memory.configure(meaning=0)
    memory.add(wrong, id="wrong", room="one")
    memory.add(right, id="right", **{"room": "two"} | details)


def fired(*names, terms=(), now=None):
    return Recall("", now, [], list(terms), dict.fromkeys(names, 1.0))


@case({"room": 0}, words=0)
def words(memory):
    twins(memory)
    return wins(memory, "tan")


@case(meaning=0)
def meaning(memory):
    memory.add("Refrigerator", id="right")
    return wins(memory, "refridgerator")


@case(room=0)
def room(memory):
    twins(memory)
    memory.add("It is cold in this cellar.", room="two")
    return [name for name in ids(memory, "cellar pump") if name in ("right", "wrong")] == ["right", "wrong"]


@case(headings=False)
def headings(memory):
    twins(memory, closet="Cellar")
    return wins(memory, "cellar pump")


@case(title=0)
def title(memory):
    memory.add("The kestrel is fed when the kestrel calls.")
    memory.add("Drain it before the first frost.", id="right", title="Kestrel")
    return wins(memory, "kestrel")


@case(author=0)
def author(memory):
    twins(memory, author="Ana")
    return wins(memory, "Ana's pump")


@case(date=0)
def date(memory):
    twins(memory, time=NOW)
    return wins(memory, "pump on 1 June")


@case(when=0)
def when(memory):
    twins(memory, "The pump ran dry.", "The pump ran yesterday.")
    return wins(memory, "When did the pump run?")


@case({"walk": 1}, walk=0)
def walk(memory):
    memory.add_all(["Gasket.", *(f"Pump valve {n}." for n in range(9))])
    return memory.recall("gasket pump valve")[0].text != "Gasket."


@case(second_hop=0)
def name_hop(memory):
    memory.add("The autoclave was made by Norvik.")
    memory.add("Two sisters founded Norvik.", id="right", room="firms")
    return "right" in ids(memory, "Who started the maker of the autoclave?", k=2)


def linked(memory, question="autoclave"):
    memory.configure(second_hop=0, meaning=0, room=0, passage=0)
    return "right" in ids(memory, question, fresh=True)


@case({"shared": 40}, shared=0)
def activation_over_entities(memory):
    memory.add_all(["The autoclave is by Norvik.", Note("Sisters founded Norvik.", "right")])
    return linked(memory)


@case({"shared": 40}, spread_depth=1)
def depth(memory):
    return activation_over_entities(memory)


@case({"shared": 40}, cold_link_share=0, full_link_share=0)
def link_share(memory):
    return activation_over_entities(memory)


@case({"shared": 40}, min_confidence=1)
def extraction(memory):
    return activation_over_entities(memory)


@case({"similar": 1}, similar=0)
def activation_over_similarity(memory):
    memory.add_all(["The autoclave gasket leaks steam.", Note("The gasket leaks steam.", "right")])
    return linked(memory)


@case(working_memory=0)
def working_memory(memory):
    memory.configure(heat_bias=0)
    twins(memory, "The pump is in Oslo.", "The pump is in Bergen.")
    memory.add("We flew to Bergen.")
    memory.recall("flew")
    return wins(memory, "pump")


@case(goal_energy=0)
def goals(memory):
    twins(memory, "The pump is in Oslo.", "The pump is in Bergen.")
    memory.add("Open the site in Bergen.", type="goal")
    return wins(memory, "pump", fresh=True)


@case(heat_bias=0)
def heat(memory):
    memory.configure(working_memory=0, spread_depth=0, heat_diffusion=0)
    twins(memory)
    memory.recall("tan")
    return wins(memory, "pump")


@case(heat_diffusion=0)
def heat_diffusion(memory):
    memory.configure(working_memory=0, spread_depth=0)
    twins(memory, "The pump is in Oslo.", "The pump is in Bergen.")
    memory.add("We flew to Bergen.")
    for question in ("flew", "bread", "bread"):
        memory.recall(question)
    return wins(memory, "pump")


@case({"recency": 0.05}, recency=0)
def recency(memory):
    twins(memory, time=NOW)
    return wins(memory, "pump")


@case(later=0)
def later_state(memory):
    memory.add("The pump runs on diesel.", time=NOW - timedelta(days=9))
    memory.add("The pump runs on green hydrogen.", id="right", time=NOW)
    return wins(memory, "What does the pump run on?")


@case({"diversity": 0.7}, diversity=0)
def diversity(memory):
    memory.add_all(["red apple pie", "red apple pies", "apple crumble with cloves"])
    return not memory.recall("red apple pie", 2)[1].text.startswith("red")


@case(reliability=False)
def reliability(memory):
    twins(memory)
    memory.rate("wrong", "refute")
    return wins(memory, "pump")


@case(witnesses=False)
def witnesses(memory):
    memory.configure(meaning=0)
    for agent, value in (("a1", "open"), ("a2", "shut"), ("a3", "shut")):
        memory.add_fact("door", "state", value, agent=agent)
    return memory.recall("door")[0].note.value == "shut"


@case(learned=0)
def learned_links(memory):
    memory.add("The boiler is serviced.", id="right")
    memory.learn(memory.recall("furnace"), "right")
    return wins(memory, "furnace")


@case(learning=False)
def learning(memory):
    return learned_links(memory)


@case(phase="inference")
def phase(memory):
    return learned_links(memory)


@case({"learning_rate": 0.15}, learning_rate=0)
def hebbian_rule(memory):
    twins(memory)
    for answer in ("wrong", "right", "right", "right"):
        memory.learn(fired(terms=["furnac"]), answer)
    return wins(memory, "furnace")


def three_apart(memory):
    memory.add_all(
        [Note("The autoclave hums.", "a"), Note("Steam rises.", "b"), Note("Wear gloves.", "right")]
    )


@case({"together": 10}, hyperedges=False)
def hyperedge_of_firing(memory):
    three_apart(memory)
    for _ in range(6):
        memory.learn(fired("a", "b", "right"))
    return linked(memory)


@case({"together": 10}, salience_kept=1)
def salience(memory):
    memory.configure(min_salience=0.99)
    hyperedge_of_firing(memory)
    for _ in range(12):
        memory.learn(fired())
    return not linked(memory)


@case({"together": 10}, together=0)
def decision_context(memory):
    memory.add_all([Note("We chose the autoclave.", author="Ana"), Note("Costs must stay low.", "right")])
    return linked(memory)


@case({"together": 10, "cliques": True}, cliques=False)
def cliques(memory):
    memory.add_all([f"The {thing} gasket leaks hot steam." for thing in ("autoclave", "oven")])
    memory.add("The gasket leaks hot steam.", id="right")
    memory.consolidate()
    return linked(memory)


@case(uses_for_shortcut=100)
def shortcut(memory):
    memory.configure(links_per_query=0, hyperedges=False)
    memory.add_all(["The autoclave is by Norvik.", Note("Sisters founded Norvik.", "right", room="firms")])
    for _ in range(3):
        memory.learn(memory.recall("autoclave"), "right")
    memory.consolidate()
    return linked(memory)


@case(unused_kept=1)
def fading(memory):
    learned_links(memory)
    for _ in range(6):
        memory.learn(fired())
        memory.consolidate()
    return not wins(memory, "furnace")


@case(links_per_query=100, links_per_sitting=100)
def limit_on_new_links(memory):
    memory.add("The boiler is serviced.", id="right")
    memory.learn(fired(terms=[*"12345", "furnac"]), "right")
    return not wins(memory, "furnace")


@case(max_span=100)
def limit_on_span(memory):
    memory.add_all(
        [Note("The autoclave hums.", "a", wing="east"), Note("Wear gloves.", "right", wing="west")]
    )
    memory.learn(fired("a"), "right")
    return not linked(memory)


@case({"learning_rate": 0.15}, repel_similarity=1)
def repulsion(memory):
    text = "The autoclave gasket leaks hot steam daily"
    memory.add_all([Note(text, "a", type="event"), Note(f"{text} again", "b", type="concept")])
    for _ in range(5):
        memory.learn(fired("a", "b"))
    hit = next(hit for hit in memory.recall(text, depth=1, min_weight=0.6) if hit.id == "b")
    return "a" not in [other.id for other in hit.associates]


@pytest.mark.parametrize("name", CASES)
def test_switching_it_off_changes_the_answer(name):
    is_right, on, off = CASES[name]

    def answer(settings):
        memory = Memory(embedder="lexical")
        memory.configure(**settings)
        memory.add_all(FILLER)
        return is_right(memory)

    assert (answer(on), answer(on | off)) == (True, False)
