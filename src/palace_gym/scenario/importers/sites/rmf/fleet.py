"""Open-RMF fleet configs. Only the keys named here are read, and so never the fleet manager's password."""

import math

from palace_gym.errors import unknown
from palace_gym.scenario.importers.sites.entries import Entry
from palace_gym.scenario.importers.sites.site import CHARGER, Battery, Fleet, Site

_GRAVITY = 9.81


def chargers_of(config: Entry) -> dict[str, Entry]:
    """The places that the robots charge at, each with where the file names it."""
    chargers = {}
    for robot in config["rmf_fleet"].get("robots").as_dict().values():
        older = robot.get("rmf_config").get("charger").get("waypoint")
        charger = older if older.is_given else robot.get("charger")
        if charger.is_given:
            chargers[charger.text()] = charger
    return chargers


def add_fleet(site: Site, config: Entry) -> None:
    fleet = config["rmf_fleet"]
    for name, entry in chargers_of(config).items():
        if site.grid:
            site.leave_out("A charger that the map does not show", [name])
        elif name not in site.places:
            error = unknown("place", name, site.places)
            raise entry.error(f"{error} If the fleet drives on another graph, choose that with --graph.")
        elif CHARGER not in site.places[name].tags:
            site.places[name].tags.append(CHARGER)
    limits = fleet["limits"]
    footprint = fleet.get("profile").get("footprint").number(0, least=0)
    vicinity = fleet.get("profile").get("vicinity").number(0, least=0)
    site.fleet = Fleet(
        size=len(fleet.get("robots").as_dict()) or None,
        speed=limits["linear"][0].positive(),
        turn=math.pi / 2 / limits["angular"][0].positive() if limits.get("angular").is_given else None,
        # No robot's footprint may be in another's vicinity.
        spacing=footprint + max(footprint, vicinity) or None,
        battery=_battery(fleet),
    )
    site.left_out.append("Of the fleet: acceleration, reversing, tools, task settings and the fleet manager.")


def _battery(fleet: Entry) -> Battery | None:
    battery = fleet.get("battery_system")
    if not battery.is_given or not fleet.get("account_for_battery_drain").flag(True):
        return None
    target = fleet.get("recharge_soc").number(1)
    threshold = fleet.get("recharge_threshold").number(0.2, least=0)
    if not threshold < target <= 1:
        raise fleet.error(
            "`recharge_threshold` and `recharge_soc` are fractions up to 1, and the first is the lower. "
            "Write them as 0.1 and 1.0."
        )
    body = fleet["mechanical_system"]
    ampere_hours = battery["capacity"].positive() * target  # what counts as full
    return Battery(
        watt_hours=battery["voltage"].positive() * ampere_hours,
        idle_watts=fleet.get("ambient_system").get("power").number(0, least=0),
        newtons=body["friction_coefficient"].positive() * body["mass"].positive() * _GRAVITY,
        charge=ampere_hours / battery["charging_current"].positive() * 3600,
        threshold=threshold / target,
    )
