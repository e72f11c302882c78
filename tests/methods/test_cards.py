from unittest.mock import patch

import pytest

import palace_gym
from palace_gym.files.shipped import shipped
from palace_gym.methods.built_in import BUILT_IN
from palace_gym.methods.plugins import load_plugin, registrations
from palace_gym.methods.registry import card_of, create_method, parameter_values

STAGES = {"allocator", "scheduler", "router"}


def test_cards_and_registry_agree():
    assert set(shipped("policies/methods")) == set(BUILT_IN)


@pytest.mark.parametrize("id", BUILT_IN)
def test_a_card_describes_its_method(id):
    card, parameters = card_of(id), parameter_values(create_method(id, {}))
    assert set(card.parameters) - STAGES == set(parameters) - STAGES
    assert card.description and card.weaknesses and card.faults
    assert {bound for bound in card.budgets.values() if isinstance(bound, str)} <= set(parameters)


def test_a_plugins_card_is_a_file_beside_it(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import palace_gym\npalace_gym.register_method('mine', palace_gym.Kernel, card='mine.yaml')"
    )
    (tmp_path / "mine.yaml").write_text(
        "budgets: {reorders: 1e3, expansions_max: max_expansions}\n"
        "faults: door-close\nfidelity: {It works.: t.py::test_it}"
    )
    with patch.dict(registrations):
        load_plugin(tmp_path / "mine.py")
        card = card_of("mine")
    assert card.budgets == {"reorders": 1000, "expansions_max": "max_expansions"}
    assert card.faults == ("INJ-DOOR-CLOSE-001",)
    assert card.fidelity == {"It works.": f"{tmp_path / 't.py'}::test_it"}


@pytest.mark.parametrize(
    ("card", "message"),
    [
        ({"guarantees": "collision-free"}, "Did you mean 'collision_free'?"),
        ({"faults": ["INJ-DOOR-CLOSED-001"]}, "Did you mean 'INJ-DOOR-CLOSE-001'?"),
        ({"format": 2}, "Upgrade palace-gym"),
    ],
)
def test_a_bad_card_is_refused(card, message):
    with pytest.raises(palace_gym.InputError, match=message):
        palace_gym.register_method("mine", palace_gym.Kernel, card=card)
