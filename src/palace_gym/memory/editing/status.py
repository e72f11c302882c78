"""Taking memories out of recall and letting them back in, on behalf of one audience."""

from collections.abc import Sequence

import numpy as np

from palace_gym.errors import InputError
from palace_gym.memory.audience import Audience
from palace_gym.memory.facts import Facts, claim
from palace_gym.memory.lookup import find
from palace_gym.memory.notes import Note
from palace_gym.memory.storage.graph import Graph, Kind, Status
from palace_gym.palace.relations import Relation


def own_drawer(graph: Graph, name: str, audience: Audience, or_removed: bool = False) -> int:
    """The drawer of this id, if the audience may change it."""
    drawer = graph.number.get(name, -1)
    is_removed = drawer >= 0 and graph.nodes["status"][drawer] >= Status.REMOVED
    if not (
        or_removed
        and is_removed
        and graph.kind(drawer) == Kind.DRAWER
        and audience.may_see(graph.notes[drawer])
    ):
        drawer = find(graph, name, Kind.DRAWER, audience)
    if not audience.owns(graph.notes[drawer]):
        raise InputError(
            f"'{name}' is shared with others. Leave out the user and scope to change it for all."
        )
    return drawer


def check_may_write(graph: Graph, notes: Sequence[Note]) -> None:
    """A note replaces only a memory that its writer could remove."""
    for note in notes:
        drawer = graph.number.get(note.id)
        if drawer is not None and not Audience.of(note).owns(graph.notes[drawer]):
            raise InputError(
                f"the id '{note.id}' is taken by a shared memory, or by another user or scope. "
                "Choose another."
            )


def release(graph: Graph, drawers: Sequence[int]) -> None:
    """A removed memory has no text to bring back, but the next build may read it again."""
    nodes = graph.nodes
    links = graph.links
    for drawer in drawers:
        if nodes["status"][drawer] >= Status.REMOVED and not nodes["batch"][drawer]:
            raise InputError(f"'{graph.notes[drawer].id}' has been removed. Add it again if it is wanted.")
    for drawer in drawers:
        graph.set_status([drawer], Status.GONE if nodes["status"][drawer] >= Status.REMOVED else Status.LIVE)
        nodes["successor"][drawer] = -1
    graph.cut((links["relation"] == Relation.SUPERSEDES) & np.isin(links["source"], drawers))


def losers_to(graph: Graph, facts: Facts, winner: int, named: Sequence[str], audience: Audience) -> list[int]:
    """Those named; or else the winner's rivals, but for other users' and scopes' own."""
    note = graph.notes[winner]
    if graph.nodes["status"][winner] != Status.LIVE:
        raise InputError(f"'{note.id}' is itself out of recall. Release it first.")
    holder = Audience(note.scope or audience.scope, note.user or audience.user)
    losers = [find(graph, name, Kind.DRAWER, holder) for name in named]
    asker = Audience(holder.scope or "", holder.user or "")
    losers = losers or [rival for rival in facts.rivals(note) if asker.may_see(graph.notes[rival])]
    if not losers or winner in losers:
        raise InputError(
            f"nothing else is known to contradict '{note.id}'. Name the memories that lose to it."
        )
    if not audience.owns(note):
        for loser in losers:
            own_drawer(graph, graph.notes[loser].id, audience)
    return losers


def supersede(graph: Graph, loser: int, winner: int) -> None:
    """Take a memory out of recall for whoever sees the winner. Its text stays."""
    if Audience.of(graph.notes[winner]).owns(graph.notes[loser]):
        graph.set_status([loser], Status.SUPERSEDED)
        graph.nodes["successor"][loser] = winner
    links = graph.links
    between = np.isin(links["source"], (loser, winner)) & np.isin(links["target"], (loser, winner))
    graph.cut(between & (links["relation"] == Relation.SUPERSEDES))
    graph.connect([(loser, winner)], Relation.SUPERSEDES, 1.0)
    graph.edition += 1


def supersede_former_values(graph: Graph, fact: int) -> None:
    """A fact that is older than one already held replaces only what came before it, and gives way itself."""

    def topic(note: Note) -> tuple[str, str, str]:
        return claim(note), note.scope, note.user

    new = graph.notes[fact]
    live = np.flatnonzero(graph.live(Kind.DRAWER)).tolist()
    others = [drawer for drawer in live if drawer != fact and topic(graph.notes[drawer]) == topic(new)]
    times = {drawer: time for drawer in others if (time := graph.notes[drawer].time)}
    later = [drawer for drawer, time in times.items() if new.time and time > new.time]
    for drawer in others:
        if drawer not in later:
            supersede(graph, drawer, fact)
    if later:
        supersede(graph, fact, min(later, key=times.__getitem__))
