"""What a round of the soak draws from its seed: a floor and its work, a network, and faults."""

from typing import Any

import numpy as np

from palace_gym.conformance.subject import possible_faults
from palace_gym.conformance.trials import Trial
from palace_gym.files.shipped import shipped
from palace_gym.scenario.survey import guaranteed_fleet

STEPS = 900
HEALED = 300  # every fault is over by this step

_MOST_FAULTS = 4
_BUILT_IN = ("lab", "warehouse", "corridor", "library", "equipment", "campus", "short-range")
# The most of its cells that a fleet fills.
_CROWDING = {"random": 0.3, "rooms": 0.15, "warehouse": 0.1, "building": 0.1, "maze": 0.03}

Settings = dict[str, Any]


def draw_trial(rng: np.random.Generator, method: str, seed: int) -> tuple[Trial, str]:
    """A trial, and its floor's short name."""
    family = rng.choice(["wings", "grid", "site", "built in"], p=[0.25, 0.35, 0.2, 0.2])
    if family == "wings":
        name, trial = "wings", Trial("palace-small", method, seed, _wings(rng))
    elif family == "grid":
        name = str(rng.choice(list(_CROWDING)))
        trial = _with_grid_work(rng, Trial("warehouse", method, seed, _grid(rng, name)), _CROWDING[name])
    elif family == "site":
        name, trial = "site", Trial("warehouse", method, seed, _site(rng))
        trial = trial.changed({"agents.count": _fleet(trial, int(rng.integers(2, 7)))})
    else:
        floors = {name: name for name in _BUILT_IN} | shipped("scenarios/conformance")
        floors |= shipped("scenarios/conformance/sparse")
        name = list(floors)[rng.integers(len(floors))]
        trial = Trial(str(floors[name]), method, seed)
    mode = "recover" if rng.random() < 0.25 else "hold"
    trial = trial.changed({"steps": STEPS, "shield.mode": mode, **_network(rng)})
    return trial.changed({"faults": _faults(rng, trial)}), name


def _fleet(trial: Trial, wanted: int) -> int:
    """Progress is promised only up to the guaranteed fleet."""
    return max(1, min(wanted, guaranteed_fleet(trial.scenario).agents))


def _faults(rng: np.random.Generator, trial: Trial) -> list[Settings]:
    faults = []
    for fault in rng.permutation(possible_faults(trial))[: rng.integers(1, _MOST_FAULTS + 1)].tolist():
        start, end = sorted(rng.choice(HEALED + 1, 2, replace=False).tolist())
        faults.append({"id": fault, "intensity": int(rng.integers(1, 11)) / 10, "start": start, "end": end})
    return faults


def _network(rng: np.random.Generator) -> Settings:
    options = {"signed": True, "right_of_way": "free", "fallback": "wait", "range": int(rng.integers(6, 20))}
    return {f"network.{key}": value for key, value in options.items() if rng.random() < 0.15}


def _wings(rng: np.random.Generator) -> Settings:
    wings, rows, columns, closets, tunnels = rng.integers([1, 2, 2, 1, 1], [7, 5, 5, 3, 3]).tolist()
    layout = {"wings": wings, "rows": rows, "columns": columns, "closets": closets, "tunnels": tunnels}
    # Rooms hold two or more and closets one, so this fills at most a quarter of the floor.
    most = wings * rows * columns * (2 + closets) // 4
    agents = int(rng.integers(max(2, most // 3), most + 1))
    load = agents * rng.uniform(0.02, 0.08)
    return {
        "palace.generate": layout | {"seed": int(rng.integers(1_000))},
        "agents.count": agents,
        **{f"jobs.{stream}.rate": round(load * share, 3) for stream, share in enumerate((0.7, 0.15, 0.15))},
    }


def _grid(rng: np.random.Generator, kind: str) -> Settings:
    width, height = rng.integers(16, 65, 2).tolist()
    layout = {"kind": kind, "width": width, "height": height, "seed": int(rng.integers(1_000))}
    settings: Settings = {"palace": {"generate": layout}, "agents": {"count": 1}, "jobs": {"kind": "visit"}}
    return settings | ({"motion.turning": True} if rng.random() < 0.3 else {})


def _with_grid_work(rng: np.random.Generator, trial: Trial, crowding: float) -> Trial:
    """Lifelong goals, deliveries, or a pool of tasks with several stops."""
    ids = trial.scenario.palace.ids
    agents = _fleet(trial, max(4, int(len(ids) * crowding * rng.uniform(0.3, 1))))
    tours = [rng.choice(ids, rng.integers(1, 4)).tolist() for _ in range(2 * agents)]
    kinds: list[Settings] = [
        {"kind": "visit"},
        {"kind": "deliver", "rate": round(max(0.2, agents * rng.uniform(0.004, 0.012)), 3)},
        {"pool": agents + agents // 2, "sequence": tours},
    ]
    return trial.changed({"agents": {"count": agents}, "jobs": kinds[rng.choice(3, p=[0.6, 0.25, 0.15])]})


def _site(rng: np.random.Generator) -> Settings:
    """Two levels of rooms, each a tree of lanes, with a lift, and perhaps dwell, a block and batteries."""
    rooms = int(rng.integers(4, 8))
    nodes: list[Settings] = []
    edges: list[Settings] = []
    for level in "ab":
        for room in range(rooms):
            x, y, capacity, dwell = rng.integers([0, 0, 1, 0], [12, 12, 4, 4]).tolist()
            place = {"id": f"{level}{room}", "level": level, "x": x, "y": y + room / 10, "tags": ["room"]}
            nodes.append(place | {"capacity": capacity} | ({"dwell": dwell} if dwell else {}))
            if room:
                ends = {"from": f"{level}{rng.integers(room) if room > 3 else 0}", "to": f"{level}{room}"}
                edges.append(ends | {"length": round(rng.uniform(1, 5), 1)})
    lift = {"id": "lift", "stops": ["a1", "b1"], "ride": int(rng.integers(2, 6))}
    blocks = [{"id": "lock", "places": ["a0", "a2"], "capacity": 3}] if rng.random() < 0.3 else []
    battery = {"range": 200, "charge": 20, "chargers": ["a3", "b3"]}
    return {
        "palace": {"nodes": nodes, "edges": edges, "lifts": [lift], "blocks": blocks},
        "motion": {"speed": round(rng.uniform(0.6, 1), 2), "turning": bool(rng.random() < 0.5)},
        "agents": {"count": 1},
        "jobs": {"kind": "deliver", "at": "room", "to": "room"},
    } | ({"battery": battery} if rng.random() < 0.5 else {})
