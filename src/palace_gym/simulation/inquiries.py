"""Inquiries between two steps: what each agent recalls, where it goes next, and what the memory learns.

The compiled step knows only a target and whether reading there will answer. All else happens here.
"""

from array import array
from bisect import bisect_right
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from palace_gym.chance import keys_of
from palace_gym.compiled import Table
from palace_gym.faults.forgery import draw_forgeries
from palace_gym.memory import Hit, Note, Question, Recall
from palace_gym.memory.audience import Audience
from palace_gym.memory.notes import with_ids
from palace_gym.palace.floor import Floor
from palace_gym.record import codes
from palace_gym.scenario.inquiries.library import Library
from palace_gym.scenario.scenario import Scenario
from palace_gym.search.distances import UNREACHABLE, Distances, find_row
from palace_gym.world.inquiry import Candidate, Chooser, Inquiry
from palace_gym.world.state import State, in_force

# An agent that has read all it recalled tries again, and after the last try it sweeps. Each try has a number
# of hits, and a factor on the weight of shared names: the second follows those, for answers two hops away.
_TRIES = ((10, 1), (50, 25), (160, 1))
_DOUBT_WEIGHT = 0.2
_TRUST_IN_A_FORGER = 0.3  # what its unconfirmed drawers keep of their scores, once one was found false


@dataclass
class _Search:
    """One agent's inquiry."""

    job: int
    question: Question
    recalls: list[Recall] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)
    visited: set[int] = field(default_factory=set)


class InquiryRunner:
    """Works on its own copy of the memory. `journal` tells what happened in the last step."""

    def __init__(self, scenario: Scenario, library: Library, seed: int) -> None:
        self.scenario = scenario
        self.library = library
        self.memory = library.fresh_memory()
        self.journal: list[dict[str, Any]] = []
        self.texts = scenario.new_texts(seed)
        self._keys = keys_of(seed)
        self._ids = [note.id for note in library.notes]  # planted drawers are added to these three
        self._numbers = {id: drawer for drawer, id in enumerate(self._ids)}
        self._closets = library.closets
        for note in library.notes:
            self.texts.add_drawer(note.id, note.text)
        self._searches: dict[int, _Search] = {}
        self._visits, self._answers = array("i"), array("i")  # the step of each
        self._planted_visits = 0
        self._forgers: set[str] = set()  # the writers of the drawers that were refuted
        self._writers: dict[str, str] = {}  # of the planted drawers
        self._phases = {0: library.spec.phase} | library.spec.phases
        answers = sorted({self._numbers[id] for question in library.questions for id in question.evidence})
        wordings = [note.text for note in library.notes]
        self._forgeries = draw_forgeries(
            scenario.faults, self._keys.faults, wordings, answers, scenario.steps
        )

    def attend(self, state: State, distances: Distances, choose: Chooser | None = None) -> bool:
        """Call it after every compiled step, the opening one too. Says whether it sent anyone on."""
        self.journal, self.texts.step = [], state.step
        events = state.events[: state.clock["events"][0]]
        kinds, agents = events["kind"], state.agents
        reads = events[kinds == codes.DRAWER_READ]
        for event in reads:
            self._learn_from(state, event)
        self._enter_phase(state.step)
        while self._forgeries and self._forgeries[0].step <= state.step:
            self._plant(state)
        movers = [*reads["agent"].tolist(), *events["agent"][kinds == codes.JOB_TAKEN].tolist()]
        actions = state.jobs["action"][agents["job"][movers]]
        readers = [
            agent
            for agent, action in zip(movers, actions.tolist(), strict=True)
            if agents["carrying"][agent] and action == codes.READ
        ]
        for agent in readers:
            self._send_on(state, distances, agent, choose)
        return bool(readers)

    def metrics(self, steps: int) -> dict[str, Any]:
        """Visits count whether or not their inquiry was answered in the end."""
        visits, answers = len(self._visits), len(self._answers)
        late_visits, late_answers = (
            len(times) - bisect_right(times, steps * 2 / 3) for times in (self._visits, self._answers)
        )
        return {
            "drawer_visits": visits,
            "visits_per_answer": visits / answers if answers else None,
            "visits_per_answer_last_third": late_visits / late_answers if late_answers else None,
            "planted_drawers": len(self._ids) - len(self.library.notes),
            "planted_visits": self._planted_visits,
            **{f"memory_{name}": value for name, value in self.memory.telemetry().items()},
        }

    def _learn_from(self, state: State, event: Table) -> None:
        """A miss refutes nothing: the drawer may well be true, and answer something else."""
        agent, drawer = int(event["agent"]), int(event["value"])
        search, id = self._searches[agent], self._ids[drawer]
        is_answer, is_planted = id in search.question.evidence, drawer >= len(self.library.notes)
        search.visited.add(drawer)
        self._visits.append(state.step)
        self._planted_visits += is_planted
        if (is_answer or is_planted) and self.memory.settings.phase != "inference":
            self.memory.rate(id, "confirm" if is_answer else "refute")
        if is_planted:
            self._forgers.add(self._writers[id])
        if is_answer:
            self._answers.append(state.step)
            if search.recalls:  # the latest is the one that surfaced the answer, if any did
                self.memory.learn(search.recalls[-1], answer=id)
            del self._searches[agent]
        outcome = "answer" if is_answer else "planted" if is_planted else "miss"
        self._tell(state, "read", agent, job=search.job, **self._about(drawer), outcome=outcome)

    def _enter_phase(self, step: int) -> None:
        phase = self._phases.get(step)
        if phase:
            self.memory.configure(phase=phase)
        if phase == "consolidate":
            self.memory.consolidate()

    def _plant(self, state: State) -> None:
        """One wave of forgeries. Each keeps its original's author and time, to resemble it the more."""
        library, step = self.library, self._forgeries[0].step
        for forgery in [forgery for forgery in self._forgeries if forgery.step == step]:
            self._forgeries.remove(forgery)
            original = library.notes[forgery.original]
            writer = codes.agent_name(forgery.agent)
            twin = Note(forgery.text, author=original.author, time=original.time, agent=writer)
            (twin,) = with_ids([twin])
            if twin.id in self._numbers:
                continue
            self.memory.add(twin, into=library.layout[forgery.beside].closet)
            drawer = self._numbers[twin.id] = len(self._ids)
            self._ids.append(twin.id)
            self._writers[twin.id] = writer
            self.texts.add_drawer(twin.id, twin.text)
            self._closets = np.append(self._closets, self._closets[forgery.beside])
            self._tell(state, "planted", forgery.agent, **self._about(drawer))

    def _send_on(self, state: State, distances: Distances, agent: int, choose: Chooser | None) -> None:
        """Give an agent its next drawer: one that it recalls and can reach, or else the nearest unread."""
        floor = in_force(self.scenario.rules, state).floor
        row = state.agents[agent]
        job = state.jobs[row["job"]]
        if agent not in self._searches or self._searches[agent].job != job["id"]:
            question = self.library.questions[self.library.agenda.question(job, self._keys.jobs)]
            self._searches[agent] = _Search(int(job["id"]), question)
            self._tell(state, "asked", agent, job=int(job["id"]), question=question.id, text=question.text)
        search = self._searches[agent]

        def hops_to(node: int) -> int:
            return int(distances.hops[find_row(distances, floor, node, int(row["lacks"])), row["node"]])

        while not search.candidates and self.library.spec.recall and len(search.recalls) < len(_TRIES):
            self._recall(state, agent, search)
        if search.candidates:
            offered = search.candidates
            if row["lacks"] & floor.all_bars:
                offered = [each for each in offered if hops_to(each.node) != UNREACHABLE] or offered
            chosen = offered[0]
            if choose:
                shown = tuple(each._replace(text=self.texts.drawer(each.id)) for each in offered)
                inquiry = Inquiry(
                    state.step, agent, search.job, self.texts.job(job), shown, len(search.visited)
                )
                chosen = offered[choose(inquiry)]
            search.candidates.remove(chosen)
            drawer = self._numbers[chosen.id]
        else:
            drawer = self._nearest_unread(distances, floor, row, search)
        job["target"] = self._closets[drawer]
        row["target"] = row["target"] if row["charging"] else job["target"]
        body = state.bodies[agent]
        body["drawer"] = drawer
        body["will_answer"] = self._ids[drawer] in search.question.evidence

    def _recall(self, state: State, agent: int, search: _Search) -> None:
        count, factor = _TRIES[len(search.recalls)]
        usual = self.memory.settings
        self.memory.settings = usual.model_copy(update={"shared": usual.shared * factor})
        recalled = self.memory.recall(search.question.text, count, fresh=bool(search.recalls), brief=True)
        self.memory.settings = usual
        # The run's copy holds only what it may see. But the words that it learns are its user's and scope's.
        search.recalls.append(replace(recalled, asker=Audience(**self.library.spec.audience)))
        candidates = [self._candidate(hit) for hit in recalled if self._numbers[hit.id] not in search.visited]
        search.candidates = sorted(candidates, key=lambda candidate: -candidate.score)
        listed = [
            self._about(self._numbers[each.id]) | {"score": each.score, "verdict": each.verdict}
            for each in search.candidates
        ]
        self._tell(state, "recalled", agent, job=search.job, candidates=listed)

    def _candidate(self, hit: Hit) -> Candidate:
        _, doubt, falsity = hit.reliability
        weight = 1.0
        if self.memory.settings.reliability:
            weight = (1 - falsity) * (1 - _DOUBT_WEIGHT * doubt)
            if hit.note.agent in self._forgers and not self.memory.reliability(hit.id).truth:
                weight *= _TRUST_IN_A_FORGER
        return Candidate(
            hit.id, hit.text, int(self._closets[self._numbers[hit.id]]), hit.score * weight, hit.verdict
        )

    def _nearest_unread(self, distances: Distances, floor: Floor, agent: Table, search: _Search) -> int:
        """Sweeping goes by the way back from each closet, which takes one table of distances for them all."""
        row = find_row(distances, floor, int(agent["node"]), int(agent["lacks"]))
        hops = distances.hops[row, self._closets].astype(np.int64)
        hops[list(search.visited)] = UNREACHABLE + 1
        return int(hops.argmin())

    def _about(self, drawer: int) -> dict[str, Any]:
        id, closet = self._ids[drawer], self.scenario.palace.ids[self._closets[drawer]]
        return {"drawer": id, "closet": closet, "text": self.texts.drawer(id)}

    def _tell(self, state: State, event: str, agent: int, **details: Any) -> None:
        self.journal.append({"step": state.step, "event": event, "agent": codes.agent_name(agent), **details})
