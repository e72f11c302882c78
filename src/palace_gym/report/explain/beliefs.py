"""What an agent believed in one step, on whose word, and what was true."""

from palace_gym.compiled import Table
from palace_gym.palace.reliability import Reliability
from palace_gym.record import codes
from palace_gym.record.codes import NONE, agent_name
from palace_gym.record.fleet_memory import BELIEF, STORE, TABLES, sighting_in_words, witness_name
from palace_gym.report.explain.moment import Moment
from palace_gym.report.explain.phrases import SEARCHES

_MOST_LISTED = 6


class BeliefStory:
    """As the step began. Each list of sentences is empty for a run without a fleet memory."""

    def __init__(self, moment: Moment, agent: int) -> None:
        self._moment = moment
        self._agent = agent
        self._header = moment.record.manifest.get("fleet_memory", {})
        self._tables = {name: moment.record.table(name, row) for name, row in TABLES.items() if self._header}
        self._job, self._is_carried = moment.job_of(agent)

    def request(self) -> str | None:
        """The words of its job, if that is a fetch."""
        rows = self._tables.get("requests")
        for request in () if rows is None else rows["request"][rows["job"] == self._job].tolist():
            words = self._header["requests"][request]
            return repr(words) if words == self._kind else f"{words!r}, taken for {self._kind}"
        return None

    def believed(self) -> list[str]:
        if not self._header:
            return []
        lead = self._lead()
        lines = []
        if lead is not None:
            lines.append(self._reason_for(lead))
        lines += [self._closure(each) for each in self._closures()[-_MOST_LISTED:]]
        distrusted = self._standing("trust", "witness", "is_trusted", 0)
        return lines + [f"It ignores the word of {_listed(distrusted)}."] * bool(distrusted)

    def truth(self) -> list[str]:
        if not self._header:
            return []
        lead = self._lead()
        lines = []
        step = self._moment.step
        if lead is not None and lead["basis"] == BELIEF:
            item, node, seen = (int(lead[key]) for key in ("item", "node", "seen"))
            now = "there" if self._node_of(item, step) == node else self._where(item, step)
            lines.append(f"Now {self._header['items'][item]} is {now}.")
            if lead["witness"] != STORE and self._node_of(item, seen) != node:
                lines.append(f"The report was false: in step {seen} it was {self._where(item, seen)}.")
        elif lead is not None:
            items = self._items_of_kind()
            places = [f"{self._header['items'][item]} is {self._where(item, step)}" for item in items]
            lines.append(f"Now {_listed(places)}.")
        liars = self._standing("liars", "agent", "lies", 1)
        return lines + [f"False witnesses: {_listed(liars)}."] * bool(liars)

    @property
    def _kind(self) -> str:
        rows = self._tables["requests"]
        words = self._header["requests"][rows["request"][rows["job"] == self._job][0]]
        return str(self._moment.record.scenario["items"]["resolved"]["matches"][words])

    def _items_of_kind(self) -> list[int]:
        return [item for item, kind in enumerate(self._header["kinds"]) if kind == self._kind]

    def _so_far(self, name: str) -> Table:
        rows: Table = self._tables[name][self._tables[name]["step"] <= self._moment.step]
        return rows

    def _lead(self) -> Table | None:
        """Its last for the job that it carries, unless it has picked up the item since."""
        leads = self._so_far("leads")
        events = self._moment.record.events
        leads = leads[(leads["agent"] == self._agent) & (leads["job"] == self._job)]
        if not (self._is_carried and len(leads)):
            return None
        is_found = (events["kind"] == codes.ITEM_TAKEN) & (events["job"] == self._job)
        is_since = (leads["step"][-1] <= events["step"]) & (events["step"] <= self._moment.step)
        return None if (is_found & is_since).any() else leads[-1]

    def _reason_for(self, lead: Table) -> str:
        place = self._moment.name(int(lead["node"]))
        if lead["basis"] != BELIEF:
            return f"It goes to {place}, {SEARCHES[int(lead['basis'])]}."
        word = sighting_in_words(int(lead["witness"]), self._agent, self._moment.step - int(lead["seen"]))
        return (
            f"It goes to {place} for {self._header['items'][lead['item']]}, because {word}. {_weighed(lead)}"
        )

    def _closures(self) -> list[Table]:
        """Those that it was told of, and that have not opened since."""
        leads = self._so_far("leads")
        events = self._moment.record.events
        leads = leads[(leads["agent"] == self._agent) & (leads["towards"] != NONE)]
        opened = events[(events["kind"] == codes.EDGES_OPENED) & (events["step"] <= self._moment.step)]
        groups = self._moment.record.manifest["edge_groups"]
        return [
            lead
            for lead in leads
            if not any(
                [lead["node"], lead["towards"]] in groups[group]
                for group in opened["value"][opened["step"] > lead["step"]]
            )
        ]

    def _closure(self, lead: Table) -> str:
        tail, head = (self._moment.name(int(lead[end])) for end in ("node", "towards"))
        witness = witness_name(int(lead["witness"]))
        return f"It avoids the way from {tail} to {head}, which {witness} saw closed in step {lead['seen']}."

    def _standing(self, name: str, subject: str, column: str, value: int) -> list[str]:
        """The agents whose last row in a table of changes has this value."""
        rows = self._so_far(name)
        if name == "trust":
            rows = rows[rows["holder"] == self._agent]
        last = dict(rows[[subject, column]].tolist())
        return [agent_name(agent) for agent in sorted(last) if last[agent] == value]

    def _node_of(self, item: int, step: int) -> int:
        rows = self._tables["placements"]
        nodes = rows["node"][(rows["item"] == item) & (rows["step"] <= step)]
        return int(nodes[-1]) if len(nodes) else NONE

    def _where(self, item: int, step: int) -> str:
        node = self._node_of(item, step)
        return "carried or in use" if node == NONE else f"at {self._moment.name(node)}"


def _weighed(lead: Table) -> str:
    shares = Reliability(*(int(lead[name]) / 100 for name in Reliability._fields))
    count = int(lead["witnesses"])
    return (
        f"In step {lead['step']}, {count} witness{'es' * (count != 1)} gave "
        f"T {shares.truth:.2f}, I {shares.indeterminacy:.2f}, F {shares.falsity:.2f}: {shares.verdict}."
    )


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + f" and {more:,} more" * (more > 0)
