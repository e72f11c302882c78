"""summary.md."""

import re
from collections.abc import Callable, Sequence

from palace_gym.study.output.cells import Table
from palace_gym.study.output.documents.outline import Passage

_SIGNS = re.compile(r"[\\`*\[\]<>|$&~#!]|(?<![^\W_])_|_(?![^\W_])")


def as_markdown(passages: Sequence[Passage], shorten: Callable[[str], str]) -> str:
    def escaped(text: object) -> str:
        return _SIGNS.sub(lambda sign: f"\\{sign[0]}", " ".join(shorten(str(text)).split()))

    def grid(table: Table) -> str:
        lines = [f"| {' | '.join(map(escaped, row))} |" for row in (table.header, *table.rows)]
        lines.insert(1, "|" + "---|" * table.text_columns + "--:|" * (len(table.header) - table.text_columns))
        return "\n".join(lines)

    blocks: list[str] = []
    for paragraphs, tables in passages:
        words = list(map(escaped, paragraphs))
        for table in tables:  # the words go under the first table's title
            blocks += [f"### {escaped(table.title)}", *words, grid(table), escaped(table.note)]
            words = []
        blocks += words
    return "\n\n".join(filter(None, blocks)) + "\n"
