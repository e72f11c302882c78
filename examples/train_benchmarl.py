"""BenchMARL's MAPPO, with the action mask: python examples/train_benchmarl.py [ITERATIONS]

It needs examples/benchmarl-requirements.txt, and writes its logs under runs/benchmarl.
"""

import sys
from pathlib import Path

from benchmarl.algorithms import MappoConfig
from benchmarl.environments.pettingzoo.common import PettingZooClass
from benchmarl.experiment import Callback, Experiment, ExperimentConfig
from benchmarl.models import MlpConfig
from torchrl.data import Composite
from torchrl.envs import PettingZooWrapper

import palace_gym

FLOORS = {"generate": {"kind": "random", "seed": "episode", "width": 16, "height": 16}}


class PalaceTask(PettingZooClass):
    """Its `config` holds the options of `parallel_env`."""

    def get_env_fun(self, num_envs, continuous_actions, seed, device):
        # With the mask in the infos, an observation is the plain vector that BenchMARL's models take.
        return lambda: PettingZooWrapper(
            palace_gym.parallel_env(mask="info", **self.config), use_mask=True, seed=seed, device=device
        )

    def info_spec(self, env):
        return Composite()

    def supports_discrete_actions(self):
        return True

    def has_render(self, env):
        return False

    @staticmethod
    def env_name():
        return "palace_gym"


class Progress(Callback):
    def on_batch_collected(self, batch):
        returns = batch["next", "agent", "episode_reward"][batch["next", "done"][..., 0]]
        print(f"iteration {self.experiment.n_iters_performed}: return {returns.mean():.2f}", flush=True)


def main(iterations):
    options = {"agents": 8, "max_cycles": 64, "reward": {"progress": 0.1}}
    task = PalaceTask("random", {"scenario": palace_gym.Scenario(palace=FLOORS), **options})
    config = ExperimentConfig.get_from_yaml()
    config.max_n_iters, config.max_n_frames = iterations, None
    config.on_policy_n_envs_per_worker, config.on_policy_collected_frames_per_batch = 1, 512
    config.on_policy_minibatch_size, config.on_policy_n_minibatch_iters = 64, 4
    config.lr, config.gamma = 2e-3, 0.9
    config.evaluation, config.render, config.loggers = False, False, ["csv"]
    config.save_folder = Path("runs/benchmarl")
    config.save_folder.mkdir(parents=True, exist_ok=True)
    model = MlpConfig.get_from_yaml()
    model.num_cells = [64, 64]
    Experiment(task, MappoConfig.get_from_yaml(), model, seed=0, config=config, callbacks=[Progress()]).run()


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20)
