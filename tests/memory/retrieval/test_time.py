import json
from datetime import datetime, timedelta

import pytest

from palace_gym.memory import Memory, Note

NOW = datetime(2025, 5, 21, 15)  # a Wednesday
PARKED = {
    "2024-11-05": "garage",
    "2025-02-24": "yard",
    "2025-03-03": "shed",
    "2025-03-05": "field",
    "2025-03-10": "lane",
    "2025-04-15": "barn",
    "2025-05-07": "quarry",
    "2025-05-13": "street",
    "2025-05-16": "square",
    "2025-05-18": "meadow",
    "2025-05-19": "harbour",
    "2025-05-20": "orchard",
    "2025-05-21": "depot",
}
WHEN = {
    "on 3 March": "shed",
    "on March 3rd, 2025": "shed",
    "on the third of March": "shed",
    "on Monday, 3 March": "shed",
    "on 24.02.2025": "yard",
    "on 2/24/2025": "yard",
    "before 3 March": "yard",
    "prior to March 3": "yard",
    "earlier than 2025-03-03": "yard",
    "before March": "yard",
    "before 2025": "garage",
    "until 3 March": "shed",
    "on or before 4 March": "shed",
    "after 3 March": "field",
    "later than the 5th of March": "lane",
    "after March 2025": "barn",
    "after 3 March but before 10 March": "field",
    "between 4 March and 9 March": "field",
    "between 6 and 12 March": "lane",
    "between March 6 and 12, 2025": "lane",
    "from 1 April to 30 April 2025": "barn",
    "from 2025-03-06 to 2025-03-12": "lane",
    "between October and January": "garage",
    "on 4-6 March": "field",
    "two days after 3 March": "field",
    "the week before 3 March": "yard",
    "today": "depot",
    "yesterday": "orchard",
    "the day before yesterday": "harbour",
    "before yesterday": "harbour",
    "three days ago": "meadow",
    "5 days ago": "square",
    "twenty hours ago": "orchard",
    "a couple of days ago": "harbour",
    "a week ago": "street square",
    "two weeks ago": "quarry",
    "a fortnight ago": "quarry",
    "last Friday": "square",
    "on Monday": "harbour",
    "last weekend": "meadow",
    "last week": "street square meadow",
    "last month": "barn",
    "last year": "garage",
    "in the last two days": "harbour orchard depot",
    "since 19 May": "harbour orchard depot",
    "now": "depot",
    "at first": "garage",
}


def dated(text, time, name=""):
    return Note(text, name, time=datetime.fromisoformat(time))


def first(memory, question, **options):
    return memory.recall(question, fresh=True, **options)[0].id


def test_time_is_read_as_people_mean_it(embedder):
    notes = [dated(f"The van was parked in the {place}.", day, place) for day, place in PARKED.items()]
    notes += [dated("Invoices went out.", "2025-03-02"), dated("The boiler was serviced.", "2025-03-04")]
    memory = Memory(notes, embedder=embedder)
    found = {when: first(memory, f"Where was the van parked {when}?", now=NOW) for when in WHEN}
    assert {when: place for when, place in found.items() if place not in WHEN[when].split()} == {}
    assert first(memory, "What happened on 2 March?") == memory.notes()[-2].id
    assert first(memory, "Where was the van parked three days ago?") == "meadow"  # from the latest note


@pytest.mark.parametrize(
    "wording", ["three days ago", "3 days ago", "on Monday", "last Monday", "on 7 April", "on 2025-04-07"]
)
def test_a_notes_own_dates_count_from_when_it_was_written(embedder, wording):
    notes = [
        dated("The valve was found rusty this morning.", "2025-04-08", "other"),
        dated(f"The valve was found stuck {wording}.", "2025-04-10", "told"),
        dated("The valve was found loose.", "2025-04-10", "written"),
    ]
    memory = Memory(notes, embedder=embedder)
    assert first(memory, "How was the valve found on 7 April 2025?") == "told"
    assert first(memory, "How was the valve found before 8 April 2025?") == "told"
    assert first(memory, "How was the valve found on 10 April 2025?") == "written"


@pytest.mark.parametrize("clock", ["23:30-08:00", "00:30+09:00"])
def test_a_note_belongs_to_the_day_on_its_own_stamp(tmp_path, clock):
    rows = [
        {"id": str(day), "text": f"Pump check {day}x.", "time": f"2025-03-0{day}T{clock}"}
        for day in (2, 3, 4)
    ]
    log, store = tmp_path / "log.jsonl", tmp_path / "s.db"
    in_utc = [row | {"time": datetime.fromisoformat(row["time"]).timestamp()} for row in rows]
    for written in (in_utc, rows):  # the same instants, so only the zones tell that the notes have changed
        log.write_text("\n".join(map(json.dumps, written)))
        Memory.build(log, store, embedder="lexical").close()
    with Memory.open(store) as memory:
        assert first(memory, "pump on 3 March 2025") == "3"
        assert first(memory, "pump yesterday", now=datetime.fromisoformat(f"2025-03-04T{clock}")) == "3"


def test_what_only_looks_like_a_date_is_matched_as_a_word(embedder):
    notes = [
        dated("Glass is collected every Monday.", "2025-01-08", "glass"),
        dated("Paper is collected every Friday.", "2025-05-19"),
        dated("Locker 2019 holds the gloves.", "2025-01-09", "locker"),
        dated("The report is due before 3 March.", "2025-03-04", "report"),
        dated("The rent is due monthly.", "2025-01-10"),
        *(dated(f"Tug {number} was docked.", "2025-04-07", f"tug {number}") for number in (6, 7)),
    ]
    memory = Memory(notes, embedder=embedder)
    assert first(memory, "Was Tug 7 docked on 7 April?") == "tug 7"
    assert first(memory, "What is collected on Monday?") == "glass"
    assert first(memory, "What is in locker 2019?") == "locker"
    assert first(memory, "Which report is due before 3 March?") == "report"


def test_a_dated_heading_dates_its_paragraphs(tmp_path):
    (tmp_path / "log.md").write_text("# 2025-02-24\nVan in the yard.\n# 3 March 2025\nVan in the shed.\n")
    memory = Memory.build(tmp_path / "log.md", embedder="lexical")
    assert memory.recall("Where was the van before 3 March 2025?")[0].text == "Van in the yard."


@pytest.mark.parametrize(
    ("question", "states"),
    [
        (
            "What is Tug 7 running on?",
            [f"Tug 7 is running on {fuel}." for fuel in ("petrol", "diesel", "hydrogen")],
        ),
        (
            "What is the wifi password?",
            ["The wifi password is otter.", "We changed the wifi password to heron after the audit."],
        ),
        (
            "Where does Ana live now?",
            ["Ana lives in Oslo.", "Since her move, Ana has been living near Porto."],
        ),
        (
            "Who is the current night manager?",
            ["The current night manager is Ben.", "Cleo takes over as night manager."],
        ),
        ("Is the lift working?", ["The lift is working.", "The lift is not working."]),
    ],
)
def test_a_later_state_outranks_an_earlier_one(embedder, question, states):
    notes = [dated(text, f"{2019 + year}-01-05") for year, text in enumerate(states)]
    notes += [
        dated("Tug 8 is running on coal.", "2025-08-01"),
        dated("The depot opens at six.", "2025-09-01"),
    ]
    hits = Memory(notes, embedder=embedder).recall(question, len(states))
    assert [hit.text for hit in hits] == states[::-1]


def test_the_present_state_is_that_at_the_time_of_asking(memory):
    for year, place in ((2021, "hall"), (2023, "van"), (2025, "office")):
        memory.add(dated(f"The first aid kit is in the {place}.", f"{year}-01-01", place))
    assert first(memory, "Where is the first aid kit?") == "office"
    assert first(memory, "Where is the first aid kit?", now=datetime(2024, 1, 1)) == "van"
    assert first(memory, "Where was the first aid kit originally?") == "hall"


def test_the_latest_of_very_many_states_is_found():
    start = datetime(2024, 1, 1)
    notes = [
        Note(f"Tank 3 holds {n} litres.", str(n), time=start + timedelta(hours=n)) for n in range(100, 500)
    ]
    assert first(Memory(notes, embedder="lexical"), "How much does tank 3 hold?") == "499"


def test_a_later_time_does_not_put_an_agents_word_over_the_owners(memory):
    memory.add(dated("The gate code is 1111.", "2024-01-01", "owner"))
    memory.add(dated("The gate code is 2222.", "2025-01-01"), agent="a1")
    assert first(memory, "What is the gate code?") == "owner"


def test_an_older_fact_does_not_replace_a_later_one(memory):
    later = memory.add_fact("Barge", "based_at", "Harbour", time=datetime(2025, 6, 1), replace=True)
    memory.add_fact("Barge", "based_at", "Airfield", time=datetime(2021, 1, 1), replace=True)
    assert [hit.id for hit in memory.recall("Where is Barge based?")] == [later]


@pytest.mark.parametrize("now", [None, datetime(1, 1, 2), datetime(9999, 12, 30)])
@pytest.mark.parametrize("when", ["31 February", "999 years ago", "next year", "31-2 June", "00/00/2025"])
def test_a_date_that_cannot_be_is_only_words(memory, when, now):
    name = memory.add(dated(f"The kiln was fired {when}.", "2025-01-01"))
    assert first(memory, f"kiln fired before {when}", now=now) == name
