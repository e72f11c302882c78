import pytest

import palace_gym
from palace_gym.record import codes
from tests.referee.forgery import Forgery
from tests.wards import fetch, wards

KINDS = [{"name": "pump", "start": "c2"}, {"name": "drill", "start": "c2"}]


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fetch")
    palace_gym.run(wards([fetch(1)], items={"kinds": KINDS}), "kernel_pibt", out=folder)
    assert palace_gym.verify(folder).findings == []
    return folder


def no_pick_up(forgery):
    forgery.events.remove(forgery.event(codes.ITEM_TAKEN))


def another_kind(forgery):
    event = forgery.event(codes.ITEM_TAKEN)
    forgery.events[forgery.events.index(event)] = (*event[:-1], 1)


def from_afar(forgery):
    forgery.move(codes.ITEM_TAKEN, 2)


def lay_elsewhere(forgery):
    forgery.start["placements"]["node"][0] += 1


def in_two_places(forgery):
    placements = forgery.chunk["placements"][[0, 0]]
    placements[1] = (placements["step"][0] + 1, 0, 9)
    forgery.chunk["placements"] = placements


def an_easier_request(forgery):
    forgery.record.manifest["fleet_memory"]["requests"] = ["drill"]
    forgery.scenario["items"]["resolved"]["matches"]["drill"] = "pump"


@pytest.mark.parametrize(
    ("edit", "finding"),
    [
        (no_pick_up, "without an item"),
        (another_kind, "asks for no such thing"),
        (from_afar, "which is the wrong place"),
        (lay_elsewhere, "where it does not lie"),
        (in_two_places, "while it is carried or in use"),
        (an_easier_request, "asks for 'drill', which it may not"),
    ],
)
def test_the_referee_finds_a_forged_fetch(honest, tmp_path, edit, finding):
    forgery = Forgery(honest)
    edit(forgery)
    assert finding in " ".join(map(str, palace_gym.verify(forgery.seal(tmp_path)).findings))
