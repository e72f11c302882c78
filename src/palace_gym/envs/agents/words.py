"""What an agent knows, and what it may do, in words."""

import json
from dataclasses import replace

import numpy as np

from palace_gym.compiled import Ints, read_only
from palace_gym.methods.contract import Setting
from palace_gym.methods.models.description import describe_agent, describe_job
from palace_gym.record import codes
from palace_gym.record.codes import NONE, agent_name
from palace_gym.world.observations.layout import Format
from palace_gym.world.observations.sensing import errand_of
from palace_gym.world.observations.sight import Sight
from palace_gym.world.view import View

_COMPASS = ("north", "east", "south", "west")
_DEEDS = {
    codes.WAIT: "wait",
    codes.QUEUE_RUN: "queue the run that it carries",
    codes.START_RUN: "start the next run of this device",
    codes.READ: "read the drawer",
}
_GAINS = {1: ", closer to its target", 0: "", -1: ", further from its target"}
_FACING = {1: ", ahead", 0: ", to the side", -1: ", behind it"}


class Words:
    """Of one step. Names are quoted as in JSON, so that none can pass for a sentence of ours."""

    def __init__(self, setting: Setting, format: Format, view: View, claims: Ints, sight: Sight) -> None:
        agents = view.agents.copy()
        agents["job"] = np.where(agents["carrying"], agents["job"], claims)
        agents["target"] = [errand_of(agent, view.jobs, agent["job"])[0] for agent in agents]
        self._view = replace(view, agents=read_only(agents))
        self._setting, self._format, self._sight = setting, format, sight

    def of(self, agent: int, reach: int, offers: Ints | None, senders: Ints | None) -> str:
        lines = [f"Step {self._view.step}. {describe_agent(self._setting, self._view, agent)}"]
        if self._view.leads and (lead := self._view.leads.words(agent)):
            lines.append(lead)
        lines.append(self._others(agent, reach))
        if senders is not None:
            lines += self._messages(agent, senders[agent])
        lines.append("Its actions are:")
        for action in np.flatnonzero(self._sight.masks[agent]).tolist():
            claim = action - self._format.first_claim
            if claim >= 0 and offers is not None:
                lines.append(f"{action}: {self._offer(agent, int(offers[agent, claim]))}")
            else:
                lines.append(f"{action}: {self._action(agent, action)}")
        return "\n".join(lines)

    def _others(self, agent: int, reach: int) -> str:
        view, places = self._view, self._view.places
        nearby = {int(places[agent])}
        for _ in range(reach):
            nearby |= {node for place in nearby for node in view.neighbours(agent, place)}
        others = [other for other in np.flatnonzero(np.isin(places, list(nearby))).tolist() if other != agent]
        seen = ", ".join(f"{agent_name(other)} at {self._name(places[other])}" for other in others)
        return f"It sees {seen or 'no other agent'}."

    def _messages(self, agent: int, senders: Ints) -> list[str]:
        numbers = self._sight.observations[agent, self._format.layout["messages"]].reshape(len(senders), -1)
        return [
            f"{agent_name(sender)} sent [{', '.join(f'{number:.3g}' for number in message)}]."
            for sender, message in zip(senders.tolist(), numbers.tolist(), strict=True)
            if sender != NONE
        ]

    def _action(self, agent: int, action: int) -> str:
        node = int(self._sight.decisions[agent, action])
        if node in _DEEDS:
            return _DEEDS[node]
        way = "" if self._setting.palace.cells is None else f" {_COMPASS[action - 1]}"
        words = f"move{way} to {self._name(node)}"
        if self._format.facing and self._view.agents["heading"][agent] != NONE:
            facing = self._sight.observations[agent, self._format.layout["facing"]]
            words += _FACING[round(float(facing[action - 1]))]
        return words + _GAINS[int(np.sign(self._sight.gains[agent, action]))]

    def _offer(self, agent: int, row: int) -> str:
        view = self._view
        job = describe_job(self._setting, self._view, row)
        return (
            f"claim a job of the kind {job['kind']}, priority {job['priority']}, "
            f"at {self._name(view.jobs['target'][row])}, distance {view.distance_to_job(agent, row)}, "
            f"due at step {view.jobs['deadline'][row]}, with the text {_quoted(job['text'])}"
        )

    def _name(self, node: int) -> str:
        return _quoted(self._setting.palace.ids[node])


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
