"""The world for learning agents: PettingZoo's two interfaces, and batches of copies."""

import pettingzoo

VERSION = 0  # it rises whenever observations, actions or rewards change

pettingzoo.register("parallel", f"palace_gym/palace-v{VERSION}", "palace_gym.envs.parallel:parallel_env")
pettingzoo.register("aec", f"palace_gym/palace-v{VERSION}", "palace_gym.envs.aec:env")
