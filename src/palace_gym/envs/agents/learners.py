"""A team of learning agents in one run: what they observe, and what their actions come to."""

from typing import Any

import numpy as np

from palace_gym.compiled import Floats, Ints, read_only, steady
from palace_gym.envs.agents.actions import decisions_of
from palace_gym.envs.agents.jobs import BoardReader
from palace_gym.envs.agents.messages import Messenger
from palace_gym.envs.agents.words import Words
from palace_gym.methods.contract import Method, Setting
from palace_gym.record.codes import NONE
from palace_gym.world.local_view import LocalView
from palace_gym.world.observations.layout import OFFER_FIELDS, Format
from palace_gym.world.observations.sensing import UNLIMITED, sense
from palace_gym.world.observations.sight import new_sensing_buffers, new_sight
from palace_gym.world.rules import NEVER
from palace_gym.world.view import View

_sense = steady(sense)


class Learners:
    """Each step is a `look` and then an `act`. `job_source` is the method that made the claims."""

    def __init__(self, setting: Setting, format: Format, job_source: Method) -> None:
        self._setting, self._format = setting, format
        self._sensing = new_sensing_buffers(setting.palace, format)
        self._chooser = job_source if format.chooses_jobs and isinstance(job_source, BoardReader) else None
        self._messenger = Messenger(setting, format.messages) if format.messages else None
        self.words: list[str] = []

    @property
    def observations(self) -> Any:
        return self.words if self._format.observation == "text" else self.sight.observations

    def look(self, view: View, claims: Ints, reach: int = UNLIMITED) -> None:
        """Into a fresh `sight`. It takes the messages that have arrived."""
        format, layout = self._format, self._format.layout
        view = _with_carried_jobs(view) if isinstance(view, LocalView) else view
        self.sight = sight = new_sight(format, len(claims))
        news = (
            view.step,
            np.ascontiguousarray(view.agents),
            np.ascontiguousarray(view.jobs),
            view.pheromones,
        )
        claims = np.ascontiguousarray(claims, np.int32)
        _sense(view.rules, view.distances, *news, claims, reach, self._sensing, sight)
        if format.beliefs and view.leads:
            sight.observations[:, layout["belief"]] = view.leads.numbers()
        if chooser := self._chooser:
            columns = slice(layout[OFFER_FIELDS[0]].start, layout[OFFER_FIELDS[-1]].stop)
            sight.observations[:, columns] = chooser.offer_fields.reshape(len(claims), -1)
            sight.masks[:, format.first_claim :] = chooser.offers != NONE
        if messenger := self._messenger:
            messenger.receive(sight.observations, layout)
        if format.observation == "text":
            words = Words(self._setting, format, view, claims, sight)
            known = (chooser.offers if chooser else None, messenger.senders if messenger else None)
            reach = format.radius if reach == UNLIMITED else min(format.radius, reach)
            self.words = [words.of(agent, reach, *known) for agent in range(len(claims))]

    def act(self, actions: Ints, messages: Floats | None) -> Ints:
        """Send the messages, note the jobs picked, and return each agent's decision."""
        if self._chooser:
            self._chooser.pick(actions.astype(np.int64) - self._format.first_claim)
        if self._messenger and messages is not None:
            self._messenger.send(messages)
        return decisions_of(self.sight, actions)


def _with_carried_jobs(view: LocalView) -> View:
    """A plain view, whose jobs are the board's rows and then the one that each agent carries."""
    rows = len(view.jobs)
    jobs = np.concatenate([view.jobs.view(np.uint8), view.carried.view(np.uint8)]).view(view.jobs.dtype)
    jobs["open"][:rows] = view.board.listings["closed"] == NEVER
    agents = view.agents.copy()
    agents["job"] = np.where(agents["carrying"], rows + np.arange(len(agents)), NONE)
    tables = (read_only(agents), read_only(jobs), view.pheromones, view.rules, view.distances, view.shortlist)
    return View(view.step, *tables, leads=view.leads)
