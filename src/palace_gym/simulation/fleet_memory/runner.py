"""A fleet's memory between two steps: what agents see, hear and believe, and where that sends them.

The compiled step knows only a fetch's target, and whether its item is picked up. All else happens here.
"""

import json
from typing import Any

import numpy as np

from palace_gym.chance import draw, keys_of
from palace_gym.compiled import Floats, Ints, Table
from palace_gym.faults.physical import victims_of
from palace_gym.network.bus import Bus
from palace_gym.record import codes
from palace_gym.record import fleet_memory as recorded
from palace_gym.record.codes import NONE
from palace_gym.record.contents import Arrays
from palace_gym.record.fleet_memory import BELIEF, METHOD, NO_IDEA, SITE, STORE
from palace_gym.scenario.items.inventory import Inventory
from palace_gym.scenario.scenario import Scenario
from palace_gym.search.distances import Distances
from palace_gym.simulation.fleet_memory.exchange import Exchange
from palace_gym.world.fleet_memory.beliefs import OBSERVED, Beliefs, PlaceChooser, Search, Subjects
from palace_gym.world.fleet_memory.closures import count_misled_moves, heed_closures
from palace_gym.world.fleet_memory.fleet import new_fleet, observe
from palace_gym.world.fleet_memory.items import first_edge, new_stock, put
from palace_gym.world.fleet_memory.reports import (
    ABSENT,
    POLICIES,
    PRESENT,
    PRIVATE,
    file_reports,
    new_reports,
)
from palace_gym.world.fleet_memory.step import handle_items, look, send_on
from palace_gym.world.rules import NEVER
from palace_gym.world.state import State, in_force

_STORED_AT = -100  # the step at which a store's reports are taken to be seen
_WRECKS_EVERY = 25  # steps, at which the site says again whose heartbeat is missing
_OBSTRUCTING = {codes.EDGES_CLOSED, codes.EDGES_OPENED, codes.AGENT_CRASHED}
_ITEMS_KEY, _LIES_KEY = 2**40, 2**40 + 1  # beyond any step or stream


class FleetMemory:
    """A simulation gives it its own `bus`. Until then it has a perfect one."""

    def __init__(self, scenario: Scenario, inventory: Inventory, seed: int) -> None:
        self.scenario, self.inventory, self.step = scenario, inventory, 0
        self._keys = keys = keys_of(seed)
        self.bus = Bus(scenario.agents, 0, keys.network, is_signed=False)
        floor, trust = scenario.rules.floor, inventory.trust
        edges = np.unique(scenario.rules.edge_groups["edge"])
        self._kinds = list(inventory.kinds)
        self._subjects = Subjects(inventory.items, inventory.kinds, edges)
        self.stock = new_stock(inventory.rules, scenario.agents, edges, int(draw(keys.jobs, _ITEMS_KEY, 0)))
        sizes = (scenario.agents, len(scenario.palace), len(self.stock.subjects))
        policy = POLICIES.index(inventory.belief)
        self.reports = new_reports(*sizes, policy, trust.prior, trust.threshold, trust.fade)
        self.fleet = new_fleet(
            floor, scenario.agents, inventory.by_meaning, int(draw(keys.faults, _LIES_KEY, 0))
        )
        self._exchange = Exchange(self.reports, self.fleet, floor.tail[edges])
        self._lying = [
            (fault.start, fault.end, victims_of(fault, number, keys.faults))
            for number, fault in enumerate(scenario.faults)
            if fault.name == "FALSE-WITNESS" and fault.intensity
        ]
        self._has_lied = np.zeros(scenario.agents, np.bool_)
        self._requests: list[tuple[int, int]] = []  # of the jobs that the last step released
        self._liars: list[tuple[int, int, int]] = []  # who began or ceased to lie in it
        self._file([(STORE, item, node, PRESENT) for item, node in inventory.sightings], _STORED_AT)

    def attend(self, state: State, distances: Distances) -> None:
        """Call it after every compiled step, the opening one too."""
        self.step = state.step
        rules = in_force(self.scenario.rules, state)
        parts = (rules.floor, self.inventory.rules, state, self.stock, self.reports, self.fleet)
        is_sharing = self.reports.policy < PRIVATE and self.step > 0
        if is_sharing:
            self._exchange.receive(self.bus, state)
        self._follow_events(state)
        self._follow_faults()
        handle_items(rules, self.inventory.rules, state, self.stock, self.fleet)
        look(*parts)
        if self.scenario.edge_groups and state.clock["is_obstructed"][0]:
            heed_closures(rules.floor, state, self.stock, self.reports, self.fleet)
        send_on(*parts, distances)
        if self.scenario.edge_groups:
            count_misled_moves(rules.floor, state, distances, self.fleet)
        if is_sharing:
            self._exchange.send(self.bus, self.step)

    def ask(self, state: State, choose: PlaceChooser) -> None:
        """Let a method send elsewhere those who have just set out."""
        leads = self._leads
        for lead in (leads[i] for i in np.flatnonzero(leads["job"] != NONE)):
            agent = int(lead.agent)
            seeker, row = self.fleet.seekers[agent], state.agents[agent]
            words, kind = self.inventory.agenda.wordings[seeker.request], self._kinds[seeker.kind]
            node = choose(
                Search(self.step, agent, int(lead.job), words, kind, int(lead.node), self.beliefs(agent))
            )
            if node != lead.node:
                seeker.target = state.jobs[row.job].target = lead.node = node
                seeker.basis = lead.basis = METHOD
                seeker.believed = lead.item = seeker.witness = lead.witness = NONE
                row.target = row.target if row.charging else node

    def beliefs(self, agent: int | None) -> Beliefs:
        """An agent's own, or with None the planner's."""
        holder = self.scenario.agents if agent is None else agent
        return Beliefs(self.reports, self.scenario.palace, self._subjects, holder, self.step)

    def planners_beliefs(self, agent: int | None) -> Beliefs:
        return self.beliefs(None)

    def own_beliefs(self, agent: int | None) -> Beliefs:
        if agent is None or not 0 <= agent < self.scenario.agents:
            raise IndexError(f"local agents each have their own beliefs, and there is no agent {agent}")
        return self.beliefs(int(agent))

    def observe(self) -> Floats:
        """[agent, OBSERVED], from 0 to 1: what each believes of the place that it makes for."""
        rows = np.zeros((self.scenario.agents, len(OBSERVED)), np.float32)
        observe(self.reports, self.fleet, self.step, rows)
        return rows

    def describe(self, agent: int) -> str:
        """The same in words, with names quoted as in JSON. It is empty for an agent that seeks nothing."""
        seeker, names = self.fleet.seekers[agent], self.scenario.palace.ids
        if seeker.kind == NONE:
            return ""
        sought = self._kinds[seeker.kind]
        known = [each for each in self.beliefs(agent).where(sought) if each.node == seeker.target]
        kind, place = (json.dumps(name, ensure_ascii=False) for name in (sought, names[seeker.target]))
        if seeker.basis != BELIEF or not known:
            return f"You seek: {kind}. You know of none, and look at {place} next."
        word = recorded.sighting_in_words(int(seeker.witness), agent, self.step - known[0].seen, "you")
        return f"You seek: {kind}. You make for {place}, as {word} ({known[0].verdict})."

    def tables(self) -> Arrays:
        """The last step's rows for the record."""
        tables = {
            "placements": self.stock.placements[: self.stock.placed[0]].copy(),
            "requests": np.array(self._requests, recorded.REQUEST),
            "leads": self._leads.copy(),
            "trust": self.reports.changes[: self.reports.counts["changes"][0]].copy(),
            "liars": np.array(self._liars, recorded.LIAR),
        }
        return {name: rows for name, rows in tables.items() if len(rows)}

    @property
    def lies(self) -> int:
        return int(self.fleet.tally["lies"][0])

    def metrics(self) -> dict[str, Any]:
        """Distrust is a share of the pairs of an honest agent and another, as the run ends."""
        tally, evidence = self.fleet.tally[0], self.reports.evidence[:-1]
        right = self.reports.prior + evidence["right"].astype(float)
        distrusts = (right / (right + evidence["wrong"]) < self.reports.threshold)[~self._has_lied]
        honest = len(distrusts)
        liars = int(self._has_lied.sum())
        return {
            "reports_sent": self._exchange.sent,
            "reports_filed": self._exchange.filed,
            **{name: int(tally[name]) for name in ("search_steps", "belief_trips", "belief_trips_in_vain")},
            "moves_misled": int(tally.moves_misled),
            "honest_distrusted": _share(distrusts[:, ~self._has_lied], honest * (honest - 1)),
            "liars_distrusted": _share(distrusts[:, self._has_lied], honest * liars),
        }

    @property
    def _leads(self) -> Table:
        return self.fleet.leads[: self.fleet.tally["leads"][0]]

    def _follow_events(self, state: State) -> None:
        events, agenda = state.events[: state.clock["events"][0]], self.inventory.agenda
        self._requests = []
        has_changed = False
        for _, kind, agent, slot, _, _ in events.tolist():
            has_changed |= kind in _OBSTRUCTING
            if kind in (codes.JOB_RELEASED, codes.JOB_TAKEN) and state.jobs["kind"][slot] == codes.FETCH:
                request = agenda.question(state.jobs[slot], self._keys.jobs)
                if kind == codes.JOB_RELEASED:
                    self._requests.append((int(state.jobs["id"][slot]), request))
                else:
                    self._begin_search(agent, request)
        if has_changed or (self.step % _WRECKS_EVERY == 0 and state.clock["wrecks"][0]):
            self._survey(state)

    def _begin_search(self, agent: int, request: int) -> None:
        seeker = self.fleet.seekers[agent]
        seeker["request"], seeker["kind"] = request, self.inventory.kind_asked[request]
        seeker["since"], seeker["target"], seeker["basis"] = self.step, NONE, NO_IDEA

    def _survey(self, state: State) -> None:
        """Note what truly blocks the ways. The site announces wrecks, and edges that have opened again."""
        stock, floor = self.stock, self.scenario.rules.floor
        wrecks = np.where(state.bodies["down_until"] == NEVER, state.agents["node"], NONE)
        closures = np.where(state.obstructed["is_closed"][stock.edges], floor.tail[stock.edges], NONE)
        nodes = np.concatenate([stock.subjects["node"][: len(stock.items)], wrecks, closures])
        news = [
            (SITE, len(stock.items) + agent, wrecks[agent], PRESENT)
            for agent in np.flatnonzero(wrecks != NONE).tolist()
        ]
        for subject in np.flatnonzero(nodes != stock.subjects["node"]).tolist():
            if subject >= first_edge(stock) and nodes[subject] == NONE:
                news.append((SITE, subject, stock.subjects["node"][subject], ABSENT))
            put(stock, subject, nodes[subject], self.step)
        self._file(news, self.step)

    def _follow_faults(self) -> None:
        self._liars = []
        if any(self.step in (start, end) for start, end, _ in self._lying):
            lies = np.zeros_like(self._has_lied)
            for start, end, victims in self._lying:
                lies[victims] |= start <= self.step < end
            changed = np.flatnonzero(lies != self.fleet.seekers["lies"]).tolist()
            self._liars = [(self.step, agent, int(lies[agent])) for agent in changed]
            self.fleet.seekers["lies"] = lies
            self._has_lied |= lies

    def _file(self, rows: list[tuple[int, int, int, int]], step: int) -> None:
        """Reports that need no bus: a witness, a subject, a node and a value."""
        if rows:
            file_reports(self.reports, np.array([(*row, step) for row in rows], np.int64), step)


def _share(chosen: Ints, pairs: int) -> float | None:
    return int(chosen.sum()) / pairs if pairs else None
