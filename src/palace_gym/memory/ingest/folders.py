"""The files in a folder, without the hidden ones and those that git ignores."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from palace_gym.errors import InputError
from palace_gym.files.text import read_text

_Rules = Sequence[tuple[Path, GitIgnoreSpec]]  # each with the folder that it speaks of; the outermost first


class Listing(NamedTuple):
    files: list[Path]
    ignored: list[Path]  # files, and folders that were not entered


def list_folder(folder: Path) -> Listing:
    listing = Listing([], [])
    _list(folder, folder.resolve(), _rules_above(folder.resolve()), listing)
    return listing


def _list(folder: Path, resolved: Path, rules: _Rules, listing: Listing) -> None:
    rules = [*rules, *_read_rules(resolved, ".gitignore")]
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}. Make it readable, or list it in .gitignore.") from None
    for path in paths:
        is_folder = path.is_dir() and not path.is_symlink()
        if _is_ignored(resolved / path.name, is_folder, rules):
            listing.ignored.append(path)
        elif is_folder:
            _list(path, resolved / path.name, rules, listing)
        elif path.is_file():
            listing.files.append(path)


def _rules_above(folder: Path) -> _Rules:
    """Those of the repository around it. They do not hold in a folder that is ignored, yet was named."""
    root = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
    if root is None:
        return []
    rules = list(_read_rules(root, ".git/info/exclude"))
    for name in folder.relative_to(root).parts:
        rules += _read_rules(root, ".gitignore")
        root /= name
        if _is_ignored(root, True, rules):
            return []
    return rules


def _read_rules(folder: Path, name: str) -> _Rules:
    file = folder / name
    if not file.is_file():
        return []
    lines = read_text(file).splitlines()
    try:
        return [(folder, GitIgnoreSpec.from_lines(lines))]
    except ValueError as error:
        raise InputError(f"{file}: {error}. Mend that line.") from None


def _is_ignored(path: Path, is_folder: bool, rules: _Rules) -> bool:
    """The innermost file that says anything of the path decides."""
    for base, patterns in reversed(rules):
        verdict = patterns.check_file(path.relative_to(base).as_posix() + "/" * is_folder).include
        if verdict is not None:
            return verdict
    return False
