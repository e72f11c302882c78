import sys

import pytest

from palace_gym.errors import InputError
from palace_gym.memory import Memory
from palace_gym.memory.embedders import make_embedder


def test_minilm_finds_a_paraphrase_that_shares_no_word(memory):
    pytest.importorskip("onnxruntime")
    question = "How often should vegetables be irrigated?"
    assert Memory(memory.notes(), embedder="minilm").recall(question)[0].id == "f1"
    assert not memory.recall(question).hits


def test_lexical_puts_near_spellings_close_together():
    word, misspelt, other, nothing = make_embedder("lexical").embed(
        ["centrifuge", "centrifuje", "potato", "?"]
    )
    assert word @ word == pytest.approx(1)
    assert word @ misspelt > 0.5 > 0.2 > word @ other
    assert not nothing.any()


def test_without_the_model_the_way_out_is_named_and_no_store_is_left(tmp_path):
    with pytest.raises(InputError, match="lexical"):
        Memory.open(tmp_path / "new.db", create=True, model=tmp_path)
    assert not list(tmp_path.iterdir())


def test_without_the_extra_the_way_to_get_it_is_named(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match=r"palace-gym\[embed\].*lexical"):
        Memory(["a note"], model=tmp_path)
