"""A corridor of wards with a cupboard each, and a pump in one of them."""

import palace_gym

WARDS = 8


def wards(jobs, starts=("w0",), texts=None, ring=False, **keys):
    nodes = [{"id": f"w{n}", "capacity": 4, "text": (texts or {}).get(n)} for n in range(WARDS)]
    nodes += [{"id": f"c{n}", "kind": "closet", "capacity": 2} for n in range(WARDS)]
    edges = [{"from": f"w{n}", "to": f"w{(n + 1) % WARDS}"} for n in range(WARDS - (not ring))]
    edges += [{"from": f"w{n}", "to": f"c{n}"} for n in range(WARDS)]
    items = {"kinds": [{"name": "pump", "start": "c6"}], "moves": 0} | keys.pop("items", {})
    return palace_gym.Scenario(
        palace={"nodes": nodes, "edges": edges},
        agents={"count": len(starts), "start": list(starts)},
        items=items,
        jobs={"list": jobs} if isinstance(jobs, list) else jobs,
        **{"steps": 100} | keys,
    )


def fetch(released=5, owner="agent_0", asks="pump", to="w0"):
    return {"asks": asks, "to": to, "released": released, "owner": owner}
