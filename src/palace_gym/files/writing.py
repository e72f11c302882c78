"""Writing a file whole or not at all, and never over somebody's work."""

import hashlib
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from palace_gym.errors import InputError

# In each folder with outputs: a line for each, with a checksum of its name and content.
RECEIPTS = ".palace-written"

Content = bytes | str | Iterable[str]


def write_output(path: Path, content: Content, force: bool = False) -> None:
    """Write a file for the user. Without `force`, it replaces only an output that nobody has edited."""
    if not force:
        check_replaceable(path)
    write_whole(path, content)
    # Without its receipt the file is still whole, and replacing it takes `force`.
    with suppress(OSError):
        if path.is_file() and not is_own_output(path):
            with _receipts_of(path).open("ab") as receipts:
                receipts.write(_receipt(path) + b"\n")


def check_replaceable(path: Path) -> None:
    """Refuse a file that holds somebody's work. Call it before slow work, to refuse early."""
    if path.is_file() and path.stat().st_size and not is_own_output(path):
        raise InputError(
            f"{path}: palace did not write this file, or it was edited since. "
            "Choose another name, or replace it with --force."
        )


def is_own_output(path: Path) -> bool:
    """Whether the file is as `write_output` left it."""
    try:
        receipts = _receipts_of(path).read_bytes().split()
        return _receipt(path) in receipts
    except OSError:
        return False


def write_whole(path: Path, content: Content) -> None:
    """Replace `path` in one move, so that a full disk or Ctrl-C leaves what was there.

    The file keeps its mode, and a symbolic link keeps pointing at it.
    """
    target = _target(path)
    draft = target.parent / f".{target.name}.{os.getpid()}.part"
    try:
        if path.exists() and not path.is_file():  # a pipe or a device is written to, not replaced
            _write(path, content)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.exists():  # it may be private, so nobody else may read the draft
            draft.touch(mode=0o600)
        _write(draft, content)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(
            f"{path}: cannot write it ({error.strerror}). Free some space or choose another place; "
            "what was written before is whole."
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _write(path: Path, content: Content) -> None:
    with path.open("wb") as file:
        for piece in [content] if isinstance(content, bytes | str) else content:
            file.write(piece.encode() if isinstance(piece, str) else piece)


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _receipts_of(path: Path) -> Path:
    return _target(path).parent / RECEIPTS


def _receipt(path: Path) -> bytes:
    named = hashlib.sha256(os.fsencode(_target(path).name) + b"\0")
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: named).hexdigest().encode()
