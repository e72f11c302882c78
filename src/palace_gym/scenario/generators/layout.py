"""What every kind of generated floor has."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, field_validator

from palace_gym.chance import keys_of
from palace_gym.files.schema import Schema
from palace_gym.palace.parts import Drawing

EPISODE = "episode"


class Layout(Schema):
    """With a number as its `seed`, every run shares the floor. With `episode`, each run's seed draws one."""

    seed: Annotated[int, Field(ge=0)] | Literal["episode"] = 0

    @field_validator("seed", mode="before")
    @classmethod
    def _is_a_seed(cls, seed: Any) -> Any:
        if seed != EPISODE and not str(seed).isdecimal():
            raise ValueError(f"{seed!r} is no seed. Give a whole number from 0, or `episode`.")
        return seed

    @property
    def is_per_episode(self) -> bool:
        return self.seed == EPISODE

    @property
    def most_nodes(self) -> int:
        """Under any seed."""
        raise NotImplementedError

    @property
    def most_ports(self) -> int:
        """Under any seed."""
        raise NotImplementedError

    def drawing(self) -> Drawing:
        """Until an episode gives its seed, the floor of seed 0 stands for all."""
        seed = self.seed if isinstance(self.seed, int) else 0
        return self.draw(np.random.default_rng(keys_of(seed).layout))

    def draw(self, rng: np.random.Generator) -> Drawing:
        raise NotImplementedError
