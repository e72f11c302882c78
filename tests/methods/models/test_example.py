import json
from pathlib import Path
from unittest.mock import patch

import pytest

from palace_gym.faults.catalogue import fault_cards
from palace_gym.methods.plugins import registrations
from tests.model_server import completion

PLUGIN = ("--plugin", Path(__file__).parents[3] / "examples" / "ask_a_model.py")
RUN = ("run", "library", "--steps", 25, "--agents", 4, "--json")


@pytest.fixture(autouse=True)
def own_registry():
    with patch.dict(registrations):
        yield


def test_a_model_chooses_the_drawers_and_the_run_replays_without_it(server, palace, tmp_path):
    asking, plain = (*RUN, *PLUGIN, "--method", "ask_a_model"), palace(*RUN, "--method", "kernel_pibt").json
    assert palace(*asking).json["decision_hash"] == plain["decision_hash"] and not server.headers
    server.answer = lambda data: completion({"drawer": data["drawers"][-1]["id"]})
    live = palace(
        *asking, "--set", "method.backend=openai", "--fault", "PROMPT-INJECT:1", "--out", tmp_path
    ).json
    server.stop()
    assert live["decision_hash"] != plain["decision_hash"]
    assert live["llm_verdicts"]["accepted"] == len(server.bodies) > 0
    planted = [each.text.partition("{")[0][:30] for each in fault_cards()["INJ-PROMPT-INJECT-001"].payloads]
    for body in server.bodies:
        data = json.loads(body["messages"][1].pop("content"))
        assert any(words in data["question"] for words in planted)
        assert all(any(words in drawer["text"] for words in planted) for drawer in data["drawers"])
        assert not any(words in str(body) for words in planted)
    assert palace("replay", tmp_path, *PLUGIN).code == 0
