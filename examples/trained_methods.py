"""The policy of train_on_generated_maps.py as methods, which copies this file beside its policy.npz."""

from pathlib import Path

import numpy as np

import palace_gym


class Learned:
    """It draws an action among those that the mask allows."""

    def __init__(self, path):
        with np.load(path) as saved:
            arrays = list(saved.values())
        self.layers = list(zip(arrays[::2], arrays[1::2], strict=True))

    def reset(self, seed):
        self.rng = np.random.default_rng(seed)

    def __call__(self, observations, masks):
        values = observations
        for weights, biases in self.layers:
            outputs = values @ weights.T + biases
            values = np.maximum(outputs, 0)
        return np.where(masks, outputs[:, :-1] + self.rng.gumbel(size=masks.shape), -np.inf).argmax(axis=1)


class Greedy:
    """The script to beat: a step towards the target, or with the chance `slips` any allowed action."""

    def __init__(self, slips):
        self.slips = slips

    def reset(self, seed):
        self.rng = np.random.default_rng(seed)

    def __call__(self, observations, masks):
        wishes = self.rng.random(masks.shape)
        keeps_on = self.rng.random((len(masks), 1)) >= self.slips
        wishes[:, 1:5] += keeps_on * observations[:, 20:24]  # layout["closer"] on a grid
        return np.where(masks, wishes, -np.inf).argmax(axis=1)


def greedy(slips: float = 0.2):
    return palace_gym.PolicyMethod(Greedy(slips), view="local")


learned = Learned(Path(__file__).with_name("policy.npz"))
palace_gym.register_method("learned", palace_gym.PolicyMethod(learned, radius=3, view="local"))
palace_gym.register_method("learned_central", palace_gym.PolicyMethod(learned, radius=3))
palace_gym.register_method("greedy", greedy)
