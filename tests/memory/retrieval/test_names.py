import pytest

from palace_gym.errors import InputError
from palace_gym.memory import Memory, Note, Recall, evaluate, read_notes, read_questions


def first(memory, question):
    return memory.recall(question, fresh=True)[0].text


@pytest.mark.parametrize(
    ("statement", "question", "names"),
    [
        ("The {thing} is written in {name}.", "What is written in {name}?", "C++ C# C F# F"),
        ("The {thing} needs blood of group {name} today.", "What needs {name} blood?", "A+ A- AB- AB O- A"),
        ("The {thing} is in room {name}.", "What is in room {name}?", "1.12 11.2 12.1 112"),
        ("The {thing} is on level {name}.", "What is on level {name}?", "-1 1 -2 2"),
        ("The {thing} needs vitamin {name}.", "What needs vitamin {name}?", "A D C K"),
        ("{name} looks after the {thing}.", "Who is {name}?", "Don May Will IT Haven"),
        ("{name} looks after the {thing}.", "What does {lower} look after?", "Don May Will"),
        ("The {thing} was fixed by {name}.", "{name}", "Don May Will Can"),
    ],
)
def test_a_sign_or_a_capital_makes_a_word_of_its_own(embedder, statement, question, names):
    things = ("planner", "garden", "roof", "boiler", "scanner", "archive")
    notes = {
        name: statement.format(thing=thing, name=name)
        for name, thing in zip(names.split(), things, strict=False)
    }
    memory = Memory([*notes.values(), "Will you call? We don't know, and it may rain."], embedder=embedder)
    assert {name: first(memory, question.format(name=name, lower=name.lower())) for name in notes} == notes


def test_rooms_of_like_numbers_are_two_entities(memory):
    memory.add_fact("room 1.12", "holds", "the centrifuge", id="low")
    memory.add_fact("room 11.2", "holds", "the freezer", id="high")
    memory.add("Ana works in Room 1.12 on Mondays.", id="ana")
    assert memory.path("ROOM 11.2", "high")[0].steps[0].source == "@entity/room11.2"
    hits = memory.recall("What is where Ana works?")
    assert [hit.id for hit in hits if "hop" in hit.parts] == ["low"]
    with pytest.raises(InputError):
        memory.path("room 112", "high")


@pytest.mark.parametrize(
    ("answer", "other", "question"),
    [
        ("Ключи лежат в новой кладовой.", "Где обедают сотрудники?", "Где новая кладовая?"),
        ("المفاتيح في المستودع الجديد", "أين يأكل الموظفون", "أين مستودع جديد"),
        ("Die Bücher stehen in den alten Häusern.", "Wo ist der Zug, und wer ist da?", "Wo ist das Haus?"),
        ("Les chevaux sont dans les prés.", "Où est la gare, et qui est là ?", "Où est le cheval ?"),
        ("Los niños cantaron en el patio.", "¿Quién es el dueño de la casa?", "¿Quién cantaba?"),
    ],
)
def test_words_are_stemmed_in_the_stores_language(embedder, answer, other, question):
    hits = Memory([other, answer], embedder=embedder).recall(question)
    assert [hit.text for hit in hits if "words" in hit.parts] == [answer] == [hits[0].text]


def test_the_language_can_be_set():
    memory = Memory(["Alte Häuser", "Neue Züge"], embedder="lexical")
    assert not any("words" in hit.parts for hit in memory.recall("Zug"))
    memory.configure(language="german")
    assert "words" in memory.recall("Zug")[0].parts
    with pytest.raises(InputError, match="german"):
        memory.configure(language="de")


def test_a_note_is_found_by_what_it_stands_under(embedder, tmp_path):
    files = {
        "plant.md": "# Forklift\n## Service\nEvery ninety days.\n# Conveyor\n## Service\nEvery two weeks.\n"
        "## The spare key is under the blue pot\n",
        "Kestrel.md": "Drain it before the first frost.",
        "Yard.md": "The birds are fed at noon.\n\nA truck lifts the pallets.",
        "z.md": "The kiln is serviced in spring.\n\nAna asked about Kestrel.",
        "BoilerRoom.txt": "Keep the door shut.",
        "osprey/README.md": "Oil the chain every month.",
        "x.md": "---\ntitle: Winter plan\n---\nOrder salt.",
        "y.md": "Hoist\n=====\nLimits\n------\nTwo tonnes.",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    memory = Memory.build(tmp_path, embedder=embedder)
    answers = {
        "forklift": "Every ninety days.",
        "How often is the conveyor serviced?": "Every two weeks.",
        "spare key": "The spare key is under the blue pot",
        "Kestrel": "Drain it before the first frost.",
        "What is Kestrel?": "Drain it before the first frost.",
        "boiler room": "Keep the door shut.",
        "osprey": "Oil the chain every month.",
        "winter plan": "Order salt.",
        "hoist": "Two tonnes.",
        "When is the kiln serviced?": "The kiln is serviced in spring.",
    }
    assert {question: first(memory, question) for question in answers} == answers


def test_a_name_leads_to_the_note_that_it_is_the_title_of(memory):
    memory.add("The autoclave was made by Norvik.", id="maker")
    memory.add("Founded by two sisters.", id="firm", title="Norvik (company)")
    assert memory.recall("Who started the maker of the autoclave?")[1].path == [
        "maker",
        "@entity/norvik",
        "firm",
    ]


def test_a_hidden_note_is_no_bridge_and_sets_no_language():
    shared = [Note("Alte Häuser bei Norvik", "a"), Note("Norvik Züge", "b"), Note("Oslo", "c")]
    private = Note("Die Häuser sind in Oslo und der Zug ist bei Norvik.", user="ana")
    with_it, without = (Memory(notes, embedder="lexical") for notes in ([*shared, private], shared))
    with_it.recall("Häuser")
    for question in ("Häuser", "Zug"):
        seen = [
            [(hit.id, hit.parts) for hit in each.recall(question, user="ben", fresh=True)]
            for each in (with_it, without)
        ]
        assert seen[0] == seen[1]


@pytest.mark.parametrize(("name", "least"), [("hotpot", 0.88), ("xquad-ru", 0.96)])
def test_recall_beats_bm25_on_real_passages(locomo, name, least):
    folder = locomo.parent / "retrieval"
    memory = Memory(read_notes(folder / f"{name}.memories.jsonl"), embedder="lexical")
    result = evaluate(memory, read_questions(folder / f"{name}.questions.jsonl"), k=5)
    assert result.recall > max(least, result.bm25_recall)


def test_a_word_learned_before_its_language_was_stemmed_still_leads_to_its_answer(memory):
    memory.learn(Recall("", None, [], ["отопление"], {}), "f0")
    assert memory.recall("Где отопление?", fresh=True)[0].id == "f0"


@pytest.mark.parametrize(
    ("language", "note", "question"),
    [("german", "Häuser", "Haus"), ("Lithuanian", "namuose", "namas"), ("serbian", "књигама", "књига")],
)
def test_a_store_keeps_the_language_that_it_was_built_with(palace, tmp_path, language, note, question):
    def shares_a_stem():
        hits = palace("memory", "recall", store, question, "--json").json["hits"]
        return any(hit["text"] == note and hit["parts"].get("words", 0) > 0 for hit in hits)

    store, notes = tmp_path / "store.db", tmp_path / "notes.txt"
    notes.write_text(f"{note}\n\nA pump.\n\nA drill.\n", "utf-8")
    build = ("memory", "build", notes, "--out", store, "--embedder", "lexical")
    palace(*build)
    assert not shares_a_stem()
    palace(*build, "--language", language)
    palace(*build)
    assert shares_a_stem()
    assert palace("memory", "stats", store, "--json").json["language"] == language.lower()
    assert "Did you mean 'german'" in palace(*build, "--language", "germen").err
