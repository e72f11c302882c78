"""The methods that come with the package."""

from functools import partial

from palace_gym.methods.contract import Factory
from palace_gym.methods.kernel.kernel import KERNELS
from palace_gym.methods.local.baselines import NearestJob, RandomJob
from palace_gym.methods.local.consensus import Consensus
from palace_gym.methods.local.evolution.method import EvolvingGroups
from palace_gym.methods.local.hierarchy.method import Hierarchy
from palace_gym.methods.local.ripple import Ripple
from palace_gym.methods.local.stigmergy import Stigmergy
from palace_gym.methods.repair.method import Repair

BUILT_IN: dict[str, Factory] = {
    **KERNELS,
    "hierarchical_hub_rr": partial(Hierarchy, assign_by="rotation"),
    "hierarchical_hub_local": partial(Hierarchy, assign_by="cost"),
    "consensus_paxos_lite": Consensus,
    "swarm_stigmergy_priority": Stigmergy,
    "ripple_effect": Ripple,
    "group_evolving_experience_sharing": EvolvingGroups,
    "llm_repair_over_kernel_whca": Repair,
    "baseline_nearest": NearestJob,
    "baseline_random": RandomJob,
}
