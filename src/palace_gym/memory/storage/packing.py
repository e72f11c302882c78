"""A whole memory as plain data, exact to the bit, so that a scenario or a record can carry it."""

import base64
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from palace_gym.compiled import Floats
from palace_gym.errors import InputError
from palace_gym.memory.arithmetic import on_grid
from palace_gym.memory.notes import Note
from palace_gym.memory.storage.graph import LINK, NODE, Bookkeeping, Graph
from palace_gym.memory.storage.store import check_ranges
from palace_gym.memory.text.embedders import DIMENSIONS, Embedder

PACK_FORMAT = 2

_VECTOR = np.dtype(("<f4", DIMENSIONS))
_MOST_LINKS_PER_NODE = 1_000


def pack(graph: Graph, embedder: Embedder) -> dict[str, Any]:
    return {
        "format": PACK_FORMAT,
        "embedder": embedder.name,
        "notes": [{"text": "", **note.to_json()} for note in graph.notes],
        "ledger": asdict(graph.bookkeeping) | {"embedder_revision": embedder.revision},
        "nodes": _as_text(graph.nodes.astype(_portable(NODE))),
        "links": _as_text(graph.links.astype(_portable(LINK))),
        "vectors": _as_text(graph.vectors.astype("<f4")),
    }


def unpack(packed: dict[str, Any], graph: Graph, place: str) -> None:
    """Fill an empty graph."""
    if packed.get("format") not in (1, PACK_FORMAT):
        raise InputError(
            f"{place}: this release reads a written-out store up to format {PACK_FORMAT}, not "
            f"{packed.get('format')!r}. Name a store's file, or upgrade palace-gym."
        )
    with _as_written(place):
        count = len(packed["notes"])
        graph.reserve(count)
        for node, note in enumerate(packed["notes"]):
            graph.set_note(node, Note.from_json(note))
        nodes = _from_text(packed["nodes"], _portable(NODE), count)
        vectors = _from_text(packed["vectors"], _VECTOR, count)
        if not count == len(nodes) == len(vectors) == len(graph.number):
            raise ValueError("its notes, nodes and vectors do not match")
        graph.nodes[:] = nodes
        graph.vectors[:] = on_grid(vectors)
        links = _from_text(packed["links"], _portable(LINK), count * _MOST_LINKS_PER_NODE)
        graph.set_links(np.arange(len(links)), links.astype(LINK))
        graph.bookkeeping = Bookkeeping(**deepcopy(packed["ledger"]))  # learning writes to it
        check_ranges(graph)


def pack_embedded(texts: list[str], embedder: Embedder) -> dict[str, Any]:
    return {"texts": texts, "vectors": _as_text(embedder.embed(texts).astype("<f4"))}


def unpack_embedded(packed: dict[str, Any], place: str) -> dict[str, Floats]:
    with _as_written(place):
        vectors = on_grid(_from_text(packed["vectors"], _VECTOR, len(packed["texts"])))
        return dict(zip(packed["texts"], vectors, strict=True))


@contextmanager
def _as_written(place: str) -> Iterator[None]:
    try:
        yield
    except (KeyError, ValueError, TypeError, AttributeError, zlib.error) as error:
        raise InputError(
            f"{place}: this store is not as it was written out ({error}). Name a store's file."
        ) from None


def _portable(row: np.dtype[Any]) -> np.dtype[Any]:
    """Without padding, and in one byte order."""
    return np.dtype([(name, row[name].newbyteorder("<")) for name in row.names or ()])


def _as_text(array: NDArray[Any]) -> str:
    return base64.b64encode(zlib.compress(array.tobytes(), 1)).decode()


def _from_text(text: str, row: np.dtype[Any], most_rows: int) -> NDArray[Any]:
    stream = zlib.decompressobj()
    content = stream.decompress(base64.b64decode(text), most_rows * row.itemsize + 1)
    if not stream.eof:
        raise ValueError("an array has the wrong length")
    return np.frombuffer(content, row)
