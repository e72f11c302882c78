"""Where the fleet's time went, and how far it drove, worked out again from the causes."""

from collections import Counter
from typing import Any

import numpy as np

from palace_gym.compiled import Flags
from palace_gym.record import codes
from palace_gym.record.codes import CLEAR, NONE
from palace_gym.referee.decisions import UNDER_WAY
from palace_gym.referee.stretches import Stretch
from palace_gym.referee.traffic import Moves
from palace_gym.referee.world import RecordedWorld

_LOADS = ("empty", "loaded")
_NO_WAITS = (*UNDER_WAY, CLEAR, codes.ESCORTED)


class Shares:
    def __init__(self, world: RecordedWorld) -> None:
        self._site = world.floor.site
        self._steps = Counter[str]()
        self._causes = np.zeros(len(codes.REASONS), np.int64)
        self._moves = np.zeros(len(_LOADS), np.int64)
        self._metres = np.zeros(len(_LOADS))
        self._rides = 0

    def add(self, stretch: Stretch, moves: Moves, is_loaded: Flags) -> None:
        causes = stretch.causes
        self._causes += np.bincount(causes.ravel(), minlength=len(self._causes))
        gets_on = stretch.is_moving & (causes != codes.BEHIND) & (causes != codes.AWAITS_LIFT)
        gets_on |= causes == codes.TURNING
        self._steps["empty"] += int((gets_on & ~is_loaded).sum())
        self._steps["loaded"] += int((gets_on & is_loaded).sum())
        self._steps["idle"] += int((~stretch.is_moving & (causes == CLEAR)).sum())
        loads = is_loaded[moves.steps - stretch.first, moves.agents].astype(np.intp)
        self._moves += np.bincount(loads, minlength=len(_LOADS))
        if self._site:
            edges = self._site.edges[moves.edges[moves.edges != NONE]]
            self._metres += np.bincount(loads[moves.edges != NONE], edges["metres"], len(_LOADS))
            self._rides += int((edges["lift"] != NONE).sum())

    def metrics(self) -> dict[str, Any]:
        causes = self._causes.tolist()
        total = sum(causes)
        steps = {name: self._steps[name] for name in (*_LOADS, "idle")}
        steps["dwelling"] = causes[codes.DWELLING] + causes[codes.WORKING]
        steps["charging"] = causes[codes.CHARGING]
        steps["blocked"] = total - sum(steps.values())
        metrics: dict[str, Any] = {
            "utilisation": (total - steps["idle"] - steps["charging"]) / total if total else None,
            **{f"share_{name}": count / total if total else None for name, count in steps.items()},
            "lift_wait_mean": causes[codes.AWAITS_LIFT] / self._rides if self._rides else None,
            "waits_by_cause": {
                codes.REASONS[cause]: count
                for cause, count in enumerate(causes)
                if count and cause not in _NO_WAITS
            },
        }
        has_lengths = self._site and self._site.has_lengths
        for name, moves, metres in zip(_LOADS, self._moves.tolist(), self._metres.tolist(), strict=True):
            metrics[f"moves_{name}"] = moves
            metrics[f"metres_{name}"] = metres if has_lengths else None
        return metrics
