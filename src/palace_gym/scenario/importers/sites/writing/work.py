"""The deliveries that an imported site starts with."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from palace_gym.scenario.importers.sites.site import CHARGER, DROPOFF, PASSTHROUGH, PICKUP, Lane, Site, listed


class Work(NamedTuple):
    """Without `pickups`, a grid has work anywhere, and any other floor allows no lasting work."""

    region: list[str]  # the places among which the robots come and go
    pickups: list[str]
    dropoffs: list[str]
    has_rival: bool  # there is another region to come and go in
    remarks: list[str]


def choose_work(site: Site) -> Work:
    if site.grid:
        return Work([], [], [], False, [])
    stations = {*site.tagged(PICKUP), *site.tagged(DROPOFF)}
    regions = _regions(site, site.lanes)
    if not regions:
        exits = {lane.source for lane in site.lanes}
        ends = listed(id for id in site.places if id not in exits)
        remark = (
            f"This floor allows no lasting work: its lanes are all one-way, and lead to {ends} with no "
            "way back. The scenario has one delivery. For more, add a lane back."
        )
        return Work([], [], [], False, [remark])

    def merit(region: list[str]) -> tuple[bool, int]:
        return len(stations.intersection(region)) > 1, len(region)

    region = max(regions, key=merit)
    inside = set(region)
    remarks = []
    if outside := listed(id for id in site.places if id not in inside):
        remarks.append(f"No job goes to these places, as there is no way both there and back: {outside}.")
    # We cannot hold a robot to a lane's rule on loads, so the jobs keep off such lanes where they can.
    open_lanes = [lane for lane in site.lanes if not lane.depends_on_load and lane.source in inside]
    places = max(_regions(site, open_lanes, inside), key=merit, default=region)
    pickups = [id for id in places if PICKUP in site.places[id].tags]
    dropoffs = [id for id in places if DROPOFF in site.places[id].tags]
    if not pickups or not dropoffs:
        pickups = dropoffs = pickups or dropoffs
    if len({*pickups, *dropoffs}) < 2:
        pickups = dropoffs = _any_places(site, places)
    return Work(region, pickups, dropoffs, len(regions) > 1, remarks)


def _regions(site: Site, lanes: Sequence[Lane], within: set[str] | None = None) -> list[list[str]]:
    """The sets of two or more places with a way from each to each."""
    index = {id: number for number, id in enumerate(site.places)}
    arcs = [(lane.source, lane.target) for lane in lanes]
    arcs += [(lane.target, lane.source) for lane in lanes if not lane.one_way]
    for lift in site.lifts:
        if within is None or lift.stops[0] in within:
            arcs += zip(lift.stops, [*lift.stops[1:], lift.stops[0]], strict=True)
    tails, heads = np.array([(index[tail], index[head]) for tail, head in arcs], int).reshape(-1, 2).T
    graph = csr_array((np.ones(len(arcs)), (tails, heads)), shape=(len(index),) * 2)
    regions: dict[int, list[str]] = {}
    for id, region in zip(index, connected_components(graph, connection="strong")[1].tolist(), strict=True):
        regions.setdefault(region, []).append(id)
    return [region for region in regions.values() if len(region) > 1]


def _any_places(site: Site, places: list[str]) -> list[str]:
    """Those with a name, that are no cabin, charger or place to pass through, if there are two."""
    cabins = {stop for lift in site.lifts for stop in lift.stops}
    stops = [
        id for id in places if id not in cabins and not {CHARGER, PASSTHROUGH} & set(site.places[id].tags)
    ]
    named = [id for id in stops if site.places[id].is_named]
    return next(choice for choice in (named, stops, places) if len(choice) > 1)
