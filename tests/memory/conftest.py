from pathlib import Path

import pytest

from palace_gym.memory import Memory, Note

FILLER = [
    "The boiler is serviced every autumn.",
    "Tomatoes need water twice a week.",
    "Invoices are paid within thirty days.",
    "The library closes early on holidays.",
    "Spare bulbs are under the stairs.",
    "Bread keeps longer in a linen bag.",
]


@pytest.fixture
def memory():
    """A few unrelated notes, `f0` to `f5`, each in a room of its own."""
    notes = [Note(text, f"f{number}", room=f"room {number}") for number, text in enumerate(FILLER)]
    return Memory(notes, embedder="lexical")


@pytest.fixture
def store(memory, tmp_path):
    memory.save(tmp_path / "store.db")
    return tmp_path / "store.db"


@pytest.fixture(scope="session")
def locomo():
    folder = Path(__file__).resolve().parents[3] / "shared" / "data" / "locomo"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder


@pytest.fixture(params=["lexical", "minilm"])
def embedder(request):
    if request.param == "minilm":
        pytest.importorskip("onnxruntime")
    return request.param
