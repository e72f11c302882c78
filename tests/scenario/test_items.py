import pytest

import palace_gym
from palace_gym.errors import InputError
from tests.wards import fetch, wards

KINDS = [{"name": "infusion pump", "text": "gives fluids through a drip"}, "bilge pump", "wheelchair"]


@pytest.mark.parametrize(
    ("words", "kind"),
    [("Wheelchair", "wheelchair"), ("two wheelchairs", "wheelchair"), ("a pump for a drip", "infusion pump")],
)
def test_recall_matches_a_request_to_a_kind(words, kind):
    scenario = wards([fetch(asks=words)], items={"kinds": KINDS})
    assert scenario.to_dict()["items"]["resolved"]["matches"] == {words: kind}


def test_a_job_log_may_hold_fetches(tmp_path):
    (tmp_path / "log.csv").write_text("released,ward,wanted\n0,w1,a wheelchair\n3,w2,bilge pump\n")
    log = {"file": str(tmp_path / "log.csv"), "columns": {"at": "ward", "asks": "wanted"}}
    metrics = palace_gym.run(wards(log, items={"kinds": KINDS}), "kernel_pibt").metrics
    assert metrics["jobs_completed_fetch"] == 2


def test_sorts_of_place_are_named_or_dealt_and_a_room_stands_for_its_closet():
    places = [{"name": "store", "at": ["w1", "c2"]}, {"name": "ward"}, {"name": "office"}]
    scenario = wards([fetch()], items={"places": places, "kinds": [{"name": "pump", "usually": "store"}]})
    texts = {scenario.palace.ids[node]: text for node, text in scenario.inventory.place_texts.items()}
    assert sorted(texts.values()) == ["office"] * 3 + ["store"] * 2 + ["ward"] * 3
    assert [scenario.palace.ids[node] for node in scenario.inventory.rules.usual] == ["c1", "c2"]


@pytest.mark.parametrize(
    ("jobs", "items", "message"),
    [
        ([fetch(asks="a ladder")], {}, r"jobs\[0\].list\[0\].*unknown kind of item 'a ladder'"),
        ([fetch(asks="pump")], {"kinds": ["red pump", "tan pump"]}, "fits 'red pump' and 'tan pump' alike"),
        ([{"kind": "fetch", "to": "w0"}], {}, "Add `asks`"),
        ([{"asks": "pump", "at": "w0", "to": "w1"}], {}, "a fetch has one place"),
        ([{"kind": "deliver", "asks": "pump", "at": "w0", "to": "w1"}], {}, "only a fetch `asks`"),
        ({"kind": "fetch", "at": "w0", "to": "w1"}, {}, "a fetch has one place"),
        ({"kind": "deliver", "asks": "pump"}, {}, "only a fetch `asks`"),
        ([fetch()], {"kinds": ["pump", "Pump"]}, "used twice"),
        ([fetch()], {"kinds": [{"name": "pump", "count": 2}, "pump 2"]}, "two items would be called"),
        ([fetch()], {"kinds": [{"name": "pump", "start": "w1"}]}, "no item can lie at 'w1'"),
        ([fetch()], {"kinds": [{"name": "pump", "count": 1, "start": ["c1", "c2"]}]}, "Raise `count`"),
        ([fetch()], {"kinds": [{"name": "pump", "usually": "wart"}], "places": [{"name": "ward"}]}, "'ward'"),
        ([fetch()], {"kinds": ["pump", "drill"], "count": 100_000}, "over the limit"),
    ],
)
def test_what_cannot_be_meant_is_refused(jobs, items, message):
    with pytest.raises(InputError, match=message):
        wards(jobs, items=items)


def test_a_fetch_needs_items_and_a_key_without_effect_is_noted():
    with pytest.raises(InputError, match="a fetch needs items"):
        palace_gym.load_scenario("equipment", overrides={"items": None})
    scenario = palace_gym.load_scenario("corridor", overrides={"memory.search": "sweep"})
    assert scenario.notices == ["memory.search has no effect, since there are no items."]
