"""Writing a file whole or not at all."""

import os
from contextlib import suppress
from pathlib import Path

from palace_gym.errors import InputError


def write_whole(path: Path, content: bytes | str) -> None:
    """Replace `path` in one move, so that a full disk or Ctrl-C leaves what was there."""
    data = content.encode() if isinstance(content, str) else content
    draft = path.parent / f".{path.name}.{os.getpid()}.part"
    try:
        if path.exists() and not path.is_file():  # a pipe or a device is written to, not replaced
            path.write_bytes(data)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(data)
        draft.replace(path)
    except OSError as error:
        raise InputError(
            f"{path}: cannot write it ({error.strerror}). Free some space or choose another place; "
            "what was written before is whole."
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()
