from pathlib import Path
from unittest.mock import patch

import pytest

from palace_gym.methods.plugins import load_plugin, registrations

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.fixture
def example():
    """Loads one by its name, and returns its path."""

    def load(name):
        load_plugin(EXAMPLES / f"{name}.py")
        return EXAMPLES / f"{name}.py"

    with patch.dict(registrations):
        yield load
