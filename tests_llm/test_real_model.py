"""`make test-llm`: against the real server at PALACE_LLM_URL. It tests the protocol and the shield.

How well the model repairs is printed, and not asserted.
"""

import palace_gym
from palace_gym.referee import verify
from palace_gym.simulation.replay import replay

CALLS = 20
SETTINGS = {
    "method.backend": "openai",
    "method.kernel": "kernel_centralized_edf",
    "method.max_agents": 3,
    "method.max_calls": CALLS,
    "method.temperature": 0,
}


def test_a_real_model_is_held_to_the_schema_and_the_shield_and_replays(tmp_path, monkeypatch):
    repair = "llm_repair_over_kernel_whca"
    metrics = palace_gym.run("corridor", repair, steps=60, overrides=SETTINGS, out=tmp_path).metrics
    verdicts = {verdict: count for verdict, count in metrics["repair_verdicts"].items() if count}
    assert metrics["repair_call_count"] == CALLS and metrics["repair_tokens"] > 0, verdicts
    successes = round(metrics["repair_success_rate"] * metrics["repair_request_count"])
    print(f"\n{metrics['repair_model']}: {successes} of {CALLS} calls succeeded; {verdicts}")
    print(f"{metrics['repair_tokens']:,} tokens; {metrics['repair_latency_mean']:.1f} s a call")
    well_formed = verdicts.get("accepted", 0) + verdicts.get("rejected", 0)
    assert well_formed >= 0.8 * CALLS
    assert metrics["violations"] == 0 and verify(tmp_path).ok
    monkeypatch.delenv("PALACE_LLM_URL")
    assert replay(tmp_path).difference is None
