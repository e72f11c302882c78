"""`llm_repair_over_kernel_whca`: the kernel decides, and a model is consulted when something goes wrong."""

import copy
from collections import Counter
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from pydantic import Field

from palace_gym.compiled import Ints, read_only
from palace_gym.errors import InputError, UnknownParameterError, unknown
from palace_gym.methods.contract import Method, Proposal, Setting
from palace_gym.methods.kernel.kernel import KERNELS, Kernel
from palace_gym.methods.models.description import reason_in_words
from palace_gym.methods.models.language_model import LanguageModel
from palace_gym.methods.parameters import configure, parameters_of
from palace_gym.methods.plugins import added_methods
from palace_gym.methods.repair.foresight import Foresight
from palace_gym.methods.repair.local_search import search
from palace_gym.methods.repair.request import INSTRUCTIONS, RepairProblem
from palace_gym.methods.repair.triggers import TRIGGERS, TriggerDetector
from palace_gym.record.codes import CLEAR, WAIT, agent_name
from palace_gym.routing.traffic.topology import dead_end_depths
from palace_gym.world.inquiry import Inquiry
from palace_gym.world.view import View

if TYPE_CHECKING:
    from palace_gym.world.fleet_memory.beliefs import Search

_OWN_PARAMETERS = ("kernel", "stale_after", "max_agents", "ablate", *parameters_of(LanguageModel))


class Repair(Method):
    """`kernel` is a kernel or its id. Other keywords go to the `LanguageModel` or to that kernel.

    A request covers at most `max_agents`. A plan is stale after `stale_after` steps out of touch.
    """

    heeds_targets = True

    def __init__(
        self,
        kernel: Any = "kernel_whca",
        stale_after: Annotated[int, Field(ge=1)] = 5,
        max_agents: Annotated[int, Field(ge=2, le=64)] = 12,
        ablate: Literal["repair"] | None = None,
        **parameters: Any,
    ) -> None:
        self.stale_after = stale_after
        self.max_agents = max_agents
        self.ablate = ablate
        options = {key: parameters.pop(key) for key in parameters_of(LanguageModel) if key in parameters}
        self.model = LanguageModel("repair", search, **options)
        self.kernel = kernel
        self._parameters = parameters
        if not isinstance(kernel, str) or kernel in KERNELS | added_methods():
            self.planner = self._build_kernel({})  # one from a policy has to wait for the setting

    def reset(self, setting: Setting) -> None:
        self.planner = self._build_kernel(setting.policy.kernels)
        self.planner.begin(setting)
        self._foresight = Foresight(setting.rules, setting.agents)
        self._detector = TriggerDetector(setting, self.stale_after)
        self._unresolved = np.zeros(setting.agents, np.int8)
        self._depths = dead_end_depths(setting.rules.floor)
        self._counts = Counter[str]()

    def propose(self, view: View) -> Proposal:
        proposal = self.planner.propose(self._for_kernel(view))
        plans = np.asarray(proposal.plans)
        decisions, refused = self._foresight.judge(view, plans[:, 0])
        triggers = self._detector.detect(view, refused)
        if triggers.agents.any() and self.ablate != "repair":
            problem = RepairProblem(
                self.setting, view, self.planner.errands.trips, plans[:, 0], decisions, triggers, self._depths
            )
            for group in problem.groups(self.max_agents):
                self._repair(problem, group)
            decisions = problem.decisions
            if not self.model.is_monitoring:
                decisions = self._foresight.judge(view, decisions)[0]  # who waits may stop those behind
            changed = decisions != problem.proposed  # the rest of such a plan no longer follows
            plans[changed] = WAIT
            plans[changed, 0] = decisions[changed]
        self._detector.plans = plans
        self.causes_of_waiting = self.planner.causes_of_waiting
        return Proposal(plans, proposal.claims)

    def choose_drawer(self, inquiry: Inquiry) -> int:
        return self.planner.choose_drawer(inquiry)

    def choose_place(self, search: "Search") -> int:
        return self.planner.choose_place(search)

    def metrics(self) -> dict[str, Any]:
        counts = self._counts
        requests = counts["requests"]
        return {
            **self.planner.metrics(),
            "repair_request_count": requests,
            "repair_success_rate": counts["successes"] / requests if requests else None,
            "repair_fallback_noop_count": counts["fallbacks"],
            "repair_changed_count": counts["changes"],
            "repair_triggers": {trigger: counts[trigger] for trigger in TRIGGERS},
        }

    def _repair(self, problem: RepairProblem, group: list[int]) -> None:
        """Take the model's answer if it passes the schema and the shield. Otherwise the troubled wait."""
        data, actions = problem.request(group)

        def decided(answer: dict[str, str]) -> Ints:
            chosen = [own.get(answer[name], problem.meaning(answer[name])) for name, own in actions.items()]
            return np.array(chosen, np.int32)

        def check(answer: dict[str, str]) -> str:
            proposed = problem.decisions.copy()
            proposed[group] = decided(answer)
            reasons = self._foresight.judge(problem.view, proposed, giving_way=group)[1]
            return "; ".join(f"{agent_name(n)} {reason_in_words(reasons[n])}" for n in group if reasons[n])

        answer = self.model.ask(INSTRUCTIONS, data, {name: [*own] for name, own in actions.items()}, check)
        decisions = problem.decisions
        if answer is None:
            decisions[group] = np.where(problem.triggers.agents[group], WAIT, decisions[group])
            self._counts["fallbacks"] += 1
        else:
            decisions[group] = decided(answer)
            self._counts["successes"] += bool((decisions[group] != WAIT).any())
            self._counts["changes"] += bool((decisions[group] != problem.proposed[group]).any())
        if answer is None or (decisions[group] == WAIT).all():
            self._unresolved[group] = problem.triggers.refused[group]
        self._counts.update(["requests", *data["triggers"]])

    def _for_kernel(self, view: View) -> View:
        """Where repair left a conflict standing, the kernel hears of the hold that it would have met.

        Otherwise a router that steps aside only after a hold would propose the same move for ever.
        """
        if not self._unresolved.any():
            return view
        agents = view.agents.copy()
        np.copyto(agents["held"], self._unresolved, where=agents["held"] == CLEAR)
        self._unresolved[:] = CLEAR
        return replace(view, agents=read_only(agents))

    def _build_kernel(self, of_policy: dict[str, dict[str, Any]]) -> Kernel:
        given = self.kernel
        known = KERNELS | added_methods() | {id: partial(Kernel, **parts) for id, parts in of_policy.items()}
        if not isinstance(given, str):
            if self._parameters:
                raise InputError(
                    "method.kernel: it is already built. Pass its parameters to its constructor."
                )
            kernel = copy.deepcopy(given)
        elif given not in known:
            raise unknown("kernel", given, known, "method.kernel")
        else:
            for key in self._parameters:
                if get_close_matches(key, _OWN_PARAMETERS, cutoff=0.8):  # the kernel would not suggest these
                    raise UnknownParameterError(
                        unknown("parameter", key, _OWN_PARAMETERS, f"method.{key}"), key
                    )
            kernel = configure(known[given], self._parameters)
        if not isinstance(kernel, Kernel):
            raise InputError(f"method.kernel: {given!r} is no kernel. Name one, such as kernel_pibt.")
        return kernel
