"""Simulate and compare multi-agent coordination.

What is listed here is the public interface, and stays working from release to release, as does what
`conformance` and `memory` export. The rest is internal. Names load on first use, so that importing
this is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from palace_gym.envs.aec import env as env
    from palace_gym.envs.batch import BatchEnv as BatchEnv
    from palace_gym.envs.parallel import parallel_env as parallel_env
    from palace_gym.envs.policy_method import PolicyMethod as PolicyMethod
    from palace_gym.errors import InputError as InputError
    from palace_gym.errors import MethodError as MethodError
    from palace_gym.memory import Memory as Memory
    from palace_gym.methods.contract import Intents as Intents
    from palace_gym.methods.contract import LocalMethod as LocalMethod
    from palace_gym.methods.contract import Method as Method
    from palace_gym.methods.contract import Proposal as Proposal
    from palace_gym.methods.contract import Setting as Setting
    from palace_gym.methods.kernel.allocators import Allocator as Allocator
    from palace_gym.methods.kernel.kernel import Kernel as Kernel
    from palace_gym.methods.kernel.routers import Router as Router
    from palace_gym.methods.kernel.schedulers import Scheduler as Scheduler
    from palace_gym.methods.plugins import register_method as register_method
    from palace_gym.methods.repair.language_model import LanguageModel as LanguageModel
    from palace_gym.network.topics import Topic as Topic
    from palace_gym.palace.graph import Palace as Palace
    from palace_gym.palace.links import link_graph as link_graph
    from palace_gym.palace.relations import Relation as Relation
    from palace_gym.record.codes import QUEUE_RUN as QUEUE_RUN
    from palace_gym.record.codes import READ as READ
    from palace_gym.record.codes import START_RUN as START_RUN
    from palace_gym.record.codes import WAIT as WAIT
    from palace_gym.referee import verify as verify
    from palace_gym.routing.trips import Trips as Trips
    from palace_gym.scenario.loading import load_scenario as load_scenario
    from palace_gym.scenario.scenario import Scenario as Scenario
    from palace_gym.search.semantic import find_path as find_path
    from palace_gym.simulation.plan_check import Shield as Shield
    from palace_gym.simulation.runs import Result as Result
    from palace_gym.simulation.runs import run as run
    from palace_gym.study.bench import bench as bench
    from palace_gym.world.inquiry import Candidate as Candidate
    from palace_gym.world.inquiry import Inquiry as Inquiry
    from palace_gym.world.local_view import LocalView as LocalView
    from palace_gym.world.view import View as View

_HOMES = {
    "Allocator": "methods.kernel.allocators",
    "BatchEnv": "envs.batch",
    "Candidate": "world.inquiry",
    "InputError": "errors",
    "Inquiry": "world.inquiry",
    "Intents": "methods.contract",
    "Kernel": "methods.kernel.kernel",
    "LanguageModel": "methods.repair.language_model",
    "LocalMethod": "methods.contract",
    "LocalView": "world.local_view",
    "Memory": "memory",
    "Method": "methods.contract",
    "MethodError": "errors",
    "Palace": "palace.graph",
    "PolicyMethod": "envs.policy_method",
    "Proposal": "methods.contract",
    "QUEUE_RUN": "record.codes",
    "READ": "record.codes",
    "Relation": "palace.relations",
    "Result": "simulation.runs",
    "Router": "methods.kernel.routers",
    "START_RUN": "record.codes",
    "Scenario": "scenario.scenario",
    "Scheduler": "methods.kernel.schedulers",
    "Setting": "methods.contract",
    "Shield": "simulation.plan_check",
    "Topic": "network.topics",
    "Trips": "routing.trips",
    "View": "world.view",
    "WAIT": "record.codes",
    "bench": "study.bench",
    "env": "envs.aec",
    "find_path": "search.semantic",
    "link_graph": "palace.links",
    "load_scenario": "scenario.loading",
    "parallel_env": "envs.parallel",
    "register_method": "methods.plugins",
    "run": "simulation.runs",
    "verify": "referee",
}

if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'palace_gym' has no attribute '{name}'")
        return getattr(import_module(f"palace_gym.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
