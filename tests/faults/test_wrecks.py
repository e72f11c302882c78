import pytest

from palace_gym import Harness, Method, Proposal, Scenario


class East(Method):
    def propose(self, view):
        self.seen = view.agents.copy()
        return Proposal([min(view.places[0] + 1, 5)])


@pytest.mark.parametrize("others", [[], [{"id": "COMMS-DROP"}]])
def test_a_planner_knows_at_once_where_a_wreck_lies(others):
    crash = {"id": "AGENT-CRASH", "intensity": 1, "start": 2, "at": "agent_0"}
    scenario = Scenario(palace={"grid": ["......"]}, agents={"start": ["0,0"]}, faults=[crash, *others])
    harness = Harness(East, scenario)
    harness.step(3)
    [wreck] = harness.method.seen
    assert f"{wreck['node']},0" == harness.places["agent_0"] != "0,0"
    assert wreck["stalled"] and not wreck["carrying"]
