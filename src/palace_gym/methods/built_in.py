"""The methods that come with the package."""

from collections.abc import Callable
from functools import partial

from palace_gym.methods.contract import Method
from palace_gym.methods.kernel.kernel import Kernel
from palace_gym.methods.local.consensus import Consensus
from palace_gym.methods.local.evolution.method import EvolvingGroups
from palace_gym.methods.local.hierarchy import Hierarchy
from palace_gym.methods.local.ripple import Ripple
from palace_gym.methods.local.stigmergy import Stigmergy
from palace_gym.methods.repair.method import Repair

BUILT_IN: dict[str, Callable[..., Method]] = {
    "kernel_whca": partial(Kernel, allocator="greedy", router="whca"),
    "kernel_pibt": partial(Kernel, allocator="greedy", router="pibt"),
    "kernel_trails": partial(Kernel, allocator="greedy", router="pibt", guide="trails", nearest_first=True),
    "kernel_centralized_edf": partial(Kernel, allocator="greedy", router="direct"),
    "centralized_planner": partial(Kernel, allocator="matching", router="whca"),
    "kernel_auction_edf": partial(Kernel, allocator="auction", router="direct"),
    "kernel_auction_whca": partial(Kernel, allocator="auction", router="whca"),
    "hierarchical_hub_rr": partial(Hierarchy, assign_by="rotation"),
    "hierarchical_hub_local": partial(Hierarchy, assign_by="cost"),
    "consensus_paxos_lite": Consensus,
    "swarm_stigmergy_priority": Stigmergy,
    "ripple_effect": Ripple,
    "group_evolving_experience_sharing": EvolvingGroups,
    "llm_repair_over_kernel_whca": Repair,
}
