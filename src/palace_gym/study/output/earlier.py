"""Replacing a study's tables, report and figures without losing the former ones, or the user's edits."""

import re
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from palace_gym.files.access import Access
from palace_gym.files.writing import is_own_output, write_output, write_whole
from palace_gym.study.execution.saved_runs import EARLIER, FIGURES, TABLES
from palace_gym.study.output.figures.drawings import KINDS

_FIGURE = re.compile(rf"[0-9]+-[A-Za-z0-9-]*-({'|'.join(KINDS)})\.(svg|pdf)")


def replace_outputs(
    folder: Path, files: Mapping[str, str | bytes], is_same_study: bool, force: bool
) -> str | None:
    """Write `files`. Returns a notice if something had to be kept first."""
    drawn = [path for path in sorted((folder / FIGURES).glob("*")) if _FIGURE.fullmatch(path.name)]
    written = [folder / name for name in files]
    places = dict.fromkeys([*(folder / name for name in TABLES), *drawn, *written])
    former = [path for path in places if path.is_file()]
    unwritten = [path for path in former if path not in written]
    if is_same_study or force:
        kept = [] if force else [path for path in written if path in former and not is_own_output(path)]
        stale = [path for path in unwritten if is_own_output(path)]
    else:
        kept = former
        stale = unwritten  # they must not pass for this study's
    copy = next(path for number in count(1) if not (path := folder / EARLIER / str(number)).exists())
    for path in kept:
        target = copy / path.relative_to(folder)
        Access.of(path.parent).create_folder(target.parent)
        write_whole(target, path.read_bytes())
    for name, text in files.items():
        write_output(folder / name, text, force=True)
    for path in stale:
        path.unlink()
    if not kept:
        return None
    if is_same_study:
        return f"your edits of {', '.join(path.name for path in kept)} are kept in {copy}."
    return f"the folder held the results of another study or version. They are kept in {copy}."
