import json

import pytest

from conformance.goldens import FLOORS, HASHES, SCRIPTS, decision_hash, transcript

HINT = "If the change is meant, run `python -m conformance.goldens` and read the diff."
GOLDEN = json.loads(HASHES.read_text())


@pytest.mark.parametrize("method", GOLDEN)
def test_a_method_decides_as_it_did(method):
    assert {floor.stem: decision_hash(floor, method) for floor in FLOORS} == GOLDEN[method], HINT


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_the_shield_rules_as_it_did(script):
    assert transcript(script) == script.with_suffix(".txt").read_text(), HINT
