"""Which jobs a team could ever do. One that nobody could is refused at load, with the reason."""

import numpy as np

from palace_gym.compiled import Flags, Ints
from palace_gym.errors import InputError
from palace_gym.palace.floor import reachable
from palace_gym.record import codes
from palace_gym.record.codes import NONE
from palace_gym.scenario.team import Team
from palace_gym.world.jobs.releases import NEEDS
from palace_gym.world.rules import MAY_START, PERMISSIONS

_NO_WAY = "Check the walls, one-way edges, doors and the roles' zones on the way, or use another place."


def capable_roles(team: Team, kind: int, role: int, place: str, owner: int = NONE) -> list[int]:
    """The roles that may take a job. Agents with lifelong goals of their own take no other."""
    roles = [int(team.role_of[owner])] if owner != NONE else team.present
    roles = [each for each in roles if role in (NONE, each)]
    if not roles:
        raise InputError(f"{place}: no agent has the role '{team.role_names[role]}'. Add it to agents.roles.")
    roles = [each for each in roles if team.roles[each].permissions & NEEDS[kind] == NEEDS[kind]]
    if not roles:
        needs = " and ".join(name for bit, name in enumerate(PERMISSIONS) if NEEDS[kind] >> bit & 1)
        raise InputError(
            f"{place}: no agent's role may {needs}. Permit it in the policy, or add such a role."
        )
    roles = [each for each in roles if team.roles[each].stream == NONE]
    if not roles:
        raise InputError(
            f"{place}: whoever could do this always has a lifelong visit to make. "
            "Give the visits a `rate`, or a `role` of their own."
        )
    return roles


def usable_devices(team: Team, named: Ints | None, place: str) -> Ints:
    """The named devices, or all that some agent can reach and start."""
    devices = np.array(list(team.palace.devices), np.int32)
    if not len(devices):
        raise InputError(
            f"{place}: a run needs a device, and the palace has none. Give a node `device: {{duration: 5}}`."
        )
    starters = [role for role in team.present if team.roles[role].permissions & MAY_START]
    starters = [role for role in starters if team.roles[role].stream == NONE]
    if not starters:
        raise InputError(
            f"{place}: no free agent's role may start a run. Add one that may to agents.roles "
            "(in the default policy, an analyst)."
        )
    startable = np.asarray(team.reach[starters].any(axis=0))
    if named is not None:
        refuse_any(
            team,
            named[~np.isin(named, devices)],
            place,
            "'{}' has no device. Give it one, or use another node.",
        )
    chosen = devices if named is None else named
    if named is not None or not startable[chosen].any():
        refuse_any(
            team, chosen[~startable[chosen]], place, f"nobody who may start a run can reach '{{}}'. {_NO_WAY}"
        )
    return np.asarray(chosen[startable[chosen]])


def anywhere(team: Team, roles: list[int]) -> Ints:
    """The default places: wherever one of these roles can come and go, but not in a corridor."""
    fits = np.any([team.home(role) for role in roles], axis=0)
    fits[list(team.palace.corridors)] = False
    return np.flatnonzero(fits).astype(np.int32)


def check_reached(team: Team, roles: list[int], nodes: Ints, place: str) -> None:
    unreached = nodes[~team.reach[roles][:, nodes].any(axis=0)]
    refuse_any(
        team, unreached, place, f"'{{}}' is unreachable for every agent that could do the job. {_NO_WAY}"
    )


def check_trip(team: Team, roles: list[int], at: int, to: int, place: str) -> None:
    for role in roles:
        if team.reach[role, at] and (
            team.regions[role][at] == team.regions[role][to] or _leads(team, role, at)[to]
        ):
            return
    start, end = team.palace.describe(at), team.palace.describe(to)
    raise InputError(
        f"{place}: '{end}' is unreachable from '{start}' for every agent that could go. {_NO_WAY}"
    )


def workable_trips(team: Team, roles: list[int], kind: int, at: Ints, to: Ints) -> tuple[Flags, Flags]:
    """Which origins have some destination, and which destinations some origin."""
    has_destination = np.zeros(len(at), np.bool_)
    has_origin = np.zeros(len(to), np.bool_)
    for role in roles:
        graph = team.graphs[role]
        region = team.regions[role]
        is_reached = team.reach[role, at]
        leads_there = is_reached & reachable(graph.T, to)[at]
        if kind == codes.DELIVER:  # a delivery goes somewhere else
            nearby = np.bincount(region[np.unique(to)], minlength=region.max() + 1)
            for i in np.flatnonzero(leads_there & np.isin(at, to) & (nearby[region[at]] < 2)):
                leads_there[i] = _leads(team, role, at[i])[to[to != at[i]]].any()
        has_destination |= leads_there
        has_origin |= reachable(graph, at[is_reached])[to]
    return has_destination, has_origin


def refuse_any(team: Team, nodes: Ints, place: str, problem: str) -> None:
    if len(nodes):
        raise InputError(f"{place}: {problem.format(team.palace.describe(int(nodes[0])))}")


def _leads(team: Team, role: int, start: int) -> Flags:
    return reachable(team.graphs[role], np.array([start]))
