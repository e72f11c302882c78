"""What a memory holds, in numbers."""

from collections import Counter
from typing import Any

import numpy as np

from palace_gym.memory import reliability
from palace_gym.memory.audience import EVERYONE, visible_nodes
from palace_gym.memory.notes import Type
from palace_gym.memory.storage.graph import Graph, Kind, Origin, Status
from palace_gym.palace.relations import Relation
from palace_gym.palace.reliability import Reliability


def counts(graph: Graph, testimony: reliability.Testimony | None) -> dict[str, Any]:
    nodes = graph.nodes
    present = visible_nodes(graph, EVERYONE) | graph.live(Kind.WORD) | graph.live(Kind.HUB)
    links = graph.links[graph.links["weight"] > 0]
    links = links[present[links["source"]] & present[links["target"]]]
    by_kind = np.bincount(nodes["kind"][present], minlength=len(Kind)).tolist()
    by_status = np.bincount(nodes["status"][nodes["kind"] == Kind.DRAWER], minlength=len(Status)).tolist()
    drawers = np.flatnonzero(graph.live(Kind.DRAWER))
    verdicts = Counter(
        Reliability(*row).verdict for row in reliability.of_nodes(graph, drawers, testimony).tolist()
    )
    return {
        "wings": by_kind[Kind.WING],
        "rooms": by_kind[Kind.ROOM],
        "closets": by_kind[Kind.CLOSET],
        "drawers": by_kind[Kind.DRAWER],
        "entities": by_kind[Kind.ENTITY],
        "learned_words": by_kind[Kind.WORD],
        "hyperedges": by_kind[Kind.HUB],
        "nodes": sum(by_kind),
        "links": len(links),
        "learned_links": int(np.count_nonzero(links["origin"] == Origin.LEARNED)),
        "quarantined": by_status[Status.QUARANTINED],
        "superseded": by_status[Status.SUPERSEDED],
        "questions_learned_from": graph.bookkeeping.cycle,
        "relations": {
            Relation(code).name: count for code, count in sorted(Counter(links["relation"].tolist()).items())
        },
        "types": {
            Type(code).name.lower(): count
            for code, count in sorted(Counter(nodes["type"][drawers].tolist()).items())
        },
        "verdicts": dict(sorted(verdicts.items())),
    }
