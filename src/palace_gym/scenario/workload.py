"""The steps in which a scenario has work, as far as that can be told before a run.

Default windows of faults are shares of these steps. The estimate knows no method and no seed, so that
runs stay paired, and it assumes that nobody is ever in the way, so that it errs on the early side.
"""

from functools import cached_property

import numpy as np
from scipy.sparse.csgraph import dijkstra

from palace_gym.compiled import Floats, Ints
from palace_gym.errors import InputError
from palace_gym.files.limits import MAX_WAITING_JOBS
from palace_gym.record.codes import NONE
from palace_gym.scenario.team import Team
from palace_gym.world.rules import AT_RATE, NEVER, Demand

_SAMPLED_TRIPS = 16


class Workload:
    def __init__(self, demand: Demand, team: Team, steps: int) -> None:
        self._demand = demand
        self._team = team
        self._steps = steps

    def step_at(self, share: float) -> int:
        """The step by which this share of the steps with work has passed."""
        begins, ends = self._spells
        passed = np.cumsum(ends - begins)
        wanted = share * passed[-1]
        spell = min(int(np.searchsorted(passed, wanted, "right")), len(passed) - 1)
        return round(float(ends[spell] - (passed[spell] - wanted)))

    def check_pile_up(self, place: str) -> None:
        """Every waiting job takes memory. Refuses so many as would wait if each agent did a job a step."""
        streams = self._demand.streams
        spans = (np.minimum(streams["end"], self._steps) - streams["start"]).clip(min=0)
        released = np.minimum(
            streams["rate"] * spans, np.where(streams["count"] == NEVER, np.inf, streams["count"])
        )
        undone = max(0, released.sum() - self._team.count * self._steps)
        if (waiting := undone + streams["backlog"].sum()) > MAX_WAITING_JOBS:
            raise InputError(
                f"{place}: {waiting:,.0f} jobs or more would be waiting at once, which is over the limit of "
                f"{MAX_WAITING_JOBS:,}. Lower the rates or backlogs, or run fewer steps."
            )

    @cached_property
    def _spells(self) -> tuple[Floats, Floats]:
        """Where each unbroken spell of work begins and ends, in order."""
        spans = np.concatenate([self._listed_spans(), self._stream_spans()]).clip(max=self._steps)
        begins, ends = spans[np.argsort(spans[:, 0], kind="stable")].T
        ends = np.maximum.accumulate(ends)
        if not (ends > begins).any():
            return np.zeros(1), np.full(1, float(self._steps))
        is_first = np.append(True, begins[1:] > ends[:-1])
        return begins[is_first], ends[np.append(is_first[1:], True)]

    def _listed_spans(self) -> Floats:
        """Each job begins when it is released and an agent is free."""
        jobs = self._demand.listed
        agents = self._team.count
        if not len(jobs):
            return np.zeros((0, 2))
        moves = self._mean_moves(jobs["at"], jobs["to"])
        rounds_before = np.arange(len(jobs)) // agents * moves
        begins = np.maximum.accumulate(jobs["released"] - rounds_before) + rounds_before
        return np.stack([begins, begins + moves], axis=1)

    def _stream_spans(self) -> Floats:
        spans = []
        places = self._demand.places
        for stream in self._demand.streams:
            start, end = float(stream.start), float(stream.end)
            if stream.pace == AT_RATE and not stream.rate:
                continue
            if stream.count != NEVER:
                at = places[stream.at_first : stream.at_first + stream.at_size] if stream.at_size else places
                to = places[stream.to_first : stream.to_first + stream.to_size][::-1]
                moves = self._mean_moves(at, to if len(to) else np.full(1, NONE))
                releasing = stream.count / stream.rate if stream.pace == AT_RATE else 0
                end = min(end, start + max(releasing, moves * max(1, stream.count / self._team.count)))
            spans.append((start, end))
        return np.array(spans).reshape(-1, 2)

    def _mean_moves(self, origins: Ints, destinations: Ints) -> float:
        """Of a sample of jobs. One with no destination is reached from where an agent starts."""
        at, to, starts = map(_sample, (origins, destinations, self._team.draw_starts(0)))
        sources, targets = np.where(to == NONE, [starts, at], [at, to])
        graph = self._team.floor.graph()
        moves = np.array(
            [
                dijkstra(graph, indices=source, unweighted=True)[target]
                for source, target in zip(sources, targets, strict=True)
            ]
        )
        moves = moves[np.isfinite(moves)]
        return max(1.0, float(moves.mean())) if len(moves) else 1.0


def _sample(nodes: Ints) -> Ints:
    return nodes[np.arange(_SAMPLED_TRIPS) * len(nodes) // _SAMPLED_TRIPS]
