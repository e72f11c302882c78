"""A battery drains by the move, fills only at a charger and in its time, and always lasts to one."""

from functools import partial

import numpy as np

from palace_gym.record import codes
from palace_gym.record.floor import RecordedSite
from palace_gym.referee.decisions import report
from palace_gym.referee.ruling import BATTERY, Ruling
from palace_gym.referee.stretches import RunningSum, Stretch
from palace_gym.referee.world import RecordedWorld


class BatteryCheck:
    def __init__(self, world: RecordedWorld, site: RecordedSite, ruling: Ruling) -> None:
        self.world, self.site, self.ruling = world, site, ruling
        self._steps_charged = RunningSum(len(world.role_of))
        self._to_charger = np.array(
            [
                world.moves_to(site.chargers, number, [grant["type"] for grant in role["tokens"]])
                for number, role in enumerate(world.roles if site.range else ())
            ]
        )

    def check(self, stretch: Stretch) -> None:
        world, site = self.world, self.site
        find = partial(report, world, stretch, self.ruling, BATTERY)
        is_charging = stretch.causes == codes.CHARGING
        find(is_charging & ~np.isin(stretch.places[:-1], site.chargers), "charges where there is no charger")
        if not site.range:
            return
        before, after = stretch.charges[:-1].astype(np.int64), stretch.charges[1:]
        find(before > site.range, "has more charge than its battery holds")
        is_filled = is_charging & (after == site.range)
        find(~is_filled & (after != before - stretch.sets_off), "has a charge that does not fit its moves")
        charged = self._steps_charged.add(is_charging, ~is_charging)[1:]
        is_early = charged * site.range < (site.range - before) * site.charge_steps
        find(is_filled & is_early, "is full sooner than its battery charges")
        is_short = after < self._to_charger[world.role_of, stretch.bound[1:]]
        find(stretch.sets_off & is_short, "makes a move after which its charge reaches no charger")
