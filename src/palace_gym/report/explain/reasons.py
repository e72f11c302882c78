"""Why a decision was changed or broke a rule, in the user's terms."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np

from palace_gym.record import codes
from palace_gym.record.codes import ACTION_NAMES, NONE, agent_name
from palace_gym.report.explain.moment import Moment

_RANK = "Rank goes by job priority, then the longer hold, then a seeded draw."
_PERMISSIONS = {codes.QUEUE_RUN: "queue", codes.START_RUN: "start", codes.READ: "read"}


def why(moment: Moment, agent: int, reason: int) -> list[str]:
    """Sentences. A hold by someone who was held in turn is followed to its root."""
    sentences, seen = [], set()
    while True:
        seen.add(agent)
        text, blocker = _cause(moment, agent, reason)
        sentences.append(text)
        if blocker == NONE or blocker in seen:
            return sentences
        agent, reason = blocker, int(moment.reasons[blocker])
        wish = int(moment.proposed[agent])
        wanted = f"to go to {moment.name(wish)}" if wish >= 0 else ACTION_NAMES[wish]
        sentences.append(f"{agent_name(agent)} wanted {wanted}, and stayed ({codes.REASONS[reason]}).")


def _cause(moment: Moment, agent: int, reason: int) -> tuple[str, int]:
    if reason == codes.CAPACITY:
        return _capacity(moment, agent)
    causes = {
        codes.DOOR: _door,
        codes.SWAP: _swap,
        codes.EDGE: _edge,
        codes.RBAC: _role,
        codes.DUPLICATE: _duplicate,
        codes.STALLED: _stalled,
        codes.UNAVAILABLE: _unavailable,
        codes.RECOVERED: _recovered,
    }
    return causes[reason](moment, agent), NONE


def _capacity(moment: Moment, agent: int) -> tuple[str, int]:
    node = moment.proposed[agent] if moment.reasons[agent] == codes.CAPACITY else moment.after[agent]
    there, was_there = moment.after == node, moment.before == node
    stayed, entered = np.flatnonzero(there & was_there), np.flatnonzero(there & ~was_there)
    if moment.reasons[agent] == codes.CAPACITY and there.sum() < moment.palace.floor.capacity[node]:
        if (was_there & (moment.after == moment.before[agent])).any():
            return f"Room came free, but {_swap(moment, agent)}", NONE
        return f"{moment.name(node)} would have been full, before the baseline controller made room.", NONE
    parts = [
        f"{_names(group)} {verb}" for group, verb in ((stayed, "stayed"), (entered, "entered")) if len(group)
    ]
    text = f"{moment.name(node)} holds {moment.palace.floor.capacity[node]}: {', and '.join(parts)}."
    held = stayed[moment.reasons[stayed] != codes.CLEAR]
    is_outranked = len(entered) and moment.reasons[agent] == codes.CAPACITY
    return f"{text} {_RANK}" if is_outranked else text, int(held[0]) if len(held) else NONE


def _swap(moment: Moment, agent: int) -> str:
    here, there = moment.before[agent], moment.proposed[agent]
    oncoming = np.flatnonzero((moment.before == there) & (moment.after == here))
    if len(oncoming):
        text = f"{_names(oncoming)} came the other way, from {moment.name(there)} to {moment.name(here)}."
        return f"{text} {_RANK}" if moment.reasons[agent] == codes.SWAP else text
    facing = np.flatnonzero((moment.before == there) & (moment.proposed == here))
    return (
        f"{_names(facing) or 'Another agent'} wanted the same edge the other way, "
        f"from {moment.name(there)} to {moment.name(here)}. Agents cannot pass on an edge."
    )


def _edge(moment: Moment, agent: int) -> str:
    here, there = int(moment.before[agent]), int(moment.proposed[agent])
    if there < 0:
        return f"The port that it chose has no edge at {moment.name(here)}."
    way = f"from {moment.name(here)} to {moment.name(there)}"
    for shutter, pairs in enumerate(moment.record.manifest["shutters"]):
        since = moment.outages.since(codes.EDGES_CLOSED, shutter, moment.step)
        if since is not None and [here, there] in pairs:
            return f"A fault has kept the edge {way} closed since step {since}."
    is_one_way = moment.palace.edge(there, here) != NONE
    return f"No edge leads {way}{'; the one between them is one-way' if is_one_way else ''}."


def _door(moment: Moment, agent: int) -> str:
    here, there = int(moment.before[agent]), int(moment.proposed[agent])
    door = f"The door from {moment.name(here)} to {moment.name(there)}"
    for token in moment.palace.doors.get(moment.palace.edge(here, there), ()):
        if problem := _token_problem(moment, agent, token):
            return f"{door} needs the token {token}, {problem}."
    return f"{door} needs a valid token."


def _token_problem(moment: Moment, agent: int, token: str) -> str | None:
    name, role = _role_of(moment, agent)
    grant = next((grant for grant in role["tokens"] if grant["type"] == token), None)
    revoked = moment.outages.since(codes.TOKENS_REVOKED, agent, moment.step)
    if grant is None:
        return f"which the role {name} does not hold"
    if revoked is not None:
        return f"which a fault revoked at step {revoked}"
    if moment.step < grant["start"]:
        return f"which is valid only from step {grant['start']}"
    if moment.step >= grant.get("end", moment.step + 1):
        return f"which expired at step {grant['end']}"
    if "uses" in grant:
        edges = (moment.palace.edge(*move) for move in pairwise(moment.places_of(agent)))
        if sum(token in moment.palace.doors.get(edge, ()) for edge in edges) >= grant["uses"]:
            return f"whose uses ({grant['uses']}) are spent"
    return None


def _role(moment: Moment, agent: int) -> str:
    (name, role), wish, here = _role_of(moment, agent), int(moment.proposed[agent]), int(moment.before[agent])
    permission = "move" if wish >= 0 else _PERMISSIONS.get(wish, "act")
    if permission not in role["actions"]:
        return f"The role {name} may not {permission}."
    if wish >= 0:
        zone = moment.palace.zones[moment.record.start["zones"][wish]]
        return f"The role {name} may not enter the zone {zone}, where {moment.name(wish)} lies."
    if wish != codes.READ and here not in moment.palace.devices:
        return f"{moment.name(here)} has no device."
    return f"It carries no job that calls for {ACTION_NAMES[wish]} at {moment.name(here)}."


def _duplicate(moment: Moment, agent: int) -> str:
    here = moment.before[agent]
    if moment.proposed[agent] == codes.QUEUE_RUN:
        return "It carries no job to queue."
    rivals = np.flatnonzero((moment.before == here) & (moment.executed == codes.START_RUN))
    if len(rivals):
        return f"{_names(rivals)} started the device at {moment.name(here)} in the same step."
    return f"The device at {moment.name(here)} is running, or has nothing queued."


def _stalled(moment: Moment, agent: int) -> str:
    crashed = moment.outages.since(codes.AGENT_CRASHED, agent, moment.step)
    state = "is stalled by a fault" if crashed is None else f"crashed at step {crashed}"
    return f"{agent_name(agent)} {state}. This is no intervention of the shield."


def _unavailable(moment: Moment, agent: int) -> str:
    here = int(moment.before[agent])
    zone = int(moment.record.start["zones"][here])
    if (since := moment.outages.since(codes.ZONE_FROZEN, zone, moment.step)) is not None:
        return f"A fault has kept the zone {moment.palace.zones[zone]} from taking work since step {since}."
    return f"A fault has taken the device at {moment.name(here)} down."


def _recovered(moment: Moment, agent: int) -> str:
    patience = moment.record.scenario["shield"]["patience"]
    return (
        f"The shield's baseline controller decided for {agent_name(agent)}. It takes over agents "
        f"that have been held for {patience} steps, and moves aside those in their way."
    )


def _role_of(moment: Moment, agent: int) -> tuple[str, dict[str, Any]]:
    name = moment.record.manifest["roles"][moment.record.start["roles"][agent]]
    return name, moment.record.scenario["policy"]["roles"][name]


def _names(agents: Iterable[Any]) -> str:
    return ", ".join(agent_name(int(agent)) for agent in agents)
