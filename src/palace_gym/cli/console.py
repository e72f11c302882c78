"""Results go to stdout; progress and notices to stderr. Users' text is never read as markup."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from rich.console import Console
from rich.table import Table


def stdout() -> Console:
    return Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 200)


def stderr() -> Console:
    return Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def notice(text: str, label: str = "note") -> None:
    print(f"{label}: {text}", file=sys.stderr, flush=True)


def say_compiling() -> None:
    notice("compiling kernels, which takes about a minute. Later runs reuse them.")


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
