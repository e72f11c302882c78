import json
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from palace_gym.cli.main import main

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

PUBLIC_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture
def data():
    """The folder of public benchmark data, which is no part of the project."""
    if not PUBLIC_DATA.is_dir():
        pytest.skip("the public data is not in ../shared/data")
    return PUBLIC_DATA


@dataclass
class Printed:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def palace(monkeypatch, capsys):
    """Runs the `palace` command in this process."""

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["palace", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return Printed(ending.value.code, *capsys.readouterr())

    return command
