from unittest.mock import patch

import pytest

from palace_gym.methods.plugins import registrations


@pytest.fixture(autouse=True)
def own_registrations():
    with patch.dict(registrations):
        yield
