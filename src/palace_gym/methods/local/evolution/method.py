"""The method itself. `palace evolve` breeds its genomes."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from palace_gym.errors import InputError
from palace_gym.methods.contract import Intents, LocalMethod, Setting
from palace_gym.methods.local.evolution.choices import PAST, Population, decide
from palace_gym.methods.local.evolution.experience import Sharing, new_experience
from palace_gym.methods.local.evolution.genome import genes_of, read_genome, zone_weights
from palace_gym.methods.local.intentions import new_intentions, review
from palace_gym.record.codes import NONE
from palace_gym.world.local_view import LocalView


@dataclass
class EvolvingGroups(LocalMethod):
    """`genome` is a file, its keys, or a list of those that the groups take in turn.

    An agent weighs the `max_candidates` most urgent jobs that it has been told of, and those in sight.
    """

    genome: Any = None
    use_zones: bool = True
    groups: Annotated[int, Field(ge=1, le=64)] = 4
    share_every: Annotated[int, Field(ge=1)] = 20
    max_candidates: Annotated[int, Field(ge=1, le=10_000)] = 32
    ablate: Literal["sharing"] | None = None

    def __post_init__(self) -> None:
        given = self.genome if isinstance(self.genome, list | tuple) else [self.genome]
        self.genomes = [read_genome(genome) for genome in given]
        if not 1 <= len(given) <= self.groups:
            raise InputError(
                f"method.genome: {len(given)} genomes for {self.groups} groups. Give 1 to {self.groups}."
            )

    def reset(self, setting: Setting) -> None:
        count, zones, options = setting.agents, setting.palace.zones, setting.rules.floor.ports + 1
        genomes = [self.genomes[group % len(self.genomes)] for group in range(min(self.groups, count))]
        weights = np.zeros((len(genomes), len(zones)))
        if self.use_zones:
            weights[:] = [zone_weights(genome, zones) for genome in genomes]
        past, moves = np.zeros(count, PAST), np.zeros((count, options), np.int32)
        past[:] = NONE
        self._population = Population(
            genes_of(genomes), weights, new_intentions(count), past, moves, np.zeros(options)
        )
        self.experience = new_experience(count, len(zones))
        self._sharing = Sharing(setting.bus, self.experience, len(genomes), self.share_every)
        self._key, self._most_sent = setting.new_key(), 0

    def propose(self, view: LocalView) -> Intents:
        population, sent = self._population, self._sharing.sent
        self._sharing.exchange(view.step, is_silent=self.ablate == "sharing")
        self._most_sent = max(self._most_sent, self._sharing.sent - sent)
        review(view, population.intentions)
        decide(
            view.floor,
            view.distances,
            view.board,
            view.agents,
            population,
            self.experience,
            self.max_candidates,
            self._key,
        )
        return Intents(population.intentions["row"], moves=population.moves)

    def metrics(self) -> dict[str, Any]:
        channels = self.setting.agents * (len(self._population.genes) + 1)  # to its speaker, and from each
        return {
            "summaries_sent": self._sharing.sent,
            "summaries_received": self._sharing.received,
            "summaries_per_channel_max": self._most_sent / channels,
        }
