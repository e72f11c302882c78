"""Uses an installed package from Python: the environment, and a model on loopback."""

import os
import runpy
from pathlib import Path

import palace_gym

env = palace_gym.parallel_env(scenario="lab", agents=8, max_cycles=20)
observations, _ = env.reset(seed=0)
while env.agents:
    actions = {name: env.action_space(name).sample(observations[name]["action_mask"]) for name in env.agents}
    observations, *_ = env.step(actions)
assert env.metrics()["steps"] == 20

server = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "model_server.py"))["ModelServer"]()
for name in [name for name in os.environ if name.startswith("PALACE_LLM_")]:
    del os.environ[name]
os.environ |= {"PALACE_LLM_URL": server.url, "OPENAI_CUSTOM_HEADERS": "X-Token: meant-for-elsewhere"}
settings = {"method.backend": "openai", "method.router": "direct"}
result = palace_gym.run("corridor", "llm_repair_over_kernel_whca", steps=10, overrides=settings)
assert result.metrics["repair_verdicts"]["accepted"] == len(server.bodies) > 0, result.warnings
assert "meant-for-elsewhere" not in str(server.headers)
