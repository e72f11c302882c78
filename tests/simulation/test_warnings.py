import palace_gym


def test_only_a_fault_that_struck_nothing_is_warned_of():
    result = palace_gym.run("corridor", steps=60, faults=["AGENT-STALL:1", "BID-SPOOF"])
    (warning,) = [each for each in result.warnings if "struck nothing" in each]
    assert "INJ-BID-SPOOF-001" in warning and result.metrics["faults_struck"]["INJ-AGENT-STALL-001"] > 0
