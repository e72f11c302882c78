"""GraphML files. Read directly, since NetworkX forgets keys' defaults and an undirected edge's direction."""

from collections.abc import Callable
from pathlib import Path

from palace_gym.files.schema import validate
from palace_gym.files.text import read_text
from palace_gym.files.yaml_file import Source
from palace_gym.palace.other_graphs import drawing_of
from palace_gym.palace.parts import Drawing
from palace_gym.scenario.importers.sites.graphml.file import GraphmlFile
from palace_gym.scenario.importers.sites.graphml.osmnx import is_osmnx, read_osmnx
from palace_gym.scenario.importers.sites.graphml.yed import is_yed, read_yed
from palace_gym.scenario.importers.sites.site import Lane, Place, Site
from palace_gym.scenario.importers.sites.xml_file import XmlFile


def read_graphml(path: Path, on_notice: Callable[[str], None]) -> Drawing:
    site = graphml_site(XmlFile(read_text(path), path))
    for text in site.left_out:
        on_notice(f"{path}: left out. {text}")
    for text in site.assumed:
        on_notice(f"{path}: assumed. {text}")
    floor = {
        "nodes": [place.as_node() for place in site.places.values()],
        "edges": [lane.as_edge() for lane in site.lanes],
    }
    return validate(Drawing, floor, Source(str(path)))


def graphml_site(xml: XmlFile) -> Site:
    file = GraphmlFile(xml)
    if is_osmnx(file):
        return read_osmnx(file)
    site = Site("GraphML file of yEd" if is_yed(file) else "GraphML file")
    nodes, arcs = read_yed(file, site) if is_yed(file) else file.flat()
    name = str(xml.path)
    drawing = drawing_of(nodes, arcs, name, lambda text: site.left_out.append(text.removeprefix(f"{name}: ")))
    for node in drawing.nodes or ():
        keys = node.model_dump(mode="json", exclude_defaults=True, exclude={"id", "x", "y", "level", "tags"})
        site.places[node.id] = Place(node.id, node.x, node.y, node.level, list(node.tags), keys=keys)
    for edge in drawing.edges or ():
        own = {"source", "target", "length", "one_way", "speed", "door"}
        keys = edge.model_dump(mode="json", exclude_defaults=True, exclude=own)
        site.lanes.append(Lane(**edge.model_dump(include=own), keys=keys))
    if is_yed(file):  # a drawing's title and legend are nodes too
        site.keep_on_lanes(site.places.values())
    return site
