"""The files and folders that a store was built from, and where they are now."""

import os
from collections.abc import Collection
from pathlib import Path

from palace_gym.memory.notes import Note
from palace_gym.memory.storage.graph import Bookkeeping


class Batches:
    """Each is known both by its way from the store and by its full path, so either or both may move."""

    def __init__(self, bookkeeping: Bookkeeping, home: Path, named: Collection[Path]) -> None:
        """`home` is the store's folder, and `named` are the paths of this build. All are resolved."""
        self._home = home
        self._named = named
        self.paths = {
            batch: self._locate(name, bookkeeping.places.get(name))
            for batch, name in enumerate(bookkeeping.batches, 1)
            if name
        }
        self.lost = {batch for batch, path in self.paths.items() if not path.exists()}
        self._covering = {batch: self._cover(path) for batch, path in self.paths.items()}
        self._partly_named = {
            batch for batch, path in self.paths.items() if any(path in each.parents for each in named)
        }

    def named_path(self, batch: int, note: Note) -> Path | None:
        """The path of this build that a stored note would be read from."""
        if batch in self._partly_named and not self._covering[batch]:
            return self._cover(self.paths[batch].parent / note.source)
        return self._covering.get(batch)

    def enter(self, bookkeeping: Bookkeeping) -> dict[Path, int]:
        """Write down where each batch is now. Returns the batch of each named path."""
        numbers = {path: batch for batch, path in reversed(self.paths.items())}
        for path in self._named:
            if path not in numbers:
                bookkeeping.batches.append("")
                numbers[path] = len(bookkeeping.batches)
        for path, batch in numbers.items():
            if batch not in self.lost:
                way = os.path.relpath(path, self._home) if path.drive == self._home.drive else path
                bookkeeping.batches[batch - 1] = Path(way).as_posix()
                bookkeeping.places[Path(way).as_posix()] = path.as_posix()
        bookkeeping.places = {
            name: place for name, place in bookkeeping.places.items() if name in bookkeeping.batches
        }
        return {path: numbers[path] for path in self._named}

    def _locate(self, name: str, place: str | None) -> Path:
        guesses = [(self._home / name).resolve(), *([Path(place)] if place else [])]
        return max(guesses, key=lambda path: (path.exists(), self._cover(path) is not None))

    def _cover(self, path: Path) -> Path | None:
        return next((each for each in (path, *path.parents) if each in self._named), None)
