"""Random sites with everything on, and methods that know nothing of them."""

import numpy as np

import palace_gym
from palace_gym import GIVE_BACK, WAIT, Proposal

FAULTS = ("AGENT-STALL", "AGENT-CRASH", "DOOR-CLOSE", "ZONE-FREEZE", "COMMS-DROP:0.2", "COMMS-DELAY")


def random_site(seed, steps=400):
    """The keys of a scenario: two levels, each a ring of rooms with spurs, and one or two lifts between."""
    rng = np.random.default_rng(seed)
    nodes, edges, size = [], [], int(rng.integers(4, 7))

    def join(start, end):
        edge = {"from": start, "to": end}
        if rng.random() < 0.8:
            edge["length"] = round(float(rng.uniform(0.5, 7)), 2)
        if rng.random() < 0.2:
            edge["speed"] = 0.3
        edges.append(edge)

    for level in "GU":
        for number in range(size):
            x, y = np.cos(2 * np.pi * number / size), np.sin(2 * np.pi * number / size)
            hall, spur = f"{level}{number}", f"{level}{number}s"
            tag = "charger" if number == 3 else "lift" if number < 2 else "station"
            place = {"level": level, "zone": level}
            nodes += [
                {"id": hall, "x": 5 * x, "y": 5 * y, "capacity": int(rng.choice([1, 2, 3])), **place},
                {"id": spur, "x": 9 * x, "y": 9 * y, "tags": [tag], "dwell": int(rng.integers(4)), **place},
            ]
            nodes[-1]["capacity"] = int(rng.choice([1, 1, 2]))
            join(hall, spur)
            join(hall, f"{level}{(number + 1) % size}")
    lifts = [
        {"id": f"L{n}", "stops": [f"G{n}s", f"U{n}s"], "ride": int(rng.integers(2, 9)), "capacity": 1 + n}
        for n in range(rng.integers(1, 3))
    ]
    blocks = [
        {"id": "airlock", "places": ["G1", "G2"], "capacity": int(rng.integers(1, 3))},
        {"id": "ramp", "places": ["U2", "U3"], "same_direction": True},
    ]
    roles = {"quick": {"actions": ["move", "carry"]}, "slow": {"actions": ["move", "carry"], "speed": 0.4}}
    return {
        "steps": steps,
        "step_seconds": 2,
        "motion": {"speed": 0.7, "spacing": 1.5, "turning": True},
        "palace": {"nodes": nodes, "edges": edges, "lifts": lifts, "blocks": blocks},
        "battery": {"range": int(rng.integers(70, 120)), "charge": 30, "threshold": 0.3},
        "policy": {"roles": roles},
        "agents": {"count": int(rng.integers(2, 6)), "roles": {"quick": 2, "slow": 1}},
        "jobs": [
            {"kind": "deliver", "at": "station", "to": "station", "pickup_dwell": 2, "dropoff_dwell": 3},
            {"list": [{"stops": ["G2s", "G0", "U2s"], "priority": "STAT"}]},
        ],
    }


class Hostile(palace_gym.Method):
    """It claims anything and always moves, whether it is busy, flat or barred."""

    def propose(self, view):
        rng, offers, plans = self.setting.rng, [*view.open_jobs.tolist(), -1], []
        for agent in range(len(view.agents)):
            plans.append(GIVE_BACK if rng.random() < 0.02 else rng.choice(view.neighbours(agent) or [WAIT]))
        return Proposal(plans, rng.choice(offers, len(plans)))
