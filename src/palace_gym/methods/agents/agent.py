"""A local method that is written for one agent."""

import copy
from collections.abc import Generator
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from palace_gym.methods.agents.mail import Mail
from palace_gym.methods.agents.me import Me, TeamView
from palace_gym.methods.checks import InvalidProposalError
from palace_gym.methods.contract import Intents, LocalMethod, Setting, models_in
from palace_gym.methods.models.language_model import Question
from palace_gym.record.codes import NOWHERE, agent_name
from palace_gym.world.local_view import LocalView

_Paused = Generator[Question, Any, Any]


class Agent(LocalMethod):
    """Each agent of a run is a copy of this object, so what it keeps in `self` is its own.

    `reset(setting)` is called on each copy, with a random stream of its own. Of the copies' `metrics()`,
    numbers are added up, and anything else is listed by agent.
    """

    rounds = 1  # how often `step` is called in a step; a message takes one round

    def step(self, me: Me) -> Any:
        """Read `me`, and act through it. `answer = yield self.model.question(...)` asks with the others."""
        raise NotImplementedError(f"{type(self).__name__} has no `step(self, me)`")

    def begin(self, setting: Setting) -> None:
        vars(self).pop("_team", None)
        self._attach(setting)
        self._team = _Team(self, setting)

    def propose(self, view: LocalView) -> Intents:
        return self._team.propose(view, self.rounds)

    def _own_metrics(self) -> dict[str, Any]:
        by_key: dict[str, dict[str, Any]] = {}
        for name, agent in self.copies().items():
            for key, value in agent.metrics().items():
                by_key.setdefault(key, {})[name] = value
        return {
            key: sum(values.values()) if all(isinstance(v, Real) for v in values.values()) else values
            for key, values in by_key.items()
        }

    def copies(self) -> dict[str, "Agent"]:
        """The agents of the run, by name."""
        return {me.name: agent for agent, me in self._team.members}


class _Team:
    def __init__(self, original: Agent, setting: Setting) -> None:
        self._bus = setting.bus
        self._mail = Mail(setting.bus)
        numbers = {agent_name(number): number for number in range(setting.agents)}
        # The agents share a model, with its budget and its log, and their right of way.
        shared = {id(each): each for each in (setting, original.traffic_stage, *models_in(original)) if each}
        self.members: list[tuple[Agent, Me]] = []
        for number, rng in enumerate(setting.rng.spawn(setting.agents)):
            agent = copy.deepcopy(original, dict(shared))
            LocalMethod.begin(agent, replace(setting, rng=rng))
            self.members.append((agent, Me(number, numbers, setting, self._mail)))

    def propose(self, view: LocalView, rounds: int) -> Intents:
        if not 1 <= rounds <= self._bus.ticks_left:
            raise InvalidProposalError(
                f"it asks for {rounds} rounds, and a step has ticks left for 1 to {self._bus.ticks_left}"
            )
        team = TeamView(view)
        for _, me in self.members:
            me._enter(team)
        for round in range(rounds):
            team.round = round
            self._mail.collect()
            results = {me.number: agent.step(me) for agent, me in self.members}
            _answer({number: each for number, each in results.items() if isinstance(each, Generator)})
            self._mail.send()
            self._bus.wait(int(round + 1 < rounds))
        return self._intents(view)

    def _intents(self, view: LocalView) -> Intents:
        claims, intents = zip(*(me._leave() for _, me in self.members), strict=True)
        waiting = {agent: intent.why for agent, intent in enumerate(intents) if intent.why is not None}
        moves = np.full(len(claims), NOWHERE)
        moves[list(waiting)] = view.places[list(waiting)]
        return Intents(
            claims,
            [intent.target for intent in intents],
            moves if waiting else None,
            [intent.gives_back for intent in intents],
            {agent: why for agent, why in waiting.items() if why},
        )


def _answer(paused: dict[int, _Paused]) -> None:
    """Run each agent up to its next question, put all those at once, and so on."""
    answers: dict[int, Any] = dict.fromkeys(paused)
    while answers:
        questions = {}
        for agent, answer in answers.items():
            try:
                questions[agent] = paused[agent].send(answer)
            except StopIteration:
                continue
            if not isinstance(questions[agent], Question):
                raise InvalidProposalError("`step` may yield only what a LanguageModel's `question` returns")
        answers = dict.fromkeys(questions)
        for model in dict.fromkeys(question.model for question in questions.values()):
            own = {
                agent: each._replace(agent=agent) for agent, each in questions.items() if each.model is model
            }
            answers.update(zip(own, model.ask_many(own.values()), strict=True))
