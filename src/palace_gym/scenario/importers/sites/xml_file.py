"""XML with the line of each element, and without entities."""

from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from palace_gym.errors import InputError
from palace_gym.files.limits import MAX_NODES, refuse_over
from palace_gym.files.yaml_file import Source
from palace_gym.scenario.importers.sites.entries import Entry


class XmlFile:
    """Tags have no namespace or prefix: `y:Arrows` is `Arrows`."""

    def __init__(self, text: str, path: Path) -> None:
        # Before a tree is built of them. GraphML has nodes, and openTCS points.
        refuse_over(text.count("<node ") + text.count("<point "), MAX_NODES, "nodes", str(path))
        self.path = path
        self._lines: dict[Element, int] = {}
        document = text.lstrip()
        skipped = text.count("\n", 0, len(text) - len(document))
        builder = TreeBuilder()
        parser = expat.ParserCreate()

        def start(tag: str, attributes: dict[str, str]) -> None:
            element = builder.start(tag.rpartition(":")[2], attributes)
            self._lines[element] = skipped + parser.CurrentLineNumber

        def refuse_entity(*_: object) -> None:
            raise InputError(
                f"{path}, line {skipped + parser.CurrentLineNumber}: it uses XML entities, which can expand "
                "without limit or read other files. Write their text out."
            )

        parser.StartElementHandler = start
        parser.EndElementHandler = lambda tag: builder.end(tag.rpartition(":")[2])
        parser.CharacterDataHandler = builder.data
        parser.EntityDeclHandler = refuse_entity
        parser.SkippedEntityHandler = refuse_entity
        try:
            parser.Parse(document, True)
        except expat.ExpatError as error:
            raise InputError(
                f"{path}, line {skipped + error.lineno}: this is not well-formed XML "
                f"({expat.ErrorString(error.code)}). Mend it, or export it again."
            ) from None
        self.root = builder.close()

    def place(self, element: Element) -> str:
        return f"{self.path}, line {self._lines[element]}, <{element.tag}>"

    def attributes(self, element: Element) -> Entry:
        return Entry(element.attrib, Source(self.place(element)))
