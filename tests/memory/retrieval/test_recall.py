import json
import math
from datetime import datetime, timedelta

import pytest

from palace_gym.errors import InputError
from palace_gym.memory import Memory, Note, evaluate, read_notes, read_questions


def ids(recalled):
    return [hit.id for hit in recalled]


def test_a_score_is_its_parts_times_its_factors(memory):
    hit = memory.recall("when is the boiler servicing?")[0]
    assert (hit.id, hit.path, hit.verdict) == ("f0", ["f0"], "confident_reuse")
    assert hit.score == pytest.approx(sum(hit.parts.values()) * math.prod(hit.factors.values()))
    assert hit.location == memory.layout()[0]


@pytest.mark.parametrize("question", ["", "   ", "?!", "zzyzx"])
def test_a_question_that_matches_nothing_finds_nothing(memory, question):
    assert ids(memory.recall(question)) == []


def test_an_empty_memory_finds_nothing():
    assert ids(Memory(embedder="lexical").recall("boiler")) == []


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("会议室的钥匙在前台", "钥匙在哪里"),
        ("サーバーは東京にあります", "東京のサーバー"),
        ("Ключи от склада у Марии", "где ключи"),
        ("चाबी दराज में है", "चाबी कहाँ"),
        ("المفتاح في الدرج", "أين المفتاح"),
        ("Le café ouvre à midi", "CAFE"),
        ("She bought a kayak", "buying"),
    ],
)
def test_any_script_and_any_spelling_is_found(memory, text, question):
    name = memory.add(text)
    assert memory.recall(question)[0].id == name


def test_a_named_author_and_a_named_date_each_pick_their_memory(memory):
    for author in ("Ana", "Ben"):
        for month in (3, 7):
            time = datetime(2023, month, 9)
            memory.add(f"Checked pump {author[1]}{month}x.", id=f"{author}{month}", author=author, time=time)
    assert memory.recall("Which pump did Ben check in March 2023?")[0].id == "Ben3"
    assert memory.recall("Which pump did Ana check on 2023-07-09?")[0].id == "Ana7"
    assert memory.recall("Ana's pump yesterday", now=datetime(2023, 3, 10, 8))[0].id == "Ana3"


def test_a_date_in_the_text_counts_like_the_date_of_writing(memory):
    memory.add("The roof was swept.", time=datetime(2021, 5, 1))
    later = memory.add("The roof was replaced in 2021.", time=datetime(2024, 1, 1))
    assert memory.recall("Was the roof replaced in 2021?")[0].id == later


def test_naming_an_author_still_finds_what_others_wrote_about_them(memory):
    memory.add("The budget was too small.", author="Ana")
    about = memory.add("Ana approved the budget.", author="Ben")
    memory.add("Hello Ana! The budget is due.", author="Ben")
    assert memory.recall("Did Ana approve the budget?")[0].id == about


def test_a_reply_is_found_through_the_question_before_it():
    lines = []
    for topic in ("kayak", "violin", "garden", "bakery", "chess", "pottery", "cinema", "tennis"):
        lines += [
            f"New {topic} news.",
            f"Nice {topic}.",
            f"Where is the {topic} kept?",
            f"Shed {topic[::-1]}.",
        ]
    notes = [Note(line, str(number), room="chat") for number, line in enumerate(lines)]
    hits = {hit.id: hit for hit in Memory(notes, embedder="lexical").recall("violin kept", k=4)}
    assert hits["7"].path == ["6", "7"]
    assert (hits["7"].steps[0].relation, hits["7"].verdict) == ("PRECEDES", "verify_before_use")


def test_a_fact_two_hops_away_is_reached_through_the_shared_entity(memory):
    first = memory.add_fact("user:ana", "works_at", "North Lab")
    second = memory.add_fact("north-lab", "located_in", "Bergen")
    memory.add_fact("South Lab", "located_in", "Porto")
    hits = memory.recall("Where does Ana work?")
    assert ids(hits)[:2] == [first, second]
    assert hits[1].path == [first, "@entity/northlab", second]
    assert hits[1].parts["hop"] > hits[1].score / 2
    assert [step.relation for step in hits[1].steps] == ["REFERENCES"] * 2
    assert hits[1].steps[-1].cost == pytest.approx(0.3 + 0.2 * 0.5)


def test_associates_follow_depth_and_least_weight(memory):
    chain = [memory.add_fact(*ends) for ends in (("Alder", "feeds", "Birch"), ("Birch", "shades", "Cedar"))]
    chain.append(memory.add_fact("Cedar", "hides", "Dogwood"))

    def associates(**options):
        return [(other.id, other.depth) for other in memory.recall("alder feeds", **options)[0].associates]

    assert associates() == []
    assert associates(depth=1) == [(chain[1], 1)]
    assert associates(depth=2) == [(chain[1], 1), (chain[2], 2)]
    assert associates(depth=2, min_weight=0.9) == []


def test_a_replaced_fact_is_gone_at_the_very_next_query(memory):
    old = memory.add_fact("server", "is_in", "Oslo")
    assert old in ids(memory.recall("where is the server"))
    new = memory.add_fact("server", "is_in", "Quito", replace=True)
    found = ids(memory.recall("where is the server, Oslo?"))
    assert found[0] == new
    assert old not in found


def test_the_index_follows_a_write_that_leaves_the_count_unchanged(memory):
    memory.recall("boiler")
    memory.add("The kiln is fired on Fridays.", id="f0")
    assert (len(memory), ids(memory.recall("boiler")), memory.recall("kiln")[0].id) == (6, [], "f0")


@pytest.mark.parametrize("how", ["remove", "quarantine", "resolve", "scope", "user"])
def test_a_hidden_memory_comes_back_through_no_stage(memory, how):
    """It is a cue, a goal, a rival, a false neighbour, a learned answer and in working memory."""
    owner = {how: "theirs"} if how in ("scope", "user") else {}
    asker = {how: "mine"} if owner else {}
    memory.add_fact("Vault", "code", "1111", id="open")
    memory.add_fact("Vault", "code", "Zanzibar", id="secret", type="goal", author="Ana", **owner)
    memory.add("The code of the Vault is near Zanzibar.", id="secret too", **owner)
    for _ in range(3):
        memory.rate("secret too", "refute")
    questions = ["vault code", "What did Ana write?", "hush"]
    for question in questions * 7:
        memory.learn(memory.recall(question), "secret")
    assert all("secret" in ids(memory.recall(question)) for question in questions)

    if how == "resolve":
        memory.resolve("open", "secret", "secret too")
    elif not owner:
        getattr(memory, how)("secret", "secret too")
    for question in [*questions, "zanzibar", "boiler"]:
        shown = json.dumps([hit.to_json() for hit in memory.recall(question, k=50, depth=3, **asker)])
        assert "secret" not in shown
        assert "zanzibar" not in shown.lower()
    assert memory.recall("vault code", **asker)[0].verdict == "confident_reuse"


def test_time_follows_its_formula_and_spares_questions_about_the_past(memory):
    now = datetime(2024, 6, 30)
    memory.configure(recency=1.0)
    memory.add("Gate painted red.", id="old", time=now - timedelta(days=90))
    memory.add("Gate painted blue.", id="new", time=now - timedelta(days=10))
    hits = memory.recall("gate painted", now=now)
    assert [(hit.id, hit.factors["time"]) for hit in hits][:2] == [("new", 1 / 2), ("old", 1 / 10)]
    assert memory.recall("gate painted in April 2024", now=now)[0].id == "old"


def test_selection_drops_duplicates_and_keeps_to_a_budget(memory):
    memory.add_all(["Oil the gate."] * 150 + ["The gate " + "squeaks a lot " * 20, "A gate fell on a hen."])
    assert len({hit.text for hit in memory.recall("oil the gate", k=3)}) == 3
    memory.remove(*(note.id for note in memory.notes()[8:156]))
    assert [hit.text for hit in memory.recall("oil gate", tokens=10)] == [
        "Oil the gate.",
        "A gate fell on a hen.",
    ]


def test_diversity_passes_over_a_near_copy(memory):
    memory.add_all(
        ["red apple pie recipe", "red apple pie recipes", "apple pie with cloves and a cream crust"]
    )
    assert memory.recall("red apple pie", k=2)[1].text.startswith("red")
    memory.configure(diversity=0.7)
    assert not memory.recall("red apple pie", k=2)[1].text.startswith("red")


@pytest.mark.parametrize("options", [{"k": 0}, {"depth": 4}, {"min_weight": 2}, {"tokens": 0}])
def test_bad_options_are_refused(memory, options):
    with pytest.raises(InputError):
        memory.recall("boiler", **options)


def test_a_misspelt_setting_gets_its_nearest(memory):
    with pytest.raises(InputError, match="Did you mean 'learning'"):
        memory.configure(lerning=False)


def test_recall_beats_bm25_on_a_real_conversation(locomo):
    memory = Memory(read_notes(locomo / "30.memories.jsonl"), embedder="lexical")
    result = evaluate(memory, read_questions(locomo / "30.questions.jsonl"))
    assert result.recall > max(0.78, result.bm25_recall + 0.1)
