"""Small floors for tests, written out or drawn by Hypothesis."""

import numpy as np
from hypothesis import reject
from hypothesis import strategies as st

from palace_gym import InputError, Scenario
from palace_gym.record.codes import EVENTS, NONE, REASONS
from palace_gym.simulation.engine import Engine


def floor(edges, **nodes):
    """`floor("a-b b>c", b={"capacity": 2})`: a dash is a two-way edge, and > a one-way one."""
    pairs = [(*edge.replace(">", "-").split("-"), ">" in edge) for edge in edges.split()]
    names = dict.fromkeys(name for pair in pairs for name in pair[:2])
    return {
        "nodes": [{"id": name, **nodes.get(name, {})} for name in names],
        "edges": [{"from": a, "to": b, "one_way": one_way} for a, b, one_way in pairs],
    }


class Stage:
    """An engine that is stepped by hand, in names."""

    def __init__(self, palace, start, jobs=(), roles=None, seed=0, **keys):
        agents = {"start": start.split(), "roles": roles}
        self.scenario = Scenario(palace=palace, agents=agents, jobs={"list": list(jobs)}, **keys)
        self.engine = Engine(self.scenario, seed)

    def step(self, *decisions, claims=None):
        """Each decision is a node's name or an action; each claim a job's id or None. Returns the reasons."""
        state, index = self.engine.state, self.scenario.palace.index
        live = {int(job["id"]): slot for slot, job in enumerate(state.jobs) if job["status"]}
        slots = state.agents["job"].copy() if claims is None else [live.get(job, NONE) for job in claims]
        self.engine.step(np.array([index.get(each, each) for each in decisions]), np.array(slots))
        return [REASONS[reason] for reason in self.engine.buffers.verdict.reasons]

    @property
    def places(self):
        return " ".join(self.scenario.palace.ids[node] for node in self.engine.state.agents["node"])

    @property
    def events(self):
        return [EVENTS[kind] for kind in self.engine.events["kind"]]


@st.composite
def scenarios(draw, mode="hold"):
    """Any graph, with capacities, zones, one-way edges, doors and devices, under any two-role policy."""
    size = draw(st.integers(3, 8))
    tokens = st.sampled_from([None, None, None, "red", "blue"])
    nodes = [
        {
            "id": f"n{number}",
            "capacity": draw(st.sampled_from([1, 1, 1, 2, 3])),
            "zone": "back" if number == size - 1 else "front",
            "requires": draw(tokens) if number > 1 else None,
            "device": {"duration": 2} if number == 1 else None,
        }
        for number in range(size)
    ]
    pairs = [(a, b) for b in range(2, size) for a in range(b) if a == b - 1 or draw(st.booleans())]
    edges = [{"from": "n0", "to": "n1"}] + [
        {"from": f"n{a}", "to": f"n{b}", "one_way": draw(st.integers(0, 5)) == 5, "door": draw(tokens)}
        for a, b in pairs
    ]
    grant = {"type": "red", "start": draw(st.integers(0, 3)), "end": draw(st.integers(4, 20))}
    policy = {
        "tokens": ["blue"],
        "roles": {
            "expert": {
                "actions": ["move", "carry", "queue", "start"],
                "tokens": [grant | {"uses": draw(st.none() | st.integers(1, 2))}],
            },
            "novice": {
                "actions": draw(st.lists(st.sampled_from(["carry", "queue", "start"]), unique=True))
                + draw(st.sampled_from([["move"], ["move"], ["move"], []])),
                "zones": draw(st.sampled_from([None, ["front"]])),
            },
        },
    }
    seats = [node["id"] for node in nodes[:-1] for _ in range(node["capacity"])]
    start = ["n0", *draw(st.permutations(seats[1:]))[: draw(st.integers(1, len(seats) - 1))]]
    jobs = [
        {"kind": kind, "rate": 0.5, "priorities": {"STAT": 1, "ROUTINE": 2}}
        for kind in ("visit", "deliver", "run")
    ]
    try:
        return Scenario(
            palace={"nodes": nodes, "edges": edges},
            policy=policy,
            agents={"start": start, "roles": {"expert": 1, "novice": 1}},
            jobs=jobs,
            shield={"mode": mode},
        )
    except InputError:
        reject()


def wild_proposal(engine, rng):
    """Mostly moves and the actions that are due; sometimes any node, any action and any claim."""
    state, floor = engine.state, engine.rules.floor
    decisions, claims = [], []
    for agent in state.agents:
        around = floor.head[floor.first[agent["node"]] : floor.first[agent["node"] + 1]]
        if agent["target"] == agent["node"] and rng.random() < 0.8:
            decisions.append(agent["action"])
        elif len(around) and rng.random() < 0.8:
            decisions.append(rng.choice(around))
        else:
            decisions.append(rng.integers(-5, len(floor.capacity)))
        offers = np.flatnonzero(state.jobs["open"])[:2]
        claims.append(
            rng.choice(offers) if len(offers) and rng.random() < 0.8 else rng.integers(-1, len(state.jobs))
        )
    return np.array(decisions), np.array(claims)
