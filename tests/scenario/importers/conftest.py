import pytest

from tests.scenario.importers import samples


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with the samples in it."""
    monkeypatch.chdir(tmp_path)
    for name, text in (samples.FILES | {"fleet.yaml": samples.FLEET}).items():
        (tmp_path / name).write_text(text)
    (tmp_path / "map.pgm").write_bytes(samples.PGM)
    return tmp_path
