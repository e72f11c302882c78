"""What all GraphML has, whichever tool wrote it."""

from xml.etree.ElementTree import Element

from palace_gym.errors import InputError
from palace_gym.palace.other_graphs import Arc
from palace_gym.scenario.importers.sites.xml_file import XmlFile

Nodes = list[tuple[str, dict[str, str]]]  # each id, with its attributes


class GraphmlFile:
    def __init__(self, xml: XmlFile) -> None:
        self.xml = xml
        graphs = xml.root.findall("graph")
        if len(graphs) != 1 or xml.root.find(".//hyperedge") is not None:
            raise InputError(
                f"{xml.path}: a floor is one plain graph, and this has {len(graphs)} or has hyperedges. "
                "Flatten it."
            )
        self.graph = graphs[0]
        self.keys = xml.root.findall("key")
        self._names = {key.get("id"): key.get("attr.name") or key.get("id") or "" for key in self.keys}
        self._defaults = {
            kind: [
                (key.get("id"), key.findtext("default"))
                for key in self.keys
                if key.get("for", "all") in (kind, "all")
            ]
            for kind in ("graph", "node", "edge")
        }
        self.nodes: dict[str, Element] = {}
        for node in self.graph.iter("node"):
            id = xml.attributes(node)["id"].text()
            if self.nodes.setdefault(id, node) is not node:
                raise InputError(f"{xml.place(node)}: the id '{id}' is used twice. Rename one.")
        self.edges = list(self.graph.iter("edge"))

    def data(self, element: Element) -> dict[str, str]:
        """By name, and without what is empty."""
        given = [(data.get("key"), data.text) for data in element.findall("data")]
        named = {
            self._names.get(key, key or ""): value.strip()
            for key, value in self._defaults[element.tag] + given
            if value is not None
        }
        return {name: value for name, value in named.items() if value}

    def arc(self, edge: Element) -> Arc:
        keys = self.xml.attributes(edge)
        source, target = (keys[end].name_in(self.nodes, "node") for end in ("source", "target"))
        by_default = self.graph.get("edgedefault", "").lower() == "directed"
        return Arc(source, target, keys.get("directed").flag(by_default), self.data(edge))

    def flat(self) -> tuple[Nodes, list[Arc]]:
        if (nested := self.graph.find("node/graph")) is not None:
            raise InputError(
                f"{self.xml.place(nested)}: a floor is one plain graph, and this is another. Flatten it."
            )
        return [(id, self.data(node)) for id, node in self.nodes.items()], list(map(self.arc, self.edges))
