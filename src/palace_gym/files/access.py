"""Keeping a copy from those who may not read its original."""

import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_READ_AND_WRITE = 0o666


class Access(NamedTuple):
    """Who may use a file. A path that cannot be made is left for its writer to report."""

    mode: int
    group: int

    @classmethod
    def of(cls, path: Path) -> "Access":
        status = path.stat()
        return cls(stat.S_IMODE(status.st_mode), status.st_gid)

    def create_file(self, path: Path) -> None:
        """Make an empty file that is no more open than the original, unless there is one."""
        target = Path(os.path.realpath(path))
        with suppress(OSError):
            target.touch(self.mode & _READ_AND_WRITE | stat.S_IRUSR | stat.S_IWUSR, exist_ok=False)
            self._shut(target)

    def create_folder(self, path: Path) -> None:
        """Make a folder if there is none, and shut it to those who may not read the original."""
        with suppress(OSError):
            path.mkdir(parents=True, exist_ok=True)
            self._shut(path)

    def _shut(self, path: Path) -> None:
        if self.mode & stat.S_IROTH:
            return
        status = path.stat()
        closed = stat.S_IRWXO | stat.S_IRWXG
        if self.mode & stat.S_IRGRP:
            with suppress(OSError):  # only its members can give a file to a group
                os.chown(path, -1, self.group)
                closed = stat.S_IRWXO
        path.chmod(stat.S_IMODE(status.st_mode) & ~closed)
