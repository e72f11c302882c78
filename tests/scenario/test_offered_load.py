import pytest

from palace_gym import Scenario
from palace_gym.scenario.offered_load import load_of
from palace_gym.scenario.survey import survey
from tests.floors import floor


def test_the_load_counts_dwell_rides_and_charging():
    palace = floor("store-down up-ward", store={"tags": "charger", "dwell": 2})
    palace["lifts"] = [{"id": "A", "stops": ["down", "up"], "ride": 20}]
    jobs = {"kind": "deliver", "at": ["store"], "to": ["ward"], "rate": 0.1, "dropoff_dwell": 6}
    scenario = Scenario(palace=palace, jobs=jobs, battery={"range": 100, "charge": 200}, agents={"count": 1})
    load = load_of(scenario)
    assert load.agents == pytest.approx(0.1 * (2 + 22 + 6 + 3 * 2))
    assert load.resources == pytest.approx({"the lift A": 2, "the chargers": 0.6})
    assert any("the lift A would be in use 200%" in remark.text for remark in survey(scenario))
