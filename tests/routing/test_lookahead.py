from hypothesis import given, settings
from hypothesis import strategies as st

import palace_gym
from tests.floors import scenarios


@settings(max_examples=40)
@given(scenario=scenarios(), seed=st.integers(0, 999))
def test_paths_never_conflict_on_any_floor(scenario, seed):
    metrics = palace_gym.run(scenario, "kernel_lookahead", seed, steps=40).metrics
    assert metrics["shield_interventions"] == 0
