"""From a floor file to a `Site`. Its content tells the format, whatever it is called."""

import re
from dataclasses import dataclass
from pathlib import Path

from palace_gym.errors import InputError
from palace_gym.files.text import parse_json, read_text
from palace_gym.files.yaml_file import Source, parse_yaml
from palace_gym.scenario.importers.sites.entries import Entry
from palace_gym.scenario.importers.sites.graphml.reading import graphml_site
from palace_gym.scenario.importers.sites.lif import read_lif
from palace_gym.scenario.importers.sites.nav2 import read_route_graph
from palace_gym.scenario.importers.sites.opentcs import read_opentcs
from palace_gym.scenario.importers.sites.rmf.building import read_building
from palace_gym.scenario.importers.sites.rmf.fleet import add_fleet, chargers_of
from palace_gym.scenario.importers.sites.rmf.graph import read_nav_graph
from palace_gym.scenario.importers.sites.ros_map import read_ros_map
from palace_gym.scenario.importers.sites.site import Site
from palace_gym.scenario.importers.sites.xml_file import XmlFile

_FORMATS = (
    "an Open-RMF building or nav graph (YAML with `levels`), a VDMA LIF layout (JSON with `layouts`), "
    "an openTCS model (XML with <model>), a Nav2 route graph (GeoJSON with `features`), "
    "a ROS map (YAML with `image`) or GraphML"
)
_NO_FLOORS = {
    **dict.fromkeys((".pgm", ".png", ".bmp", ".jpg"), "an image has no scale. Give the map's YAML file"),
    **dict.fromkeys((".map", ".scen"), "it needs no import. Give it to `palace run`"),
    **dict.fromkeys((".csv", ".xlsx"), "a table is no floor. Give a floor, and a job log with --jobs"),
    **dict.fromkeys((".zip", ".gz", ".graphmlz"), "this is an archive. Unpack it, and give the floor in it"),
    **dict.fromkeys((".dwg", ".dxf", ".ifc", ".pdf"), f"drawings have no lanes to read. Give {_FORMATS}"),
}
# YAML takes such a password for an alias or a tag, which the message about it would quote.
_UNQUOTED_PASSWORD = re.compile(r"""(password["']?\s*:\s*)[*!][^\s,}]*""", re.IGNORECASE)


@dataclass(frozen=True)
class Choices:
    """The flags that say how a file is to be read."""

    graph: int | None = None
    vehicle: str | None = None
    cell: float | None = None
    scale: float | None = None

    def allow_only(self, site: Site, *flags: str) -> Site:
        for flag, value in vars(self).items():
            if value is not None and flag not in flags:
                raise InputError(f"--{flag}: it means nothing for this {site.format}. Leave it out.")
        return site


def read_site(path: Path, choices: Choices = Choices(), fleet: Path | None = None) -> Site:
    """`fleet` is an Open-RMF fleet config."""
    config = _read_fleet(fleet) if fleet else None
    suffix = path.suffix.lower()
    if problem := _NO_FLOORS.get(suffix):
        raise InputError(f"{path}: {problem}.")
    text = read_text(path)
    opening = text.lstrip()[:1]
    if not opening:
        raise InputError(f"{path}: the file is empty. Export it again.")
    if opening == "<":
        site = _xml_site(XmlFile(text, path), choices)
    else:
        is_json = suffix.endswith("json") or (opening in "{[" and suffix not in (".yaml", ".yml"))
        file = Entry(parse_json(text, path), Source(str(path))) if is_json else _parse_yaml(text, path)
        site = _keyed_site(file, path, choices, config)
    if not site.lanes and not site.grid:
        raise InputError(f"{path}: this {site.format} has no lane between two places. Draw some.")
    if config:
        add_fleet(site, config)
    return site


def _parse_yaml(text: str, path: Path) -> Entry:
    source = Source(str(path))
    return Entry(parse_yaml(_UNQUOTED_PASSWORD.sub(r"\1unread", text), source), source)


def _read_fleet(path: Path) -> Entry:
    config = _parse_yaml(read_text(path), path)
    if not isinstance(config.value, dict) or "rmf_fleet" not in config.value:
        raise InputError(f"--fleet {path}: it has no `rmf_fleet`. Give a fleet adapter's config.")
    return config


def _xml_site(file: XmlFile, choices: Choices) -> Site:
    if file.root.tag == "model":
        return choices.allow_only(read_opentcs(file, choices.vehicle), "vehicle")
    if file.root.tag == "graphml":
        return choices.allow_only(graphml_site(file))
    raise InputError(f"{file.place(file.root)}: this is no floor that can be imported. Give {_FORMATS}.")


def _keyed_site(file: Entry, path: Path, choices: Choices, config: Entry | None) -> Site:
    keys = file.value if isinstance(file.value, dict) else {}
    if "levels" in keys and _is_building(file):
        chargers = chargers_of(config) if config else {}
        return choices.allow_only(
            read_building(file, choices.graph, choices.scale, chargers), "graph", "scale"
        )
    if "levels" in keys:
        return choices.allow_only(read_nav_graph(file))
    if "layouts" in keys:
        return choices.allow_only(read_lif(file, choices.vehicle), "vehicle")
    if "features" in keys:
        return choices.allow_only(read_route_graph(file))
    if "image" in keys or "resolution" in keys:
        return choices.allow_only(read_ros_map(file, path.parent, choices.cell), "cell")
    if "rmf_fleet" in keys:
        raise InputError(f"{path}: a fleet config has no floor. Give its building, and this with --fleet.")
    if "palace" in keys:
        raise InputError(f"{path}: this is a scenario already. Give it to `palace run`.")
    raise InputError(f"{path}: this is no floor that can be imported. Give {_FORMATS}.")


def _is_building(file: Entry) -> bool:
    """A building's vertices have a height where a nav graph's have their parameters."""
    for level in file["levels"].as_dict().values():
        for vertex in level.get("vertices").as_list():
            third = vertex.get(2)
            return third.is_given and not isinstance(third.value, dict)
    return True
