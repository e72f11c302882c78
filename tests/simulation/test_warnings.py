import palace_gym


def test_only_a_fault_that_struck_nothing_is_warned_of():
    result = palace_gym.run("corridor", steps=60, faults=["AGENT-STALL:1", "BID-SPOOF"])
    (warning,) = [each for each in result.warnings if "struck nothing" in each]
    assert "INJ-BID-SPOOF-001" in warning and result.metrics["faults_struck"]["INJ-AGENT-STALL-001"] > 0


def test_a_visit_that_is_claimed_on_the_spot_ends_a_stall():
    visits = [{"at": "0,0", "released": step} for step in range(0, 40, 2)] + [{"at": "1,0", "released": 0}]

    class Homebody(palace_gym.Method):
        def propose(self, view):
            here = [slot for slot in view.open_jobs if view.jobs["target"][slot] == 0]
            return palace_gym.Proposal([0], here or [-1])

    keys = {"palace": {"grid": [".."]}, "agents": {"count": 1, "start": ["0,0"]}, "steps": 40}
    metrics = palace_gym.run(palace_gym.Scenario(jobs={"list": visits}, **keys), Homebody()).metrics
    assert (metrics["jobs_completed"], metrics["longest_stall"], metrics["stalled"]) == (20, 1, False)
