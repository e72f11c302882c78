"""One SQLite file. Each row bears the revision that wrote it, so a reader fetches only what is new."""

import json
import sqlite3
import struct
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import numpy as np

from palace_gym.compiled import Ints
from palace_gym.errors import InputError
from palace_gym.memory.arithmetic import on_grid
from palace_gym.memory.notes import Note, Type
from palace_gym.memory.storage.graph import LINK, NODE, Bookkeeping, Graph, Kind, Origin, Status
from palace_gym.palace.relations import Relation

# Format 1 has the same tables. Its vectors are off the grid, and its removed memories still have their text.
SCHEMA_VERSION = 2

_APPLICATION_ID = int.from_bytes(b"PLCE")
_SQLITE_MARK = b"SQLite format 3\0"
_PATIENCE_SECONDS = 120
_ROWS_AT_ONCE = 10_000
# Closing any handle on a file drops every POSIX lock that the process holds on it. So a header is never
# read while another thread is inside a transaction.
_ONE_THREAD = threading.RLock()
_NODE_COLUMNS, _LINK_COLUMNS = (", ".join(dtype.names or ()) for dtype in (NODE, LINK))
_SCHEMA = (
    "CREATE TABLE meta (embedder, revision, ledger)",
    f"CREATE TABLE nodes (number INTEGER PRIMARY KEY, revision, note, vector, checksum, {_NODE_COLUMNS})",
    f"CREATE TABLE links (number INTEGER PRIMARY KEY, revision, {_LINK_COLUMNS})",
    "CREATE INDEX nodes_by_revision ON nodes (revision)",
    "CREATE INDEX links_by_revision ON links (revision)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {SCHEMA_VERSION}",
)


class Store:
    def __init__(self, path: Path, create_with: str | None = None) -> None:
        """Open a store. Given an embedder's name, create it first if it is not there."""
        self.path = path
        self.revision = 0  # the newest that this process has read
        _check_header(path, may_be_new=create_with is not None)
        with self._explained():
            self._database = sqlite3.connect(
                path, _PATIENCE_SECONDS, isolation_level=None, check_same_thread=False
            )
        try:
            if create_with is not None:
                self._create(create_with)
            with self.transaction(writing=False), self._sound():
                (verdict,) = self._database.execute("PRAGMA quick_check(1)").fetchone()
                if verdict != "ok":
                    raise ValueError(" ".join(verdict.split()))
                (self.embedder,) = self._database.execute("SELECT embedder FROM meta").fetchone()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def transaction(self, writing: bool) -> Iterator[None]:
        with _ONE_THREAD, self._explained():
            self._database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            try:
                yield
                self._database.execute("COMMIT")
            finally:
                self._database.rollback()

    def latest_revision(self) -> int:
        return int(self._database.execute("SELECT revision FROM meta").fetchone()[0])

    def pull(self, graph: Graph) -> None:
        """Bring `graph` up to date. Call it inside a transaction."""
        with self._sound():
            latest = self.latest_revision()
            if latest != self.revision:
                self._pull_nodes(graph)
                self._pull_links(graph)
                graph.bookkeeping = Bookkeeping(
                    **json.loads(self._database.execute("SELECT ledger FROM meta").fetchone()[0])
                )
                check_ranges(graph)
                self.revision = latest

    def push(self, graph: Graph, nodes: Ints, links: Ints) -> None:
        """Write these rows as a new revision. Call it inside a writing transaction."""
        revision = self.latest_revision() + 1
        for at in range(0, len(nodes), _ROWS_AT_ONCE):
            chunk = nodes[at : at + _ROWS_AT_ONCE]
            rows = []
            for node, record in zip(chunk.tolist(), graph.nodes[chunk].tolist(), strict=True):
                note = json.dumps({"text": "", **graph.notes[node].to_json()}, ensure_ascii=False)
                vector = graph.vectors[node].astype("<f4").tobytes()
                rows.append((node, revision, note, vector, zlib.crc32(note.encode() + vector), *record))
            self._replace("nodes", rows)
        for at in range(0, len(links), _ROWS_AT_ONCE):
            chunk = links[at : at + _ROWS_AT_ONCE]
            records = zip(chunk.tolist(), graph.links[chunk].tolist(), strict=True)
            self._replace("links", [(link, revision, *record) for link, record in records])
        bookkeeping = json.dumps(asdict(graph.bookkeeping))
        self._database.execute("UPDATE meta SET revision = ?, ledger = ?", (revision, bookkeeping))
        self._database.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
        self.revision = revision

    def scrub(self) -> None:
        """Write the file anew, since SQLite leaves old rows' bytes in free pages and in gaps of used ones."""
        try:
            with _ONE_THREAD:
                self._database.execute("VACUUM")
                self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # if someone turned that log on
        except sqlite3.Error as error:
            raise InputError(
                f"{self.path}: the change is made, but erased text may be left in the file ({error}). "
                "Once there is space and nobody else is using the store, remove the memories again."
            ) from None

    def _replace(self, table: str, rows: list[tuple[object, ...]]) -> None:
        self._database.executemany(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)

    def _create(self, embedder: str) -> None:
        # Inside a transaction, because another process may be creating it too.
        with self.transaction(writing=True):
            if not self._database.execute("PRAGMA application_id").fetchone()[0]:
                for statement in _SCHEMA:
                    self._database.execute(statement)
                self._database.execute("INSERT INTO meta VALUES (?, 0, '{}')", (embedder,))

    def _newer_rows(self, table: str, columns: str) -> sqlite3.Cursor:
        # The index finds a few new rows quickly; a first load is quicker without it.
        source = f"{table} INDEXED BY {table}_by_revision" if self.revision else f"{table} NOT INDEXED"
        query = f"SELECT number, {columns} FROM {source} WHERE revision > ? ORDER BY number"
        return self._database.execute(query, (self.revision,))

    def _pull_nodes(self, graph: Graph) -> None:
        if not self.revision:
            graph.reserve(self._database.execute("SELECT count(*) FROM nodes").fetchone()[0])
        for node, text, vector, checksum, *record in self._newer_rows(
            "nodes", f"note, vector, checksum, {_NODE_COLUMNS}"
        ):
            if not 0 <= node <= len(graph) or zlib.crc32(text.encode() + vector) != checksum:
                raise ValueError(f"node {node} is not as it was written")
            note = Note.from_json(json.loads(text))
            before = _indexed(graph, node) if node < len(graph) else None
            graph.set_note(node, note)
            graph.nodes[node] = tuple(record)
            graph.vectors[node] = on_grid(np.frombuffer(vector, "<f4"))
            graph.edition += record[0] == Kind.DRAWER and (before is None or before != _indexed(graph, node))

    def _pull_links(self, graph: Graph) -> None:
        cursor = self._newer_rows("links", _LINK_COLUMNS)
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            if rows[0][0] < 0 or rows[-1][0] >= len(graph.links) + len(rows):
                raise ValueError("links are missing")
            records = np.array([row[1:] for row in rows], LINK)
            graph.set_links(np.array([row[0] for row in rows]), records)
            graph.edition += bool(np.any(records["relation"] == Relation.SUPERSEDES))

    @contextmanager
    def _sound(self) -> Iterator[None]:
        """Rows that make no sense mean damage."""
        try:
            yield
        except (ValueError, TypeError, AttributeError, OverflowError) as error:
            raise _damaged(self.path, error) from None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError as error:
            raise InputError(f"{self.path}: {error} Open the store again.") from None
        except sqlite3.Error as error:
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
                fix = "Another process is writing to it; try again when that has finished."
            elif name.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")):
                fix = "Check that its folder exists, can be written to and has space."
            else:
                raise _damaged(self.path, error) from None
            raise InputError(f"{self.path}: {error}, so nothing was changed. {fix}") from None


def _indexed(graph: Graph, node: int) -> tuple[object, ...]:
    """What recall's index depends on. A rating is not among it."""
    place = (graph.nodes[name][node] for name in ("status", "parent", "batch", "position"))
    return graph.notes[node].to_json(), *place


def _damaged(path: Path, cause: object) -> InputError:
    return InputError(f"{path}: the store is damaged ({cause}). Restore a copy, or build a new one.")


def _check_header(path: Path, may_be_new: bool) -> None:
    """Judge the file before SQLite opens it, since opening can itself write."""
    try:
        with _ONE_THREAD, path.open("rb") as file:
            header = file.read(100)
    except OSError as error:
        if may_be_new and isinstance(error, FileNotFoundError):
            return
        fix = "Check the path, or make it with 'palace memory build'."
        raise InputError(f"{path}: cannot open the store ({error.strerror}). {fix}") from None
    if may_be_new and not header:
        return
    version, _, application = struct.unpack(">III", header.ljust(100, b"\0")[60:72])
    if not header.startswith(_SQLITE_MARK) or application != _APPLICATION_ID:
        raise InputError(f"{path}: this is not a memory store. Name one made by 'palace memory build'.")
    if version > SCHEMA_VERSION:
        raise InputError(
            f"{path}: the store is newer (format {version}) than this version reads ({SCHEMA_VERSION}). "
            "Upgrade palace-gym."
        )


def check_ranges(graph: Graph) -> None:
    """Kernels trust these numbers."""
    for table, name, lowest, limit in (
        (graph.nodes, "kind", 0, len(Kind)),
        (graph.nodes, "status", 0, len(Status)),
        (graph.nodes, "type", 0, len(Type)),
        (graph.nodes, "parent", -1, len(graph)),
        (graph.nodes, "successor", -1, len(graph)),
        (graph.nodes, "batch", 0, len(graph.bookkeeping.batches) + 1),
        (graph.links, "source", 0, len(graph)),
        (graph.links, "target", 0, len(graph)),
        (graph.links, "relation", 0, len(Relation)),
        (graph.links, "origin", 0, len(Origin)),
        (graph.links, "weight", 0, 1.001),
    ):
        if not np.all((table[name] >= lowest) & (table[name] < limit)):
            raise ValueError(f"a {name} is out of range")
