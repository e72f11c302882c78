"""A part of a memory that may be handed on, and the way back for what was learned on it."""

import numpy as np

from palace_gym.compiled import Flags
from palace_gym.memory.audience import Audience
from palace_gym.memory.editing.erasure import blank, erase
from palace_gym.memory.learned_words import hidden_words
from palace_gym.memory.learning.hyperedges import add_learned_nodes, drop_hubs_of
from palace_gym.memory.settings import Settings
from palace_gym.memory.storage.graph import Graph, Kind, Status

_CHANGED_BY_USE = ("confirmations", "doubts", "refutations", "last_used", "subtype", "salience", "cycle")


def excerpt(whole: Graph, kept: Flags, audience: Audience, settings: Settings) -> Graph:
    """A copy with no trace of the drawers that are not `kept`, of others' words, or of any file's path."""
    part = whole.copy()
    nodes = part.nodes
    hidden = np.flatnonzero((nodes["kind"] == Kind.DRAWER) & ~kept)
    part.set_status(hidden[nodes["parent"][hidden] >= 0], Status.REMOVED)
    nodes["batch"][hidden] = 0
    drop_hubs_of(part, hidden)
    part.cut(part.touching(hidden))
    blank(part, hidden_words(part, audience))
    erase(part, settings)
    blank(part, hidden)
    nodes["successor"][np.isin(nodes["successor"], hidden)] = -1
    part.bookkeeping.batches = [""] * len(part.bookkeeping.batches)
    part.bookkeeping.places = {}
    part.forget_changes()
    return part


def take_in(whole: Graph, before: Graph, after: Graph, settings: Settings) -> None:
    """Give `whole` the ratings and learning that turned its excerpt `before` into `after`."""
    changed_nodes, changed_links = after.changes()
    number = np.arange(len(after))  # in `whole`; only words and hubs can differ
    for kind in (Kind.WORD, Kind.HUB):
        learned = np.flatnonzero(after.live(kind))
        known = set(whole.ids(np.flatnonzero(whole.live(kind))))
        notes = [after.notes[node] for node in learned if after.notes[node].id not in known]
        add_learned_nodes(whole, notes, kind, settings)
        number[learned] = [whole.number[name] for name in after.ids(learned)]
    used = changed_nodes[after.nodes["status"][changed_nodes] == Status.LIVE]
    for name in _CHANGED_BY_USE:
        whole.nodes[name][number[used]] = after.nodes[name][used]
    whole.touch(number[used])

    # A row that is free in the excerpt may hold a hidden memory's link in the whole.
    former = changed_links[changed_links < len(before.links)]
    whole.cut(former[(before.links["weight"][former] > 0)])
    records = after.links[changed_links]
    records = records[records["weight"] > 0]
    records["source"], records["target"] = number[records["source"]], number[records["target"]]
    whole.add_links(records)
    unlinked = np.diff(whole.adjacency().start) == 0
    whole.set_status(np.flatnonzero((whole.live(Kind.WORD) | whole.live(Kind.HUB)) & unlinked), Status.GONE)

    bookkeeping = whole.bookkeeping
    for name in ("cycle", "consolidated_at", "sitting_links", "sitting_time", "telemetry"):
        setattr(bookkeeping, name, getattr(after.bookkeeping, name))
    for name in ("firings", "trails"):
        seen = getattr(before.bookkeeping, name)
        hidden = {key: count for key, count in getattr(bookkeeping, name).items() if key not in seen}
        setattr(bookkeeping, name, hidden | getattr(after.bookkeeping, name))
