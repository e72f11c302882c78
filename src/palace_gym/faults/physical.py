"""Faults of the floor and the fleet: drawn from the seed before the run, and applied as they fall due."""

import math
from collections.abc import Sequence

import numpy as np

from palace_gym.chance import draw, uniform
from palace_gym.compiled import Ints, Table, inlined, inner
from palace_gym.faults.catalogue import Fault
from palace_gym.record import codes
from palace_gym.record.codes import NONE
from palace_gym.world.jobs.lifecycle import give_back
from palace_gym.world.jobs.offers import reconsider_zone
from palace_gym.world.overlay import add_wreck, set_in_force, survey
from palace_gym.world.rules import NEVER, TOKEN_BITS, Rules
from palace_gym.world.state import PHYSICAL_FAULT, State, note

STALL_CHANCE = 0.1  # for each agent and step, at intensity 1
STALL_STEPS = (2, 5)

_STALLS_CHANGE = -1  # a row that is no event
_ON_AND_OFF = {
    "DOOR-CLOSE": (codes.EDGES_CLOSED, codes.EDGES_OPENED),
    "ZONE-FREEZE": (codes.ZONE_FROZEN, codes.ZONE_THAWED),
    "DEVICE-FAIL": (codes.DEVICE_DOWN, codes.DEVICE_UP),
    "TOKEN-REVOKE": (codes.TOKENS_REVOKED, codes.TOKENS_RESTORED),
}


def victims_of(fault: Fault, number: int, key: int) -> Ints:
    """The targets that this seed's fault strikes. A higher intensity only adds to them."""
    order = np.random.default_rng([key, number]).permutation(fault.targets)
    return order[: math.ceil(fault.share * len(order) - 1e-9)]


def draw_physical_faults(faults: Sequence[Fault], key: int) -> Table:
    """Everything that the faults will do, by step. Its length is the same for every seed."""
    rows: list[tuple[int, int, int, int, float]] = []
    for number, fault in enumerate(faults):
        if fault.intensity == 0:
            continue
        start = fault.start
        end = fault.end
        victims = victims_of(fault, number, key).tolist()
        rows += [(start, codes.FAULT_BEGAN, number, end, 0), (end, codes.FAULT_ENDED, number, end, 0)]
        if fault.name == "AGENT-STALL":
            chance = STALL_CHANCE * fault.intensity
            rows += [(start, _STALLS_CHANGE, agent, start, chance) for agent in fault.targets]
            rows += [(end, _STALLS_CHANGE, agent, end, -chance) for agent in fault.targets]
        elif fault.name == "AGENT-CRASH":
            spread = 1 if fault.is_aimed or end == NEVER else end - start
            steps = np.random.default_rng([key, number, 1]).integers(start, start + spread, len(victims))
            crashes = zip(steps, victims, strict=True)
            rows += [(step, codes.AGENT_CRASHED, agent, NEVER, 0) for step, agent in crashes]
        elif fault.name in _ON_AND_OFF:
            on, off = _ON_AND_OFF[fault.name]
            rows += [(start, on, victim, end, 0) for victim in victims]
            rows += [(end, off, victim, end, 0) for victim in victims]
    return np.array(sorted(rows, key=lambda row: row[0]), PHYSICAL_FAULT)


@inner
def strike(rules: Rules, state: State) -> None:
    clock = state.clock[0]
    first = int(state.clock[0].physical_faults)
    while (
        clock.physical_faults < len(state.physical_faults)
        and state.physical_faults[clock.physical_faults].step <= clock.step
    ):
        _apply(rules, state, state.physical_faults[clock.physical_faults])
        clock.physical_faults += 1
    edges_changed = False
    for fault in state.physical_faults[first : clock.physical_faults]:
        edges_changed |= fault.kind == codes.EDGES_CLOSED or fault.kind == codes.EDGES_OPENED
        edges_changed |= fault.kind == codes.AGENT_CRASHED
    if edges_changed:
        survey(rules, state)
    for number in range(len(state.bodies) if clock.physical_faults > 0 else 0):
        body = state.bodies[number]
        may_stall = body.stall_chance > 1e-12 and body.down_until <= clock.step
        if may_stall and uniform(clock.faults_key, clock.step, number) < body.stall_chance:
            shortest, longest = STALL_STEPS
            body.down_until = (
                clock.step + shortest + draw(clock.faults_key, clock.step, number) % (longest - shortest + 1)
            )
            body.stalls += int(clock.released > clock.completed)


@inner
def count_strikes(rules: Rules, state: State) -> None:
    """Call it once the step's jobs are out. A fault has struck if there is work before it is over."""
    clock = state.clock[0]
    while clock.faults_judged < clock.physical_faults and clock.released > clock.completed:
        fault = state.physical_faults[clock.faults_judged]
        clock.faults_judged += 1
        is_void = fault.kind == codes.TOKENS_REVOKED and not _has_door_token(rules, state, fault.subject)
        if fault.until > clock.step and not is_void:
            state.struck[fault.kind] += 1


def physical_strikes(state: State) -> dict[str, int]:
    """The stalls, crashes, edge groups, zones, devices and token holders, by the faults' short names."""
    events = {name: on for name, (on, _) in _ON_AND_OFF.items()} | {"AGENT-CRASH": codes.AGENT_CRASHED}
    counts = {name: int(state.struck[event]) for name, event in events.items()}
    return counts | {"AGENT-STALL": int(state.bodies["stalls"].sum())}


@inlined
def _has_door_token(rules: Rules, state: State, agent: int) -> bool:
    lacks = rules.access.roles[state.agents[agent].role].lacks
    return bool(rules.floor.all_bars & TOKEN_BITS & ~lacks != 0)


@inner
def _apply(rules: Rules, state: State, fault: Table) -> None:
    kind = int(fault["kind"])
    subject = int(fault["subject"])
    agent = NONE
    if kind == _STALLS_CHANGE:
        state.bodies[subject].stall_chance += fault["chance"]
        return
    if kind == codes.AGENT_CRASHED:
        agent = subject
        state.bodies[subject].down_until = NEVER
        give_back(rules, state, agent, codes.CRASHED)
        add_wreck(rules, state)
    elif kind in (codes.TOKENS_REVOKED, codes.TOKENS_RESTORED):
        agent = subject
        state.bodies[agent].revoked += 1 if kind == codes.TOKENS_REVOKED else -1
    elif kind in (codes.EDGES_CLOSED, codes.EDGES_OPENED):
        set_in_force(state, subject + 1, kind == codes.EDGES_CLOSED)
    elif kind in (codes.ZONE_FROZEN, codes.ZONE_THAWED):
        state.frozen[subject] += 1 if kind == codes.ZONE_FROZEN else -1
        reconsider_zone(rules, state, subject)
    elif kind in (codes.DEVICE_DOWN, codes.DEVICE_UP):
        state.devices[subject].down += 1 if kind == codes.DEVICE_DOWN else -1
    note(state, kind, agent, NONE, NONE, subject)
