import numpy as np
import pytest

import palace_gym
from palace_gym.memory import arithmetic
from palace_gym.memory.ingest import similarity
from palace_gym.memory.text import embedders

ORDER = np.random.default_rng(0).permutation(embedders.DIMENSIONS)


def test_log_exp_and_power_agree_with_numpys():
    values = np.geomspace(1e-9, 1e9, 999)
    assert arithmetic.log(values) == pytest.approx(np.log(values), rel=1e-14, abs=1e-15)
    assert arithmetic.exp(np.log(values)) == pytest.approx(values, rel=1e-13)
    assert arithmetic.power(0.999, np.arange(3000)) == pytest.approx(0.999 ** np.arange(3000), rel=1e-12)


def test_a_cosine_is_exact_and_the_rough_index_ignores_the_order_of_dimensions(monkeypatch):
    raw = np.random.default_rng(1).normal(0.5, 1, (1600, embedders.DIMENSIONS))
    vectors = arithmetic.unit_rows(raw)
    reordered = arithmetic.unit_rows(raw[:, ORDER])
    assert np.array_equal(reordered[:99] @ reordered.T, vectors[:99].astype(float) @ vectors.T)
    monkeypatch.setattr(similarity, "_MOST_EXACT_PAIRS", 0)
    rows = np.arange(len(raw))
    assert np.array_equal(*(similarity.nearest(each, rows, rows, 3, 0) for each in (vectors, reordered)))


def test_reordering_the_dimensions_changes_no_bit_of_a_run_or_a_path(monkeypatch):
    def outcome():
        scenario = palace_gym.load_scenario("library", overrides={"steps": 250})
        memory = scenario.library.memory.copy(diversity=0.3)
        first, *_, last = memory.notes()
        metrics = palace_gym.run(scenario, seed=701).metrics
        kept = {
            name: value for name, value in metrics.items() if name.startswith(("jobs", "memory", "drawer"))
        }
        recalled = memory.recall(scenario.library.questions[0].text, depth=2)
        return memory.embeddings([first.id]), kept, recalled, memory.path(first.id, last.id)

    vector, *expected = outcome()
    features = embedders._features
    monkeypatch.setattr(embedders, "_features", lambda term: (ORDER[features(term)[0]], features(term)[1]))
    reordered, *found = outcome()
    assert not np.array_equal(vector, reordered)
    assert found == expected


def test_a_resolved_scenario_brings_its_questions_vectors(memory, tmp_path, monkeypatch):
    pytest.importorskip("onnxruntime")
    palace_gym.Memory(memory.notes()).save(tmp_path / "s.db")
    question = {"text": "How often should vegetables be irrigated?", "evidence": "f1"}
    jobs = {"kind": "inquiry", "questions": [question]}
    scenario = palace_gym.Scenario(palace={"memory": str(tmp_path / "s.db")}, jobs=jobs)
    keys, expected = scenario.to_dict(), scenario.library.fresh_memory().recall(question["text"])
    monkeypatch.setattr(embedders.MiniLM, "embed", None)
    elsewhere = palace_gym.Scenario(**keys)
    assert elsewhere.library.fresh_memory().recall(question["text"]) == expected
    assert elsewhere.to_dict() == keys
