"""The methods that come with the package."""

from collections.abc import Callable
from functools import partial

from palace_gym.methods.contract import Method
from palace_gym.methods.kernel import Kernel

BUILT_IN: dict[str, Callable[..., Method]] = {
    "kernel_whca": partial(Kernel, allocator="greedy", router="whca"),
    "kernel_pibt": partial(Kernel, allocator="greedy", router="pibt"),
    "kernel_centralized_edf": partial(Kernel, allocator="greedy", router="direct"),
    "centralized_planner": partial(Kernel, allocator="matching", router="whca"),
}
