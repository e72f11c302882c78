"""Why an agent waited, was overruled or broke a rule, in the user's terms."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np

from palace_gym.compiled import Ints
from palace_gym.record import codes
from palace_gym.record.codes import ACTION_NAMES, CLEAR, NONE, agent_name
from palace_gym.report.explain.moment import Moment
from palace_gym.report.explain.phrases import CAUSES

_RANK = "Rank goes by job priority, then the longer hold, then a seeded draw."
_PERMISSIONS = {codes.QUEUE_RUN: "queue", codes.START_RUN: "start", codes.READ: "read"}


def why(moment: Moment, agent: int) -> list[str]:
    """Sentences. Whoever was in the way and waited too is followed to the root."""
    sentences = _own_part(moment, agent)
    seen = {agent, NONE}
    while moment.reasons[agent] != codes.SWAP and moment.blockers[agent] not in seen:
        agent = int(moment.blockers[agent])
        seen.add(agent)
        wish = int(moment.proposed[agent])
        reason = int(moment.reasons[agent])
        if reason not in (CLEAR, codes.BUSY, codes.RECOVERED) and wish != codes.WAIT:
            wanted = f"to go to {moment.name(wish)}" if wish >= 0 else ACTION_NAMES[wish]
            sentences.append(f"{agent_name(agent)} wanted {wanted}, and stayed ({codes.REASONS[reason]}).")
        if moment.outages.is_on(codes.AGENT_CRASHED, agent, moment.step):
            return [*sentences, _stalled(moment, agent)]
        if reason != codes.RECOVERED:
            sentences += _own_part(moment, agent)
    return sentences


def _own_part(moment: Moment, agent: int) -> list[str]:
    """The recorded reason and cause. That it was busy, the cause tells better."""
    told = [int(code[agent]) for code in (moment.reasons, moment.causes)]
    told = [code for code in told if code not in (CLEAR, codes.BUSY, codes.WORKING)]
    return list(dict.fromkeys(sentence(moment, agent, code) for code in told))


def sentence(moment: Moment, agent: int, code: int) -> str:
    """For one reason, cause or broken invariant."""
    in_detail = {
        codes.CAPACITY: _capacity,
        codes.DOOR: _door,
        codes.SWAP: _swap,
        codes.EDGE: _edge,
        codes.RBAC: _role,
        codes.DUPLICATE: _duplicate,
        codes.BLOCK: _block,
        codes.STALLED: _stalled,
        codes.CRASHED: _stalled,
        codes.UNAVAILABLE: _unavailable,
        codes.RECOVERED: _recovered,
    }
    if code in in_detail:
        return in_detail[code](moment, agent)
    blocker = moment.blockers[agent]
    phrase = CAUSES[code].format(
        place=moment.name(moment.after[agent]), blocker="another" if blocker == NONE else agent_name(blocker)
    )
    return f"{agent_name(agent)} {phrase}."


def _wanted(moment: Moment, agent: int, nodes: Ints) -> int:
    """Where its blocker is. A held move may have been the baseline controller's, and not the proposed one."""
    blocker = moment.blockers[agent]
    return int(moment.proposed[agent] if blocker == NONE else nodes[blocker])


def _capacity(moment: Moment, agent: int) -> str:
    is_held = moment.reasons[agent] == codes.CAPACITY
    blocker = moment.blockers[agent]
    made_room = blocker != NONE and moment.reasons[blocker] == codes.RECOVERED and moment.proposed[agent] >= 0
    wanted = moment.proposed[agent] if made_room else _wanted(moment, agent, moment.after)
    node = wanted if is_held else moment.after[agent]
    there = moment.after == node
    was_there = moment.before == node
    stayed = np.flatnonzero(there & was_there)
    entered = np.flatnonzero(there & ~was_there)
    if is_held and there.sum() < moment.floor.capacity[node]:
        if (was_there & (moment.after == moment.before[agent])).any():
            return f"Room came free, but {_swap(moment, agent)}"
        return f"{moment.name(node)} would have been full, before the baseline controller made room."
    parts = [
        f"{_names(group)} {verb}" for group, verb in ((stayed, "stayed"), (entered, "entered")) if len(group)
    ]
    text = f"{moment.name(node)} holds {moment.floor.capacity[node]}: {', and '.join(parts)}."
    return f"{text} {_RANK}" if is_held and len(entered) else text


def _block(moment: Moment, agent: int) -> str:
    here = int(moment.before[agent])
    there = int(moment.proposed[agent])
    blocker = moment.blockers[agent]
    limits = [
        f"The block {block['id']} "
        + ("admits one direction at a time." if block["same_direction"] else f"holds {block['capacity']}.")
        for block in (moment.floor.site.blocks if moment.floor.site else ())
        if there in block["nodes"] and here not in block["nodes"]
    ]
    occupant = [] if blocker == NONE else [f"{agent_name(blocker)} is in it, or bound for it."]
    return " ".join([*(limits or ["The block ahead admits no more."]), *occupant])


def _swap(moment: Moment, agent: int) -> str:
    here = moment.before[agent]
    there = (
        _wanted(moment, agent, moment.before)
        if moment.reasons[agent] == codes.SWAP
        else moment.proposed[agent]
    )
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
    for group, pairs in enumerate(moment.record.manifest["edge_groups"]):
        since = moment.outages.since(codes.EDGES_CLOSED, group, moment.step)
        if since is not None and [here, there] in pairs:
            return f"A fault has kept the edge {way} closed since step {since}."
    is_one_way = moment.floor.edge(there, here) != NONE
    return f"No edge leads {way}{'; the one between them is one-way' if is_one_way else ''}."


def _door(moment: Moment, agent: int) -> str:
    here, there = int(moment.before[agent]), int(moment.proposed[agent])
    door = f"The door from {moment.name(here)} to {moment.name(there)}"
    for token in moment.floor.doors.get(moment.floor.edge(here, there), ()):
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
        edges = (moment.floor.edge(*move) for move in pairwise(moment.places_of(agent)))
        if sum(token in moment.floor.doors.get(edge, ()) for edge in edges) >= grant["uses"]:
            return f"whose uses ({grant['uses']}) are spent"
    return None


def _role(moment: Moment, agent: int) -> str:
    name, role = _role_of(moment, agent)
    wish = int(moment.proposed[agent])
    here = int(moment.before[agent])
    is_turn = wish in (codes.TURN_RIGHT, codes.TURN_LEFT)
    permission = "move" if wish >= 0 or is_turn else _PERMISSIONS.get(wish, "act")
    if permission not in role["actions"]:
        return f"The role {name} may not {permission}."
    if is_turn:
        return "Agents here do not turn, since the scenario has no `motion.turning`."
    if wish >= 0:
        zone = moment.floor.zones[moment.record.start["zones"][wish]]
        return f"The role {name} may not enter the zone {zone}, where {moment.name(wish)} lies."
    if wish != codes.READ and here not in moment.floor.devices:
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
        return f"A fault has kept the zone {moment.floor.zones[zone]} from taking work since step {since}."
    if moment.proposed[agent] != codes.START_RUN:
        return "It came while a fault kept the zone from taking work, and is yet to be unloaded."
    return f"A fault has taken the device at {moment.name(here)} down."


def _recovered(moment: Moment, agent: int) -> str:
    if moment.record.scenario["shield"]["mode"] != "recover":
        return f"{agent_name(agent)} {CAUSES[codes.RECOVERED]}, which takes agents to their chargers."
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
