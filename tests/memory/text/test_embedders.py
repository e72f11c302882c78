import sys
from pathlib import Path

import pytest

from palace_gym.errors import InputError
from palace_gym.memory import Memory
from palace_gym.memory.text.embedders import make_embedder


def test_minilm_finds_a_paraphrase_that_shares_no_word(memory):
    pytest.importorskip("onnxruntime")
    question = "How often should vegetables be irrigated?"
    assert Memory(memory.notes(), embedder="minilm").recall(question)[0].id == "f1"
    assert not memory.recall(question).hits


def test_lexical_puts_near_spellings_close_together():
    word, misspelt, other, nothing = make_embedder("lexical").embed(
        ["centrifuge", "centrifuje", "potato", "?"]
    )
    assert word @ word == pytest.approx(1, abs=0.005)
    assert word @ misspelt > 0.5 > 0.2 > word @ other
    assert not nothing.any()


def test_without_the_model_the_way_out_is_named_and_no_store_is_left(tmp_path):
    with pytest.raises(InputError, match="lexical"):
        Memory.open(tmp_path / "new.db", create=True, model=tmp_path)
    assert not list(tmp_path.iterdir())


def test_without_the_extra_the_way_to_get_it_is_named(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).touch()
    with pytest.raises(InputError, match=r"palace-gym\[embed\].*lexical"):
        Memory(["a note"], model=tmp_path)


def test_a_store_keeps_its_embedders_revision_and_takes_no_vectors_of_another(tmp_path):
    pytest.importorskip("onnxruntime")
    from huggingface_hub import hf_hub_download

    memory = Memory.open(tmp_path / "s.db", create=True)
    memory.add("The boiler is serviced every autumn.")
    revision = memory.to_dict()["ledger"]["embedder_revision"]
    for folder in (tmp_path / "same", tmp_path / "other"):
        folder.mkdir()
        for name in ("tokenizer.json", "onnx/model.onnx"):
            file = Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", name, revision=revision))
            (folder / file.name).symlink_to(file)
    changed = (tmp_path / "same/tokenizer.json").read_bytes() + b" "
    (tmp_path / "other/tokenizer.json").unlink()
    (tmp_path / "other/tokenizer.json").write_bytes(changed)
    assert make_embedder("minilm", tmp_path / "same").revision == revision
    with pytest.raises(InputError, match=f"revision {revision}, which cannot be mixed"):
        Memory.open(tmp_path / "s.db", model=tmp_path / "other").recall("boiler")
