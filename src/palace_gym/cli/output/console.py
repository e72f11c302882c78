"""Results go to stdout; progress and notices to stderr. Users' text is never read as markup."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.table import Table

_INTERRUPTED = 130


def stdout() -> Console:
    return Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 200)


def stderr() -> Console:
    return Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def notice(text: str, label: str = "note") -> None:
    print(f"{label}: {text}", file=sys.stderr, flush=True)


@contextmanager
def if_interrupted(what_is_kept: Callable[[], str]) -> Iterator[None]:
    """On Ctrl-C, say what has been kept and leave."""
    try:
        yield
    except KeyboardInterrupt:
        notice(what_is_kept(), "stopped")
        raise SystemExit(_INTERRUPTED) from None


def print_json(value: Any) -> None:
    print(json.dumps(value, default=str))


def print_table(rows: Iterable[Sequence[str]], header: Sequence[str] = ()) -> None:
    table = Table(*header, box=None, show_header=bool(header), pad_edge=False)
    for row in rows:
        table.add_row(*row)
    console = stdout()
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))
