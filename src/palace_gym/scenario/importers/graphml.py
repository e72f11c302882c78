"""GraphML files. Read directly, since NetworkX forgets keys' defaults and an undirected edge's direction."""

import re
from collections.abc import Callable
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

from palace_gym.errors import InputError
from palace_gym.files.text import read_text
from palace_gym.palace.other_graphs import Arc, drawing_of
from palace_gym.palace.parts import Drawing


def read_graphml(path: Path, on_notice: Callable[[str], None]) -> Drawing:
    text = read_text(path)
    if "<!ENTITY" in text:
        raise InputError(
            f"{path}: it defines XML entities, which can expand without limit. Write their text out."
        )
    try:
        root = fromstring(re.sub(r"\A\s*<\?xml[^>]*>", lambda found: "\n" * found[0].count("\n"), text))
    except ParseError as error:
        raise InputError(
            f"{path}: this is not well-formed XML ({error}). Mend it, or export it again."
        ) from None
    graphs, keys = root.findall(".//{*}graph"), root.findall("{*}key")
    if len(graphs) != 1 or root.find(".//{*}hyperedge") is not None:
        raise InputError(
            f"{path}: a floor is one plain graph, and this has {len(graphs)} or has hyperedges. Flatten it."
        )
    names = {key.get("id"): key.get("attr.name") or key.get("id") or "" for key in keys}

    def attributes(element: Element, kind: str) -> dict[str, str]:
        defaults = [
            (key.get("id"), key.findtext("{*}default"))
            for key in keys
            if key.get("for", "all") in (kind, "all")
        ]
        given = [(data.get("key"), data.text) for data in element.findall("{*}data")]
        return {
            names.get(key, key or ""): value.strip() for key, value in defaults + given if value is not None
        }

    is_directed = graphs[0].get("edgedefault", "").lower() == "directed"
    nodes = [(node.get("id", ""), attributes(node, "node")) for node in graphs[0].findall("{*}node")]
    arcs = [
        Arc(
            edge.get("source", ""),
            edge.get("target", ""),
            edge.get("directed", str(is_directed)).lower() in ("true", "1"),
            attributes(edge, "edge"),
        )
        for edge in graphs[0].findall("{*}edge")
    ]
    return drawing_of(nodes, arcs, str(path), on_notice)
