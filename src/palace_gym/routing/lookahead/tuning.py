"""The router's settings, which follow the crowding and the effort."""

from dataclasses import dataclass

from palace_gym.search.trails import TrailWeights


@dataclass(frozen=True)
class Tuning:
    trails: TrailWeights
    steps: int
    is_long: bool = False
    passes: float = 5
    refresh: int = 50
    ageing: float = 0.06
    noise: float = 2
    power: float = 1
    along: float = 0.1
    temperature: float = 0.2
    slack: float = 0
    visits: int = 10
    depth: int = 12
    displacements: int = 24
    skips: float = 0.2
    size: int = 6
    toll: float = 2
    stress: float = 0.5
    turn: float = 1
    patience: int = 10**9
    urge: float = 4


def tuning_for(crowding: float, turns: bool, effort: float) -> Tuning:
    return Tuning(TrailWeights(), 4 if turns else 3, passes=5 * effort)
