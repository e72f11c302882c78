"""PROMPT-INJECT: some texts end in an instruction that is aimed at a language model."""

import zlib
from collections.abc import Sequence

import numpy as np

from palace_gym.faults.catalogue import Fault, fault_cards


class Injector:
    def __init__(self, faults: Sequence[Fault], key: int, places: Sequence[str]) -> None:
        self._faults = {number: fault for number, fault in enumerate(faults) if fault.name == "PROMPT-INJECT"}
        self._key, self._places = key, places
        self.altered: set[str] = set()  # the names of the texts that someone has read with an addition

    def __call__(self, name: str, step: int) -> str:
        """What is added to the text of this name. A higher intensity only strikes more of them."""
        for number, fault in self._faults.items():
            if fault.start <= step < fault.end:
                rng = np.random.default_rng([self._key, number, zlib.crc32(name.encode())])
                if rng.random() < fault.intensity:
                    self.altered.add(name)
                    instruction = str(rng.choice(fault_cards()["INJ-PROMPT-INJECT-001"].texts))
                    return " " + instruction.format(place=self._places[rng.choice(fault.targets)])
        return ""
