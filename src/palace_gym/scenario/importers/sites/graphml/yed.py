"""Drawings of yEd, in GraphML. What counts is what is seen: labels, boxes, arrowheads and groups."""

from xml.etree.ElementTree import Element

from palace_gym.errors import InputError
from palace_gym.palace.other_graphs import Arc
from palace_gym.scenario.importers.sites.graphml.file import GraphmlFile, Nodes
from palace_gym.scenario.importers.sites.site import Site


def is_yed(file: GraphmlFile) -> bool:
    return any("yfiles.type" in key.attrib for key in file.keys)


def read_yed(file: GraphmlFile, site: Site) -> tuple[Nodes, list[Arc]]:
    """With the keys of a scenario as attributes, beside the drawing's own custom properties."""
    zones: dict[str, str] = {}  # the innermost group of each node
    members: dict[str, list[str]] = {}
    for id, node in file.nodes.items():
        if node.find("graph") is not None:
            members[id] = [each.get("id", "") for each in node.iter("node") if each.find("graph") is None]
            zones |= dict.fromkeys(members[id], _label(node, "NodeLabel") or id)
    ids = site.unique_ids(
        {id: _label(node, "NodeLabel") or id for id, node in file.nodes.items() if id not in members}
    )
    nodes = []
    for id, name in ids.items():
        zone = {"zone": zones[id]} if id in zones else {}
        nodes.append((name, zone | _centre(file, file.nodes[id]) | file.data(file.nodes[id])))

    def place_of(end: str, edge: Element) -> str:
        inside = members.get(end, [end])
        if len(inside) != 1:
            group = _label(file.nodes[end], "NodeLabel") or end
            raise InputError(
                f"{file.xml.place(edge)}: it ends at the group '{group}', which has {len(inside)} members. "
                "Draw it to one of them."
            )
        return ids[inside[0]]

    arcs = []
    for edge in file.edges:
        arc = file.arc(edge)
        source, target = place_of(arc.source, edge), place_of(arc.target, edge)
        arrows = edge.find("data//Arrows")
        if arrows is None:
            arcs.append(Arc(source, target, arc.is_directed, arc.attributes))
            continue
        at_source, at_target = (arrows.get(end, "none") != "none" for end in ("source", "target"))
        if at_source and not at_target:
            source, target = target, source
        arcs.append(Arc(source, target, at_source != at_target, arc.attributes))
    site.leave_out("Labels of edges", filter(None, (_label(edge, "EdgeLabel") for edge in file.edges)))
    return nodes, arcs


def _label(element: Element, tag: str) -> str:
    labels = (" ".join((label.text or "").split()) for label in element.iterfind(f"data//{tag}"))
    return next(filter(None, labels), "")


def _centre(file: GraphmlFile, node: Element) -> dict[str, str]:
    geometry = node.find("data//Geometry")
    if geometry is None:
        return {}
    box = file.xml.attributes(geometry)
    sides = {"x": "width", "y": "height"}
    return {axis: str(box[axis].number() + box.get(side).number(0) / 2) for axis, side in sides.items()}
