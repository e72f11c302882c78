"""A generated storey of a building: corridors, and rooms of many sizes that open onto them."""

from typing import Literal

import numpy as np
from pydantic import Field

from palace_gym.compiled import Words
from palace_gym.files.limits import MAX_GRID_SIDE
from palace_gym.scenario.generators.grids import FLOOR, Grid

_LEAST_ROOM = 2


class Building(Grid):
    """A corridor runs round the outside, and more are cut across until each block is two rooms deep."""

    kind: Literal["building"] = "building"
    room: int = Field(6, ge=_LEAST_ROOM + 1, le=MAX_GRID_SIDE)  # the usual side
    corridor: int = Field(2, ge=1, le=MAX_GRID_SIDE)  # its width

    def carve(self, letters: Words, rng: np.random.Generator) -> None:
        rim = min(self.corridor, (min(letters.shape) - _LEAST_ROOM - 2) // 2)
        letters[:rim] = letters[-rim:] = letters[:, :rim] = letters[:, -rim:] = FLOOR
        blocks = [letters[rim:-rim, rim:-rim]]
        while blocks:
            block = blocks.pop()
            block = block if len(block) >= block.shape[1] else block.T  # views, so that cuts reach `letters`
            least = self.room + 2
            if len(block) < 2 * least + self.corridor:
                self._carve_rooms(block, rng)
                continue
            cut = rng.integers(least, len(block) - least - self.corridor + 1)
            block[cut : cut + self.corridor] = FLOOR
            blocks += [block[:cut], block[cut + self.corridor :]]

    def _carve_rooms(self, block: Words, rng: np.random.Generator) -> None:
        """A block includes its outer walls, and has a corridor along each side."""
        middle = block.shape[1] // 2
        is_deep = middle > max(_LEAST_ROOM, self.room // 2)
        for side in [block[:, : middle + 1], block[:, middle:][:, ::-1]] if is_deep else [block]:
            start = 1
            last = len(side) - 1
            while start < last:
                end = start + int(rng.integers(max(_LEAST_ROOM, self.room // 2), self.room + 1))
                end = last if last - end <= _LEAST_ROOM else end
                side[start:end, 1:-1] = FLOOR
                side[rng.integers(start, end), 0] = FLOOR
                start = end + 1
