"""How an imported site's robots move and charge: what the files and flags say, and else our assumptions."""

import math
from typing import Any, NamedTuple

from palace_gym.errors import InputError
from palace_gym.scenario.importers.sites.site import CHARGER, Site, between

_SPEED = 1.0
_SPACING = 1.5
_TURN = 2.0
_MOST_STEPS_A_LANE = 200  # about; where lanes are longer, their room hardly matters
_ROUND_STEPS = (0.1, 0.2, 0.5, 1, 2, 3, 5, 10)


class Robots(NamedTuple):
    step_seconds: float | None
    speed: float | None  # None on a floor without lengths
    keys: dict[str, Any]  # of the scenario: `motion` and `battery`


def choose_robots(site: Site, speed: float | None, step_seconds: float | None, region: list[str]) -> Robots:
    """`region` has the places among which they come and go."""
    fleet = site.fleet
    if not site.grid and all(lane.length is None for lane in site.lanes):
        if speed or fleet.speed:
            flag = "--speed" if speed else "--fleet"
            raise InputError(f"{flag}: this {site.format} has no lengths to drive at a speed. Leave it out.")
        site.assumed.append("A lane takes one step unless it has `steps`, since the file has no lengths.")
        return Robots(step_seconds, None, {})
    if not speed and not fleet.speed:
        site.assumed.append(f"Robots drive at {_SPEED:g} m/s. Give their mean speed with --speed.")
    speed = speed or fleet.speed or _SPEED
    if not site.grid and not fleet.spacing:
        site.assumed.append(f"Robots keep {_SPACING:g} m between their centres. Set `motion.spacing`.")
    spacing = site.grid.cell if site.grid else round(fleet.spacing or _SPACING, 3)
    if step_seconds is None:
        # The longest step that still gives a lane as many places as robots fit on it.
        fitting = [step for step in _ROUND_STEPS if step * speed <= spacing * 1.001]
        longest = max((lane.length or 0 for lane in site.lanes), default=0)
        too_short = [step for step in _ROUND_STEPS if step * speed * _MOST_STEPS_A_LANE < longest]
        step_seconds = max([_ROUND_STEPS[0], *fitting, *too_short])
    motion: dict[str, Any] = {"speed": speed, "spacing": spacing}
    if all(place.x is not None and place.y is not None for place in site.places.values()):
        motion |= {"turning": True, "turn": seconds(fleet.turn or _TURN)}
        if not fleet.turn:
            site.assumed.append(
                f"Robots stop to turn, and a quarter turn takes {_TURN:g} s. Set `motion.turn`."
            )
    move = _mean_move(site, speed, step_seconds, spacing)
    return Robots(step_seconds, speed, {"motion": motion} | _battery(site, speed, move, region))


def seconds(time: float) -> str:
    return f"{round(time / 60)}min" if time >= 600 else f"{round(time, 1):g}s"


def _mean_move(site: Site, speed: float, step_seconds: float, spacing: float) -> float:
    """In metres. It notes where a move is shorter than a step's drive."""
    slower = "A move takes a step at least, so robots are slower"
    if site.grid:
        if spacing < 0.99 * speed * step_seconds:
            site.assumed.append(f"{slower}: {spacing / step_seconds:.3g} m/s. Leave out --step-seconds.")
        return spacing
    strides = [(lane, min(speed, lane.speed or speed) * step_seconds) for lane in site.lanes]
    site.assume(
        f"{slower} on lanes under {speed * step_seconds:.3g} m",
        [between(lane) for lane, stride in strides if lane.length and lane.length < 0.9 * stride],
    )
    moves = sum(max(1, math.floor((lane.length or 0) / max(spacing, stride))) for lane, stride in strides)
    return sum(lane.length or stride for lane, stride in strides) / moves


def _battery(site: Site, speed: float, move: float, region: list[str]) -> dict[str, Any]:
    battery = site.fleet.battery
    if battery is None:
        if site.tagged(CHARGER):
            site.assumed.append("Robots never charge. Give a fleet config with --fleet, or set `battery`.")
        return {}
    if set(region).isdisjoint(site.tagged(CHARGER)):
        site.left_out.append(
            "The fleet's batteries, since its robots have no charger to go to and come back from."
        )
        return {}
    metres = battery.metres(speed)
    site.assumed.append(
        f"A full battery lasts {metres / 1000:,.1f} km of steady driving, in moves of {move:.2f} m on "
        f"average. The {battery.idle_watts:g} W that a standing robot draws are not counted."
    )
    keys = {"range": max(1, round(metres / move)), "charge": seconds(battery.charge)}
    return {"battery": keys | {"threshold": round(battery.threshold, 3)}}
