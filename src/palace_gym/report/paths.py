"""A page gets passed on, so it leaves out its author's folders."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import PurePath

_START = r"""(?<![^\s'"`(\[=,])"""
# A folder's name may have spaces, but it stops short of the next path, flag or item of a list.
_FOLDERS = re.compile(_START + r"""(?:[A-Za-z]:\\|~?/)(?:[^\s/\\](?:(?! -)[^\n/\\'"=,])*(?<![ (])[/\\])+""")


class ShortPaths:
    """Cuts each absolute path in a text to its last name. `known` ones keep as much as tells them apart."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        paths = {path: PurePath(path).parts[1:] for path in known if PurePath(path).is_absolute()}
        tails = Counter(parts[first:] for parts in set(paths.values()) for first in range(len(parts)))
        self._short = {}
        for path, parts in paths.items():
            own = (parts[first:] for first in reversed(range(len(parts))) if tails[parts[first:]] == 1)
            self._short[path] = "/".join(next(own, parts)) or path
        longest_first = sorted(map(re.escape, paths), key=len, reverse=True)
        self._known = re.compile(rf"{_START}(?:{'|'.join(longest_first)})(?![\w-])") if paths else None

    def __call__(self, text: str) -> str:
        if self._known:
            text = self._known.sub(lambda found: self._short[found[0]], text)
        return _FOLDERS.sub("", text)
