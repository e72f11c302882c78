"""Writing a file whole or not at all."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from palace_gym.errors import InputError


def write_whole(path: Path, content: bytes | str | Iterable[str]) -> None:
    """Replace `path` in one move, so that a full disk or Ctrl-C leaves what was there."""
    draft = path.parent / f".{path.name}.{os.getpid()}.part"
    try:
        if path.exists() and not path.is_file():  # a pipe or a device is written to, not replaced
            _write(path, content)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        _write(draft, content)
        draft.replace(path)
    except OSError as error:
        raise InputError(
            f"{path}: cannot write it ({error.strerror}). Free some space or choose another place; "
            "what was written before is whole."
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _write(path: Path, content: bytes | str | Iterable[str]) -> None:
    with path.open("wb") as file:
        for piece in [content] if isinstance(content, bytes | str) else content:
            file.write(piece.encode() if isinstance(piece, str) else piece)
