import pytest

from tests.model_server import ModelServer


@pytest.fixture(autouse=True)
def no_endpoint(monkeypatch):
    for name in ("URL", "MODEL", "TIMEOUT", "API_KEY"):
        monkeypatch.delenv(f"PALACE_LLM_{name}", raising=False)


@pytest.fixture
def server(monkeypatch, no_endpoint):
    """The environment names it, which does not yet choose it."""
    pytest.importorskip("openai")
    server = ModelServer()
    monkeypatch.setenv("PALACE_LLM_URL", server.url)
    yield server
    server.stop()
