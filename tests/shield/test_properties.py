"""The shield under arbitrary proposals, judged by rules restated here from the scenario as written."""

import copy
from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from palace_gym.record import codes
from palace_gym.simulation.engine import Engine
from tests.floors import scenarios, wild_proposal

STEPS = 25
seeds = st.integers(0, 2**32)


class Judge:
    def __init__(self, scenario):
        self.nodes, self.doors = scenario.palace.drawing.nodes, {}
        index = scenario.palace.index
        for edge in scenario.palace.drawing.edges:
            self.doors[index[edge.source], index[edge.target]] = edge.door
            if not edge.one_way:
                self.doors[index[edge.target], index[edge.source]] = None
        self.roles = [list(scenario.policy.roles.values())[role] for role in scenario.team.role_of]
        self.used = Counter()

    def tokens_for(self, start, end):
        return {self.doors[start, end], self.nodes[end].requires} - {None}

    def may_move(self, agent, start, end, step):
        role = self.roles[agent]
        valid = {
            grant.type
            for grant in role.tokens
            if grant.start <= step < grant.end and self.used[agent, grant.type] != grant.uses
        }
        in_zone = role.zones is None or self.nodes[end].zone in role.zones
        return (
            (start, end) in self.doors
            and "move" in role.actions
            and in_zone
            and self.tokens_for(start, end) <= valid
        )

    def is_safe(self, before, after, step):
        moves = {(agent, a, b) for agent, (a, b) in enumerate(zip(before, after, strict=True)) if a != b}
        crossed = {move[1:] for move in moves}
        return (
            all(self.may_move(*move, step) for move in moves)
            and all(count <= self.nodes[node].capacity for node, count in Counter(after).items())
            and not any((b, a) in crossed for a, b in crossed)
        )

    def spend(self, before, after):
        for agent, (a, b) in enumerate(zip(before, after, strict=True)):
            self.used.update((agent, token) for token in (self.tokens_for(a, b) if a != b else ()))


def wild_steps(scenario, seed):
    """Yields the judge, the step, the places before, the places proposed and the places after."""
    engine, judge, rng = Engine(scenario, seed), Judge(scenario), np.random.default_rng(seed)
    for step in range(STEPS):
        before = engine.state.agents["node"].tolist()
        decisions, claims = wild_proposal(engine, rng)
        engine.step(decisions, claims)
        after = engine.state.agents["node"].tolist()
        yield judge, step, before, np.where(decisions >= 0, decisions, before).tolist(), after
        judge.spend(before, after)


@settings(max_examples=120)
@given(scenarios() | scenarios("recover"), seeds)
def test_whatever_is_proposed_what_happens_is_safe(scenario, seed):
    for judge, step, before, _, after in wild_steps(scenario, seed):
        assert judge.is_safe(before, after, step)


@given(scenarios(), seeds)
def test_a_safe_proposal_is_unchanged(scenario, seed):
    for judge, step, before, proposed, after in wild_steps(scenario, seed):
        assert judge.is_safe(before, proposed, step) == (after == proposed)


@given(scenarios(), seeds)
def test_no_held_agent_could_be_released_alone(scenario, seed):
    for judge, step, before, proposed, after in wild_steps(scenario, seed):
        for agent, node in enumerate(proposed):
            if after[agent] != node:
                assert after[agent] == before[agent]
                assert not judge.is_safe(before, [*after[:agent], node, *after[agent + 1 :]], step)


@settings(max_examples=40)
@given(scenarios(), seeds)
def test_a_refused_action_or_claim_changes_nothing(scenario, seed):
    engine, rng = Engine(scenario, seed), np.random.default_rng(seed)
    for _ in range(STEPS):
        twin = copy.deepcopy(engine)
        engine.step(*wild_proposal(engine, rng))
        twin.step(engine.buffers.verdict.decisions, engine.buffers.verdict.claims)  # without what was refused
        assert not twin.buffers.verdict.reasons.any()
        for name in ("jobs", "tokens", "devices", "bodies", "on_edges", "on_nodes", "service"):
            assert np.array_equal(getattr(engine.state, name), getattr(twin.state, name)), name
        fields = ["node", "job", "carrying", "lacks"]
        assert np.array_equal(engine.state.agents[fields], twin.state.agents[fields])


@given(scenarios() | scenarios("monitor"), seeds)
def test_jobs_are_conserved(scenario, seed):
    engine, rng = Engine(scenario, seed), np.random.default_rng(seed)
    happened = Counter()
    for _ in range(2 * STEPS):
        state = engine.state
        happened.update((int(event["kind"]), int(state.jobs["id"][event["job"]])) for event in engine.events)
        stages = {key: count for key, count in happened.items() if key[0] <= codes.JOB_DONE}
        for (kind, job), count in stages.items():  # one that was given back is taken again
            assert count <= 1 + (happened[codes.JOB_RETURNED, job] if kind == codes.JOB_TAKEN else 0)
        live = state.jobs[
            np.isin(state.jobs["status"], (codes.WAITING, codes.CARRIED, codes.QUEUED, codes.RUNNING))
        ]
        done = [job for kind, job in stages if kind == codes.JOB_DONE]
        assert sorted([*live["id"], *done]) == list(range(state.clock["released"][0]))
        carried = np.flatnonzero(state.jobs["status"] == codes.CARRIED)
        assert sorted(state.agents["job"][state.agents["carrying"]]) == carried.tolist()
        engine.step(*wild_proposal(engine, rng))
