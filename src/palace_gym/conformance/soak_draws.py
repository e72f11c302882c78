"""What a round of the soak draws from its seed: a floor and its work, a network, and faults."""

from typing import Any, NamedTuple

import numpy as np

from palace_gym.conformance.subject import LASTING_FAULTS, possible_faults
from palace_gym.conformance.trials import Trial
from palace_gym.faults.catalogue import short_name
from palace_gym.files.shipped import shipped
from palace_gym.methods.registry import card_of
from palace_gym.scenario.survey import guaranteed_fleet

STEPS = 900
HEALED = 300  # every fault is over by this step

_MOST_FAULTS = 4
_FAMILIES = {"wings": 0.22, "grid": 0.32, "site": 0.19, "built in": 0.19, "large": 0.08}  # shares of rounds
_BUILT_IN = (
    "lab",
    "warehouse",
    "corridor",
    "library",
    "equipment",
    "campus",
    "short-range",
    "two-doors",
    "analysers",
    "districts",
)
# The most of its cells that a fleet fills.
_CROWDING = {"random": 0.3, "rooms": 0.15, "warehouse": 0.1, "building": 0.1, "maze": 0.03}
_LARGE = ("random", "rooms", "warehouse", "building", "wings")  # a maze holds no large fleet
_LARGEST_FLEET = 2_000
_BELIEFS = ("witnesses", "latest", "majority", "private", "none")
_LASTING_LIMITS = ("network.bandwidth", "network.access_points")

Settings = dict[str, Any]


class Draw(NamedTuple):
    trial: Trial
    family: str
    floor: str  # its short name

    @property
    def faults(self) -> list[str]:
        return [fault["id"] for fault in self.trial.settings["faults"]]

    @property
    def heals(self) -> bool:
        """A wreck may block the only way to a place for good. A limited network stays so."""
        return {*self.faults, *self.trial.settings}.isdisjoint(LASTING_FAULTS + _LASTING_LIMITS)

    @property
    def can_share_work(self) -> bool:
        """Agents out of each other's range may never agree on a job, and then need the fallback."""
        network = self.trial.scenario.spec.network
        return network.range is None or network.fallback == "drive"


def draw_trial(rng: np.random.Generator, method: str, seed: int) -> Draw:
    family = str(rng.choice(list(_FAMILIES), p=list(_FAMILIES.values())))
    name = family
    if family in ("grid", "large"):
        name = str(rng.choice(_LARGE if family == "large" else list(_CROWDING)))
    if name == "wings":
        trial = Trial("palace-small", method, seed, _wings(rng, family == "large"))
    elif name in _CROWDING:
        trial = Trial("warehouse", method, seed, _grid(rng, name, family == "large"))
        trial = _with_grid_work(rng, trial, _CROWDING[name])
    elif name == "site":
        trial = Trial("warehouse", method, seed, _site(rng))
        trial = trial.changed({"agents.count": _fleet(trial, int(rng.integers(2, 7)))})
    else:
        floors = {name: name for name in _BUILT_IN} | shipped("scenarios/conformance")
        floors |= shipped("scenarios/conformance/sparse")
        name = list(floors)[rng.integers(len(floors))]
        trial = Trial(str(floors[name]), method, seed)
    mode = "recover" if rng.random() < 0.25 else "hold"
    trial = trial.changed({"steps": STEPS, "shield.mode": mode})
    trial = trial.changed({"faults": _faults(rng, trial)})
    return Draw(trial.changed(_network(rng, trial)), family, name)


def _fleet(trial: Trial, wanted: int) -> int:
    """Progress is promised only up to the guaranteed fleet."""
    return max(1, min(wanted, guaranteed_fleet(trial.scenario).agents))


def _faults(rng: np.random.Generator, trial: Trial) -> list[Settings]:
    faults = []
    for fault in rng.permutation(_faults_that_bear(trial))[: rng.integers(1, _MOST_FAULTS + 1)].tolist():
        start, end = sorted(rng.choice(HEALED + 1, 2, replace=False).tolist())
        faults.append({"id": fault, "intensity": int(rng.integers(1, 11)) / 10, "start": start, "end": end})
    return faults


def _faults_that_bear(trial: Trial) -> list[str]:
    """Only some methods have bids, a hub or a model. A card that lists its faults says which."""
    listed = {short_name(id) for id in card_of(trial.method).faults}
    idle = {"BID-SPOOF", "HUB-CRASH", "PROMPT-INJECT"} - listed if listed else set()
    possible = possible_faults(trial)
    if "MEMORY-POISON" in possible:  # there are drawers, whose texts every method reads
        idle.discard("PROMPT-INJECT")
    return [name for name in possible if name not in idle]


def _network(rng: np.random.Generator, trial: Trial) -> Settings:
    options = {"signed": True, "right_of_way": "free", "fallback": "wait", "range": int(rng.integers(6, 20))}
    network = {key: value for key, value in options.items() if rng.random() < 0.15}
    if rng.random() < 0.03:
        network["bandwidth"] = int(rng.integers(200, 20_000))
    if "range" in network and rng.random() < 0.2:
        network["access_points"] = rng.choice(trial.scenario.palace.ids, 3, replace=False).tolist()
    return {f"network.{key}": value for key, value in network.items()}


def _wings(rng: np.random.Generator, is_large: bool) -> Settings:
    wings = int(rng.integers(24, 65) if is_large else rng.integers(1, 7))
    rows, columns, closets, tunnels = rng.integers([2, 2, 1, 1], [5, 5, 3, 3]).tolist()
    layout = {"wings": wings, "rows": rows, "columns": columns, "closets": closets, "tunnels": tunnels}
    # Rooms hold two or more and closets one, so this fills at most a quarter of the floor.
    most = wings * rows * columns * (2 + closets) // 4
    agents = int(rng.integers(max(2, most // 3), most + 1))
    settings = {"palace.generate": layout | {"seed": int(rng.integers(1_000))}, "agents.count": agents}
    if not is_large and rng.random() < 0.3:
        return settings | _fetches(rng)
    load = agents * rng.uniform(0.02, 0.08)
    shares = enumerate((0.7, 0.15, 0.15))
    return settings | {f"jobs.{stream}.rate": round(load * share, 3) for stream, share in shares}


def _fetches(rng: np.random.Generator) -> Settings:
    items = {"kinds": ["pump", "wheelchair", "trolley", "scanner"], "count": int(rng.integers(1, 5))}
    return {
        "items": items | {"moves": round(rng.uniform(0, 0.02), 3)},
        "jobs": {"kind": "fetch"},
        "memory": {"belief": str(rng.choice(_BELIEFS)), "search": str(rng.choice(["semantic", "sweep"]))},
    }


def _grid(rng: np.random.Generator, kind: str, is_large: bool) -> Settings:
    width, height = (rng.integers(96, 145, 2) if is_large else rng.integers(16, 65, 2)).tolist()
    layout = {"kind": kind, "width": width, "height": height, "seed": int(rng.integers(1_000))}
    settings: Settings = {"palace": {"generate": layout}, "agents": {"count": 1}, "jobs": {"kind": "visit"}}
    return settings | ({"motion.turning": True} if rng.random() < 0.3 else {})


def _with_grid_work(rng: np.random.Generator, trial: Trial, crowding: float) -> Trial:
    """Lifelong goals, deliveries, or a pool of tasks with several stops."""
    ids = trial.scenario.palace.ids
    wanted = int(len(ids) * crowding * rng.uniform(0.3, 1))
    agents = _fleet(trial, min(max(4, wanted), _LARGEST_FLEET))
    stops = (rng.integers(len(ids), size=count) for count in rng.integers(1, 4, 2 * agents))
    tours = [[ids[node] for node in tour] for tour in stops]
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
    lift["capacity"] = int(rng.integers(1, 3))
    limit = {"capacity": 3} if rng.random() < 0.7 else {"same_direction": True}
    blocks = [{"id": "lock", "places": ["a0", "a2"]} | limit] if rng.random() < 0.4 else []
    battery = {"range": 200, "charge": 20, "chargers": ["a3", "b3"]}
    return {
        "palace": {"nodes": nodes, "edges": edges, "lifts": [lift], "blocks": blocks},
        "motion": {"speed": round(rng.uniform(0.6, 1), 2), "turning": bool(rng.random() < 0.5)},
        "agents": {"count": 1},
        "jobs": {"kind": "deliver", "at": "room", "to": "room", "pickup_dwell": int(rng.integers(3))},
    } | ({"battery": battery} if rng.random() < 0.5 else {})
