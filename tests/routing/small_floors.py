"""Small random floors with rooms, one-way edges and doors, and an exhaustive search of them."""

import random
from collections import Counter
from typing import NamedTuple

POLICY = {
    "tokens": ["red", "blue"],
    "roles": {
        name: {"actions": ["move", "carry"], "tokens": [{"type": token} for token in tokens]}
        for name, tokens in {"plain": [], "red": ["red"], "blue": ["blue"]}.items()
    },
}


class SmallFloor(NamedTuple):
    capacity: list[int]
    edges: list[tuple[int, int, bool, str | None]]  # from, to, one-way, and the token that it takes that way

    @property
    def drawing(self):
        return {
            "nodes": [{"id": f"n{node}", "capacity": room} for node, room in enumerate(self.capacity)],
            "edges": [
                {"from": f"n{a}", "to": f"n{b}", "one_way": one_way, "door": door}
                for a, b, one_way, door in self.edges
            ],
        }

    def moves(self, role):
        forth = {(a, b) for a, b, _, door in self.edges if door in (None, role)}
        return forth | {(b, a) for a, b, one_way, _ in self.edges if not one_way}

    def seats(self, rng, count):
        return rng.sample([node for node, room in enumerate(self.capacity) for _ in range(room)], count)


def small_floor(seed):
    """A third are two-way, a third have one-way edges, and a third have doors as well."""
    rng = random.Random(seed)
    size = rng.randint(4, 8)
    pairs = {(rng.randrange(max(0, node - 3), node), node) for node in range(1, size)}
    pairs |= {tuple(sorted(rng.sample(range(size), 2))) for _ in range(rng.randint(0, 1 + seed % 3))}
    edges = []
    for pair in sorted(pairs):
        door = rng.choice(("red", "blue")) if seed % 3 == 2 and rng.random() < 0.25 else None
        edges.append((*rng.sample(pair, 2), seed % 3 > 0 and rng.random() < 0.2, door))
    return SmallFloor([rng.choice((1, 1, 1, 1, 2, 3)) for _ in range(size)], edges)


def reach_of_first(floor, roles, places):
    """Every node that the first agent can get to, by single moves and by rings of three or more."""
    nodes = range(len(floor.capacity))
    exits = [[[b for a, b in sorted(floor.moves(role)) if a == node] for node in nodes] for role in roles]

    def changes(state, load, chain):
        """`chain` maps agents to nodes, each but the last to where the next one stands."""
        first, last = next(iter(chain)), chain[next(reversed(chain))]
        if last == state[first]:
            yield from [chain] * (len(chain) > 2)
        elif load[last] < floor.capacity[last]:
            yield from [chain] * (len(chain) == 1)
        elif last not in [state[i] for i in chain]:
            for i in range(first + 1, len(state)):
                for node in exits[i][last] if state[i] == last else ():
                    yield from changes(state, load, chain | {i: node})

    def key(state):
        return state[0], *sorted(zip(roles[1:], state[1:], strict=True))

    states, seen, reach = [tuple(places)], {key(places)}, {places[0]}
    while states and len(reach) < len(nodes):
        state = states.pop()
        load = Counter(state)
        for i in reversed(range(len(state))):
            for change in (each for node in exits[i][state[i]] for each in changes(state, load, {i: node})):
                after = tuple(change.get(i, place) for i, place in enumerate(state))
                if key(after) not in seen:
                    seen.add(key(after))
                    states.append(after)
                    reach.add(after[0])
    return reach
