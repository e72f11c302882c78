"""Which seeds a study runs: `10`, `100..109` or `auto`."""

import re
from typing import Any

AUTO = "auto"
MOST_SEEDS = 200_000

Looks = tuple[int, ...]  # the counts of seeds at which `auto` judges

_FIRST_LOOKS = (6, 9, 12, 16, 22, 30, 45, 70)
_SEEDS = re.compile(r"(?:([0-9]{1,18}) *\.\. *)?([0-9]{1,18})")


def parse_seeds(given: Any) -> range | str:
    """A range of seeds, or AUTO. It raises ValueError, to which the schema adds the place."""
    if isinstance(given, str) and given.strip().lower() == AUTO:
        return AUTO
    if isinstance(given, range) and given.step == 1 and 0 <= given.start < given.stop < 10**18:
        seeds = given
    elif found := _SEEDS.fullmatch(str(given).strip().removesuffix(".0")):
        seeds = range(int(found[1]), int(found[2]) + 1) if found[1] else range(int(found[2]))
    else:
        seeds = range(0)
    if not 1 <= len(seeds) <= MOST_SEEDS:
        raise ValueError(
            f"it is {given!r:.60}. Give a count from 1 to {MOST_SEEDS:,}, a range as in 100..109, or auto."
        )
    return seeds


def looks_up_to(most: int) -> Looks:
    """Close together at first, where most comparisons are settled."""
    looks = list(_FIRST_LOOKS)
    while looks[-1] < most:
        looks.append(looks[-1] * 3 // 2)
    return (*(look for look in looks if look < most), most)


def next_look(seeds: int, looks: Looks) -> int:
    """After the last there is none, and the count stays."""
    return next((look for look in looks if look > seeds), seeds)
